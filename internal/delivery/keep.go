package delivery

import (
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// LensOf returns the form in which an action, its undos and its handoffs store their record. Hashes stay bound to the
// action's own record even if that comes back under a new id.
func LensOf(v task.View, action *task.Write) record.Lens {
	keys, tenant, system := v.Env.Keys, v.Task.Tenant, action.System
	lens := record.Lens{
		Keep: action.Action.Keep, Object: action.Target(), Fallback: wire.ObjectID(action.ID),
		Digest: func(text string) string {
			return keys.Digest("field\n" + string(tenant) + "\n" + string(system) + "\n" + text)
		},
	}
	if lens.Keep != nil {
		lens.Input = action.Values().Input
	}
	return lens
}

// keeper returns what reduces the answers to a write's calls, or nil.
func keeper(v task.View, w *task.Write) wire.Keeper {
	action := v.Task.ActionOf(w)
	if action == nil || action.Action.Keep == nil {
		return nil
	}
	lens := LensOf(v, action)
	if w != action {
		return lens.For("")
	}
	if e := action.Evidence; e != nil && !e.Source.FromSystem() {
		lens.Object = action.Object // the system may yet name another record than a caller did
	}
	return lens
}

// Adopt returns what another action has stored of this one's record, in a form that compares with this one's evidence.
func Adopt(v task.View, action *task.Write, foreign task.Snapshot) task.Snapshot {
	if action.Action.Keep == nil && !record.Holds(foreign.Fields, record.HashMark) && !record.Holds(foreign.Parts, record.HashMark) {
		return foreign
	}
	lens, p := LensOf(v, action).For(""), PictureOf(v, action)
	foreign.Fields, foreign.Parts = lens.Adopt(foreign.Fields, p.Left, p.Before), lens.AdoptParts(foreign.Parts, action.Evidence.Whole().Parts)
	return foreign
}

// AdoptFields is Adopt for a record without its parts.
func AdoptFields(v task.View, action *task.Write, foreign wire.Fields) wire.Fields {
	return Adopt(v, action, task.Snapshot{Fields: foreign}).Fields
}

// requestVars gives a request the whole of the read that has just come, so that it can send a record back as it is.
func (t *transition) requestVars() wire.Vars {
	vars := t.vars()
	if t.trigger == readFound {
		vars.Current = t.answer.Unreduced().Fields
	}
	return vars
}

// sendsUnkept reports that the request cannot be built from what is stored, so that it is held as a redacted one is.
func (t *transition) sendsUnkept() bool {
	if t.answer.Whole == nil || !t.op.UsesCurrent {
		return false
	}
	_, err := t.op.Render(t.vars())
	return err != nil
}
