package engine

import (
	"context"
	"errors"
	"fmt"

	"example.com/guard/internal/access"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// noteExcesses records the writes that limits have refused, and suspends their subject where its grant says so. If that
// fails, the subject's next write is refused as well, and tries again.
func (e *Engine) noteExcesses(ctx context.Context, key task.Key, excesses []task.Excess) {
	for _, excess := range excesses {
		ctx := context.WithoutCancel(ctx)
		reason := fmt.Sprintf("%s It was for task %s.", excess.Describe(), key.ID)
		err := e.store.Audit(ctx, key.Tenant, task.Event{Type: task.EventLimitExceeded, Actor: excess.Subject, System: excess.Type.System(), Reason: reason})
		suspended := false
		if err == nil && excess.Suspends {
			suspended, err = e.suspend(ctx, key, excess)
		}
		if err != nil {
			e.opts.Log.ErrorContext(ctx, "a write over a limit was refused, but what follows from that was not stored", "tenant", key.Tenant, "subject", excess.Subject, "error", err)
		}
		if e.opts.Exceeded != nil {
			e.opts.Exceeded(excess, suspended)
		}
	}
}

// suspend reports false if the subject was suspended already, so that racing writes notify once.
func (e *Engine) suspend(ctx context.Context, key task.Key, excess task.Excess) (bool, error) {
	for {
		policy, err := e.store.Policy(ctx, key.Tenant)
		if err != nil || policy.Suspended(excess.Subject) {
			return false, err
		}
		now, reason := e.store.Now(), excess.Describe()
		policy.Suspensions = append(policy.Suspensions, access.Suspension{Subject: excess.Subject, Reason: reason, By: access.ByGuard, At: now})
		var notice task.Notice
		if e.opts.Settings.Notify {
			notice = task.Notice{Type: task.EventSubjectSuspended, Timestamp: now, Teams: []wire.Team{excess.Team}, Data: task.NoticeData{
				Tenant: key.Tenant, Task: key.ID, State: "suspended", Subject: excess.Subject, Owner: excess.Team, Reason: reason,
				Summary: fmt.Sprintf("%s went over a limit, and is suspended.", excess.Subject),
			}}
		}
		event := task.Event{Type: task.EventSubjectSuspended, System: excess.Type.System(), Reason: fmt.Sprintf("%s: %s", excess.Subject, reason)}
		if err := e.store.PutPolicy(ctx, key.Tenant, policy, event, notice); !errors.Is(err, store.ErrStale) { // a stale one follows another's edit
			return err == nil, err
		}
	}
}
