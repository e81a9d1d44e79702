package connector

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// ErrNotKept means that an expression used a value which `keep` leaves out.
var ErrNotKept = errors.New("the connector's `keep` does not keep")

// Withholding gives expressions stored values, and notes when one uses a value that is not kept. CEL can pass over an
// error, as it does when it compares two maps, so whoever evaluates must ask Err afterwards. A nil one withholds nothing.
type Withholding struct{ err error }

// Err wraps ErrNotKept if a withheld value was used.
func (w *Withholding) Err() error { return w.err }

// JSON returns a value for expr.Values.
func (w *Withholding) JSON(name string, raw json.RawMessage) any {
	if w == nil || !bytes.Contains(raw, []byte(wire.NotKeptMark)) {
		return expr.JSON(raw)
	}
	return expr.Lazy(func() any {
		value, err := jsonvalue.Decode(raw)
		if err != nil {
			return err
		}
		return w.withhold(name, value)
	})
}

func (w *Withholding) withhold(name string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = w.withhold(name+"."+key, member)
		}
	case []any:
		for i, item := range v {
			v[i] = w.withhold(name, item)
		}
	case string:
		if v == wire.NotKept || strings.HasPrefix(v, record.HashMark) {
			return expr.Lazy(func() any {
				// Maps have no order, so the first name is chosen by its text.
				if err := fmt.Errorf("it needs %s, which %w", name, ErrNotKept); w.err == nil || err.Error() < w.err.Error() {
					w.err = err
				}
				return w.err
			})
		}
	}
	return value
}

func (w *Withholding) fields(fields wire.Fields) any {
	if w == nil || !record.Holds(fields, wire.NotKeptMark) {
		return fieldsValue(fields)
	}
	members := make(expr.Values, len(fields))
	for key, raw := range fields {
		members[key] = w.JSON(key, raw)
	}
	return members
}

// storedValues is values for an expression that decides something, or builds a request.
func storedValues(vars wire.Vars) (expr.Values, *Withholding) {
	w := &Withholding{}
	// An undo may take earlier values from another action, which kept less than its own.
	if vars.Keep == nil && (vars.Forward == nil || !record.Holds(vars.Forward.Before, record.HashMark)) {
		return values(vars), w
	}
	return valuesWithholding(vars, w), w
}
