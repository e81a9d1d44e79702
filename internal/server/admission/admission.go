// Package admission decides which HTTP requests the guard serves: it verifies the token, applies the tenant's rate
// limit, sheds overload, and bounds the memory that bodies take. REST, MCP and the proxy share one [Gate], so the
// limits cover them together. Wrap a handler in [Gate.Admit]; inside it, use [Caller] and [Gate.Body].
package admission

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/time/rate"

	"example.com/guard/internal/access"
	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/problem"
	"example.com/guard/internal/wire"
)

// Gate is shared by every route that takes a bearer token.
type Gate struct {
	verifier *jwt.Verifier
	limits   config.Limits
	// Fail answers a request with an error.
	Fail func(http.ResponseWriter, *http.Request, error)
	// Admitted, if set, is told who a request is from as soon as its token is verified.
	Admitted func(context.Context, access.Identity)

	requests, bytes atomic.Int64

	mu    sync.Mutex
	rates map[wire.Tenant]*rate.Limiter
}

// New returns a gate.
func New(verifier *jwt.Verifier, limits config.Limits, log *slog.Logger) *Gate {
	return &Gate{verifier: verifier, limits: limits, Fail: problem.Writer(log), rates: map[wire.Tenant]*rate.Limiter{}}
}

// admission is a request under way.
type admission struct {
	caller access.Identity
	// reservedBytes is its share of the memory budget for large bodies.
	reservedBytes int64
}

type admissionKey struct{}

func admitted(ctx context.Context) *admission {
	if a, ok := ctx.Value(admissionKey{}).(*admission); ok {
		return a
	}
	return &admission{}
}

// Caller returns who made an admitted request.
func Caller(ctx context.Context) access.Identity { return admitted(ctx).caller }

// Admit is middleware that lets through only verified callers, and only as many as the guard can serve.
func (g *Gate) Admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := g.identify(w, r)
		if err == nil {
			if g.Admitted != nil {
				g.Admitted(r.Context(), caller)
			}
			err = g.checkRate(w, caller.Tenant)
		}
		if err != nil {
			g.Fail(w, r, err)
			return
		}
		a := &admission{caller: caller}
		defer func() { g.requests.Add(-1); g.bytes.Add(-a.reservedBytes) }()
		if g.requests.Add(1) > int64(g.limits.RequestsInFlight) {
			g.Fail(w, r, overloaded())
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), admissionKey{}, a)))
	})
}

func overloaded() error {
	return refusal.New(refusal.Unavailable, "overloaded", "The guard has too many requests under way. Nothing was done.").Try("Repeat the request shortly, with the same key.")
}

func (g *Gate) identify(w http.ResponseWriter, r *http.Request) (access.Identity, error) {
	scheme, raw, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if raw = strings.TrimSpace(raw); !strings.EqualFold(scheme, "Bearer") || raw == "" {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return access.Identity{}, refusal.New(refusal.Unauthenticated, "token_missing", "The request has no bearer token.").
			In("Authorization").Try("Send `Authorization: Bearer TOKEN`.")
	}
	token, err := g.verifier.Verify(r.Context(), raw)
	switch {
	case errors.Is(err, jwt.ErrKeysUnavailable):
		return token.Identity, refusal.New(refusal.Unavailable, "keys_unavailable", "The token cannot be checked: %v.", jwt.ErrKeysUnavailable)
	case err != nil:
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
		return token.Identity, refusal.New(refusal.Unauthenticated, "token_invalid", "The token was refused: %v.", err).In("Authorization").Try("Get a new token.")
	}
	return token.Identity, nil
}

func (g *Gate) checkRate(w http.ResponseWriter, tenant wire.Tenant) error {
	if g.limits.TenantRate == 0 {
		return nil
	}
	g.mu.Lock()
	limiter := g.rates[tenant]
	if limiter == nil {
		limiter = rate.NewLimiter(rate.Limit(g.limits.TenantRate), max(g.limits.TenantBurst, 1))
		g.rates[tenant] = limiter
	}
	g.mu.Unlock()
	if limiter.Allow() {
		return nil
	}
	w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(1/g.limits.TenantRate))))
	return refusal.New(refusal.RateLimited, "rate_limited", "Your tenant may make %g requests a second.", g.limits.TenantRate).Try("Repeat the request later, with the same key.")
}
