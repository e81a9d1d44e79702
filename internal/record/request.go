package record

import (
	"encoding/json"
	"maps"
	"slices"

	"example.com/guard/internal/wire"
)

// Request is a write's body, as JSON whatever it is sent as.
type Request struct {
	Body json.RawMessage
	// Twin is the body that the same write would have under another id, or nil if that is the same.
	Twin json.RawMessage
}

// Asked returns the values that the request gives a record's fields, and the paths at which it puts its own id. A body
// often wraps the fields, so they are taken from the object in it that has the most of the record's keys.
func (r Request) Asked(isField func(key string) bool) (asked wire.Fields, markers Names) {
	asked, _ = locate(r.Body, isField)
	if twin, _ := locate(r.Twin, isField); twin != nil {
		for _, c := range Diff(asked, twin) {
			asked, markers = withValue(asked, c.path, nil), append(markers, c.Field)
		}
	}
	return asked, markers
}

// locate returns the best object in a value, and how many of its keys are fields. Of equals, the outermost wins.
func locate(raw json.RawMessage, isField func(string) bool) (best wire.Fields, score int) {
	best, inner := object(raw), list(raw)
	for _, key := range keysOf(best) {
		if !isField(key) {
			inner = append(inner, best[key])
		} else if score++; key == "id" {
			score-- // an envelope has one too
		}
	}
	for _, value := range inner {
		if candidate, n := locate(value, isField); n > score || best == nil {
			best, score = candidate, n
		}
	}
	return best, score
}

// mentions are the keys and values that a caller's input has, at any depth.
type mentions struct{ keys, values map[string]bool }

func mentionsOf(input json.RawMessage) mentions {
	m := mentions{map[string]bool{}, map[string]bool{}}
	note := func(value json.RawMessage) {
		m.values[text(value)] = true
		for key := range object(value) {
			m.keys[key] = true
		}
	}
	note(input)
	walkValues(input, note)
	return m
}

// walkValues visits every value inside a value.
func walkValues(raw json.RawMessage, visit func(json.RawMessage)) {
	for _, value := range slices.AppendSeq(list(raw), maps.Values(object(raw))) {
		visit(value)
		walkValues(value, visit)
	}
}

// Mentions reports whether a caller's input has the key, at any depth.
func Mentions(input json.RawMessage, key string) bool { return mentionsOf(input).keys[key] }
