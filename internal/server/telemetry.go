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
func (rep *Replica) instrument(opts *engine.Options) (func(http.Handler) http.Handler, error) {
	rep.telemetry = telemetry.New(rep.log, rep.opts.Version, rep.store.Counts)
	rep.telemetry.Watch(rep.store)
	flush, err := rep.telemetry.Trace(rep.cfg.Tracing, rep.opts.Version)
	if err != nil {
		return nil, err
	}
	rep.closers = append(rep.closers, flush)
	opts.Committed, opts.Exceeded, opts.Finished = rep.telemetry.Committed, rep.telemetry.Exceeded, rep.telemetry.Finished
	return rep.telemetry.Observe, nil
}

func (rep *Replica) mountMetrics(r chi.Router) error {
	rep.admission.OnAuthenticated = telemetry.Identify
	rep.telemetry.WatchCircuits(rep.engine.PausedSystems)
	r.Method(http.MethodGet, "/metrics", rep.telemetry.Metrics(rep.backlog))
	return nil
}

// stalledAfter is how long the guard may work on a write, in addition to announce_timeout, before its task counts as
// stalled.
const stalledAfter = 10 * time.Minute

func (rep *Replica) backlog(ctx context.Context) (w telemetry.Backlog, err error) {
	if err = rep.store.Ping(ctx); err != nil {
		return w, err
	}
	if w.Gauges, err = rep.store.Gauges(ctx, rep.cfg.AnnounceTimeout+stalledAfter); err != nil {
		return w, err
	}
	w.Notifications, w.OldestNotification, err = webhook.Backlog(ctx, rep.pool)
	return w, err
}
