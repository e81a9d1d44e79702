package simulation

import (
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// alertOwners has an owner come to some of the handoffs that a commit opened, sooner or later.
func (r *taskRun) alertOwners(tx *task.Tx) {
	for _, e := range tx.Changes().Events {
		if e.Type != task.EventHandoffOpened {
			continue
		}
		r.count("handoff " + e.Outcome)
		if e.Outcome == string(task.KindApproval) {
			r.alertApprovers(e.Handoff)
		} else if r.chance(r.faults.Decide) {
			r.after(r.upTo(pick(r.rand, time.Second, 15*time.Second)), func() {
				if q, ok := r.chooseDecision(e.Handoff, false); ok {
					r.after(r.upTo(time.Second), func() { r.call(q) }) // the handoff may change meanwhile
				}
			})
		}
	}
}

// chooseDecision reads a handoff and returns an owner's decision on it. A tired owner starts no further work.
func (r *taskRun) chooseDecision(id task.HandoffID, tired bool) (request, bool) {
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
	var shown review
	switch d.Decision {
	case task.Keep, task.HandledOutside:
		if len(handoff.Behind(tx.View, h)) > 0 || r.chance(20) {
			d.Remaining = pick(r.rand, task.Continue, task.KeepRest)
		}
	case task.ConfirmApplied, task.ConfirmNotApplied:
		d.Decision, d.Evidence = r.confirmation(tx.Task.Writes[h.Write])
		if d.Evidence != nil {
			shown.pin = pin{d.Evidence.Object, d.Evidence.Version}
		}
		shown.anothers = d.Evidence != nil && r.createdByAnother(tx.Task.Writes[h.Write], shown.object)
		d.Found = r.inquire(tx.View, h, d)
	case task.NewIntent:
		if usable := handoff.Compensations(tx.View, h); len(usable) > 0 {
			c := pick(r.rand, usable...)
			d.Compensation, shown.warned = c.Name, c.Guarantee == connector.GuaranteeNone
		}
		if shown.object = h.Object; h.Current != nil {
			d.Reviewed, shown.version = h.Current.Version.Text, h.Current.Version.Text
			shown.fields = r.shownBy(h.Current)
		}
	case task.Redrive:
	}
	return r.resolution(id, handoff.ETag(h), d, shown), true
}

func (r *run) createdByAnother(w *task.Write, id wire.ObjectID) bool {
	return w.Object == "" && slices.ContainsFunc(r.business.log, func(e *effect) bool {
		known := r.observed.sends[e.ID] != nil && r.observed.appliedAt[e.ID] > 0 && !r.observed.statedByPerson[e.ID]
		if e.Op != opCreate || e.after.id != id || e.ID == w.ID || !known || opOf(w.Type) == opNotify {
			return false
		}
		row := r.taskOf(e.ID).db.write(e.ID)
		return row.state == task.Succeeded && row.claim != ""
	})
}

// inquire reads what a confirmation is checked against.
func (r *taskRun) inquire(v task.View, h *task.Handoff, d handoff.Request) (found evidence.Inquiry) {
	call, query := handoff.InquiryFor(v, h, d)
	if call != nil && r.chance(r.faults.Lose) {
		found.Read = &unread
	} else if call != nil {
		read, _ := r.readRecord(*call)
		found.Read = &read
	}
	if query != nil {
		found.History = r.history(*query)
	}
	return found
}

// confirmation is what an owner says of an unknown write: the truth as it stands, unless they err or the guard has
// shown them that the record does not bear it out.
func (r *taskRun) confirmation(w *task.Write) (task.Decision, *evidence.Report) {
	e := r.business.effectOf(w.ID)
	applied := e != nil && !r.observed.contradicted[w.ID]
	if r.chance(r.faults.Err) {
		r.count("a wrong confirmation")
		if other := r.business.items[r.recordOf(r.rand.IntN(12), w.System, false)]; w.Action != nil && w.Object == "" && r.chance(40) {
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

func (r *taskRun) resolution(id task.HandoffID, etag string, d handoff.Request, shown review) request {
	var h *task.Handoff
	var actions, held []wire.WriteID
	var redrivesEnded bool
	return request{
		by: owner, what: fmt.Sprintf("decides %s on %s: %s %v %s", d.Decision, id, d.Compensation, shown.pin, d.Remaining),
		rule: func(tx *task.Tx) (_ bool, err error) {
			if h, err = handoff.Find(tx.View, id); err != nil {
				return false, err
			}
			if err := handoff.Check(tx.View, h, etag, d); err != nil {
				return false, err
			}
			held = nil
			for _, action := range tx.Task.HeldActions() {
				held = append(held, action.ID)
			}
			actions, redrivesEnded = nil, d.Decision == task.Redrive && !tx.Task.Writes[h.Write].Phase.Unaccounted()
			for _, member := range tx.Task.OpenHandoffs() {
				if member.Write != "" && (member == h || h.Kind == task.KindPartial) {
					actions = append(actions, tx.Task.ActionOf(tx.Task.Writes[member.Write]).ID)
				}
			}
			if err = handoff.Decide(tx, h, d); err != nil && d.Decision == task.ConfirmApplied && tx.Task.Writes[h.Write].Intent != nil {
				r.observed.contradicted[h.Write] = true
			}
			return false, err
		},
		stored: func() {
			r.count("decision " + string(d.Decision))
			if shown.anothers {
				r.fail(P1, "%s is confirmed with %s, which another action created", h.Write, shown.object)
			}
			r.decided(h, actions, d, shown)
			r.noteOwnersDecision(h, actions, held, d, redrivesEnded)
		},
	}
}

func (r *taskRun) refresh(id task.HandoffID) {
	tx := r.begin(r.task(), owner)
	call, readable := handoff.ReviewCall(tx.View, tx.Task.Handoffs[id])
	if !readable {
		return
	}
	read, _ := r.readRecord(call)
	r.call(request{by: owner, what: "refreshes " + string(id), rule: func(tx *task.Tx) (bool, error) {
		handoff.StoreReview(tx, tx.Task.Handoffs[id], read)
		return false, nil
	}})
}

// review is what a handoff showed the owner who decided it.
type review struct {
	pin
	fields patch
	// at is when an approver decided.
	at time.Time
	// warned is set when the connector said that the system checks nothing.
	warned bool
	// anothers is set when the evidence for a create names a record that the guard knows another action to have made.
	anothers bool
}

// pin is a record at a version.
type pin struct {
	object  wire.ObjectID
	version string
}
