package connector

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/mask"
	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// `redact` names fields, but a system repeats their values elsewhere: in an error, in another field, or as a key.
// This file finds those by value.

// The shortest values that are looked for. A chance match costs nothing in an error, and in a record may cost a handoff.
const (
	shortestInError  = 3
	shortestInRecord = 4
)

func printDigest(keys *datakey.Ring, tenant wire.Tenant, task wire.TaskID) mask.Digest {
	place := "value\n" + string(tenant) + "\n" + string(task) + "\n"
	return func(text string) string { return keys.Digest(place + text) }
}

// Fingerprints returns what lets a task's later answers be cleared of the values that are redacted in an input.
func (s *System) Fingerprints(keys *datakey.Ring, tenant wire.Tenant, task wire.TaskID, input json.RawMessage) []wire.Fingerprint {
	hidden, public := s.sortValues(input)
	return mask.Fingerprints(slices.DeleteFunc(hidden, func(value string) bool { return public[value] }), printDigest(keys, tenant, task), shortestInError)
}

// Quotes are the redacted values that a text about one write may repeat. Record is the mask for a success, and Error for all
// else. Both are nil if there is nothing to look for.
type Quotes struct {
	Record, Error *mask.Mask

	// own is the mask for the fields that the write sets, which its undo must have. A contact's name may also be that of its
	// redacted account, and an amount may equal a PIN, so it has only the distinct values that a caller has sent.
	own  *mask.Mask
	sets func(field string) bool

	answered []string
	digest   mask.Digest
}

// Answered returns what finds the documents' values in later answers.
func (q Quotes) Answered() []wire.Fingerprint {
	prints := mask.Fingerprints(q.answered, q.digest, shortestInError)
	for i := range prints {
		prints[i].Answered = true
	}
	return prints
}

// Fields masks a record.
func (q Quotes) Fields(fields wire.Fields) wire.Fields {
	if q.Record.Empty() || fields == nil {
		return fields
	}
	masked := q.Record.Fields(record.Only(fields, func(field string) bool { return !q.sets(field) }))
	maps.Copy(masked, q.own.Fields(record.Only(fields, q.sets)))
	return masked
}

// Quotes returns the values that are redacted in the write's input, in the task's earlier inputs and answers, and in the documents.
func (s *System) Quotes(keys *datakey.Ring, vars wire.Vars, documents ...json.RawMessage) Quotes {
	if !s.HasRedactions() && len(vars.Fingerprints) == 0 {
		return Quotes{}
	}
	// What is stored in the clear anyway is spared, so that a write's own fields can be compared.
	sent, public := s.sortValues(vars.Input)
	if public[string(vars.Object)] = true; vars.Forward != nil {
		_, forward := s.sortValues(vars.Forward.Input)
		for text, is := range forward {
			public[text] = public[text] || is
		}
	}
	var answered []string
	for _, document := range documents {
		hidden, _ := s.sortValues(document)
		answered = append(answered, slices.DeleteFunc(hidden, func(value string) bool { return public[value] })...)
	}
	digest := printDigest(keys, vars.Tenant, vars.Task)
	prints := map[bool][]wire.Fingerprint{}
	for _, p := range vars.Fingerprints {
		prints[p.Answered] = append(prints[p.Answered], p)
	}
	build := func(shortestSent, shortestAnswered int) *mask.Mask {
		m := &mask.Mask{Public: public}
		m.Add(sent, shortestSent)
		m.AddPrints(prints[false], digest, shortestSent)
		m.Add(answered, shortestAnswered)
		m.AddPrints(prints[true], digest, shortestAnswered)
		return m
	}
	return Quotes{
		Record: build(shortestInRecord, mask.Distinct), Error: build(shortestInError, shortestInError), own: build(mask.Distinct, math.MaxInt),
		sets:     func(field string) bool { return public[field] || slices.Contains(vars.Sets, field) },
		answered: answered, digest: digest,
	}
}

// Documents returns the places in an answer where `redact` can find fields.
func (s *System) Documents(response wire.Response) (documents []json.RawMessage) {
	if !s.HasRedactions() {
		return nil
	}
	if body, isJSON := JSONBody(response.Body); isJSON {
		documents = append(documents, body)
	} else if document, err := xmlDocument(response).Decode(); err == nil {
		documents = append(documents, jsonvalue.Must(document))
	}
	return append(documents, jsonvalue.Must(response.Header))
}

// sortValues returns the texts and numbers in the redacted fields of a document, and the keys and values of the rest.
func (s *System) sortValues(raw json.RawMessage) (hidden []string, public map[string]bool) {
	public = map[string]bool{}
	var walk func(value any, path []string, redacted bool)
	walk = func(value any, path []string, redacted bool) {
		switch v := value.(type) {
		case map[string]any:
			for key, item := range v {
				inner := append(slices.Clip(path), key)
				public[key] = public[key] || !redacted
				walk(item, inner, redacted || s.Redacts(inner...))
			}
		case []any:
			for _, item := range v {
				walk(item, path, redacted)
			}
		case string, json.Number:
			switch text := fmt.Sprint(v); {
			case text == wire.Redacted:
			case redacted:
				hidden = append(hidden, text)
			default:
				if inner, ok := s.embedded(v); ok {
					walk(inner, path, false)
				} else {
					public[text] = true
				}
			}
		}
	}
	if value, err := jsonvalue.Decode(raw); err == nil {
		walk(value, nil, false)
	}
	return hidden, public
}

// condition evaluates `require` or `ensure`. A value that was masked could make either true that is false of the real one.
func (c *Compensation) condition(e *expr.Expr, vars wire.Vars) (bool, error) {
	for _, ref := range refs(e) {
		name, rest, _ := strings.Cut(ref, ".")
		if name != "current" || !c.System.HasRedactions() && len(vars.Fingerprints) == 0 {
			continue
		}
		wanted, _, _ := strings.Cut(rest, ".")
		for field, raw := range vars.Current {
			if value, _ := jsonvalue.Decode(raw); (wanted == "" || wanted == field) && c.System.masked(value, []string{field}) {
				return false, fmt.Errorf("%s repeats a redacted value, so it is hidden from `%s`", field, e)
			}
		}
	}
	v, withheld := storedValues(vars)
	holds, err := e.Bool(v)
	if withheld.Err() != nil {
		return false, withheld.Err()
	}
	return holds, err
}

// masked reports that a value has the placeholder in a field that `redact` does not name.
func (s *System) masked(value any, path []string) bool {
	if s.Redacts(path...) {
		return false
	}
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			if s.masked(item, append(slices.Clip(path), key)) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return s.masked(item, path) })
	case string:
		if inner, ok := s.embedded(v); ok {
			return s.masked(inner, path)
		}
		return strings.Contains(v, wire.Redacted)
	}
	return false
}
