package expr

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// meteredCall takes the place of a call, to see its arguments before the function does.
type meteredCall struct {
	id    int64
	label string
	args  []interpreter.InterpretableV2
	apply func(*meter, []ref.Val) ref.Val
}

func (c *meteredCall) ID() int64 { return c.id }

func (c *meteredCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	args := make([]ref.Val, len(c.args))
	for i, arg := range c.args {
		if args[i] = arg.Exec(frame); types.IsError(args[i]) {
			return args[i]
		}
	}
	m := meterOf(frame, c.label)
	out := c.apply(m, args)
	m.built(out)
	return out
}

func (c *meteredCall) Eval(vars interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(vars, c.Exec)
}

func meterCall(call interpreter.InterpretableCall) (interpreter.InterpretableV2, error) {
	name := call.Function()
	metered := &meteredCall{id: call.ID(), label: name + "()", args: call.Args()}
	if symbol, isExact := strings.CutPrefix(name, exactPrefix); isExact {
		apply := exactOperators[symbol]
		metered.label = "the operator " + strings.Trim(symbol, "_@")
		metered.apply = func(m *meter, args []ref.Val) ref.Val { return apply(m, args[0], args[1]) }
		return metered, nil
	}
	// CEL converts a constant at load, and so reports a bad one there.
	if slices.Contains(constantTime, name) || overloads.IsTypeConversionFunction(name) && constantAt(call, 0) != nil {
		return call, nil
	}
	library, err := implementation(call)
	if err != nil {
		return nil, err
	}
	if function := regexFunctions[name]; function != nil {
		metered.apply, err = meterRegex(call, function, library)
		return metered, err
	}
	if name == keyFunction {
		metered.label = "a map's key"
	}
	charge, listed := prices[name]
	if !listed {
		charge = priceReading
	}
	metered.apply = func(m *meter, args []ref.Val) ref.Val {
		charge(m, args)
		return library(args)
	}
	return metered, nil
}

func meterRegex(call interpreter.InterpretableCall, function regexFunction, library func([]ref.Val) ref.Val) (func(*meter, []ref.Val) ref.Val, error) {
	var constant *pattern
	if source, ok := constantAt(call, 1).(types.String); ok {
		var err error
		// A file's own pattern is compiled once, with no limit. CEL's extension reports a bad one only when it runs.
		if constant, err = compilePattern(&meter{spent: unlimited}, string(source)); err != nil && call.Function() == matchesFunction {
			return nil, err
		}
	}
	return func(m *meter, args []ref.Val) ref.Val {
		if args[0].Type() != types.StringType || args[1].Type() != types.StringType {
			return types.NewErr("no such overload: %s", call.Function())
		}
		if constant != nil {
			return function(m, constant, args, library)
		}
		p, err := compilePattern(m, stringAt(args, 1))
		if err != nil {
			return types.WrapErr(err)
		}
		return function(m, p, args, library)
	}, nil
}

func constantAt(call interpreter.InterpretableCall, i int) ref.Val {
	if constant, ok := call.Args()[i].(interpreter.InterpretableConst); ok {
		return constant.Value()
	}
	return nil
}
