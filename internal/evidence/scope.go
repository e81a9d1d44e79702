package evidence

import (
	"slices"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// InScope reports whether the field is in an action's scope. With no scope, every field is.
func InScope(scope []string, field string) bool {
	return len(scope) == 0 || slices.Contains(scope, field)
}

// split parts a record's fields into those in the action's scope and the rest.
func split(v task.View, action *task.Write, fields wire.Fields) (inScope, rest wire.Fields) {
	scope, known := delivery.ScopeOf(v, action)
	switch {
	case !known:
		return nil, fields // so no undo may use any
	case len(scope) == 0 || len(fields) == 0:
		return fields, nil
	}
	inScope, rest = wire.Fields{}, wire.Fields{}
	for name, value := range fields {
		if InScope(scope, name) {
			inScope[name] = value
		} else {
			rest[name] = value
		}
	}
	return inScope, rest
}
