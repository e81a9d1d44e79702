package lifecycle

import (
	"encoding/json"
	"fmt"
	"strings"

	"example.com/guard/internal/access"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/hold"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/limit"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/saga"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/task"
)

// Act records an action and starts it, or returns the one that the key already stands for.
func Act(tx *task.Tx, r evidence.Request) (action *task.Write, replayed bool, err error) {
	action, replayed, err = evidence.Admit(tx.View, r)
	if err != nil || replayed {
		return action, replayed, err
	}
	if cycle := intent.Cycle(tx.View, action); cycle != nil {
		return nil, false, refusal.New(refusal.Invalid, "cycle", "The undo order would be a cycle, each waiting for the next: %s.", strings.ReplaceAll(strings.Trim(fmt.Sprintf("%q", cycle), "[]"), `" "`, `" → "`)).
			In("undo_after").Try("Drop one of the links. Writes to one object are always undone newest first.")
	}
	if err := limit.Charge(tx, action, r.Input); err != nil {
		return nil, false, err
	}
	undo, covered := intent.UndoForLateReport(tx.View)
	if r.Mode == task.Report && tx.Task.State.Concluded() && (covered || tx.Task.Undo != nil) {
		tx.Log(nil, task.Event{Type: task.EventTaskReopened, Reason: "A write was reported after the task had concluded."})
	}
	evidence.Begin(tx, action, r.Report)
	if r.Mode == task.Report && covered {
		intent.AddDefault(tx, action, undo)
	}
	return action, false, nil
}

// ActInBulk records all of the actions or none.
func ActInBulk(tx *task.Tx, key task.RequestKey, requests []evidence.Request) (replayed bool, err error) {
	parts := []string{"bulk"}
	for i, r := range requests {
		r.Bulk, parts = key, append(parts, string(r.ID), jsonvalue.Digest(r))
		if _, _, err := Act(tx, r); err != nil {
			return false, refusal.Within(err, fmt.Sprintf("actions[%d]", i))
		}
	}
	digest := jsonvalue.Digest(parts)
	if replayed, err = IsReplay(tx.View, key, digest); !replayed && err == nil {
		tx.RememberRequest(key, digest)
	}
	return replayed, err
}

// Readable refuses a task that does not exist, that the caller may not read, or that is retired.
func Readable(v task.View) error {
	switch {
	case !v.Task.Exists() || !v.MaySome(access.Read):
		return refusal.Missing("task", v.Task.ID)
	case v.Task.Retired:
		return refusal.Retired(v.Task.ID)
	}
	return nil
}

// IsReplay reports whether a request's key was used before, and refuses it if that was for something else.
func IsReplay(v task.View, key task.RequestKey, digest string) (bool, error) {
	stored, seen := v.Task.Requests[key]
	if seen && !v.Env.Keys.Matches(stored, digest) {
		return false, refusal.KeyReused(key)
	}
	return seen, nil
}

// StartSaga starts a saga as a new task. def is nil if no saga has the name.
func StartSaga(tx *task.Tx, key task.RequestKey, name string, def *sagafile.Definition, input json.RawMessage, origin task.Origin) (replayed bool, err error) {
	parameters := []string{"saga", name, string(input)}
	if len(origin.Metadata) > 0 || origin.OnBehalfOf != "" { // without them, the digest is the released one
		parameters = append(parameters, jsonvalue.Digest(origin))
	}
	digest := jsonvalue.Digest(parameters)
	if tx.Task.Exists() {
		if err := Readable(tx.View); err != nil {
			return false, err
		}
		if replayed, err = IsReplay(tx.View, key, digest); replayed || err != nil {
			return replayed, err
		}
		return false, refusal.New(refusal.Conflict, "task_exists", "Task %q exists already, and a saga needs a task of its own.", tx.Task.ID).
			In("task").Try("Read that task. To run the saga again, name a new one.")
	}
	if def == nil {
		return false, saga.Missing(name)
	}
	if err := saga.Start(tx, def, input, origin); err != nil {
		return false, err
	}
	tx.RememberRequest(key, digest)
	return false, nil
}

// Complete declares that the task's work stands, and has its held actions sent.
func Complete(tx *task.Tx) error {
	if err := Readable(tx.View); err != nil {
		return err
	}
	switch {
	case !tx.MayAll(access.Act) && !tx.MayAll(access.Resolve):
		return refusal.NoPermission(access.Act, "all of its systems")
	case tx.Task.State == task.TaskCompleted, tx.Task.Completing:
		return nil
	case tx.Task.Undo != nil || tx.Task.State == task.TaskCompensated:
		return refusal.New(refusal.Conflict, "task_compensating", "Task %q is being compensated or has been, so its work does not stand.", tx.Task.ID)
	case tx.Task.Tally.Approvals > 0:
		return refusal.New(refusal.Conflict, "task_unsettled", "Task %q has a write that waits for approval.", tx.Task.ID).Try("Tell the user. Complete the task once that is decided, or undo it.")
	case !tx.Task.ReadyToComplete():
		return refusal.New(refusal.Conflict, "task_unsettled", "Task %q has work that is unsettled or waits for a person.", tx.Task.ID).Try("Read the task, and complete it once that has settled.")
	}
	tx.MarkActive()
	hold.Complete(tx)
	return nil
}
