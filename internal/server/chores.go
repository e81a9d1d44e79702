package server

import (
	"context"
	"time"

	"example.com/guard/internal/notify"
	"example.com/guard/internal/store"
)

// chores are the periodic jobs that one replica at a time does.
func (a *App) chores() []notify.Chore {
	if a.cfg.Retention == 0 {
		return nil
	}
	every := min(max(a.cfg.Retention/10, time.Second), 10*time.Minute)
	return []notify.Chore{{Name: "retention", Every: every, Run: a.retire}}
}

func (a *App) retire(ctx context.Context) error {
	done, err := a.store.Retire(ctx, a.store.Now().Add(-a.cfg.Retention))
	if done != (store.Retired{}) {
		a.log.InfoContext(ctx, "retired old history", "tasks", done.Tasks, "batches", done.Batches, "audit_events", done.AuditEvents)
	}
	return err
}
