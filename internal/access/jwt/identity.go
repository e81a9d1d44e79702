package jwt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

const maxClaimBytes = 255

func withDefaults(names config.Claims) config.Claims {
	defaults := config.Default().Auth.Claims
	return config.Claims{
		Subject: cmp.Or(names.Subject, defaults.Subject),
		Tenant:  cmp.Or(names.Tenant, defaults.Tenant),
		Groups:  cmp.Or(names.Groups, defaults.Groups),
	}
}

func identity(cfg config.Auth, claims map[string]any) (access.Identity, error) {
	names := withDefaults(cfg.Claims)
	subject, err := text(names.Subject, claim(claims, names.Subject))
	if err != nil {
		return access.Identity{}, err
	}
	tenant, err := tenantOf(cfg.Tenant, names.Tenant, claim(claims, names.Tenant))
	if err != nil {
		return access.Identity{}, err
	}
	// Some issuers give a single group as a plain string.
	value := claim(claims, names.Groups)
	members, isList := value.([]any)
	if !isList {
		members = []any{value}
	}
	var groups []string
	for _, member := range members {
		if member == nil || member == "" {
			continue
		}
		group, err := text(names.Groups, member)
		if err != nil {
			return access.Identity{}, err
		}
		groups = append(groups, group)
	}
	selected, err := selectClaims(cfg.TemplateClaims, claims)
	if err != nil {
		return access.Identity{}, err
	}
	return access.Identity{
		Tenant: tenant, Subject: access.Subject(subject), Groups: slices.Clip(groups), Claims: selected,
		GroupsOmitted: value == nil && hasOverage(claims, names.Groups),
	}, nil
}

// maxSelectedBytes bounds a claim that is stored with each of its caller's writes.
const maxSelectedBytes = 1024

// selectClaims returns those of the named claims that the token has.
func selectClaims(names []string, claims map[string]any) (selected wire.Fields, err error) {
	for _, name := range names {
		value := claim(claims, name)
		if value == nil {
			continue
		}
		if selected == nil {
			selected = wire.Fields{}
		}
		if selected[name] = jsonvalue.Must(value); len(selected[name]) > maxSelectedBytes {
			return nil, fmt.Errorf("the token's %q claim is longer than %d bytes", name, maxSelectedBytes)
		}
	}
	return selected, nil
}

// tenantOf gives a token without a tenant the fixed one, if there is one. A token of another tenant is not adopted.
func tenantOf(fixed wire.Tenant, name string, value any) (wire.Tenant, error) {
	if fixed != "" && value == nil {
		return fixed, nil
	}
	tenant, err := text(name, value)
	if err == nil && fixed != "" && wire.Tenant(tenant) != fixed {
		return "", fmt.Errorf("the token's %q claim is not %q, the only tenant of this guard", name, fixed)
	}
	return wire.Tenant(tenant), err
}

// hasOverage finds the marks that Microsoft Entra ID puts in place of too many groups.
func hasOverage(claims map[string]any, groups string) bool {
	elsewhere, _ := claims["_claim_names"].(map[string]any)
	return elsewhere[groups] != nil || groups == "groups" && (claims["hasgroups"] == true || claims["hasgroups"] == "true")
}

// claim looks for the exact name first, since names may be URLs, and then for a path such as realm_access.roles.
func claim(claims map[string]any, name string) any {
	if value, ok := claims[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, ok := claims[first].(map[string]any); ok {
		return claim(inner, rest)
	}
	return nil
}

func text(name string, value any) (string, error) {
	if number, ok := value.(json.Number); ok {
		value = number.String()
	}
	s, ok := value.(string)
	switch {
	case value == nil || value == "":
		return "", fmt.Errorf("the token has no %q claim", name)
	case !ok:
		return "", fmt.Errorf("the token's %q claim is not text", name)
	case len(s) > maxClaimBytes:
		return "", fmt.Errorf("the token's %q claim is longer than %d bytes", name, maxClaimBytes)
	// Decoding turns every invalid byte into RuneError, which would make different names equal.
	case strings.ContainsFunc(s, unicode.IsControl) || strings.ContainsRune(s, utf8.RuneError):
		return "", fmt.Errorf("the token's %q claim holds a control character or invalid UTF-8", name)
	}
	return s, nil
}
