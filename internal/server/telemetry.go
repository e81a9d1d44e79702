package server

import (
	"context"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/engine"
	"example.com/guard/internal/server/telemetry"
	"example.com/guard/internal/webhook"
)

// instrument sets the engine's hooks, and returns the middleware that sees every request.
func (a *App) instrument(opts *engine.Options) (func(http.Handler) http.Handler, error) {
	a.telemetry = telemetry.New(a.log, a.opts.Version, a.store.Counts)
	flush, err := a.telemetry.Trace(a.cfg.Tracing, a.opts.Version)
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, flush)
	opts.Committed, opts.Finished = a.telemetry.Committed, a.telemetry.Finished
	return a.telemetry.Observe, nil
}

func (a *App) mountMetrics(r chi.Router) error {
	a.gate.Admitted = telemetry.Identify
	r.Method(http.MethodGet, "/metrics", a.telemetry.Metrics(a.waiting))
	return nil
}

// stalledAfter is how long the guard may work on a write, beyond an announcing agent's time, before its task counts as stalled.
const stalledAfter = 10 * time.Minute

func (a *App) waiting(ctx context.Context) (w telemetry.Waiting, err error) {
	if w.Gauges, err = a.store.Gauges(ctx, a.cfg.AnnounceTimeout+stalledAfter); err != nil {
		return w, err
	}
	w.Notifications, w.OldestNotification, err = webhook.Backlog(ctx, a.pool)
	return w, err
}
