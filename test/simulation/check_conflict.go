package simulation

import (
	"slices"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// checkConflict requires a cause for each conflict: the guard's own updates, once restored, are none.
func (r *taskRun) checkConflict(t *task.Task, undo *task.Write) {
	action := t.ActionOf(undo)
	forward := r.business.effectOf(action.ID)
	if forward == nil || r.observed.isReviewed(undo.ID) || r.observed.statedByPerson[action.ID] || r.observed.statedByPerson[undo.ID] ||
		r.observed.redrives[undo.ID] > 0 || r.foreignSince(forward, nil) != nil || r.unseenBy(forward) || r.misinformedAbout(forward.after.id) || r.staleUnawares(undo.ID) ||
		r.gaveUpWaiting(undo, forward.after.id) {
		return
	}
	newer := len(t.Writes) + 1
	for _, e := range r.business.since(forward) {
		// A chain needs every link's version from the system's own answer, in the order that the task recorded.
		of := r.taskOf(e.ID)
		if of == nil {
			return
		}
		link := of.task().Writes[e.ID]
		if of == r {
			link = t.Writes[e.ID]
		}
		if e.Op.restores() && !r.gaveVersion(e) || r.observed.statedByPerson[e.ID] || e.ignored != 0 || e.Op == opRecreate && e.after.id != e.Object {
			return
		}
		if e.Op.updates() {
			if of != r && e.at.After(undo.CreatedAt) {
				return // the undo may have been pinned already, and a request never changes
			}
			if traitsOf[link.System].silent && link.Evidence.Version.IsZero() && !r.schedule.Faults.keepReads() {
				return // its read-back was lost
			}
			if link.Action.Mode != task.Execute || r.unseenBy(e) || of == r && (link.Seq < action.Seq || link.Seq > newer) {
				return
			}
			if of == r {
				newer = link.Seq
			}
		}
	}
	r.fail(Order, "the undo of %s conflicts although nobody else touched %s", action.ID, forward.after.id)
}

// gaveUpWaiting reports that another task's write to the record is still unknown when the undo has waited as long as it may.
func (r *taskRun) gaveUpWaiting(undo *task.Write, id wire.ObjectID) bool {
	return r.now.Sub(undo.CreatedAt) >= r.settings.TaskDeadline && slices.ContainsFunc(r.tasks, func(t *taskRun) bool {
		return t != r && slices.ContainsFunc(t.db.writes, func(row *writeRow) bool { return row.record.Object == id && row.state == task.Unknown })
	})
}

// gaveVersion reports that the guard had a way to learn the version which an undo left.
func (r *run) gaveVersion(undo *effect) bool {
	system, result := undo.after.system, r.observed.results[undo.ID]
	return system == stock || result == answered || result == shown && traitsOf[system].silent
}

// staleUnawares reports that the undo's read was of a state that somebody else replaced, which the guard cannot know.
func (r *run) staleUnawares(undo wire.WriteID) bool {
	read := r.observed.lastRead[undo]
	next := slices.IndexFunc(r.business.log[read.seq:], func(e *effect) bool { return e.after.id == read.id })
	return next >= 0 && r.observed.sends[r.business.log[read.seq+next].ID] == nil
}

// misinformedAbout reports that a person has told the guard of a write to the record which never took effect.
func (r *run) misinformedAbout(id wire.ObjectID) bool {
	return slices.ContainsFunc(r.tasks, func(t *taskRun) bool {
		return slices.ContainsFunc(t.db.writes, func(row *writeRow) bool {
			return row.record.Object == id && r.observed.statedByPerson[row.id] && r.business.effectOf(row.id) == nil
		})
	})
}

// unseenBy reports that the guard cannot know the record as the update left it: its read was of another state, or the
// system did not store what it was asked and said nothing.
func (r *run) unseenBy(update *effect) bool {
	sends := r.observed.sends[update.ID]
	return update.Op.updates() && sends != nil && sends[0].read.values != update.before.values ||
		update.ignored != 0 && traitsOf[update.after.system].silent
}
