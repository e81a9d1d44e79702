package engine

import (
	"context"
	"time"
)

// watchDatabase keeps this replica's view of the database true until ctx ends: its connections, its clock, and whether
// it has gone back in time. The poll reports a database that is down.
func (e *Engine) watchDatabase(ctx context.Context) {
	erasures := e.store.Erasures()
	for ahead := time.Duration(0); sleep(ctx, pollEvery); {
		if e.store.Ping(ctx) != nil || e.store.SyncClock(ctx) != nil {
			continue
		}
		if now := e.store.ClockAhead(); now > ahead {
			e.opts.Log.WarnContext(ctx, "the database's clock has stepped back; the guard's time runs ahead of it", "ahead", now.String())
		}
		ahead = e.store.ClockAhead()
		e.noticeRollback(ctx)
		if now := e.store.Erasures(); now != erasures && e.dropErased(ctx) == nil {
			erasures = now
		}
	}
}

func (e *Engine) noticeRollback(ctx context.Context) {
	if r, _ := e.store.NoticeRollback(ctx); r != nil { // after an error it is noticed again
		e.taskOfWrite.Purge()
		e.opts.Log.ErrorContext(ctx, "the database has gone back in time; writes in this window may be unrecorded", "since", r.Since, "until", r.Until)
	}
}
