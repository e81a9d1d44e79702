package expr

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/ext"
	"github.com/google/uuid"
)

var library = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Encoders(), ext.Regex(), ext.TwoVarComprehensions(),
		textFunction("odata", func(s string) string { return "'" + EscapeOData(s) + "'" }),
		textFunction("soql", func(s string) string { return "'" + soqlEscapes.Replace(s) + "'" }),
		textFunction("raw", func(s string) string { return s }),
		textFunction("sha256", func(s string) string {
			sum := sha256.Sum256([]byte(s))
			return hex.EncodeToString(sum[:])
		}),
		textFunction("uuid", UUID),
		timeFunction("http_date", http.TimeFormat),
		timeFunction("ical_date", "20060102T150405Z"),
		unaryFunction("number", toNumber),
		cel.Function("fail", cel.Overload("fail_string", []*cel.Type{cel.StringType}, cel.DynType, cel.UnaryBinding(fail))),
		unaryFunction("to_json", toJSON),
		unaryFunction("from_json", fromJSON),
		binaryFunction("fixed", fixed),
		binaryFunction("pick", pick),
		binaryFunction("merge", merge),
		cel.Function(keyFunction, cel.Overload("key", []*cel.Type{cel.TypeParamType("K")}, cel.TypeParamType("K"),
			cel.UnaryBinding(func(key ref.Val) ref.Val { return key }))),
	}
	options = append(options, formatFunctions()...)
	// These have no binding, because meterCall runs them.
	for symbol := range exactOperators {
		name := exactName(symbol)
		options = append(options, cel.Function(name, cel.Overload(name+"_dyn_dyn", []*cel.Type{cel.DynType, cel.DynType}, cel.DynType)))
	}
	return cel.NewEnv(options...)
})

// statedError is a failure in the words of the expression's author, which need no quote of the expression.
type statedError string

func (e statedError) Error() string { return string(e) }

func fail(why ref.Val) ref.Val {
	words, _ := why.(types.String) // its signature says so
	return types.WrapErr(statedError(words))
}

func unaryFunction(name string, apply func(ref.Val) (ref.Val, error)) cel.EnvOption {
	return cel.Function(name, cel.Overload(name+"_dyn", []*cel.Type{cel.DynType}, cel.DynType,
		cel.UnaryBinding(func(arg ref.Val) ref.Val {
			if arg = unwrapOptional(arg); arg == nil {
				return types.OptionalNone
			}
			out, err := apply(arg)
			if err != nil {
				return types.NewErr("%s(): %v", name, err)
			}
			return out
		})))
}

func binaryFunction(name string, apply func(a, b ref.Val) ref.Val) cel.EnvOption {
	return cel.Function(name, cel.Overload(name+"_dyn_dyn", []*cel.Type{cel.DynType, cel.DynType}, cel.DynType, cel.BinaryBinding(apply)))
}

func textFunction(name string, apply func(string) string) cel.EnvOption {
	return unaryFunction(name, func(arg ref.Val) (ref.Val, error) {
		s, err := text(arg)
		return types.String(apply(s)), err
	})
}

// timeLayouts are RFC 3339, the same with Salesforce's +0000 zone, and HTTP's date.
var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", http.TimeFormat}

func timeFunction(name, layout string) cel.EnvOption {
	return unaryFunction(name, func(arg ref.Val) (ref.Val, error) {
		s, err := text(arg)
		if err != nil {
			return nil, err
		}
		for _, known := range timeLayouts {
			if t, err := time.Parse(known, s); err == nil {
				return types.String(t.UTC().Format(layout)), nil
			}
		}
		return nil, errors.New("expected a time such as 2030-01-31T09:00:00Z")
	})
}

var (
	soqlEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	jsonNumber  = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)
	// uuidSpace must never change: systems hold the keys that were made from it.
	uuidSpace = uuid.MustParse("7c1f5a52-3b0e-4d6a-9a55-6f0d2c8e41b7")
)

// EscapeOData makes text safe between the quotes of an OData string.
func EscapeOData(s string) string { return strings.ReplaceAll(s, "'", "''") }

// UUID returns the version 5 UUID that always stands for the name.
func UUID(name string) string { return uuid.NewSHA1(uuidSpace, []byte(name)).String() }

func toNumber(arg ref.Val) (ref.Val, error) {
	s, err := text(arg)
	if err != nil || !jsonNumber.MatchString(s) {
		return nil, errors.New("the value is not a number")
	}
	return number(s), nil
}

func toJSON(arg ref.Val) (ref.Val, error) {
	raw, err := appendJSON(nil, arg)
	return types.String(raw), err
}

func fromJSON(arg ref.Val) (ref.Val, error) {
	s, err := text(arg)
	if err != nil || !json.Valid([]byte(s)) {
		return nil, errors.New("the value is not JSON text")
	}
	return adapter{}.decode([]byte(s)), nil
}

// fixed rounds half away from zero, and always shows the given places.
func fixed(value, places ref.Val) ref.Val {
	r, isNumber := rational(value)
	n, isInt := places.(types.Int)
	if !isNumber || !isInt || n < 0 || n > repeatingPlaces {
		return types.NewErr("fixed() takes a number and 0 to %d places", repeatingPlaces)
	}
	return decimal(r.FloatString(int(n)))
}

// pick keeps the named keys of a map. The names are a list, or another map's keys.
func pick(from, names ref.Val) ref.Val {
	source, isMap := from.(traits.Mapper)
	keys, iterable := names.(traits.Iterable)
	if !isMap || !iterable {
		return types.NewErr("pick() takes a map and a list of its keys")
	}
	picked := Values{}
	for it := keys.Iterator(); it.HasNext() == types.True; {
		key, ok := it.Next().(types.String)
		if value, found := source.Find(key); ok && found {
			picked[string(key)] = Value{value}
		}
	}
	return adapter{}.NativeToValue(picked)
}

// merge joins two maps; the second one's keys win.
func merge(first, second ref.Val) ref.Val {
	merged := Values{}
	for _, m := range []ref.Val{first, second} {
		items, err := entries(m)
		if err != nil {
			return types.NewErr("merge() takes two maps")
		}
		for key, item := range items {
			merged[key] = Value{item}
		}
	}
	return adapter{}.NativeToValue(merged)
}
