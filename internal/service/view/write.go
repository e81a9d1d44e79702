// Package view converts a task's stored records to the API's model, leaving out what the caller may not read. Call [Of]
// with a task.View, then a [Viewer] method. The result shares no mutable state with the task, so it stays valid after
// the task's lock is released.
package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Viewer shows one task to the caller.
type Viewer struct {
	view  task.View
	scope access.Scope
}

// Of returns the viewer for the view's caller.
func Of(v task.View) Viewer {
	return Viewer{view: v, scope: v.Env.Policy.Scope(v.Env.Actor, access.Read)}
}

// Sees reports whether the write exists and the caller may read it.
func (v Viewer) Sees(w *task.Write) bool {
	return w != nil && v.scope.Covers(w.System, v.view.Task.OwnedBy())
}

func (v Viewer) visibleIDs(writes []*task.Write) []string {
	var ids []string
	for _, w := range writes {
		if v.Sees(w) {
			ids = append(ids, string(w.ID))
		}
	}
	return ids
}

func (v Viewer) filterVisible(ids []wire.WriteID) []string {
	visible := make([]string, 0, len(ids))
	for _, id := range ids {
		if v.Sees(v.view.Task.Writes[id]) {
			visible = append(visible, string(id))
		}
	}
	return visible
}

// Action shows a forward write.
func (v Viewer) Action(w *task.Write) model.Action {
	a := model.Action{
		ID: string(w.ID), Task: string(v.view.Task.ID), Step: w.Action.Step, Type: string(w.Type), System: string(w.System),
		Mode: model.Mode(w.Action.Mode), State: model.State(w.State()), Reason: w.Reason, Next: v.nextForAction(w),
		Handoff: string(w.Handoff), Requester: string(w.Requester.Subject), Input: w.Values().Input,
		Evidence: Evidence(w.Evidence), Differs: w.Evidence.Differs(), Receipt: receipt(w.Values().Receipt), Attempts: attempts(w), CreatedAt: w.CreatedAt, SettledAt: w.SettledAt,
		HeldFor: heldFor(w), Approval: v.approval(w), Metadata: w.Action.Metadata, OnBehalfOf: w.Action.OnBehalfOf, ErasedAt: w.ErasedAt,
	}
	if w.Action.DependsOn != nil {
		a.DependsOn = new(v.filterVisible(w.Action.DependsOn))
	}
	if len(w.Action.UndoAfter) > 0 {
		a.UndoAfter = v.filterVisible(w.Action.UndoAfter)
	}
	if undo := v.view.Task.IntentOf(w); undo != nil {
		a.Intent, a.Undone = string(undo.ID), v.undone(w)
		if v.view.Task.OpenHandoff(w) == nil {
			a.Handoff = cmp.Or(string(undo.Handoff), a.Handoff)
		}
	}
	return a
}

// undone reports that the action was written, and that an undo or an owner's adjustment has since succeeded.
func (v Viewer) undone(action *task.Write) bool {
	d := v.view.Task.Disposition(action)
	return d == task.Undone || d == task.Adjusted
}

// Intent shows a compensation.
func (v Viewer) Intent(w *task.Write) model.Intent {
	i, action := w.Intent, v.view.Task.ActionOf(w)
	out := model.Intent{
		ID: string(w.ID), Task: string(v.view.Task.ID), Action: string(i.Action), System: string(w.System), Compensation: i.Compensation,
		Input: w.Values().Input, Reason: i.Why, Requester: string(w.Requester.Subject), Digest: w.Digest, Previous: string(i.Previous),
		State: model.State(w.State()), StateReason: v.stateReason(w), Next: v.nextForIntent(w), Handoff: string(w.Handoff), Decision: model.Decision(w.Decision),
		Version: i.VersionAfterUndo.Text, Receipt: receipt(w.Values().Receipt), Attempts: attempts(w), CreatedAt: w.CreatedAt, SettledAt: w.SettledAt,
		Basis: string(i.Basis), Why: i.ToleratedWhy, Verified: i.Verified, Unrestored: i.Unrestored, NewObject: string(i.NewObject), ReplacedBy: string(v.replacement(w)),
		Withdrawn: i.Admission == task.Withdrawn, ErasedAt: w.ErasedAt,
	}
	for _, c := range i.Tolerated {
		out.Tolerated = append(out.Tolerated, model.FieldChange{Field: c.Field, Written: record.Readable(c.Was), Current: record.ReadableBeside(c.Is, c.Was)})
	}
	if later := i.LaterWrite; later != nil {
		if out.LaterWrite = (&model.LaterWrite{}); v.scope.Covers(w.System, access.Owner{Subject: later.Owner}) {
			out.LaterWrite = &model.LaterWrite{Task: string(later.Task), Action: string(later.Action)}
		}
	}
	if w.Waiting() {
		out.WaitingFor = v.visibleIDs(intent.WaitingFor(v.view, action))
	}
	switch e := action.Evidence; {
	case i.Basis != "":
		out.Condition = &model.Condition{
			Object: string(cmp.Or(w.Object, action.Target())), Version: w.Expected.Text, Source: string(i.Basis),
			Guarantee: string(w.Contract.Guarantee), AcceptedRisk: w.Contract.AcceptedRisk, Warning: warning(w.Contract.Guarantee),
		}
	case e != nil && e.Object != "": // not released yet, so show the version in the evidence
		out.Condition = &model.Condition{Object: string(e.Object), Version: e.Version.Text, Source: string(task.FromEvidence)}
	}
	return out
}

