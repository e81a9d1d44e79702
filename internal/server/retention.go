package server

import (
	"context"
	"time"

	"example.com/guard/internal/platform/jobs"
	"example.com/guard/internal/store"
)

// registerRetention adds the periodic job that removes old history, unless retention is off.
func (rep *Replica) registerRetention(runner *jobs.Runner) {
	if rep.cfg.Retention == 0 {
		return
	}
	every := min(max(rep.cfg.Retention/10, time.Second), 10*time.Minute)
	runner.AddPeriodic(jobs.Periodic{Name: "retention", Every: every, Run: rep.retire})
}

func (rep *Replica) retire(ctx context.Context) error {
	done, err := rep.store.Retire(ctx, rep.store.Now().Add(-rep.cfg.Retention))
	if done != (store.Retired{}) {
		rep.log.InfoContext(ctx, "retired old history", "tasks", done.Tasks, "batches", done.Batches, "audit_events", done.AuditEvents)
	}
	return err
}
