// Package erasure decides what erasing a record removes from a task. Ids, states and times stay.
//
// Record finds the actions that hold the record's values, Obstacles the work that still needs them, and Apply removes
// them. Evidence and events are immutable, so the database itself strips those that Apply names.
package erasure

import (
	"bytes"
	"cmp"
	"slices"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Record is what is to be erased, with all that is known to stand for it.
type Record struct {
	System wire.SystemName
	// Objects has the id that was asked for, and then those under which the record has come back.
	Objects []wire.ObjectID
	// Kinds tells it from records of other kinds that have the same id. If it is empty, any kind is meant.
	Kinds []string
	// Named are actions that were asked for by their own ids, because they name no record.
	Named []wire.WriteID
	// Writes are all the actions and intents that hold it, in any task. A dead letter may be about one.
	Writes []wire.WriteID
	// Quotes are reasons that were given for its writes and for those of other tasks at once.
	Quotes []string
}

// Role says why an action is erased with a record.
type Role string

// The roles.
const (
	// Wrote is an action on the record, whether or not it took effect.
	Wrote Role = "wrote"
	// Holds is an action on another record, in whose parts the record is an item.
	Holds Role = "holds"
	Named Role = "named"
	// Step is a step of the record's saga that wrote nothing and names no record. Its input was made of the saga's.
	Step Role = "step"
)

// RoleOf returns "" for an action that has nothing of the record.
func (r Record) RoleOf(v task.View, action *task.Write) Role {
	switch {
	case action.System != r.System:
		return ""
	case r.ofKind(action.Action.ObjectKind) && slices.ContainsFunc(IDsOf(v.Task, action), r.hasID):
		return Wrote
	case slices.Contains(r.Named, action.ID):
		return Named
	case r.hasID(action.Action.ErasedWith) || r.isItemOf(v, action):
		return Holds
	}
	return ""
}

func (r Record) hasID(id wire.ObjectID) bool { return id != "" && slices.Contains(r.Objects, id) }

func (r Record) ofKind(kind string) bool {
	return kind == "" || len(r.Kinds) == 0 || slices.Contains(r.Kinds, kind)
}

// IDsOf returns the ids of every record that the action or its undos were aimed at or answered with.
func IDsOf(t *task.Task, action *task.Write) []wire.ObjectID {
	return append(Aliases(t, action), action.Object)
}

// Aliases returns the ids that the action's record has had.
func Aliases(t *task.Task, action *task.Write) []wire.ObjectID {
	ids := []wire.ObjectID{action.Target()}
	for _, undo := range t.Intents(action) {
		ids = append(ids, undo.Object, undo.Intent.NewObject)
	}
	return ids
}

// Follow returns the record with the further ids that the task's undos have given it.
func (r Record) Follow(v task.View) Record {
	for _, action := range v.Task.Actions {
		ids := Aliases(v.Task, action)
		if action.System != r.System || !r.ofKind(action.Action.ObjectKind) || action.Evidence.NamesWrongObject() || !slices.ContainsFunc(ids, r.hasID) {
			continue
		}
		for _, id := range ids {
			if id != "" && !r.hasID(id) {
				r.Objects = append(slices.Clip(r.Objects), id)
			}
		}
	}
	return r
}

// isItemOf looks through every copy of the parts of the action's record. A part whose items are of no declared kind may hold any.
func (r Record) isItemOf(v task.View, action *task.Write) bool {
	kindOf := map[string]string{}
	if def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type); ok && def.Object != nil {
		for _, part := range def.Object.Parts {
			kindOf[part.Name] = part.Object
		}
	}
	for _, parts := range partsOf(v.Task, action) {
		for name, part := range parts {
			if r.ofKind(kindOf[name]) && slices.ContainsFunc(record.ChangedItems(nil, wire.Fields{name: part}, nil), r.hasID) {
				return true
			}
		}
	}
	return false
}

func partsOf(t *task.Task, action *task.Write) (all []wire.Fields) {
	if e := action.Evidence; e != nil {
		all = append(all, e.Whole().Parts, e.Whole().PartsBefore)
	}
	snapshots := []*task.Snapshot{action.Action.Read}
	for _, undo := range t.Intents(action) {
		snapshots = append(snapshots, undo.Intent.Baseline, undo.Intent.Seen, undo.Intent.Result)
	}
	for _, h := range t.Handoffs {
		if h.Current != nil && actionOf(t, h) == action {
			snapshots = append(snapshots, h.Current)
		}
	}
	for _, s := range snapshots {
		all = append(all, cmp.Or(s, &task.Snapshot{}).Parts)
	}
	return all
}

// actionOf returns nil for a handoff that is about no one write.
func actionOf(t *task.Task, h *task.Handoff) *task.Write {
	if w := t.Writes[h.Write]; w != nil {
		return t.ActionOf(w)
	}
	return nil
}

// inLetter reports that the handoff has a broker message which names the record or one of its writes.
func (r Record) inLetter(h *task.Handoff) bool {
	if h.DeadLetter == nil || h.System != r.System {
		return false
	}
	data := h.DeadLetter.Data
	return slices.ContainsFunc(r.Objects, func(id wire.ObjectID) bool {
		return bytes.Contains(data, jsonvalue.Must(id)) || bytes.Contains(data, []byte(`"id":`+id+`,`)) || bytes.Contains(data, []byte(`"id":`+id+`}`))
	}) || slices.ContainsFunc(r.Writes, func(id wire.WriteID) bool { return bytes.Contains(data, jsonvalue.Must(id)) })
}

// Match is an action that is erased with a record.
type Match struct {
	Action *task.Write
	Role   Role
}

// In returns the task's actions that are erased with the record, as they were recorded.
func (r Record) In(v task.View) (matches []Match) {
	for _, action := range v.Task.Actions {
		if role := r.RoleOf(v, action); role != "" {
			matches = append(matches, Match{action, role})
		} else if v.Task.Saga != nil && action.State().NotWritten() && action.Target() == "" {
			matches = append(matches, Match{action, Step})
		}
	}
	if !slices.ContainsFunc(matches, func(m Match) bool { return m.Role != Step }) {
		return nil
	}
	return matches
}
