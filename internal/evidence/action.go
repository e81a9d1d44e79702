// Package evidence records actions and what each of them provably wrote. An undo may use nothing else, so this is
// where the guard decides how far it trusts an answer, an agent's report or an owner's statement.
//
// Admit and Begin record an action. Applied, Put and Confirm give it evidence, from the system, the agent and an
// owner, and then fire the matching trigger in package delivery.
package evidence

import (
	"encoding/json"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Request is a caller's description of a forward write. Its JSON is what the digest covers.
type Request struct {
	ID              wire.WriteID    `json:"-"`
	Step            string          `json:"step"`
	Type            wire.ActionType `json:"type"`
	Mode            task.Mode       `json:"mode"`
	Input           json.RawMessage `json:"input"`
	Report          *Report         `json:"report,omitempty"`
	ExpectedVersion string          `json:"wanted,omitempty"`
	DependsOn       []wire.WriteID  `json:"depends_on,omitzero"`
	UndoAfter       []wire.WriteID  `json:"undo_after,omitempty"`
	task.Origin
	// Bulk is the key of the bulk request that it is part of.
	Bulk task.RequestKey `json:"-"`
}

// Admit checks a request in the promised order: read permission, dedupe, write permission, then the request
// itself. It returns the stored action for a repeat, and else a new one that Begin puts in the task.
func Admit(v task.View, r Request) (action *task.Write, replayed bool, err error) {
	system, digest := r.Type.System(), jsonvalue.Digest(r)
	def, defined := v.Env.Connectors.Action(v.Task.Tenant, r.Type)
	switch stored := v.Task.Writes[r.ID]; {
	case v.Task.Exists() && !v.MaySome(access.Read):
		return nil, false, refusal.Missing("task", v.Task.ID)
	case !v.May(access.Read, system):
		return nil, false, refusal.NoPermission(access.Read, system)
	case v.Task.Retired:
		return nil, false, refusal.Retired(v.Task.ID)
	case stored != nil && stored.Action != nil && v.Env.Keys.Matches(stored.Digest, digest):
		return stored, true, nil
	case stored != nil:
		return nil, false, refusal.KeyReused(r.ID)
	case !defined:
		return nil, false, refusal.Field("type", "There is no action type %q.", r.Type).Try("Use `system.action`, as a connector of your tenant defines it.")
	case !v.May(access.Act, system):
		return nil, false, refusal.NoPermission(access.Act, system)
	case !v.MayAct(r.Type):
		return nil, false, refusal.NoPermission(access.Act, r.Type)
	}
	if err := checkMode(def, r); err != nil {
		return nil, false, err
	}
	if err := checkTask(v, r); err != nil {
		return nil, false, err
	}
	w, err := New(v, def, r, v.Env.Actor.Stored(v.Env.Now))
	w.Digest = v.Env.Keys.Digest(digest)
	if err == nil {
		err = checkControl(v, &w)
	}
	if err == nil && r.Report != nil {
		err = checkReport(v, def, &w, r.Report)
	}
	return &w, false, err
}

func checkMode(def *connector.Action, r Request) error {
	switch {
	case r.Mode == task.Report && r.Report == nil:
		return refusal.Field("evidence", "A report needs `evidence`.").Try("Send the object and version that the system answered with.")
	case r.Mode != task.Report && r.Report != nil:
		return refusal.Field("evidence", "Only mode `report` takes `evidence`.").Try("Set `mode` to `report` if the write is already made.")
	case r.Report != nil && r.Report.NotSent:
		return refusal.Field("evidence.not_sent", "A write that was never sent needs no report.")
	case r.ExpectedVersion != "" && (r.Mode != task.Execute || !def.IsUpdate()):
		return refusal.Field("expected_version", "Only an update that the guard executes takes `expected_version`.")
	}
	return nil
}

// checkTask refuses a write that the task cannot take now. A report is a fact, so any state takes it.
func checkTask(v task.View, r Request) error {
	if len(v.Task.Actions) >= v.Env.Settings.ActionsPerTask {
		return refusal.New(refusal.Invalid, "task_full", "Task %q already has %d actions, the most that a task may have.", v.Task.ID, len(v.Task.Actions)).
			In("task").Try("Go on in a new task.")
	}
	for field, ids := range map[string][]wire.WriteID{"depends_on": r.DependsOn, "undo_after": r.UndoAfter} {
		for _, id := range ids {
			if id == r.ID {
				return refusal.New(refusal.Invalid, "cycle", "The undo order would be a cycle: %s → %s.", id, id).In(field)
			}
			if other := v.Task.Action(id); other == nil || !v.May(access.Read, other.System) {
				return refusal.Field(field, "Task %q has no action %q.", v.Task.ID, id).Try("Name only actions that the task already has.")
			}
		}
	}
	closed := func(code, why string) error {
		return refusal.New(refusal.Conflict, code, "Task %q %s, so it takes no new write.", v.Task.ID, why).Try("Do not make the write. New work needs a new task.")
	}
	switch {
	case r.Mode == task.Report:
		return nil
	case v.Task.BeingCompensated():
		return closed("task_compensating", "is being compensated or has been")
	case v.Task.Completed:
		return closed("task_completed", "is completed")
	case v.Task.Completing:
		return closed("task_completed", "is being completed")
	case v.Task.Saga != nil:
		return closed("task_is_saga", "belongs to a saga")
	}
	for _, id := range r.DependsOn {
		if dependency := v.Task.Action(id); dependency.State().Live() && dependency.State() != task.Held {
			return refusal.New(refusal.Conflict, "dependency_unsettled", "Action %q is still %s.", id, dependency.State()).
				In("depends_on").Try("Wait until it has settled, then repeat this request.")
		}
	}
	return nil
}

// New makes an action without changing the task. With an error, the action is one that can never be sent.
func New(v task.View, def *connector.Action, r Request, by access.Requester) (task.Write, error) {
	action := task.Action{
		Step: r.Step, Mode: r.Mode, DependsOn: r.DependsOn, UndoAfter: r.UndoAfter,
		ExpectedVersion: wire.Version{Text: r.ExpectedVersion}, VersionsRepeat: def.VersionsRepeat, Bulk: r.Bulk, Origin: r.Origin,
	}
	if def.Object != nil {
		action.ObjectKind = def.Object.Name
	}
	action.Control = controlOf(v, def, r, by)
	w := delivery.WithInput(v, task.Write{ID: r.ID, System: def.System.Name, Type: r.Type, Requester: by, Action: &action}, def.System, r.Input)
	action.Keep = def.Keep(wire.Vars{Tenant: v.Task.Tenant, Task: v.Task.ID, RequestID: r.ID, Input: w.Values().Input, Subject: string(by.Subject), Claims: by.Claims})
	if r.Mode == task.Report && string(r.Input) == string(delivery.NoInput) {
		w.Object = updatedObject(def, r.Report) // the fact stands without the input that led to it
		return w, nil
	}
	if err := def.ValidateInput(r.Input); err != nil {
		return w, delivery.InputRefusal(err)
	}
	if def.IsUpdate() {
		object, err := def.Target(delivery.Vars(v, &w))
		if err != nil {
			return w, refusal.Field("input", "The input names no record to update: %v.", err)
		}
		w.Object = object
	}
	return w, nil
}

func updatedObject(def *connector.Action, r *Report) wire.ObjectID {
	if def.IsUpdate() {
		return r.Object
	}
	return ""
}

// Begin puts a new action in the task and fires its first trigger.
func Begin(tx *task.Tx, action *task.Write, report *Report) {
	Add(tx, action)
	switch action.Action.Mode {
	case task.Execute:
		delivery.Execute(tx, action)
	case task.Announce:
		delivery.Announce(tx, action)
	case task.Report:
		def, _ := tx.Env.Connectors.Action(tx.Task.Tenant, action.Type)
		accept(tx, def, action, report)
		handOffUncontrolled(tx, action)
	}
}

// Add puts a new action in the task, making the task if need be.
func Add(tx *task.Tx, action *task.Write) {
	tx.Open(access.Owner{Subject: action.Requester.Subject, Groups: action.Requester.Groups}, action.System)
	if tx.Task.Saga == nil {
		tx.UpdateHeader(func(h *task.Header) { h.KeptByOwner = false }) // the decision covered only the earlier actions
	}
	tx.AddWrite(action)
	tx.Log(action, task.Event{Type: task.EventActionRecorded, Outcome: string(action.Action.Mode)})
}
