package connector

import (
	"encoding/json"
	"fmt"
	"maps"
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

// Quotes are the redacted values that a text about one write may repeat. Record is the mask for what may be evidence, Receipt for
// the rest of a success, and Error for all else. All are nil if there is nothing to look for.
type Quotes struct {
	Record, Receipt, Error *mask.Mask
	// Answered finds the documents' values in later answers.
	Answered []wire.Fingerprint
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
		maps.Copy(public, forward)
	}
	answered := s.answeredIn(documents, func(key string) bool { return public[key] || slices.Contains(vars.Sets, key) })
	answered = slices.DeleteFunc(answered, func(value string) bool { return public[value] })
	digest := printDigest(keys, vars.Tenant, vars.Task)
	prints := map[bool][]wire.Fingerprint{}
	for _, p := range vars.Fingerprints {
		prints[p.Answered] = append(prints[p.Answered], p)
	}
	build := func(shortest, shortestAnswered int, answeredEarlier []wire.Fingerprint) *mask.Mask {
		m := &mask.Mask{Public: public}
		m.Add(sent, shortest)
		m.Add(answered, shortestAnswered)
		m.AddPrints(prints[false], digest, shortest)
		m.AddPrints(answeredEarlier, digest, shortestAnswered)
		return m
	}
	quotes := Quotes{
		Record: build(shortestInRecord, mask.Distinct, nil), Receipt: build(shortestInRecord, mask.Distinct, prints[true]),
		Error: build(shortestInError, shortestInError, prints[true]), Answered: mask.Fingerprints(answered, digest, shortestInError),
	}
	for i := range quotes.Answered {
		quotes.Answered[i].Answered = true
	}
	return quotes
}

// answeredIn returns the redacted values in the documents, but for those that are also the whole of a field which the write sets.
// A contact's name may be that on its redacted bank account too, and the undo of a change of name must still have it.
func (s *System) answeredIn(documents []json.RawMessage, sets func(key string) bool) (hidden []string) {
	needed := map[string]bool{}
	for _, document := range documents {
		s.eachValue(document, func(path []string, text string, redacted bool) {
			if redacted {
				hidden = append(hidden, text)
			} else if len(path) > 0 && sets(path[len(path)-1]) {
				needed[text] = true
			}
		})
	}
	return slices.DeleteFunc(hidden, func(text string) bool { return needed[text] })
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
	s.eachValue(raw, func(_ []string, text string, redacted bool) {
		if redacted {
			hidden = append(hidden, text)
		} else {
			public[text] = true
		}
	})
	redacted, _ := s.Redact(raw)
	keys, _ := record.KeysIn(redacted)
	for _, key := range keys {
		public[key] = true
	}
	return hidden, public
}

// eachValue visits the texts and numbers in a document.
func (s *System) eachValue(raw json.RawMessage, visit func(path []string, text string, redacted bool)) {
	var walk func(value any, path []string, redacted bool)
	walk = func(value any, path []string, redacted bool) {
		switch v := value.(type) {
		case map[string]any:
			for key, item := range v {
				inner := append(slices.Clip(path), key)
				walk(item, inner, redacted || s.Redacts(inner...))
			}
		case []any:
			for _, item := range v {
				walk(item, path, redacted)
			}
		case string, json.Number:
			if inner, ok := s.embedded(v); ok && !redacted {
				walk(inner, path, false)
			} else if text := fmt.Sprint(v); text != wire.Redacted {
				visit(path, text, redacted)
			}
		}
	}
	if value, err := jsonvalue.Decode(raw); err == nil {
		walk(value, nil, false)
	}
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
