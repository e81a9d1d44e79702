package evidence

import (
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// InScope reports whether the field is in an action's scope. With no scope, every field is.
func InScope(scope record.Names, field string) bool { return len(scope) == 0 || scope.Overlaps(field) }

// described gives evidence its footprint, and parts the record's fields into the action's and the rest.
func described(v task.View, action *task.Write, e task.Evidence) task.Evidence {
	before, after := e.Earlier(), e.Shown()
	e.Footprint = new(delivery.Describe(v, action, before, after))
	scope, known := delivery.ScopeOf(v, action)
	own := func(key string) bool { // with no scope known, no undo may use any
		return known && (InScope(scope, key) || e.Footprint.Fields.Overlaps(key) || e.Footprint.Differs.Overlaps(key))
	}
	split := func(fields wire.Fields) (inScope, rest wire.Fields) {
		if !known {
			return nil, fields
		}
		return record.Split(fields, own)
	}
	e.Written, e.OutOfScope = split(after)
	e.Before, e.OutOfScopeBefore = split(before)
	return e
}
