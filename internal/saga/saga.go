// Package saga is the coordinator. It only picks a saga's next step: each step is an ordinary action, so
// sending, evidence, compensation and handoffs are those of any task.
package saga

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/hold"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/limit"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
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
				if system := step.Type.System(); !v.May(p, system) {
					return refusal.NoPermission(p, system)
				}
			}
			if !v.MayAct(step.Type) {
				return refusal.NoPermission(access.Act, step.Type)
			}
		}
	}
	return nil
}

// Missing refuses a saga that is not defined for the caller's tenant.
func Missing(name string) error { return refusal.Field("saga", "There is no saga %q.", name) }

// Start makes the task and issues the first step.
func Start(tx *task.Tx, def *sagafile.Definition, input json.RawMessage, origin task.Origin) error {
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
	tx.Open(tx.Env.Actor.AsOwner(), def.Steps[0].Type.System())
	s := task.Saga{Name: def.Name, Definition: def.Snapshot, Input: input, Starter: tx.Env.Actor.Stored(tx.Env.Now), Origin: origin}
	if def.Deadline > 0 {
		s.Deadline = tx.Env.Now.Add(def.Deadline)
	}
	tx.UpdateHeader(func(h *task.Header) { h.Saga = &s })
	return issue(tx, def, 0, 0)
}

func uses(def *sagafile.Definition, system wire.SystemName) bool {
	for _, step := range def.Steps {
		for ; step != nil; step = step.Otherwise {
			if step.Type.System() == system {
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
	held := current.Phase == phase.Held // the saga goes on, and sends it at its end
	if current.State().Live() && !held || tx.Task.OpenHandoff(current) != nil {
		setWaiting(tx, time.Time{})
		return
	}
	def, err := sagafile.Restore(s.Definition)
	if err != nil {
		stop(tx, current, fmt.Sprintf("The saga's stored definition cannot be read: %v.", err))
		return
	}
	step := stepAt(def, s.Step, s.Alternative)
	done := current.State() == task.Succeeded || held || current.Decision == task.HandledOutside
	failure := fmt.Sprintf("Step %s of saga %s is %s.", step.Name, s.Name, current.State())
	if current.State().NotWritten() && (done || step.Otherwise != nil) && !current.Action.Bypassed {
		tx.UpdateWrite(current, func(w *task.Write) { w.Action.Bypassed = true })
	}
	switch {
	case done && s.Step+1 == len(def.Steps):
		tx.UpdateHeader(func(h *task.Header) { h.Saga.Definition, h.Saga.Input = nil, nil })
		hold.Complete(tx)
	case done:
		_ = issue(tx, def, s.Step+1, 0)
	case step.Otherwise != nil:
		_ = issue(tx, def, s.Step, s.Alternative+1)
	case def.OnFailure == sagafile.Handoff:
		stop(tx, current, failure+" "+current.Reason)
	default:
		tx.Log(current, task.Event{Type: task.EventCompensation, Reason: failure + " " + current.Reason})
		// Readers of other systems see an intent's reason, so it names the step and no more.
		intent.CompensateAll(tx, task.Undo{Requester: s.Starter, Why: failure})
	}
}

func stepAt(def *sagafile.Definition, index, alternative int) *sagafile.Step {
	step := def.Steps[index]
	for range alternative {
		step = step.Otherwise
	}
	return step
}

// stop gives the saga to a person.
func stop(tx *task.Tx, current *task.Write, reason string) {
	setWaiting(tx, time.Time{})
	if current.Decision != "" { // it has been with one already
		tx.UpdateHeader(func(h *task.Header) { h.KeptByOwner = true })
		return
	}
	tx.Escalate(current, task.Cause{Code: task.SagaStopped, Text: reason})
}

// setWaiting makes the task due from that time on, so that every replica's poll offers it the next step.
func setWaiting(tx *task.Tx, since time.Time) {
	if !tx.Task.Saga.WaitingSince.Equal(since) {
		tx.UpdateHeader(func(h *task.Header) { h.Saga.WaitingSince, h.Due = since, since })
	}
}

// issue records a step's action and sends it, in the commit that settles the step before. A replica that lacks the
// step's connector leaves that to another, since failing the step would undo the saga. A step over a limit fails, and
// issue also returns that refusal, with which a saga does not start at all.
func issue(tx *task.Tx, def *sagafile.Definition, index, alternative int) (overLimit error) {
	step, since := stepAt(def, index, alternative), cmp.Or(tx.Task.Saga.WaitingSince, tx.Env.Now)
	if _, ok := tx.Env.Connectors.Action(tx.Task.Tenant, step.Type); !ok && !tx.Env.ConnectorOverdue(since) {
		setWaiting(tx, since)
		return nil
	}
	setWaiting(tx, time.Time{})
	// An alternative's action carries its step's name, which is how later steps find the evidence.
	r := evidence.Request{ID: tx.DeriveID("step", strconv.Itoa(index), strconv.Itoa(alternative)), Step: def.Steps[index].Name, Type: step.Type, Mode: task.Execute, Origin: tx.Task.Saga.Origin}
	action, err := build(tx.View, step, &r)
	action.StepLimits = task.StepLimits{Timeout: step.Timeout, Retry: step.Retry, NotAfter: tx.Task.Saga.Deadline, Impatient: step.Retry != nil || step.Otherwise != nil}
	tx.UpdateHeader(func(h *task.Header) { h.Saga.Step, h.Saga.Alternative, h.Saga.Current = index, alternative, action.ID })
	if evidence.Add(tx, &action); err != nil {
		delivery.Invalidate(tx, &action, fmt.Sprintf("The step could not be built. %v", err))
	} else if overLimit = limit.Charge(tx, &action, r.Input); overLimit != nil {
		delivery.Invalidate(tx, &action, refusal.As(overLimit).Detail)
	} else {
		delivery.Execute(tx, &action)
	}
	return overLimit
}

func build(v task.View, step *sagafile.Step, r *evidence.Request) (task.Write, error) {
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, step.Type)
	err := fmt.Errorf("the connectors no longer define %s", step.Type)
	if ok {
		if r.Input, err = step.Input(v.Task.Saga.Input, earlier(v, step)); err == nil {
			return evidence.New(v, def, *r, v.Task.Saga.Starter)
		}
	}
	return task.Write{
		ID: r.ID, System: r.Type.System(), Type: r.Type, Requester: v.Task.Saga.Starter,
		Action: &task.Action{Step: r.Step, Mode: r.Mode, Origin: r.Origin},
	}, err
}

// earlier returns the evidence of the steps so far, as `steps.NAME`.
func earlier(v task.View, step *sagafile.Step) map[string]json.RawMessage {
	if !step.UsesSteps {
		return nil
	}
	steps := map[string]json.RawMessage{}
	for _, action := range v.Task.Actions {
		if e := action.Evidence; action.State() == task.Succeeded && action.Action.Mode == task.Execute {
			steps[action.Action.Step] = jsonvalue.Must(struct {
				ID      wire.WriteID  `json:"id"`
				Object  wire.ObjectID `json:"object,omitempty"`
				Version string        `json:"version,omitempty"`
				Written wire.Fields   `json:"written,omitempty"`
				Before  wire.Fields   `json:"before,omitempty"`
				Receipt *wire.Receipt `json:"receipt,omitempty"`
			}{action.ID, e.Object, e.Version.Text, e.Whole().Written, e.Whole().Before, e.Whole().Receipt})
		}
	}
	return steps
}
