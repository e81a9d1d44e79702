package simulation

import (
	"fmt"
	"time"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// alertOwners has an owner come to some of the handoffs that a commit opened, sooner or later.
func (r *run) alertOwners(tx *task.Tx) {
	for _, e := range tx.Changes().Events {
		if e.Type != task.EventHandoffOpened {
			continue
		}
		r.count("handoff " + e.Outcome)
		if r.chance(r.faults.Decide) {
			r.after(r.upTo(pick(r.rand, time.Second, 15*time.Second)), func() {
				if q, ok := r.chooseDecision(e.Handoff, false); ok {
					r.after(r.upTo(time.Second), func() { r.call(q) }) // the handoff may change meanwhile
				}
			})
		}
	}
}

// chooseDecision reads a handoff and returns an owner's decision on it. A tired owner starts no further work.
func (r *run) chooseDecision(id task.HandoffID, tired bool) (request, bool) {
	if r.chance(25) {
		r.refresh(id)
	}
	tx := r.begin(r.task(), owner)
	h := tx.Task.Handoffs[id]
	options := handoff.Applicable(tx.View, h)
	if len(options) == 0 {
		return request{}, false
	}
	d := handoff.Request{Decision: pick(r.rand, options...), Reason: "checked", Reference: "ticket", Input: delivery.NoInput}
	if tired || r.chance(30) {
		d.Decision = options[0]
	} else if r.chance(30) {
		d.Decision = options[len(options)-1]
	}
	var shown pin
	switch d.Decision {
	case task.Keep, task.HandledOutside:
		if len(handoff.Behind(tx.View, h)) > 0 || r.chance(20) {
			d.Remaining = pick(r.rand, task.Continue, task.KeepRest)
		}
	case task.ConfirmApplied, task.ConfirmNotApplied:
		d.Decision, d.Evidence = r.confirmation(tx.Task.Writes[h.Write])
		if d.Evidence != nil {
			shown = pin{d.Evidence.Object, d.Evidence.Version}
		}
	case task.NewIntent:
		if usable := handoff.Compensations(tx.View, h); len(usable) > 0 {
			d.Compensation = pick(r.rand, usable...).Name
		}
		if shown.object = h.Object; h.Current != nil {
			d.Reviewed, shown.version = h.Current.Version.Text, h.Current.Version.Text
		}
	case task.Redrive:
	}
	return r.resolution(id, handoff.ETag(h), d, shown), true
}

// confirmation is what an owner says of an unknown write: the truth as it stands, unless they err.
func (r *run) confirmation(w *task.Write) (task.Decision, *evidence.Report) {
	e := r.business.effectOf(w.ID)
	applied := e != nil
	if r.chance(r.faults.Err) {
		r.count("a wrong confirmation")
		if other := r.business.items[oldRecord(w.System)]; w.Action != nil && w.Object == "" && r.chance(40) {
			return task.ConfirmApplied, &evidence.Report{Object: other.id, Version: pick(r.rand, other.version, "")}
		}
		applied = !applied
	}
	switch {
	case !applied:
		return task.ConfirmNotApplied, nil
	case w.Intent != nil || r.chance(40):
		return task.ConfirmApplied, nil
	case e != nil:
		return task.ConfirmApplied, truth(e)
	default:
		return task.ConfirmApplied, &evidence.Report{Object: w.Object, Version: "v999"}
	}
}

func (r *run) resolution(id task.HandoffID, etag string, d handoff.Request, shown pin) request {
	var h *task.Handoff
	var actions []wire.WriteID
	return request{
		by: owner, what: fmt.Sprintf("decides %s on %s: %s %v %s", d.Decision, id, d.Compensation, shown, d.Remaining),
		rule: func(tx *task.Tx) (_ bool, err error) {
			if h, err = handoff.Find(tx.View, id); err != nil {
				return false, err
			}
			if err := handoff.Check(tx.View, h, etag, d); err != nil {
				return false, err
			}
			actions = nil
			for _, member := range tx.Task.OpenHandoffs() {
				if member.Write != "" && (member == h || h.Kind == task.KindPartial) {
					actions = append(actions, tx.Task.ActionOf(tx.Task.Writes[member.Write]).ID)
				}
			}
			return false, handoff.Decide(tx, h, d)
		},
		stored: func() {
			r.count("decision " + string(d.Decision))
			r.observed.decided(h, actions, d, shown)
		},
	}
}

func (r *run) refresh(id task.HandoffID) {
	tx := r.begin(r.task(), owner)
	call, readable := handoff.ReviewCall(tx.View, tx.Task.Handoffs[id])
	if !readable {
		return
	}
	object := call.Operation.Object
	read := object.Interpret(call.Vars, r.business.query(must(object.RenderRead(call.Vars)).Path, r.now))
	r.call(request{by: owner, what: "refreshes " + string(id), rule: func(tx *task.Tx) (bool, error) {
		handoff.StoreReview(tx, tx.Task.Handoffs[id], read)
		return false, nil
	}})
}

// pin is a record at a version.
type pin struct {
	object  wire.ObjectID
	version string
}
