package simulation

import (
	"bytes"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// checkSend judges a request as it leaves the guard, and writes it down.
func (r *run) checkSend(call task.Call, w write) *send {
	stored := r.task().Writes[w.ID]
	if row := r.db.write(w.ID); row == nil || row.attempts < call.Command.Attempt || row.attempts <= len(r.observed.sends[w.ID]) {
		r.fail(P6, "%s is sent without a recorded attempt", w.ID)
	}
	r.checkPermission(stored)
	r.checkResend(call, w)
	if w.Undoes != "" {
		r.checkUndo(w)
	} else if q, ok := r.observed.requested[w.ID]; ok && q.Mode != task.Execute {
		r.fail(P3, "the guard sends %s, which the agent makes itself", w.ID)
	} else if r.observed.withdrawn {
		r.fail(P3, "%s is sent although its task is being compensated", w.ID)
	}
	s := &send{at: r.now, body: call.Command.Request.Body}
	r.observed.sends[w.ID] = append(r.observed.sends[w.ID], s)
	return s
}

func (r *run) checkPermission(w *task.Write) {
	need, by := access.Act, w.Requester
	if w.Intent != nil {
		need = access.Compensate
	}
	switch {
	case !r.grants.allow(by.Subject, need, w.System):
		r.fail(P5, "%s is sent although %s has lost %s on %s", w.ID, by.Subject, need, w.System)
	case by.Subject == agent.Subject && w.Intent != nil && !r.observed.completedAt.IsZero() && by.At.After(r.observed.completedAt):
		r.fail(P5, "%s undoes completed work without resolve", w.ID)
	case by.Subject != agent.Subject && r.now.Sub(by.At) > settings.GroupsMaxAge:
		r.fail(P5, "%s is sent on groups of %s that have expired", w.ID, by.Subject)
	}
}

func (r *run) checkResend(call task.Call, w write) {
	earlier := r.observed.sends[w.ID]
	if len(earlier) == 0 {
		return
	}
	spent, open := 0, false
	for _, s := range earlier {
		open = open || !s.harmless && !r.business.refused(w.ID)
		if !s.free {
			spent++
		}
	}
	switch window := w.dedupeWindow(call.Operation.System.Name); {
	case !bytes.Equal(earlier[0].body, call.Command.Request.Body):
		r.fail(P3, "%s is sent again with other bytes", w.ID)
	case open && r.now.Sub(earlier[0].at) >= window:
		r.fail(P3, "%s is sent again outside any dedupe window, while an earlier send is unaccounted for", w.ID)
	case spent >= (call.Operation.Retry.Attempts+1)*(1+r.observed.redrives[w.ID]): // one more for a fresh credential
		r.fail(P7, "%s is sent for the %dth time", w.ID, spent+1)
	case open:
		r.count("a resend inside the window")
	}
}

// checkUndo holds an undo's target and condition against the system's log of the forward write.
func (r *run) checkUndo(w write) {
	sent, forward := pin{w.Object, w.Version}, r.business.effectOf(w.Undoes)
	if w.Op != opRefund && (w.Version == "" || w.Version == "*") {
		r.fail(P2, "%s is sent with no condition", w.ID)
	}
	if shown, ok := r.observed.reviewed[w.ID]; ok {
		r.count("a reviewed undo")
		if w.Object != shown.object {
			r.fail(P1, "%s targets %s, but the owner reviewed %s", w.ID, w.Object, shown.object)
		} else if w.Op != opRefund && sent != shown {
			r.fail(P2, "%s expects %s, but the owner reviewed %s", w.ID, w.Version, shown.version)
		}
		return
	}
	told := r.observed.appliedAt[w.Undoes]
	switch confirmed := r.observed.confirmed[w.Undoes]; {
	case w.Op == opAdjust:
		r.fail(P5, "%s runs an owner's compensation that no owner chose", w.ID)
	case !r.askedFor(w.Undoes):
		r.fail(P1, "%s undoes %s, which nobody asked for", w.ID, w.Undoes)
	case slices.Contains(r.observed.keptActions, w.Undoes) && !r.anyOf(w.Undoes, func(id wire.WriteID) bool { return r.observed.statedByPerson[id] }):
		r.fail(P1, "%s undoes %s, which an owner kept", w.ID, w.Undoes)
	case told > 0 && told < r.result.Commits && w.Object != forward.after.id:
		r.fail(P1, "%s targets %s after the system said that %s wrote %s", w.ID, w.Object, w.Undoes, forward.after.id)
	case confirmed == sent, confirmed.object == w.Object && (w.Op == opRefund || r.business.leftByLaterRestore(confirmed, sent)):
	case forward == nil:
		r.fail(P1, "%s undoes %s, which wrote nothing", w.ID, w.Undoes)
	case w.Object != forward.after.id:
		r.fail(P1, "%s targets %s, but %s wrote %s", w.ID, w.Object, w.Undoes, forward.after.id)
	case w.Op == opRestore && w.Qty != forward.before.qty:
		r.fail(P1, "%s restores %d, but %s replaced %d", w.ID, w.Qty, w.Undoes, forward.before.qty)
	case w.Op == opRefund, w.Version == forward.after.version:
	case r.business.leftByLaterRestore(pin{forward.after.id, forward.after.version}, sent):
		r.count("an undo on a chain")
	default:
		r.fail(P2, "%s expects %s, which neither %s nor a later undo left", w.ID, w.Version, w.Undoes)
	}
}

// leftByLaterRestore reports that one of the guard's own undos left the record as sent expects it, by taking back an
// amendment that came after the record had the version of base. An earlier restore is no link in base's chain.
func (b *business) leftByLaterRestore(base, sent pin) bool {
	later := base == pin{sent.object, firstVersion}
	amended := map[wire.WriteID]bool{}
	for _, e := range b.log {
		left := pin{e.after.id, e.after.version}
		if left == sent {
			return e.Op == opRestore && amended[e.Undoes]
		}
		amended[e.ID] = later && e.Op == opAmend
		later = later || left == base && base.object == sent.object
	}
	return false
}

// askedFor reports that the action's undo was asked for, or may follow from a saga's failure or a late report.
func (r *run) askedFor(action wire.WriteID) bool {
	q, byAgent := r.observed.requested[action]
	return r.observed.withdrawn || r.observed.deniedAll || slices.Contains(r.observed.unwanted, action) || !byAgent || q.Mode == task.Report
}

// checkEffect judges a write as a system applies it.
func (r *run) checkEffect(e *effect) {
	if r.business.effectOf(e.ID) != e {
		r.fail(P3, "%s took effect twice", e.ID)
	}
	if row := r.db.write(e.ID); row != nil && !row.state.Live() {
		r.count("a write that is applied after a person's statement")
		if !r.observed.statedByPerson[e.ID] {
			r.fail(P4, "%s takes effect after the guard called it %s", e.ID, row.state)
		}
	}
	if r.observed.withdrawn && e.Undoes == "" && r.db.write(e.ID) != nil {
		r.count("a write that is applied after its undo was asked for")
	}
	if e.Undoes == "" || r.observed.isReviewed(e.ID) {
		return
	}
	forward := r.business.effectOf(e.Undoes)
	if forward == nil || forward.after.id != e.Object {
		return // checkSend has allowed it, on an owner's evidence
	}
	if r.undoOf(e.Undoes) != e {
		r.fail(P3, "%s was undone twice", e.Undoes)
	}
	if other := r.foreignSince(forward, e); other != nil && e.Op != opRefund {
		r.fail(P2, "%s destroys what %s %s left in %s", e.ID, other.Op, other.ID, e.Object)
	}
}

// foreignSince returns a change to the record after forward, but for except, that the guard has not itself taken back.
func (r *run) foreignSince(forward, except *effect) *effect {
	for _, e := range r.business.since(forward) {
		undo := e
		if e.Op == opAmend {
			undo = r.undoOf(e.ID)
		}
		if e != except && (undo == nil || undo.Op != opRestore || r.observed.isReviewed(undo.ID)) {
			return e
		}
	}
	return nil
}

// checkAnswer judges a request that was accepted.
func (r *run) checkAnswer(q request, replayed bool) {
	if q.reads != "" && !r.grants.allow(q.by.Subject, access.Read, q.reads) {
		r.fail(P5, "%s gets an answer about %s without read permission", q.by.Subject, q.reads)
	}
	if q.key == "" {
		return
	}
	if replayed {
		r.count("a replay")
	}
	if replayed != r.observed.keys[q.key] {
		r.fail(P3, "a request under %s was replayed: %t, seen before: %t", q.key, replayed, r.observed.keys[q.key])
	}
	if r.observed.keys[q.key] = true; q.write && r.db.write(wire.WriteID(q.key)) == nil {
		r.fail(P6, "%s is acknowledged and not stored", q.key)
	}
}
