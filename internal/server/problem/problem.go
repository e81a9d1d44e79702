// Package problem is the one mapping from errors to HTTP, as RFC 9457 problems, so that REST, MCP, the proxy and the
// console report an error alike. [Of] converts an error, and [Writer] also sends it.
package problem

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"strconv"

	"example.com/guard/internal/refusal"
	"example.com/guard/model"
)

var statuses = map[refusal.Kind]int{
	refusal.Malformed:         http.StatusBadRequest,
	refusal.Unauthenticated:   http.StatusUnauthorized,
	refusal.Forbidden:         http.StatusForbidden,
	refusal.NotFound:          http.StatusNotFound,
	refusal.NotAllowed:        http.StatusMethodNotAllowed,
	refusal.Conflict:          http.StatusConflict,
	refusal.Gone:              http.StatusGone,
	refusal.Stale:             http.StatusPreconditionFailed,
	refusal.TooLarge:          http.StatusRequestEntityTooLarge,
	refusal.Invalid:           http.StatusUnprocessableEntity,
	refusal.NeedsPrecondition: http.StatusPreconditionRequired,
	refusal.RateLimited:       http.StatusTooManyRequests,
	refusal.Unavailable:       http.StatusServiceUnavailable,
}

// Of describes an error to a caller. Anything but a refusal is an internal error: it is logged, not shown.
func Of(ctx context.Context, log *slog.Logger, err error) model.Problem {
	r := refusal.As(err)
	if errors.Is(err, context.Canceled) || r == nil && ctx.Err() != nil { // such as a write to a caller who hung up
		r = refusal.New(refusal.Unavailable, "interrupted", "The request was interrupted.").Try("Repeat it with the same key.")
	}
	p := model.Problem{Type: "about:blank", Status: http.StatusInternalServerError, Code: "internal", Detail: "The guard failed.", Remedy: "Repeat the request with the same key."}
	if r == nil {
		log.ErrorContext(ctx, "request failed", "error", err)
	} else {
		p.Status, p.Code, p.Detail, p.Field, p.Remedy, p.Intent, p.Handoff = statuses[r.Kind], r.Code, r.Detail, r.Field, r.Remedy, r.Intent, r.Handoff
		p.Empty = r.Empty
	}
	p.Title = http.StatusText(p.Status)
	return p
}

// Writer returns the function that answers a request with an error.
func Writer(log *slog.Logger) func(http.ResponseWriter, *http.Request, error) {
	return func(w http.ResponseWriter, r *http.Request, err error) {
		p, header := Of(r.Context(), log, err), w.Header()
		header.Set("Content-Type", "application/problem+json")
		if (p.Status == http.StatusTooManyRequests || p.Status == http.StatusServiceUnavailable) && header.Get("Retry-After") == "" {
			header.Set("Retry-After", retryAfter(err))
		}
		w.WriteHeader(p.Status)
		_ = json.NewEncoder(w).Encode(p) // the caller is gone
	}
}

func retryAfter(err error) string {
	seconds := 1
	if r := refusal.As(err); r != nil {
		seconds = max(seconds, int(math.Ceil(r.RetryAfter.Seconds())))
	}
	return strconv.Itoa(seconds)
}
