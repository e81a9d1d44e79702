package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"example.com/guard/internal/platform/jsonvalue"
)

// unwrapOptional returns an optional's value, or nil if it has none. Any other value is returned as it is.
func unwrapOptional(val ref.Val) ref.Val {
	optional, ok := val.(*types.Optional)
	switch {
	case !ok:
		return val
	case optional.HasValue():
		return unwrapOptional(optional.GetValue())
	default:
		return nil
	}
}

func text(val ref.Val) (string, error) {
	val = unwrapOptional(val)
	switch v := val.(type) {
	case nil, types.Null:
		return "", errors.New("it has no value")
	case types.String:
		return string(v), nil
	case types.Bool:
		return strconv.FormatBool(bool(v)), nil
	case types.Timestamp:
		return v.UTC().Format(time.RFC3339Nano), nil
	case *types.Err:
		return "", v
	}
	if digits, ok := numberText(val); ok {
		return digits, nil
	}
	return "", fmt.Errorf("it gave a %s where text or a number is needed", val.Type().TypeName())
}

// entries returns a map's values, less the omitted ones.
func entries(val ref.Val) (map[string]ref.Val, error) {
	m, ok := val.(traits.Mapper)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	items := make(map[string]ref.Val, count(m))
	if decoded, isJSON := m.Value().(map[string]any); isJSON { // CEL's iterator goes through reflection
		for key, value := range decoded {
			if item := unwrapOptional(adapter{}.NativeToValue(value)); item != nil {
				items[key] = item
			}
		}
		return items, nil
	}
	for it := m.Iterator(); it.HasNext() == types.True; {
		key := it.Next()
		name, err := text(key)
		if err != nil {
			return nil, err
		}
		if item := unwrapOptional(m.Get(key)); item != nil {
			items[name] = item
		}
	}
	return items, nil
}

func appendJSON(out []byte, val ref.Val) ([]byte, error) {
	if len(out)+textSize(val) > MaxBytes {
		return nil, ErrTooLarge
	}
	switch v := unwrapOptional(val).(type) {
	case nil, types.Null:
		return append(out, "null"...), nil
	case traits.Mapper:
		return appendObject(out, v)
	case traits.Lister:
		out = append(out, '[')
		for it := v.Iterator(); it.HasNext() == types.True; {
			var err error
			if out, err = appendJSON(appendComma(out), it.Next()); err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	case types.String:
		return appendString(out, string(v))
	case types.Timestamp:
		s, _ := text(v) // it always has one
		return appendString(out, s)
	default:
		s, err := text(v)
		return append(out, s...), err
	}
}

func appendObject(out []byte, m traits.Mapper) ([]byte, error) {
	items, err := entries(m)
	if err != nil {
		return nil, err
	}
	out = append(out, '{')
	for _, key := range slices.Sorted(maps.Keys(items)) {
		if out, err = appendString(appendComma(out), key); err != nil {
			return nil, err
		}
		if out, err = appendJSON(append(out, ':'), items[key]); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

// appendComma adds the comma before every member but the first.
func appendComma(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}

func appendString(out []byte, s string) ([]byte, error) {
	if room := MaxBytes - len(out); len(s)*longestEscape+2 > room && quotedSize(s) > room {
		return nil, ErrTooLarge
	}
	return jsonvalue.AppendString(out, s), nil
}

const longestEscape = len(`\u0000`)

// quotedSize returns at least the size of s as JSON.
func quotedSize(s string) int {
	size := len(`""`)
	for _, r := range s {
		switch {
		case r == '"' || r == '\\' || r == '\n' || r == '\r' || r == '\t':
			size += 2
		case r < ' ' || strings.ContainsRune("<>&\u2028\u2029\ufffd", r):
			size += longestEscape
		default:
			size += utf8.RuneLen(r)
		}
	}
	return size
}
