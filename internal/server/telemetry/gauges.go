package telemetry

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/guard/internal/store"
)

// Backlog is the unfinished work in the database. Every replica reads the same values.
type Backlog struct {
	store.Gauges
	Notifications      int64
	OldestNotification time.Duration
}

// BacklogSource reads the Backlog.
type BacklogSource func(context.Context) (Backlog, error)

const (
	// readTimeout leaves half of Prometheus's default scrape timeout for the rest.
	readTimeout = 5 * time.Second
	// A result is cached for cacheFactor times as long as its query took, within these bounds, so that frequent scrapes
	// cannot overload the database.
	cacheFactor              = 20
	minCacheTTL, maxCacheTTL = time.Second, 10 * time.Second
)

// gauges collects the Backlog. If it cannot be read, its series are absent, because a stale or zero value would
// mislead.
type gauges struct {
	source BacklogSource
	log    *slog.Logger

	mu      sync.Mutex
	last    Backlog
	err     error
	expires time.Time
}

func (g *gauges) read() (Backlog, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if began := time.Now(); began.After(g.expires) {
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		defer cancel()
		wasUp := g.err == nil
		if g.last, g.err = g.source(ctx); g.err != nil && wasUp {
			g.log.Warn("the gauges cannot be read", "error", g.err)
		}
		g.expires = time.Now().Add(min(max(cacheFactor*time.Since(began), minCacheTTL), maxCacheTTL))
	}
	return g.last, g.err
}

// Describe sends no descriptors. That makes this an unchecked collector, whose series may come and go.
func (*gauges) Describe(chan<- *prometheus.Desc) {}

func (g *gauges) Collect(out chan<- prometheus.Metric) {
	labelled := func(name, help string, labels prometheus.Labels, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value)
	}
	gauge := func(name, help string, value float64) { labelled(name, help, nil, value) }
	w, err := g.read()
	up := 1.0
	if err != nil {
		up = 0
	}
	if gauge("guard_database_up", "1 if the gauges could be read from the database.", up); err != nil {
		return
	}
	gauge("guard_unknown_writes", "Actions and intents that are unknown.", float64(w.Unknown))
	gauge("guard_oldest_unknown_age_seconds", "Age of the oldest write that is unknown.", w.OldestUnknown.Seconds())
	gauge("guard_outbox_backlog", "Writes that have work due which no replica has claimed.", float64(w.Backlog))
	gauge("guard_outbox_lag_seconds", "How long the oldest unclaimed work has been due.", w.Lag.Seconds())
	gauge("guard_stalled_tasks", "Tasks that the guard has long been working on.", float64(w.Stalled))
	gauge("guard_held_actions", "Actions that wait for an approval or for their task's completion.", float64(w.Held))
	gauge("guard_overdue_handoffs", "Open handoffs past their next check, other than approvals.", float64(w.Overdue))
	for _, kind := range handoffKinds {
		labelled("guard_open_handoffs", "Open handoffs.", prometheus.Labels{"kind": string(kind)}, float64(w.Handoffs[kind]))
	}
	for source, n := range map[string]int64{"write": w.DeadWrites, "message": w.DeadMessages} {
		labelled("guard_dead_letters", "Failed writes and unusable broker messages that wait for a person.", prometheus.Labels{"source": source}, float64(n))
	}
	gauge("guard_notification_backlog", "Webhook notifications not yet delivered.", float64(w.Notifications))
	gauge("guard_oldest_notification_age_seconds", "Age of the oldest delivery that is still being tried.", w.OldestNotification.Seconds())
}