// stateReason adds to an intent's stored reason what depends on the caller, or on its comparison.
func (v Viewer) stateReason(w *task.Write) string {
	reason := w.Reason + intent.NameLaterWrite(v.view, w.System, w.Intent.LaterWrite)
	if i := w.Intent; w.State() == task.Succeeded && len(i.Tolerated) > 0 {
		reason += fmt.Sprintf(" It passed over changes to %s: %s.", strings.Join(i.Tolerated.Fields(), ", "), strings.TrimRight(i.ToleratedWhy, "."))
	}
	if w.State() == task.Succeeded && w.Intent.Earlier != nil {
		reason += " An earlier write had been undone first, so it restored the values from before that one."
	}
	return strings.TrimSpace(reason)
}

// replacement returns the intent that has taken over from this one, or "".
func (v Viewer) replacement(w *task.Write) wire.WriteID {
	for _, other := range v.view.Task.Intents(v.view.Task.ActionOf(w)) {
		if other.Intent.Previous == w.ID && other.Intent.Admission != task.Withdrawn {
			return other.ID
		}
	}
	return ""
}

func warning(g connector.Guarantee) string {
	if g != connector.GuaranteeNone {
		return ""
	}
	return "The system itself checks nothing. The guard can only read the record just before it sends, so an edit between that read and the write is overwritten."
}

// Evidence shows evidence. Seals rest on the result, so it must stay the same for what is already stored.
func Evidence(stored *task.Evidence) *model.Evidence {
	if stored == nil {
		return nil
	}
	e := *stored.Whole()
	e.Written, e.Before, e.Parts = record.ReadableFields(e.Written), record.ReadableFields(e.Before), record.ReadableFields(e.Parts)
	var doubt string
	if e.Doubt != nil {
		doubt = e.Doubt.Text
	}
	out := &model.Evidence{
		Object: string(e.Object), Version: e.Version.Text, Written: e.Written, Before: e.Before, BeforeVersion: e.BeforeVersion.Text,
		BeforeSource: model.Source(e.BeforeSource), Receipt: receipt(e.Receipt), Source: model.Source(e.Source), Doubt: doubt,
		Parts: e.Parts,
	}
	if f := e.Footprint; f != nil {
		out.NoVersion = e.NoVersion
		if e.Before != nil && e.BeforeSource != task.Reported && e.BeforeSource != task.FromOwner {
			out.Before = record.Join(e.Before)
			for _, key := range f.Keys(e.Before, e.Written, f.Asked) {
				if e.Before[key] == nil {
					out.Before[key], out.Absent = json.RawMessage("null"), append(out.Absent, key)
				}
			}
		}
	}
	return out
}

func receipt(r *wire.Receipt) *model.Receipt {
	if r == nil {
		return nil
	}
	return &model.Receipt{Status: r.Status, Headers: r.Headers, Body: r.Body, Text: r.Text, Truncated: r.Truncated}
}

func attempts(w *task.Write) []model.Attempt {
	out := make([]model.Attempt, len(w.Attempts))
	for i, a := range w.Attempts {
		out[i] = model.Attempt{Number: i + 1, SentAt: a.At, Outcome: string(a.Outcome), Status: a.Status, Reason: a.Reason}
	}
	return out
}
