package server

import (
	"context"
	"time"

	"example.com/guard/internal/platform/jobs"
	"example.com/guard/internal/store"
)

// registerRetention adds the periodic job that removes old history, unless history is kept for ever.
func (a *App) registerRetention(runner *jobs.Runner) {
	if a.cfg.Retention == 0 {
		return
	}
	every := min(max(a.cfg.Retention/10, time.Second), 10*time.Minute)
	runner.AddPeriodic(jobs.Periodic{Name: "retention", Every: every, Run: a.retire})
}

func (a *App) retire(ctx context.Context) error {
	done, err := a.store.Retire(ctx, a.store.Now().Add(-a.cfg.Retention))
	if done != (store.Retired{}) {
		a.log.InfoContext(ctx, "retired old history", "tasks", done.Tasks, "batches", done.Batches, "audit_events", done.AuditEvents)
	}
	return err
}
