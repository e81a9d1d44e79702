package delivery

import (
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Vars returns the values that the write's expressions see. A compensation sees only its action's evidence.
func Vars(v task.View, w *task.Write) wire.Vars {
	vars := wire.Vars{
		Tenant: v.Task.Tenant, Task: v.Task.ID, Input: w.Input, Object: w.Object, Version: w.Expected,
		RequestID: w.ID, FirstSent: v.Env.Now, Job: w.Job,
	}
	if w.Unredacted != nil {
		vars.Input = w.Unredacted.Input
	}
	if len(w.Attempts) > 0 {
		vars.FirstSent = w.Attempts[0].At
	}
	if w.Action != nil && w.Action.Read != nil {
		vars.Current = w.Action.Read.Fields
	}
	if action := v.Task.ActionOf(w); w.Intent != nil && action.Evidence != nil {
		e := action.Evidence
		vars.Forward = &wire.Forward{
			ID: action.ID, Input: action.Input, Object: e.Object, Version: e.Version,
			Written: e.Written, Before: e.Before, BeforeVersion: e.BeforeVersion, Receipt: e.Receipt,
		}
	}
	return vars
}

// vars adds the read that has just come, if any. An update is conditional on that read's version; an undo never is.
func (t *transition) vars() wire.Vars {
	vars := Vars(t.View, t.write)
	if t.trigger == readFound {
		if vars.Current = t.answer.Fields; t.write.Action != nil {
			vars.Version = t.answer.Version
		}
	}
	return vars
}
