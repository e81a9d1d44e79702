// Package intent takes requests to undo one action or a whole task, and decides in which order and on which version
// each undo is sent.
//
// Ask and Compensate record intents, which wait. Order is the graph of what must be undone first; Release hands an
// intent with nothing more to wait for to package delivery, with the version from its evidence or its chain.
// Preview tells what all that would come to.
package intent

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Request is a caller's wish to undo one action. Its JSON is what the digest covers.
type Request struct {
	ID           wire.WriteID    `json:"-"`
	Action       wire.WriteID    `json:"action"`
	Reason       string          `json:"reason"`
	Compensation string          `json:"compensation,omitempty"`
	Input        json.RawMessage `json:"input"`
	// Reviewed is set by an owner's resolution only.
	Reviewed wire.Version `json:"reviewed,omitzero"`
}

// maxIntents bounds the history that repeated denied or failed undos can pile on one action.
const maxIntents = 100

// exhausted reports that the action has had all the intents that it may. Refused ones do not count.
func exhausted(v task.View, action *task.Write) bool {
	intents := v.Task.Intents(action)
	return len(intents) >= maxIntents && len(slices.DeleteFunc(slices.Clone(intents), wasRefused)) >= maxIntents
}

// Ask records an intent, checking in the promised order: read permission, dedupe, write permission.
// An intent that comes back refused is to be committed, and answered with 403.
func Ask(tx *task.Tx, r Request) (intent *task.Write, replayed bool, err error) {
	action := tx.Task.Action(r.Action)
	if action == nil || !tx.May(access.Read, action.System) {
		return nil, false, refusal.Missing("action", r.Action).In("action")
	}
	switch stored := tx.Task.Writes[r.ID]; {
	case stored != nil && stored.Intent != nil && wasRefused(stored) && stored.Requester.Subject != tx.Env.Actor.Subject && tx.May(access.Compensate, action.System):
		return nil, false, refusal.New(refusal.Invalid, "key_reused", "Somebody without permission has used the key %q, and nothing was undone.", r.ID).
			In("Idempotency-Key").Try("Ask again under a new key.")
	case stored != nil && stored.Intent != nil && tx.Env.Keys.Matches(stored.Digest, jsonvalue.Digest(r)):
		return stored, true, nil
	case stored != nil:
		return nil, false, refusal.KeyReused(r.ID)
	}
	undo := UndoBy(tx.View, r.Reason, []wire.WriteID{action.ID})
	if undo.NeedsResolve && !tx.May(access.Resolve, action.System) {
		return nil, false, endedRefusal(tx.View)
	}
	intent = build(tx.View, action, undo, r)
	if reason, forbidden := delivery.Forbidden(tx.View, intent); forbidden {
		if !refuse(tx, action, intent, reason) {
			return nil, false, repeatedRefusal(tx.View, action, reason)
		}
		return intent, false, nil
	}
	if err := checkAsk(tx.View, action, r); err != nil {
		return nil, false, err
	}
	tx.MarkActive()
	drop(tx, dropsFor(tx.View, []*task.Write{action}, undo))
	put(tx, action, intent, task.Permitted)
	return intent, false, nil
}

// UndoBy returns the caller's request to undo the named actions, or all. Work that an owner has kept takes `resolve`. So
// does completed work, except for its own agent within a grant's `undo_grace`.
func UndoBy(v task.View, why string, ids []wire.WriteID) task.Undo {
	undo := task.Undo{Requester: v.Env.Actor.Stored(v.Env.Now), Why: why, NeedsResolve: v.Task.KeptByOwner}
	if v.Task.Completed && !undo.NeedsResolve {
		actions, _ := Select(v, ids) // the request itself reports a wrong id
		undo.NeedsResolve = v.Task.Owner != v.Env.Actor.Subject || slices.ContainsFunc(actions, func(a *task.Write) bool {
			grace := v.Env.Policy.UndoGrace(v.Env.Actor, a.System)
			return grace == 0 || !v.Env.Now.Before(v.Task.CompletedAt.Add(grace))
		})
	}
	return undo
}

