package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Repeat is what has happened since an action, for the caller whose request was answered with it again.
type Repeat struct {
	// Superseded is set once the write's undo was asked for, or the guard has written to the record again.
	Superseded bool
	// Ambiguous is set if the request may have been meant as a new write: it is superseded, or may be for all the guard knows.
	Ambiguous bool
	// TaskEnded is zero while the task goes on.
	TaskEnded time.Time
}

// NewTaskRemedy is the advice for a repeat in a task that has ended.
const NewTaskRemedy = "For new work, choose a new task id."

// Ended says when a task ended.
func Ended(id string, at time.Time) string {
	return fmt.Sprintf("Task %q ended at %s.", id, at.UTC().Format(time.RFC3339))
}

// EndedRefusal refuses a repeat in a task that has ended, whose id is likely being used for new work.
func (a Acted) EndedRefusal() *refusal.Error {
	return refusal.New(refusal.Conflict, "task_ended", "Nothing was written now. %s This request repeats its action %q, whose state is %s.", Ended(a.Task, a.TaskEnded), a.ID, a.State).
		In("task").Try(NewTaskRemedy)
}

// AmbiguousRefusal refuses a repeat that may be a late retry or a new write. After setting 3, then 2, neither guess
// about a second request for 3 is safe. step is where the caller names a step.
func (a Acted) AmbiguousRefusal(step string) *refusal.Error {
	since := "which has since been overwritten or asked to be undone"
	if !a.Superseded {
		since = fmt.Sprintf("whose state is %s, and which a later write of the task may have reversed", a.State)
	}
	refused := refusal.New(refusal.Conflict, "repeat_ambiguous", "Nothing was written now. This request repeats action %q, %s.", a.ID, since).
		In(step).Try("If you mean to write it again, send it with a new `%s`. If this was a retry, it needs no other.", step)
	if !a.TaskEnded.IsZero() {
		return refused.Try("%s %s", Ended(a.Task, a.TaskEnded), NewTaskRemedy)
	}
	return refused
}

// ReplayNext is the advice for a replay. name is what the caller changes to make a new write.
func (a Acted) ReplayNext(name string) string {
	const earlier = "Nothing was written now: this is the earlier call's result"
	switch state := task.State(a.State); {
	case state == task.Succeeded:
		return fmt.Sprintf("%s, and the record may have changed since. A new write needs a new `%s`. Of the earlier call: %s", earlier, name, a.Next)
	case state.NotWritten():
		return fmt.Sprintf("%s, and its cause may be gone. A new try needs a new `%s`. Of the earlier call: %s", earlier, name, a.Next)
	}
	// The write may yet be made, so a new one is no way to try it again.
	return earlier + ". " + a.Next
}

// endedAt returns when the task concluded, or when its undo was asked for, since it has taken no write from then on.
func endedAt(v task.View) time.Time {
	switch t := v.Task; {
	case t.State == task.TaskCompensated && t.Undo == nil && t.Saga == nil && !t.Completed:
		// Its writes were undone one by one, and it takes more.
	case t.State.Concluded():
		return cmp.Or(t.EndedAt, t.UpdatedAt)
	case t.Undo != nil:
		return t.Undo.Requester.At
	}
	return time.Time{}
}

// repeatOf judges a replayed action by its own task. It also returns the query for what other tasks have done to the
// record, if that matters.
func (t taskHandle) repeatOf(v task.View, w *task.Write) (Repeat, *task.HistoryQuery) {
	r := Repeat{TaskEnded: endedAt(v)}
	if state := model.State(w.State()); state != model.StateSucceeded && state != model.StateHeld {
		return r, nil // a retry is how a caller learns the outcome
	}
	r.Superseded = v.Task.IntentOf(w) != nil || slices.ContainsFunc(v.Task.ActionsOn(w.Record()), func(later *task.Write) bool {
		return follows(later, w) && stands(v.Task.EntryOf(later), w)
	})
	// A task that has ended takes no new write, so its repeats need no such guess.
	r.Ambiguous = r.Superseded || r.TaskEnded.IsZero() && t.mayBeReversed(v, w)
	if r.Superseded || w.Target() == "" || w.State() != task.Succeeded {
		return r, nil
	}
	const newestWrites = 50 // however old: a held write is sent long after it was recorded
	return r, &task.HistoryQuery{RecordKey: w.Record(), Limit: newestWrites}
}

// mayBeReversed reports a later write of the task to w's system that cannot be told to be about another record.
func (t taskHandle) mayBeReversed(v task.View, w *task.Write) bool {
	// In a connector for an API, an action without an object makes something new, such as a notice. A drafted tool of an
	// MCP server may write anything, whatever id it answers with.
	system, known := t.service.engine.Connectors().System(t.caller.Tenant, w.System)
	drafted := known && system.MCP != nil
	return slices.ContainsFunc(v.Task.Actions, func(later *task.Write) bool {
		return later.System == w.System && (w.Target() == "" || drafted && (w.Action.ObjectKind == "" || later.Action.ObjectKind == "")) &&
			follows(later, w) && !alongside(later, w) && inEffect(v.Task.EntryOf(later))
	})
}

// alongside reports that the other write was asked for while w's first call still waited for its result.
func alongside(other, w *task.Write) bool {
	return other.CreatedAt.Before(w.SettledAt) && other.CreatedAt.Sub(w.CreatedAt) < DefaultWait
}

// follows reports whether a write of w's task goes to the system after w. One that was held is sent out of turn.
func follows(other, w *task.Write) bool {
	if len(other.Attempts) > 0 && len(w.Attempts) > 0 && !other.SentAt().Equal(w.SentAt()) {
		return other.SentAt().After(w.SentAt())
	}
	return other.Seq > w.Seq
}

// inEffect reports whether the entry's write has taken effect or still may, and was not undone.
func inEffect(e task.Entry) bool {
	return !e.Action.State().NotWritten() && e.Disposition() != task.Undone
}

// stands reports whether the entry is a write to w's record that is in effect.
func stands(e task.Entry, w *task.Write) bool {
	kind := e.Action.Action.ObjectKind
	return e.Action.Record() == w.Record() && kind == cmp.Or(w.Action.ObjectKind, kind) && inEffect(e)
}

// addOtherTasks adds what other tasks have done to the record since w.
func (t taskHandle) addOtherTasks(ctx context.Context, r *Repeat, id wire.TaskID, w *task.Write, query task.HistoryQuery) error {
	histories, err := t.service.store.Histories(ctx, task.Key{Tenant: t.caller.Tenant, ID: id}, []task.HistoryQuery{query})
	for _, e := range histories[query.RecordKey].Entries {
		if !stands(e, w) || len(e.Action.Attempts) == 0 && e.Action.State() != task.Succeeded || !e.Action.SentAt().After(w.SentAt()) {
			continue
		}
		// Somebody else's update of a new record gives no cause to create it again, so that repeat is still a retry.
		later, known := t.service.engine.Connectors().Action(t.caller.Tenant, e.Action.Type)
		amended := w.Object == "" && known && later.IsUpdate() && !later.Deletes
		r.Superseded, r.Ambiguous = true, r.Ambiguous || !amended
	}
	return t.service.toRefusal(ctx, t.caller, err)
}
