package jwt

import (
	"errors"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/config"
)

// Sign issues an HS256 token for id that a Verifier with the same configuration accepts for ttl.
func Sign(cfg config.Auth, id access.Identity, ttl time.Duration) (string, error) {
	if cfg.HS256Secret == "" {
		return "", errors.New("only an auth.hs256_secret can sign local tokens; with a jwks_url, ask the identity provider")
	}
	names := withDefaults(cfg.Claims)
	groups := make([]any, len(id.Groups))
	for i, group := range id.Groups {
		groups[i] = group
	}
	now := time.Now()
	claims := jwt.MapClaims{"iss": cfg.Issuer, "aud": cfg.Audience, "iat": now.Unix(), "exp": now.Add(ttl).Unix()}
	claims[names.Subject], claims[names.Tenant], claims[names.Groups] = string(id.Subject), string(id.Tenant), groups
	if _, err := identity(cfg, claims); err != nil {
		return "", err
	}
	for name, value := range id.Claims {
		if claims[name] == nil {
			claims[name] = value
		}
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(cfg.HS256Secret))
}
