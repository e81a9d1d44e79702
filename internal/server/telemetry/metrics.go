// Package telemetry provides Prometheus metrics, OpenTelemetry traces, and logs that carry the same ids. It never
// affects the guard's behaviour. Label values come from the guard or its connector files, never from a caller, so their
// cardinality is bounded.
//
// Wrap the router in [Telemetry.Observe], and set [Telemetry.Committed], [Telemetry.Exceeded] and [Telemetry.Finished]
// as the engine's hooks.
package telemetry

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/trace"

	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Telemetry is one replica's metrics, and the hooks that feed them and its log.
type Telemetry struct {
	log      *slog.Logger
	registry *prometheus.Registry
	// tracer is nil while tracing is off.
	tracer trace.Tracer

	requests, writes, retries, failedUndos, tasks, handoffs, approvals, calls *prometheus.CounterVec
	requestSeconds, writeSeconds, callSeconds                                 *prometheus.HistogramVec
	limitRefusals, suspensions                                                prometheus.Counter
	inFlight                                                                  prometheus.Gauge
}

var (
	// latencyBuckets cover a request's longest wait. writeBuckets go up to a day, since a write may wait for a person.
	latencyBuckets = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60}
	writeBuckets   = []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60, 600, 3600, 86400}
)

// New returns a replica's telemetry. counts is Store.Counts.
func New(log *slog.Logger, version string, counts func() store.Counts) *Telemetry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return add.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	total := func(name, help string, read func() int64) {
		add.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	t := &Telemetry{
		log: log, registry: registry,
		requests:       counter("guard_http_requests_total", "Requests answered.", "method", "route", "status"),
		requestSeconds: histogram("guard_http_request_duration_seconds", "Time to answer a request, with its wait for the result.", latencyBuckets, "method", "route"),
		inFlight:       add.NewGauge(prometheus.GaugeOpts{Name: "guard_http_requests_in_flight", Help: "Requests being served."}),
		writes:         counter("guard_write_outcomes_total", "Actions and intents that settled or became unknown.", "system", "kind", "state"),
		writeSeconds:   histogram("guard_write_duration_seconds", "Time from recording a write, or first sending a held one, to settling it.", writeBuckets, "system", "kind"),
		retries:        counter("guard_retries_total", "Sends of a write after its first.", "system"),
		failedUndos:    counter("guard_failed_compensations_total", "Intents that ended with the write still standing, or not fully undone.", "state"),
		tasks:          counter("guard_task_outcomes_total", "Tasks that concluded.", "state"),
		handoffs:       counter("guard_handoffs_opened_total", "Handoffs opened.", "kind"),
		approvals:      counter("guard_approvals_total", "Requests for approval that ended.", "result"),
		limitRefusals:  counter("guard_limit_refusals_total", "Writes that a grant's limit refused.").WithLabelValues(),
		suspensions:    counter("guard_automatic_suspensions_total", "Subjects suspended for going over a limit.").WithLabelValues(),
		calls:          counter("guard_calls_total", "Calls to business systems.", "system", "call", "outcome"),
		callSeconds:    histogram("guard_call_duration_seconds", "Time of a call to a business system.", latencyBuckets, "system", "call"),
	}
	total("guard_transitions_total", "Changes to tasks submitted for commit.", func() int64 { return counts().Transitions })
	total("guard_commits_total", "Commit statements, each shared by one or more transitions.", func() int64 { return counts().Commits })
	total("guard_reads_total", "Database reads for requests and their work.", func() int64 { return counts().Reads })
	add.NewGauge(prometheus.GaugeOpts{Name: "guard_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version}}).Set(1)

	// A series that first appears at 1 shows no increase, and an alert would miss the first event.
	for _, state := range failedStates {
		t.failedUndos.WithLabelValues(string(state))
	}
	for _, kind := range handoffKinds {
		t.handoffs.WithLabelValues(string(kind))
	}
	for _, result := range []approvalResult{approved, rejected, expired, dropped} {
		t.approvals.WithLabelValues(string(result))
	}
	return t
}

var (
	failedStates = []task.State{task.Conflict, task.Denied, task.Failed, task.Manual, task.Incomplete}
	handoffKinds = []task.HandoffKind{task.KindConflict, task.KindUnknown, task.KindDenied, task.KindFailed, task.KindManual, task.KindIncomplete, task.KindPartial, task.KindOutage, task.KindUnreadable, task.KindApproval}
)

// Database is what a replica has noticed of its database. *store.Store has it.
type Database interface {
	Rollbacks() (count int64, last store.Rollback)
	ClockAhead() time.Duration
}

// Watch adds the metrics of a database that has gone back in time, or whose clock has. Call it once.
func (t *Telemetry) Watch(db Database) {
	add := promauto.With(t.registry)
	gauge := func(name, help string, read func() float64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
	}
	last := func() store.Rollback {
		_, r := db.Rollbacks()
		return r
	}
	seconds := func(at time.Time) float64 { return float64(max(at.UnixMilli(), 0)) / 1000 }
	add.NewCounterFunc(prometheus.CounterOpts{Name: "guard_database_rollbacks_total", Help: "Times that this replica has found commits to be lost."}, func() float64 {
		count, _ := db.Rollbacks()
		return float64(count)
	})
	gauge("guard_rollback_since_timestamp_seconds", "Start of the window in which the last rollback may have lost writes.", func() float64 { return seconds(last().Since) })
	gauge("guard_rollback_until_timestamp_seconds", "End of that window.", func() float64 { return seconds(last().Until) })
	gauge("guard_clock_ahead_seconds", "How far the guard's time is ahead of a database clock that has stepped back.", func() float64 { return db.ClockAhead().Seconds() })
}

// WatchCircuits adds the gauge of open circuit breakers. Call it once.
func (t *Telemetry) WatchCircuits(open func() map[wire.SystemName]int) {
	desc := prometheus.NewDesc("guard_open_circuits", "Connectors whose calls are paused.", []string{"system"}, nil)
	t.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for system, n := range open() {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(n), string(system))
		}
	}))
}

// Metrics returns the handler of /metrics. Call it once.
func (t *Telemetry) Metrics(waiting BacklogSource) http.Handler {
	t.registry.MustRegister(&gauges{source: waiting, log: t.log})
	const scrapesAtOnce = 16 // the route takes no token
	return promhttp.HandlerFor(t.registry, promhttp.HandlerOpts{MaxRequestsInFlight: scrapesAtOnce})
}
