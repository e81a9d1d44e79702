// Package jobs runs background jobs on River, a job queue in PostgreSQL. It owns River's tables and the replica's
// one River client: each client holds a connection to listen on, so all kinds of job share it.
//
// Call Migrate, make a Runner, add workers, queues, producers and periodic jobs to it, and then call Run.
package jobs

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

const (
	// keepFailed is how long a job that was given up stays in the database.
	keepFailed = 7 * 24 * time.Hour
	// rescueAfter is how long a job that a dead replica had begun waits for another, unless its timeout is longer.
	rescueAfter = 90 * time.Second
	// stopGrace lets running jobs finish before their contexts are cancelled.
	stopGrace     = 3 * time.Second
	pollInterval  = 2 * time.Second
	fetchCooldown = 10 * time.Millisecond
)

// Client inserts jobs.
type Client = river.Client[pgx.Tx]

// Runner works a replica's jobs. Nothing may be added once Run has been called.
type Runner struct {
	// PollOnly is for a pool whose connections cannot listen.
	PollOnly bool
	// NoReindex is for a role that does not own River's indexes, and so cannot rebuild them each night.
	NoReindex bool

	pool      *pgxpool.Pool
	log       *slog.Logger
	workers   *river.Workers
	queues    map[string]river.QueueConfig
	producers []func(context.Context, *Client)
	periodic  []Periodic
}

// NewRunner returns a runner with nothing to do.
func NewRunner(pool *pgxpool.Pool, log *slog.Logger) *Runner {
	return &Runner{pool: pool, log: log, workers: river.NewWorkers(), queues: map[string]river.QueueConfig{}}
}

// AddWorker sets the worker of one kind of job.
func AddWorker[Args river.JobArgs](r *Runner, worker river.Worker[Args]) {
	river.AddWorker(r.workers, worker)
}

// AddQueue makes this replica take jobs from a queue, up to maxWorkers at a time.
func (r *Runner) AddQueue(name string, maxWorkers int) {
	r.queues[name] = river.QueueConfig{MaxWorkers: maxWorkers}
}

// AddProducer adds a loop that inserts jobs. It starts once the database is reached, and must end with its context.
func (r *Runner) AddProducer(produce func(context.Context, *Client)) {
	r.producers = append(r.producers, produce)
}

// Run works until ctx ends, and waits out any database outage. It fails only if what was added is unusable.
func (r *Runner) Run(ctx context.Context) error {
	periodic, err := r.schedulePeriodic()
	if err != nil {
		return err
	}
	var reindex river.PeriodicSchedule // nil is River's own
	if r.NoReindex {
		reindex = river.NeverSchedule()
	}
	client, err := river.NewClient(riverpgxv5.New(r.pool), &river.Config{
		Queues: r.queues, Workers: r.workers, PeriodicJobs: periodic, PollOnly: r.PollOnly, ReindexerSchedule: reindex,
		Logger:        slog.New(warningsOnly{r.log.Handler()}),
		FetchCooldown: fetchCooldown, FetchPollInterval: pollInterval,
		RescueStuckJobsAfter: rescueAfter, SoftStopTimeout: stopGrace,
		CompletedJobRetentionPeriod: time.Hour, CancelledJobRetentionPeriod: keepFailed, DiscardedJobRetentionPeriod: keepFailed,
	})
	if err != nil {
		return err
	}
	if !r.start(ctx, client) {
		return nil
	}
	var producers sync.WaitGroup
	for _, produce := range r.producers {
		producers.Go(func() { produce(ctx, client) })
	}
	<-ctx.Done()
	producers.Wait()
	// With the database down, River would go on trying to record results.
	select {
	case <-client.Stopped():
	case <-time.After(2 * stopGrace):
	}
	return nil
}

// start reports false if ctx ended before the database could be reached.
func (r *Runner) start(ctx context.Context, client *Client) bool {
	for first := true; ; first = false {
		err := client.Start(ctx)
		if err == nil {
			return true
		}
		if first && ctx.Err() == nil {
			r.log.WarnContext(ctx, "background jobs wait for the database", "error", err)
		}
		if !sleep(ctx, time.Second) {
			return false
		}
	}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
