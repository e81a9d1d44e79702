package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Evidence holds much the same record up to three times: in the receipt, as the write left it, and as it was before. Its
// document has a large record once, and the others as their differences. That goes by bytes, so it gives back exactly what it got.

// storedEvidence is the document.
type storedEvidence struct {
	task.Evidence
	// RecordAt is the path to the object in the receipt's body that the fields are like.
	RecordAt []string `json:"record_at,omitempty"`
	// Like has an entry for each set of fields that is stored as a difference. It lists the keys that only the other set has.
	Like map[string][]string `json:"like,omitempty"`
}

// likeness is a set of fields, and the one that it is usually like.
type likeness struct {
	name   string
	fields *wire.Fields
	other  func() wire.Fields
}

// likenesses gives them so that each rests only on those before it.
func (e *storedEvidence) likenesses(answered wire.Fields) []likeness {
	return []likeness{
		{"written", &e.Written, func() wire.Fields { return answered }},
		{"rest", &e.OutOfScope, func() wire.Fields {
			_, rest := record.Split(answered, func(key string) bool { _, written := e.Written[key]; return written })
			return rest
		}},
		{"before", &e.Before, func() wire.Fields { return e.Written }},
		{"rest_before", &e.OutOfScopeBefore, func() wire.Fields { return e.OutOfScope }},
	}
}

// leastSaving is what a difference must save to be worth its making and reading, in bytes.
const leastSaving = 256

func sizeOf(fields wire.Fields) (size int) {
	for key, value := range fields {
		size += len(key) + len(value)
	}
	return size
}

func packEvidence(whole *task.Evidence) *storedEvidence {
	e := &storedEvidence{Evidence: *whole}
	var answered wire.Fields
	if size := sizeOf(e.Written) + sizeOf(e.OutOfScope); e.Receipt != nil && size >= leastSaving {
		e.RecordAt, answered = findRecord(e.Receipt.Body, size)
	}
	for _, l := range slices.Backward(e.likenesses(answered)) {
		if sizeOf(*l.fields) < leastSaving {
			continue
		}
		other, saving := l.other(), 0
		lacking := []string{}
		for key, value := range other {
			if own, has := (*l.fields)[key]; !has {
				lacking, saving = append(lacking, key), saving-len(key)
			} else if bytes.Equal(own, value) {
				saving += len(key) + len(value)
			}
		}
		if saving < leastSaving {
			continue
		}
		if e.Like == nil {
			e.Like = map[string][]string{}
		}
		own := *l.fields
		e.Like[l.name], *l.fields = lacking, record.Only(own, func(key string) bool {
			value, shared := other[key]
			return !shared || !bytes.Equal(own[key], value)
		})
	}
	if e.Like == nil {
		e.RecordAt = nil
	}
	return e
}

// findRecord returns the innermost object of a body that has room for a record of that size. Many systems wrap theirs.
func findRecord(body json.RawMessage, size int) (path []string, fields wire.Fields) {
	fields = jsonvalue.Members(body)
	for key, member := range fields {
		if len(member) >= size && member[0] == '{' {
			path, fields = findRecord(member, size)
			return append([]string{key}, path...), fields
		}
	}
	return nil, fields
}

var errNoRecord = errors.New("its fields rest on a record that it does not have")

// unpack makes the evidence whole again.
func (e *storedEvidence) unpack() error {
	if e.Like == nil {
		return nil
	}
	var body json.RawMessage
	if e.Receipt != nil {
		body = e.Receipt.Body
	}
	for _, key := range e.RecordAt {
		body = jsonvalue.Members(body)[key]
	}
	for _, l := range e.likenesses(jsonvalue.Members(body)) {
		lacking, packed := e.Like[l.name]
		if !packed {
			continue
		}
		whole := maps.Clone(l.other())
		if len(whole) == 0 {
			return errNoRecord
		}
		for _, key := range lacking {
			delete(whole, key)
		}
		maps.Copy(whole, *l.fields)
		*l.fields = whole
	}
	return nil
}

func decodeEvidence(document []byte) (*task.Evidence, error) {
	var e storedEvidence
	err := decodeAs(taskFormat, document, &e, func(object []byte, into *storedEvidence) error { return decodeEvidenceFormat1(object, &into.Evidence) })
	if err == nil {
		err = e.unpack()
	}
	return &e.Evidence, err
}