// MayAsk reports that the caller may ask to undo the action, and that asking would start something.
func MayAsk(v task.View, action *task.Write) bool {
	_, forbidden := forbids(v, action, UndoBy(v, "", []wire.WriteID{action.ID}))
	return !forbidden && !concluded(v, action) && takesIntent(v, action)
}

// takesIntent reports that a permitted request would give the action a new intent.
func takesIntent(v task.View, action *task.Write) bool {
	replaced, _ := unauthorizedWaiting(v, action)
	return (replaced != nil || checkNoIntent(v, action) == nil) && !exhausted(v, action)
}

func checkAsk(v task.View, action *task.Write, r Request) error {
	if exhausted(v, action) {
		return refusal.New(refusal.Conflict, "too_many_intents", "Action %q already has %d intents.", action.ID, maxIntents).Try("Leave it to the owner of its handoff.")
	}
	if refused := checkNoIntent(v, action); refused != nil {
		return refused
	}
	if err := CheckPartialUndo(v); err != nil {
		return err
	}
	if _, ok := v.Env.Connectors.System(v.Task.Tenant, action.System); !ok && !bytes.Equal(r.Input, delivery.NoInput) {
		return refusal.TypeGone(action.Type).In("input") // it could not be redacted
	}
	c, err := Choose(v, action, r)
	if err == nil && c != nil && c.OwnerOnly {
		return refusal.New(refusal.Forbidden, "owner_only", "Only an owner may run compensation %q, through a handoff's resolution.", c.Name).In("compensation")
	}
	return err
}

// Choose returns the compensation that a request names, having checked its input. It returns nil if the
// request names none and the action has no default.
func Choose(v task.View, action *task.Write, r Request) (*connector.Compensation, error) {
	var c *connector.Compensation
	var names []string
	if def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type); ok {
		c, _ = def.Compensation(r.Compensation)
		for _, other := range def.Compensations {
			names = append(names, other.Name)
		}
	}
	if c == nil && r.Compensation != "" {
		return nil, refusal.Field("compensation", "%s has no compensation %q.", action.Type, r.Compensation).Try("It has %q.", names)
	}
	if c != nil && (!c.OwnerOnly || v.May(access.Resolve, action.System)) {
		if err := c.ValidateInput(r.Input); err != nil {
			return nil, delivery.InputRefusal(err)
		}
	}
	return c, nil
}

// checkNoIntent refuses a further intent for an action whose undo is in progress, done or with an owner.
func checkNoIntent(v task.View, action *task.Write) *refusal.Error {
	current := v.Task.IntentOf(action)
	decided := action.Decision != "" || slices.ContainsFunc(v.Task.Intents(action), func(w *task.Write) bool { return w.Decision != "" })
	var err *refusal.Error
	switch {
	case decided:
		err = refusal.New(refusal.Conflict, "decided", "An owner has decided what becomes of action %q.", action.ID).Try("Leave it as it is.")
	case current == nil, current.Phase == phase.Denied, current.Phase == phase.Failed:
		return nil
	default:
		err = refusal.New(refusal.Conflict, "intent_exists", "Action %q already has intent %q, which is %s.", action.ID, current.ID, current.State()).
			Try("Read that intent. Do not ask again under another key.")
	}
	if current != nil {
		err.Intent, err.Handoff = string(current.ID), string(current.Handoff)
	}
	return err
}

// endedRefusal refuses to undo completed or kept work. Unlike other denials it is not handed off, so that asking cannot reopen it.
func endedRefusal(v task.View) error {
	ended := "is completed"
	if v.Task.KeptByOwner {
		ended = "was kept by an owner"
	}
	return refusal.New(refusal.Forbidden, "forbidden", "Task %q %s, and undoing it takes the resolve permission.", v.Task.ID, ended).
		Try("Stop and tell the user. An owner can undo it.")
}

// CheckPartialUndo refuses to undo only some of a task's actions while its saga runs.
func CheckPartialUndo(v task.View) error {
	if !v.Task.SagaRunning() {
		return nil
	}
	return refusal.New(refusal.Conflict, "saga_running", "The saga of task %q is still running.", v.Task.ID).Try("Wait for it, or compensate the whole task.")
}

