package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// Stored jobs carry these names, and replicas of an earlier release match on them during an upgrade. Do not rename.
const (
	periodicKind  = "chore"
	periodicQueue = "chores"
)

// Periodic is a periodic job. One replica at a time runs it, first at the start. A run's context ends after
// Every, but no sooner than a minute and no later than fifteen, so long work should commit in steps.
// A failed run is logged, and the next one is its retry.
type Periodic struct {
	// Name is stored with each run, so it must stay the same across releases.
	Name  string
	Every time.Duration
	Run   func(ctx context.Context) error
}

// AddPeriodic adds a periodic job.
func (r *Runner) AddPeriodic(job Periodic) { r.periodic = append(r.periodic, job) }

// periodicArgs are stored, and their JSON is the key that keeps two runs of one job from overlapping.
type periodicArgs struct {
	Name string `json:"name"`
}

func (periodicArgs) Kind() string { return periodicKind }

// schedulePeriodic adds the worker and the queue of the periodic jobs, and returns their schedules.
func (r *Runner) schedulePeriodic() ([]*river.PeriodicJob, error) {
	worker := &periodicWorker{jobs: map[string]Periodic{}, log: r.log}
	var schedules []*river.PeriodicJob
	for _, job := range r.periodic {
		if _, taken := worker.jobs[job.Name]; taken || job.Every <= 0 || job.Run == nil {
			return nil, fmt.Errorf("periodic job %q needs a name of its own, an interval and a function", job.Name)
		}
		worker.jobs[job.Name] = job
		schedules = append(schedules, river.NewPeriodicJob(river.PeriodicInterval(job.Every), job.nextRun, &river.PeriodicJobOpts{RunOnStart: true}))
	}
	AddWorker(r, worker)
	r.AddQueue(periodicQueue, max(len(r.periodic), 1))
	return schedules, nil
}

func (p Periodic) nextRun() (river.JobArgs, *river.InsertOpts) {
	unfinished := []rivertype.JobState{rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled}
	return periodicArgs{p.Name}, &river.InsertOpts{Queue: periodicQueue, MaxAttempts: 1, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: unfinished}}
}

type periodicWorker struct {
	river.WorkerDefaults[periodicArgs]
	jobs map[string]Periodic // by name
	log  *slog.Logger
}

// Timeout is also how long a run that died with its replica holds the next one back.
func (w *periodicWorker) Timeout(run *river.Job[periodicArgs]) time.Duration {
	return min(max(w.jobs[run.Args.Name].Every, time.Minute), 15*time.Minute)
}

func (w *periodicWorker) Work(ctx context.Context, run *river.Job[periodicArgs]) error {
	job, known := w.jobs[run.Args.Name]
	if !known {
		return nil // Only a differently configured replica has it.
	}
	if err := job.Run(ctx); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		w.log.WarnContext(ctx, "periodic job failed", "job", job.Name, "error", err)
	}
	return nil
}
