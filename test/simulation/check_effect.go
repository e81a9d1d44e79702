package simulation

import (
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// checkEffect judges a write as a system applies it.
func (r *taskRun) checkEffect(e *effect) {
	if r.business.effectOf(e.ID) != e {
		r.fail(P3, "%s took effect twice", e.ID)
	}
	row := r.db.write(e.ID)
	if row != nil && !row.state.Live() {
		r.count("a write that is applied after a person's statement")
		if !r.observed.statedByPerson[e.ID] {
			r.fail(P4, "%s takes effect after the guard called it %s", e.ID, row.state)
		}
	}
	if e.Undoes == "" {
		if r.told.withdrawn && row != nil {
			r.count("a write that is applied after its undo was asked for")
		}
		r.checkBefore(e)
		return
	}
	forward := r.business.effectOf(e.Undoes)
	if r.observed.isReviewed(e.ID) || forward == nil || forward.after.origin != e.after.origin {
		return // checkSend has allowed it, on an owner's review or evidence
	}
	if r.undoOf(e.Undoes) != e {
		r.fail(P3, "%s was undone twice", e.Undoes)
	}
	if e.Op.restores() {
		r.checkValues(e, forward)
	}
	if told := r.observed.confirmed[forward.ID].version; e.Op.versioned() && (told == "" || told == forward.after.version) {
		r.checkNothingLost(e, forward)
	}
}

// checkBefore requires that an update was not sent on a read from before a write that the guard knew it had made. Only
// a weak version lets the system take one.
func (r *taskRun) checkBefore(update *effect) {
	sends := r.observed.sends[update.ID]
	if !update.Op.updates() || sends == nil {
		return
	}
	read := sends[0].read
	for _, e := range r.business.log[read.seq:update.before.seq] {
		told, known := r.observed.toldAt[e.ID]
		if known && !told.After(read.at) && r.observed.sends[e.ID] != nil && e.after.id == update.after.id &&
			read.values == e.before.values && e.before.values != e.after.values && read.values != update.before.values {
			r.fail(P1, "%s takes its earlier values from before %s, which the guard had made", update.ID, e.ID)
		}
	}
}

// earlier returns the values that an update replaced. Where no exact version ties the write to its read, the guard
// can know only those that it read.
func (r *run) earlier(update *effect) values {
	if sends := r.observed.sends[update.ID]; sends != nil && traitsOf[update.after.system].versioning != exact {
		return sends[0].read.values
	}
	return update.before.values
}

// changedBy returns the fields that an update named and changed. A delete changes all.
func (r *run) changedBy(update *effect) fieldSet {
	if update.Op == opRemove {
		return 1<<lines - 1
	}
	return update.Fields.named & r.earlier(update).differences(update.after.values)
}

// checkValues requires that an undo changes only its action's fields, and only to their earlier values.
func (r *taskRun) checkValues(undo, forward *effect) {
	if r.observed.statedByPerson[forward.ID] {
		return
	}
	own, earlier := forward.Fields.named|1<<qty, r.earlier(forward) // qty is in every scope
	for f := range lines {
		switch changed := undo.Fields.named.has(f) && undo.after.values[f] != undo.before.values[f] && !undo.ignored.has(f); {
		case !changed:
		case undo.Op == opRestore && !own.has(f):
			r.fail(P1, "%s changes %s, which %s did not write", undo.ID, f, forward.ID)
		case undo.after.values[f] != earlier[f]:
			r.fail(P1, "%s sets %s to %d, but %s replaced %d", undo.ID, f, undo.after.values[f], forward.ID, earlier[f])
		}
	}
}

// checkNothingLost requires that an automatic undo passes over no change by others, unless its connector tolerates it.
func (r *taskRun) checkNothingLost(undo, forward *effect) {
	action, sends := r.task().Writes[forward.ID], r.observed.sends[undo.ID]
	left, read := r.leftBy(forward), sends[len(sends)-1].read
	for _, other := range r.foreignSince(forward, undo) {
		touched := other.before.values.differences(other.after.values)
		switch {
		case touched == 1<<lines: // checkLines has judged it
		case !byValue(action.Type, action.System):
			r.fail(P2, "%s passes over what %s %s left in %s", undo.ID, other.Op, other.ID, undo.Object)
		case other.after.seq <= left.seq:
		case traitsOf[action.System].versioning == coarse && other.after.seq > read.seq:
			r.count("an edit in the blind spot of a coarse version")
		default:
			r.checkTolerated(undo, action, touched&left.values.differences(undo.before.values))
		}
	}
}

func (r *taskRun) checkTolerated(undo *effect, action *task.Write, changed fieldSet) {
	own := r.changedBy(r.business.effectOf(action.ID)) | 1<<qty
	for f := range lines {
		switch {
		case !changed.has(f), f == discount && traitsOf[action.System].silent && neverSeen(r.business.effectOf(action.ID), undo.before):
		case !tolerates(action.Type, f, own), undo.after.values[f] != undo.before.values[f]:
			r.fail(P2, "%s passes over a change to %s in %s", undo.ID, f, undo.Object)
		default:
			r.count("a tolerated change")
		}
	}
}

// neverSeen reports that the record had no discount before the update and has none now. With no answer to show it,
// nothing tells the one that the update set from a parameter, and the undo would remove it too.
func neverSeen(update *effect, now item) bool {
	return update.before.values[discount] == 0 && now.values[discount] == 0
}

// foreignSince returns the changes to the record after forward, but for except, that the guard has not itself taken back.
func (r *run) foreignSince(forward, except *effect) (foreign []*effect) {
	for _, e := range r.business.since(forward) {
		undo := e
		if e.Op.updates() {
			undo = r.undoOf(e.ID)
		}
		if e != except && (undo == nil || !undo.Op.restores() || r.observed.isReviewed(undo.ID) || undo.Op == opRestore && r.calledIncomplete(undo.ID)) {
			foreign = append(foreign, e)
		}
	}
	return foreign
}

func (r *run) calledIncomplete(undo wire.WriteID) bool {
	return r.taskOf(undo).db.write(undo).state == task.Incomplete
}

// checkReadBack requires that a version from a read is that of the record as the action left it.
func (r *taskRun) checkReadBack(action *task.Write, logged *effect) {
	e, read := action.Evidence, r.observed.lastRead[action.ID]
	switch r.count("a version that is read back"); {
	// After an update that changed no field, a stale read looks like a fresh one. Its version can only cause a refusal.
	case logged == nil || e.Object != logged.after.id || read.seq < logged.after.seq && logged.before.values != logged.after.values || e.Version.Text != read.version:
		r.fail(P1, "the evidence of %s names %s at %s, which it did not write", action.ID, e.Object, e.Version.Text)
	case logged.Op != opCreate:
		edited := read.values.differences(logged.after.values) &^ (1 << lines)
		if neverSeen(logged, read.item) {
			edited &^= 1 << discount
		}
		if edited != 0 {
			r.fail(P2, "%s takes version %s, which has somebody's edit", action.ID, e.Version.Text)
		}
	}
}
