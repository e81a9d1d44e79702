package record

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// Request is a write's body, as JSON whatever it is sent as.
type Request struct {
	Body json.RawMessage
	// Twin is the body that the same write would have under another id, or nil if that is the same.
	Twin json.RawMessage
	// Copies is set when the body is made from the whole record as it was read, so that it clears a field by leaving it out.
	Copies bool
	// Keep, if set, tells the fields that are no markers though they differ in the twin.
	Keep func(key string, value json.RawMessage) bool
}

// Asked returns the values that the request gives a record's fields, and the fields in which it puts its own id. A body
// often wraps the fields, so they are taken from the object in it whose keys weigh most. A key that is no field weighs 0.
func (r Request) Asked(weight func(key string) int) (asked wire.Fields, markers Names) {
	body := r.Body
	if r.Twin != nil {
		body = withoutMarkers(r.Body, r.Twin, nil, func(path []string, value json.RawMessage) bool {
			if r.Keep != nil && len(path) > 0 && r.Keep(path[len(path)-1], value) {
				return false
			}
			if i := slices.IndexFunc(path, func(key string) bool { return weight(key) > 0 }); i >= 0 {
				markers = append(markers, strings.Join(path[i:], "."))
			} else if len(path) > 0 {
				markers = append(markers, path[len(path)-1])
			}
			return true
		})
	}
	asked, _ = locate(body, weight)
	slices.Sort(markers)
	return asked, markers
}

// withoutMarkers returns a value without what differs in its twin, where isMarker agrees.
func withoutMarkers(raw, twin json.RawMessage, path []string, isMarker func([]string, json.RawMessage) bool) json.RawMessage {
	if bytes.Equal(raw, twin) {
		return raw
	}
	if members, twins := object(raw), object(twin); members != nil {
		for key, value := range members {
			if members[key] = withoutMarkers(value, twins[key], append(slices.Clip(path), key), isMarker); members[key] == nil {
				delete(members, key)
			}
		}
		return jsonvalue.Must(members)
	}
	if items, twins := list(raw), list(twin); items != nil && len(items) == len(twins) {
		for i := range items {
			items[i] = withoutMarkers(items[i], twins[i], path, isMarker)
		}
		return jsonvalue.Must(items)
	}
	if isMarker(path, raw) {
		return nil
	}
	return raw
}

// locate returns the object in a value whose keys weigh most, and their weight. Of equals, the outermost wins.
func locate(raw json.RawMessage, weight func(string) int) (best wire.Fields, score int) {
	best, inner := object(raw), list(raw)
	for _, key := range keysOf(best) {
		if n := weight(key); n == 0 {
			inner = append(inner, best[key])
		} else if key != "id" { // an envelope has one too
			score += n
		}
	}
	for _, value := range inner {
		if candidate, n := locate(value, weight); n > score || best == nil {
			best, score = candidate, n
		}
	}
	return best, score
}

// Weight is that of a key when a request is searched for a record's fields.
func Weight(isField, expected bool) int {
	switch {
	case isField && expected:
		return 6
	case isField:
		return 3
	}
	return 0
}

// mentions are the keys and values that a caller's input has, at any depth.
type mentions struct {
	keys, emptyKeys, values map[string]bool
	// likelyFields weighs the keys that may be fields which the record does not have yet.
	likelyFields map[string]int
}

func mentionsOf(input json.RawMessage) mentions {
	m := mentions{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]int{}}
	m.note(input, 0)
	return m
}

// note adds a value and all in it. It lies in `depth` objects; a list counts as more than matters.
func (m mentions) note(value json.RawMessage, depth int) {
	m.values[text(value)] = true
	members := object(value)
	for key, member := range members {
		m.keys[key], m.emptyKeys[key] = true, isEmpty(member)
		if depth == 1 { // as in {id, fields: {...}}
			m.likelyFields[key] = 2
		} else if depth == 0 && member[0] != '{' && member[0] != '[' {
			m.likelyFields[key] = 1
		}
	}
	for _, member := range members {
		m.note(member, depth+1)
	}
	for _, item := range list(value) {
		m.note(item, depth+2)
	}
}

// isIn reports that a text has more than an id in it: one of the input's values.
func (m mentions) isIn(s string) bool {
	const shortest = 5 // anything shorter turns up in an id by chance
	for value := range m.values {
		if len(value) >= shortest && strings.Contains(s, value) && strings.ContainsAny(s, " \n") {
			return true
		}
	}
	return false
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

// MentionsValue reports whether a caller's input has the value, at any depth.
func MentionsValue(input, value json.RawMessage) bool { return mentionsOf(input).values[text(value)] }
