package expr

import (
	"encoding/json"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"example.com/guard/internal/platform/jsonvalue"
)

// Values give each name its value: a string, int, bool, time.Time, json.Number, json.RawMessage,
// map[string]json.RawMessage, Value, nested Values, Lazy, or an error that fails whatever uses it. They are for one
// goroutine.
type Values map[string]any

// OnDemand returns values that are made when an expression first names them, as most never are. For a name that it does
// not know, resolve returns false. Further values may be set as usual.
func OnDemand(resolve func(name string) (any, bool)) Values { return Values{resolverName: resolve} }

// resolverName is where Values keep that function. No expression can spell it.
const resolverName = "@resolve"

type lazy struct {
	compute func() any
	val     ref.Val
}

// Lazy returns a value that is computed when an expression first uses it, and then cached.
func Lazy(compute func() any) any { return &lazy{compute: compute} }

// JSON returns a value that is decoded once, when first used. Empty input is null.
func JSON(raw json.RawMessage) any { return Lazy(func() any { return raw }) }

// decodeOnce makes JSON that a caller gave bare lazy, or a loop would decode it at every turn.
func (v Values) decodeOnce(name string) {
	switch value := v[name].(type) {
	case json.RawMessage, map[string]json.RawMessage:
		v[name] = Lazy(func() any { return value })
	}
}

// activation is one evaluation's variables and meter.
type activation struct {
	values Values
	meter  meter
}

func (a *activation) ResolveName(name string) (any, bool) {
	if name == meterName {
		return &a.meter, true
	}
	value, ok := a.values[name]
	if resolve, onDemand := a.values[resolverName].(func(string) (any, bool)); !ok && onDemand {
		value, ok = resolve(name)
	}
	if !ok {
		return nil, false
	}
	val := adapter{}.NativeToValue(value)
	a.values[name] = val
	return val, true
}

func (*activation) Parent() interpreter.Activation { return nil }

type adapter struct{}

func (a adapter) NativeToValue(value any) ref.Val {
	switch v := value.(type) {
	case nil:
		return types.NullValue
	case string:
		return types.String(v)
	case ref.Val:
		return v
	case error:
		return types.WrapErr(v)
	case Value:
		return v.val
	case *lazy:
		if v.val == nil {
			v.val = a.NativeToValue(v.compute())
		}
		return v.val
	case json.Number:
		return number(string(v))
	case json.RawMessage:
		return a.decode(v)
	case Values:
		for name := range v {
			v.decodeOnce(name)
		}
		return types.NewStringInterfaceMap(a, v)
	case map[string]any:
		return types.NewStringInterfaceMap(a, v)
	case []any:
		return types.NewDynamicList(a, v)
	case map[string]json.RawMessage:
		fields := make(Values, len(v))
		for key, raw := range v {
			fields[key] = JSON(raw)
		}
		return a.NativeToValue(fields)
	default:
		return types.DefaultTypeAdapter.NativeToValue(value)
	}
}

func (a adapter) decode(raw json.RawMessage) ref.Val {
	if len(raw) == 0 {
		return types.NullValue
	}
	value, err := jsonvalue.Decode(raw)
	if err != nil {
		return types.NewErr("the value is not JSON")
	}
	return a.NativeToValue(value)
}