// build makes an intent without changing the task.
func build(v task.View, action *task.Write, undo task.Undo, r Request) *task.Write {
	i := task.Intent{Action: action.ID, Compensation: r.Compensation, Why: undo.Why, NeedsResolve: undo.NeedsResolve, ByOwner: undo.ByOwner, ByBatch: undo.ByBatch, Unshown: undo.Unshown}
	if def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type); ok {
		if c, ok := def.Compensation(r.Compensation); ok {
			i.Compensation = c.Name
		}
	}
	w := task.Write{ID: r.ID, System: action.System, Type: action.Type, Digest: v.Env.Keys.Digest(jsonvalue.Digest(r)), Requester: undo.Requester, Input: delivery.NoInput, Intent: &i}
	if system, ok := v.Env.Connectors.System(v.Task.Tenant, action.System); ok {
		w = delivery.WithInput(v, w, system, r.Input)
	}
	return &w
}

// defaultIntent builds an intent for the action's default compensation, under an id of the guard's own.
func defaultIntent(v task.View, action *task.Write, undo task.Undo) *task.Write {
	id := v.DeriveID("undo", string(action.ID), strconv.Itoa(len(v.Task.Intents(action))))
	return build(v, action, undo, Request{ID: id, Action: action.ID, Reason: undo.Why, Input: delivery.NoInput})
}

// AddDefault records an intent for the action's default compensation.
func AddDefault(tx *task.Tx, action *task.Write, undo task.Undo) {
	put(tx, action, defaultIntent(tx.View, action, undo), task.Permitted)
}

// put adds an intent to the task, where it waits.
func put(tx *task.Tx, action, intent *task.Write, admission task.Admission) {
	var previous wire.WriteID
	if current := tx.Task.IntentOf(action); current != nil && admission != task.AuditOnly {
		previous = current.ID
		tx.ClearEscalation(current)
		tx.Revisit(current) // its handoff closes
	}
	tx.AddWrite(intent)
	tx.UpdateWrite(intent, func(w *task.Write) { w.Intent.Previous, w.Intent.Admission = previous, admission })
	tx.Log(intent, task.Event{Type: task.EventIntentRecorded, Reason: intent.Intent.Why})
	delivery.Enqueue(tx, intent)
}

func undoOf(intent *task.Write) task.Undo {
	i := intent.Intent
	return task.Undo{Requester: intent.Requester, Why: i.Why, NeedsResolve: i.NeedsResolve, ByOwner: i.ByOwner, ByBatch: i.ByBatch, Unshown: i.Unshown}
}

// AddReviewed records the intent that an owner's resolution makes. It is pinned to the record that the owner saw, which
// is nil if the handoff showed none.
func AddReviewed(tx *task.Tx, action *task.Write, r Request, object wire.ObjectID, seen *task.Snapshot) *task.Write {
	intent := build(tx.View, action, task.Undo{Requester: tx.Env.Actor.Stored(tx.Env.Now), Why: r.Reason, NeedsResolve: true, ByOwner: true}, r)
	put(tx, action, intent, task.Permitted)
	unchecked := compensationOf(tx.View, intent).Guarantee == connector.GuaranteeNone
	tx.UpdateWrite(intent, func(w *task.Write) {
		w.Object, w.Expected, w.Intent.Basis, w.Intent.Seen, w.Intent.Unchecked = object, r.Reviewed, task.FromReview, seen, unchecked
	})
	return intent
}

// UndoForLateReport returns the request under which a report that arrives now is undone, if the task is being
// compensated or has been. Call it before the report is added.
func UndoForLateReport(v task.View) (task.Undo, bool) {
	if c := v.Task.Tally; v.Task.Undo != nil || c.LiveIntents == 0 && (c.Intents == 0 || c.Standing > 0) {
		return task.Undo{}, false // a whole task's undo covers every action by itself
	}
	var latest *task.Write
	for _, w := range v.Task.Writes {
		if w.Intent != nil && !w.Intent.ByOwner && w.Intent.Admission == task.Permitted && (latest == nil || w.Seq > latest.Seq) {
			latest = w
		}
	}
	if latest == nil {
		return task.Undo{}, false
	}
	undo := undoOf(latest)
	if undo.ByBatch {
		undo.Unshown = task.ShownOtherwise
	}
	return undo, true
}
