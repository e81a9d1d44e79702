package engine

import (
	"context"
	"time"

	"example.com/guard/internal/handoff"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// retryUnreadable is how often the due work of a task that has been handed off is tried, in case it has been mended.
const retryUnreadable = time.Minute

// HandOffUnreadable gives a task that cannot be read or worked on to a person, unless one has it already. It returns
// what the task's columns say, and the open handoff if there is one.
func (e *Engine) HandOffUnreadable(ctx context.Context, key task.Key, cause error) (label store.Label, id task.HandoffID, err error) {
	if label, err = e.store.LabelOf(ctx, key); err != nil || len(label.Systems) == 0 {
		return label, "", err
	}
	opened := false
	holder := wire.TaskID("unreadable-" + jsonvalue.Digest([]string{string(key.ID), label.CreatedAt.UTC().String()}))
	err = e.changeOwn(ctx, task.Key{Tenant: key.Tenant, ID: holder}, func(tx *task.Tx) {
		id, opened = handoff.OpenUnreadable(tx, key.ID, label.Systems)
	})
	if err == nil && opened {
		e.opts.Log.ErrorContext(ctx, "a task cannot be read or worked on", "tenant", key.Tenant, "task", key.ID, "handoff", id, "error", cause)
	}
	return label, id, err
}
