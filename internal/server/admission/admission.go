// Package admission decides which HTTP requests the guard serves: it verifies the token, applies the tenant's rate
// limit, and shares out connections, requests and the memory that bodies take, so that one party's overload is shed and
// others are still served. REST, MCP, the proxy and the console share one [Controller], so the limits cover them together.
//
// Wrap a handler in [Controller.Admit]; inside it, use [Caller] and [Controller.Body]. A handler that identifies its
// callers itself takes a [Ticket] from [Controller.AdmitAnonymous].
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

	"golang.org/x/time/rate"

	"example.com/guard/internal/access"
	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/problem"
	"example.com/guard/internal/wire"
)

// Controller admits requests. All routes share one.
type Controller struct {
	verifier *jwt.Verifier
	limits   config.Limits
	// Fail answers a request with an error.
	Fail func(http.ResponseWriter, *http.Request, error)
	// OnAuthenticated, if set, is called with the caller's identity as soon as the token is verified.
	OnAuthenticated func(context.Context, access.Identity)
	// LaneOf gives a request's lane, once its body has arrived.
	LaneOf func(r *http.Request, body []byte) Lane

	requests, bytes *pool

	mu    sync.Mutex
	rates map[wire.Tenant]*rate.Limiter
}

// New returns a Controller.
func New(verifier *jwt.Verifier, limits config.Limits, log *slog.Logger) *Controller {
	bodies := bodiesInFlight * limits.BodyBytes
	return &Controller{
		verifier: verifier, limits: limits, Fail: problem.Writer(log), rates: map[wire.Tenant]*rate.Limiter{},
		LaneOf:   func(r *http.Request, _ []byte) Lane { return Lane(r.Method) },
		requests: newPool(limits.RequestsInFlight, limits.ReservedRequests()), bytes: newPool(bodies, bodies),
	}
}

// Admit is middleware that lets through only verified callers, and only as many as the guard can serve.
func (c *Controller) Admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := c.identify(w, r)
		if err == nil {
			if c.OnAuthenticated != nil {
				c.OnAuthenticated(r.Context(), caller)
			}
			err = c.checkRate(w, caller.Tenant)
		}
		var ticket *Ticket
		if err == nil {
			ticket, err = c.enter(w, r, caller)
		}
		if err != nil {
			c.Fail(w, r, err)
			return
		}
		defer ticket.Release()
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), ticketKey{}, ticket)))
	})
}

func (c *Controller) identify(w http.ResponseWriter, r *http.Request) (access.Identity, error) {
	scheme, raw, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if raw = strings.TrimSpace(raw); !strings.EqualFold(scheme, "Bearer") || raw == "" {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return access.Identity{}, refusal.New(refusal.Unauthenticated, "token_missing", "The request has no bearer token.").
			In("Authorization").Try("Send `Authorization: Bearer TOKEN`.")
	}
	token, err := c.verifier.Verify(r.Context(), raw)
	switch {
	case errors.Is(err, jwt.ErrKeysUnavailable):
		return token.Identity, refusal.New(refusal.Unavailable, "keys_unavailable", "The token cannot be checked: %v.", jwt.ErrKeysUnavailable)
	case err != nil:
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
		return token.Identity, refusal.New(refusal.Unauthenticated, "token_invalid", "The token was refused: %v.", err).In("Authorization").Try("Get a new token.")
	}
	return token.Identity, nil
}

func (c *Controller) checkRate(w http.ResponseWriter, tenant wire.Tenant) error {
	if c.limits.TenantRate == 0 {
		return nil
	}
	c.mu.Lock()
	limiter := c.rates[tenant]
	if limiter == nil {
		limiter = rate.NewLimiter(rate.Limit(c.limits.TenantRate), max(c.limits.TenantBurst, 1))
		c.rates[tenant] = limiter
	}
	c.mu.Unlock()
	if limiter.Allow() {
		return nil
	}
	w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(1/c.limits.TenantRate))))
	return refusal.New(refusal.RateLimited, "rate_limited", "Your tenant may make %g requests a second.", c.limits.TenantRate).Try("Repeat the request later, with the same key.")
}
