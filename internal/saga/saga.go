// Package saga is the coordinator. It only picks a saga's next step: each step is an ordinary action, so
// sending, evidence, compensation and handoffs are those of any task.
package saga

import (
	"encoding/json"
	"fmt"
	"strconv"

	"example.com/guard/internal/access"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Check refuses a saga that the caller could not see through, before any of it runs.
func Check(v task.View, def *sagafile.Definition) error {
	for _, step := range def.Steps {
		for ; step != nil; step = step.Otherwise {
			if _, ok := v.Env.Connectors.Action(v.Task.Tenant, step.Type); !ok {
				return Missing(def.Name)
			}
			for _, p := range []access.Permission{access.Read, access.Act} {
				if system := evidence.SystemOf(step.Type); !v.May(p, system) {
					return refusal.NoPermission(p, system)
				}
			}
		}
	}
	return nil
}

// Missing refuses a saga that is not defined for the caller's tenant.
func Missing(name string) error { return refusal.Field("saga", "There is no saga %q.", name) }

// Start makes the task and issues the first step.
func Start(tx *task.Tx, def *sagafile.Definition, input json.RawMessage) error {
	if err := Check(tx.View, def); err != nil {
		return err
	}
	if err := def.ValidateInput(input); err != nil {
		return delivery.InputRefusal(err)
	}
	for _, system := range tx.Env.Connectors.Systems() {
		if _, redacted := system.Redact(input); redacted && uses(def, system.Name) {
			return refusal.Field("input", "The input holds a field that %s redacts, and a saga must store its input.", system.Name).
				Try("Pass a reference to the value instead.")
		}
	}
	tx.Open(tx.Env.Actor.Subject, evidence.SystemOf(def.Steps[0].Type))
	tx.Task.Saga = &task.Saga{Name: def.Name, Definition: def.Snapshot, Input: input, Starter: tx.Env.Actor.Stored(tx.Env.Now)}
	if def.Deadline > 0 {
		tx.Task.Saga.Deadline = tx.Env.Now.Add(def.Deadline)
	}
	issue(tx, def, def.Steps[0])
	return nil
}

func uses(def *sagafile.Definition, system wire.SystemName) bool {
	for _, step := range def.Steps {
		for ; step != nil; step = step.Otherwise {
			if evidence.SystemOf(step.Type) == system {
				return true
			}
		}
	}
	return false
}

// Advance picks what follows the current step, if that has settled.
func Advance(tx *task.Tx) {
	if !tx.Task.SagaRunning() {
		return
	}
	s := tx.Task.Saga
	current := tx.Task.Writes[s.Current]
	if current.State.Live() || tx.Task.OpenHandoff(current) != nil {
		return
	}
	tx.Changed.HeaderChanged = true
	def, err := sagafile.Restore(s.Definition)
	if err != nil {
		stop(tx, current, fmt.Sprintf("The saga's stored definition cannot be read: %v.", err))
		return
	}
	step := def.Steps[s.Step]
	for range s.Alternative {
		step = step.Otherwise
	}
	done := current.State == task.Succeeded || current.Decision == task.HandledOutside
	failure := fmt.Sprintf("Step %s of saga %s is %s. %s", step.Name, s.Name, current.State, current.Reason)
	if current.State != task.Succeeded && (done || step.Otherwise != nil) {
		current.Action.Superseded, tx.Task.Order = true, nil
		tx.Touch(current)
	}
	switch {
	case done && s.Step+1 == len(def.Steps):
		tx.Task.Completed, s.Definition, s.Input = true, nil, nil
	case done:
		s.Step, s.Alternative = s.Step+1, 0
		issue(tx, def, def.Steps[s.Step])
	case step.Otherwise != nil:
		s.Alternative++
		issue(tx, def, step.Otherwise)
	case def.OnFailure == sagafile.Handoff:
		stop(tx, current, failure)
	default:
		tx.Log(current, task.Event{Type: task.EventCompensation, Reason: failure})
		// Readers of other systems see an intent's reason, so it names the step and no more.
		intent.CompensateAll(tx, task.Undo{Requester: s.Starter, Why: fmt.Sprintf("Step %s of saga %s is %s.", step.Name, s.Name, current.State)})
	}
}

// stop gives the saga to a person.
func stop(tx *task.Tx, current *task.Write, why string) {
	if current.Decision != "" { // it has been with one already
		tx.Task.KeptByOwner = true
		return
	}
	current.Escalation = why
	tx.Touch(current)
}

// issue records a step's action and sends it, in the commit that settles the step before.
func issue(tx *task.Tx, def *sagafile.Definition, step *sagafile.Step) {
	s := tx.Task.Saga
	// An alternative's action carries its step's name, which is how later steps find the evidence.
	r := evidence.Request{ID: tx.DeriveID("step", strconv.Itoa(s.Step), strconv.Itoa(s.Alternative)), Step: def.Steps[s.Step].Name, Type: step.Type, Mode: task.Execute}
	action, err := build(tx.View, step, r)
	action.Timeout, action.Retry, action.NotAfter, action.Action.Unfit = step.Timeout, step.Retry, s.Deadline, err != nil
	s.Current = action.ID
	evidence.Add(tx, action)
	if err != nil {
		delivery.Settle(tx, action, task.Failed, fmt.Sprintf("The step could not be made. %v", err))
		return
	}
	delivery.Start(tx, action)
}

func build(v task.View, step *sagafile.Step, r evidence.Request) (*task.Write, error) {
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, step.Type)
	err := fmt.Errorf("the connectors no longer define %s", step.Type)
	if ok {
		if r.Input, err = step.Input(v.Task.Saga.Input, earlier(v, step)); err == nil {
			return evidence.New(v, def, r, v.Task.Saga.Starter)
		}
	}
	return &task.Write{
		ID: r.ID, System: evidence.SystemOf(r.Type), Type: r.Type, Requester: v.Task.Saga.Starter,
		Action: &task.Action{Step: r.Step, Mode: r.Mode},
	}, err
}

// earlier returns the evidence of the steps so far, as `steps.NAME`.
func earlier(v task.View, step *sagafile.Step) map[string]json.RawMessage {
	if !step.UsesSteps {
		return nil
	}
	steps := map[string]json.RawMessage{}
	for _, action := range v.Task.Actions {
		if e := action.Evidence; action.State == task.Succeeded && action.Action.Mode == task.Execute {
			steps[action.Action.Step] = jsonvalue.Must(struct {
				ID      wire.WriteID  `json:"id"`
				Object  wire.ObjectID `json:"object,omitempty"`
				Version string        `json:"version,omitempty"`
				Written wire.Fields   `json:"written,omitempty"`
				Before  wire.Fields   `json:"before,omitempty"`
				Receipt *wire.Receipt `json:"receipt,omitempty"`
			}{action.ID, e.Object, e.Version.Text, e.Written, e.Before, e.Receipt})
		}
	}
	return steps
}
