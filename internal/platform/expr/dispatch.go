package expr

import (
	"sync"

	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// bindings are the library's implementations, by overload and by function.
var bindings = sync.OnceValues(func() (map[string]*functions.Overload, error) {
	env, err := library()
	if err != nil {
		return nil, err
	}
	all := map[string]*functions.Overload{}
	for _, function := range env.Functions() {
		bound, err := function.Bindings()
		if err != nil {
			return nil, err
		}
		for _, b := range bound {
			all[b.Operator] = b
		}
	}
	return all, nil
})

// implementation dispatches a call as CEL's interpreter does.
func implementation(call interpreter.InterpretableCall) (func([]ref.Val) ref.Val, error) {
	if call.Function() == insertFunction {
		return insert, nil
	}
	all, err := bindings()
	name, overload := call.Function(), call.OverloadID()
	b := all[overload]
	if b == nil {
		b = all[name]
	}
	return func(args []ref.Val) ref.Val {
		switch applies := b != nil && (b.OperandTrait == 0 || args[0].Type().HasTrait(b.OperandTrait)); {
		case applies && len(args) == 1 && b.Unary != nil:
			return b.Unary(args[0])
		case applies && len(args) == 2 && b.Binary != nil:
			return b.Binary(args[0], args[1])
		case applies && b.Function != nil:
			return b.Function(args...)
		}
		if receiver, ok := args[0].(traits.Receiver); ok {
			return receiver.Receive(name, overload, args[1:])
		}
		return types.NewErr("no such overload: %s", name)
	}, err
}

// insertFunction is what transformMap() and transformMapEntry() call at each turn.
const insertFunction = "cel.@mapInsert"

// insert adds a key and a value, or another map's entries, to a loop's result. CEL's own does the same, but its check
// of the argument types copies every key so far, which takes quadratic time.
func insert(args []ref.Val) ref.Val {
	result := args[0]
	if len(args) == 3 {
		return types.InsertMapKeyValue(result.(traits.Mapper), args[1], args[2])
	}
	added, ok := args[1].(traits.Mapper)
	if !ok {
		return types.NewErr("transformMapEntry() must give a map")
	}
	for it := added.Iterator(); it.HasNext() == types.True && !types.IsError(result); {
		key := it.Next()
		result = types.InsertMapKeyValue(result.(traits.Mapper), key, added.Get(key))
	}
	return result
}
