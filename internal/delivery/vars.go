package delivery

import (
	"slices"

	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Vars returns the values that the write's expressions see. A compensation sees only its action's evidence.
func Vars(v task.View, w *task.Write) wire.Vars {
	vars := wire.Vars{
		Tenant: v.Task.Tenant, Task: v.Task.ID, Input: w.Values().Input, Object: w.Object, Version: w.Expected,
		RequestID: w.ID, FirstSent: v.Env.Now, Job: w.Job, Subject: string(w.Requester.Subject), Claims: w.Requester.Claims,
		Fingerprints: fingerprints(v, w), Sets: setBy(v, w), Keep: keeper(v, w),
	}
	if u := unredacted(v, w); u != nil {
		vars.Input = u.Input
	}
	if len(w.Attempts) > 0 {
		vars.FirstSent = w.Attempts[0].At
	}
	if w.Action != nil && w.Action.Read != nil {
		vars.Current = w.Action.Read.Fields
	}
	if w.Intent != nil {
		vars.Forward = forward(v, v.Task.ActionOf(w), w.Intent)
	}
	return vars
}

// forward returns what a compensation sees of its action, or nil if that has no evidence. The earlier values keep the
// changes that others had made to the record when the undo saw it, so that writing them back destroys none.
func forward(v task.View, action *task.Write, i *task.Intent) *wire.Forward {
	if action.Evidence == nil {
		return nil
	}
	e := *action.Evidence.Whole()
	f := &wire.Forward{
		ID: action.ID, Subject: string(action.Requester.Subject), Claims: action.Requester.Claims, Input: action.Values().Input, Object: e.Object, Version: e.Version,
		Written: e.Written, BeforeVersion: e.BeforeVersion, Receipt: e.Receipt, Parts: record.Join(e.Parts, e.PartsBefore),
	}
	if e.Before == nil {
		return f
	}
	var handled []string
	if def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type); ok {
		if c, ok := def.Compensation(i.Compensation); ok {
			handled = c.HandlesAbsent
		}
	}
	p := PictureOf(v, action)
	goal := p.goal(i)
	f.Restore = p.restore(goal, i)
	scope, known := ScopeOf(v, action)
	f.Before = record.Join(
		record.Only(goal, func(key string) bool {
			return e.Before[key] != nil || known && (len(scope) == 0 || slices.Contains(scope, key))
		}),
		record.Only(f.Restore, func(key string) bool { return goal[key] != nil || !slices.Contains(handled, key) }))
	return f
}

// vars adds the read that has just come, if any. An update is conditional on that read's version. An undo is only
// after a comparison.
func (t *transition) vars() wire.Vars {
	vars := Vars(t.View, t.write)
	if t.trigger == readFound {
		if vars.Current = t.answer.Fields; t.write.Action != nil {
			vars.Version = t.answer.Version
		}
	}
	if t.respelled || t.compared != nil {
		vars.Version = t.answer.Version
	}
	if t.keepsRead() {
		seeing := *t.write.Intent
		seeing.Seen = task.SnapshotOf(t.answer, t.Env.Now)
		vars.Forward = forward(t.View, t.Task.ActionOf(t.write), &seeing)
	}
	return vars
}
