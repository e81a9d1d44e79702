package handoff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Request is an owner's decision.
type Request struct {
	Decision     task.Decision
	Reason       string
	Reference    string
	Remaining    task.Remaining
	Compensation string
	Input        json.RawMessage
	Reviewed     string
	Evidence     *evidence.Report
}

// Check refuses a decision that the caller may not take on the handoff as it is, or that is incomplete.
func Check(v task.View, h *task.Handoff, ifMatch string, r Request) error {
	if err := CheckPermission(v, h, r.Decision); err != nil && (h.Open() || refusal.Is(err, refusal.Forbidden)) {
		return err
	}
	if ifMatch == "" {
		return refusal.New(refusal.NeedsPrecondition, "if_match_required", "A decision needs the handoff's ETag.").
			In("If-Match").Try("Read the handoff, and send its ETag in If-Match.")
	}
	if err := cmp.Or(CheckETag(h, ifMatch), CheckWorkable(v, h)); err != nil {
		return err
	}
	keeps := r.Decision == task.Keep || r.Decision == task.HandledOutside
	confirms := r.Decision == task.ConfirmApplied || r.Decision == task.ConfirmNotApplied
	switch applicable := Applicable(v, h); {
	case !slices.Contains(applicable, r.Decision):
		return refusal.Field("decision", "`%s` does not apply to this %s handoff.", r.Decision, h.Kind).Try("These do: %s.", applicable)
	case strings.TrimSpace(r.Reference) == "" && (confirms || r.Decision == task.HandledOutside):
		return refusal.Field("reference", "`%s` needs a `reference`.", r.Decision).Try("Name the ticket or document that shows it.")
	case r.Evidence != nil && (r.Decision != task.ConfirmApplied || r.Evidence.NotSent):
		return refusal.Field("evidence", "Only `confirm_applied` takes evidence, and only of a write that was made.")
	case r.Decision != task.NewIntent && (r.Compensation != "" || r.Reviewed != ""):
		return refusal.Field("compensation", "Only `new_intent` takes `compensation` and `reviewed_version`.")
	case keeps && r.Remaining == "" && len(Behind(v, h)) > 0:
		return refusal.Field("remaining", "Other undos are paused behind this one.").Try("Set `remaining` to `continue` to send them, or `keep` to leave their records too.")
	}
	return nil
}

// Decide carries out a decision that has passed Check, and closes the handoff.
func Decide(tx *task.Tx, h *task.Handoff, r Request) error {
	w := tx.Task.Writes[h.Write]
	resolution := &task.Resolution{Decision: r.Decision, Reason: r.Reason, Reference: r.Reference, Remaining: r.Remaining, By: tx.Env.Actor.Subject, At: tx.Env.Now}
	said := fmt.Sprintf("%s decided %s: %s", tx.Env.Actor.Subject, r.Decision, r.Reason)
	var err error
	switch r.Decision {
	case task.Keep, task.HandledOutside:
		keep(tx, h, resolution, said)
	case task.NewIntent:
		resolution.Intent, err = newIntent(tx, h, r)
	case task.ConfirmApplied:
		err = confirm(tx, w, r, said)
	case task.ConfirmNotApplied:
		delivery.Settle(tx, w, task.Failed, said)
		delivery.Watch(tx, w, tx.Env.Settings.WatchUnknown)
	case task.Redrive:
		if w != nil {
			if w.Intent != nil {
				w.Intent.Refused = false
			}
			delivery.Redrive(tx, w)
		}
	}
	if err != nil {
		return err
	}
	tx.MarkActive()
	h.Resolution = resolution
	closeHandoff(tx, h, said)
	return nil
}

func keep(tx *task.Tx, h *task.Handoff, resolution *task.Resolution, said string) {
	behind := Behind(tx.View, h)
	if h.Kind == task.KindPartial {
		for _, member := range tx.Task.OpenHandoffs() {
			keepOne(tx, member, resolution)
			member.Resolution = resolution
			closeHandoff(tx, member, said)
		}
	} else {
		keepOne(tx, h, resolution)
	}
	if resolution.Remaining == task.KeepRest {
		keepWaiting(tx, behind)
	}
}

func keepOne(tx *task.Tx, h *task.Handoff, resolution *task.Resolution) {
	w := tx.Task.Writes[h.Write]
	switch {
	case h.ID == tx.Task.IdleHandoff:
		tx.Task.KeptByOwner = true
		var waiting []*task.Write
		for _, action := range tx.Task.Actions {
			if current := tx.Task.IntentOf(action); current != nil && current.Waiting() {
				waiting = append(waiting, current)
			}
		}
		keepWaiting(tx, waiting)
	case w != nil:
		tx.Task.KeptByOwner = tx.Task.KeptByOwner || resolution.Decision == task.Keep && stoppedSaga(tx.View, h)
		w.Decision, w.Remaining, w.Escalation = resolution.Decision, resolution.Remaining, ""
		tx.Touch(w)
	}
}

// keepWaiting ends undos that were waiting, because an owner wants their records left as they are.
func keepWaiting(tx *task.Tx, intents []*task.Write) {
	slices.SortFunc(intents, func(a, b *task.Write) int { return a.Seq - b.Seq })
	for _, w := range intents {
		w.Decision, w.Remaining = task.Keep, task.KeepRest
		delivery.Settle(tx, w, task.Manual, fmt.Sprintf("%s chose to keep what was still waiting to be undone.", tx.Env.Actor.Subject))
	}
}

func newIntent(tx *task.Tx, h *task.Handoff, r Request) (wire.WriteID, error) {
	if UndoesTask(tx.View, h) {
		intent.CompensateAll(tx, task.Undo{Requester: tx.Env.Actor.Stored(tx.Env.Now), Why: r.Reason, NeedsResolve: true, ByOwner: true})
		return "", nil
	}
	w := tx.Task.Writes[h.Write]
	action := tx.Task.ActionOf(w)
	request := intent.Request{ID: wire.WriteID("undo-" + tx.Env.NewID()), Action: action.ID, Reason: r.Reason, Compensation: r.Compensation, Input: r.Input}
	c, err := intent.Choose(tx.View, action, request)
	switch {
	case err != nil:
		return "", err
	case !slices.Contains(Compensations(tx.View, h), c):
		return "", refusal.Field("compensation", "That compensation cannot be run safely on this action.").Try("Name one of the handoff's `compensations`.")
	case !c.UsesVersion:
	case r.Reviewed == "":
		return "", refusal.Field("reviewed_version", "`new_intent` needs the version that you reviewed.").Try("Send the handoff's `current_version`.")
	case h.Current == nil || h.Current.Version.Text != r.Reviewed:
		return "", refusal.Field("reviewed_version", "The handoff does not show version %s.", r.Reviewed).Try("Refresh it, review the record, and send its `current_version`.")
	default:
		request.Reviewed = h.Current.Version
	}
	w.Decision, w.Escalation = task.NewIntent, ""
	tx.Touch(w)
	return intent.Review(tx, action, request).ID, nil
}

func confirm(tx *task.Tx, w *task.Write, r Request, said string) error {
	if w.Intent != nil {
		delivery.Succeed(tx, w, said) // with no receipt of the guard's own, a chain ends here
	} else if err := evidence.Confirm(tx, w, r.Evidence, said); err != nil {
		return err
	}
	delivery.Watch(tx, w, tx.Env.Settings.WatchUnknown)
	return nil
}
