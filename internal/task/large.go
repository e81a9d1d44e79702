package task

import (
	"encoding/json"

	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// A task stays small in memory, whatever its writes hold: of a large write or evidence the store keeps only an outline,
// and fetches the rest when a rule asks for it. That gives the rule the same value as if it had been there all along.
// If the fetch fails it panics, and the engine commits nothing. test/architecture fails on any other way to those fields.

// Values are the parts of a write that can be large.
type Values struct {
	Input     json.RawMessage `json:"input,omitempty"`
	Request   *wire.Request   `json:"request,omitempty"`
	Receipt   *wire.Receipt   `json:"receipt,omitempty"`
	Encrypted []byte          `json:"encrypted,omitempty"`
}

// Values returns the write's input, request and receipt.
func (w *Write) Values() Values {
	if w.fetch != nil {
		return w.fetch()
	}
	return Values{Input: w.Input, Request: w.Request, Receipt: w.Receipt, Encrypted: w.Encrypted}
}

// SetValues changes the write's input, request or receipt.
func (w *Write) SetValues(change func(*Values)) {
	v := w.Values()
	change(&v)
	w.Input, w.Request, w.Receipt, w.Encrypted, w.fetch = v.Input, v.Request, v.Receipt, v.Encrypted, nil
}

// Outline drops the write's values from memory. fetch brings them back.
func (w *Write) Outline(fetch func() Values) {
	w.outlinedBytes = max(w.ValueBytes(), w.Large)
	w.Input, w.Request, w.Receipt, w.Encrypted, w.fetch = nil, nil, nil, nil, fetch
}

// ValueBytes returns the size of the write's values, without fetching them.
func (w *Write) ValueBytes() int {
	if w.fetch != nil {
		return w.outlinedBytes
	}
	return w.Values().Bytes()
}

// Bytes returns their size.
func (v Values) Bytes() int {
	n := len(v.Input) + len(v.Encrypted)
	if v.Request != nil {
		n += len(v.Request.Path) + len(v.Request.Body)
	}
	if v.Receipt != nil {
		n += len(v.Receipt.Body)
	}
	return n
}

// Outlined reports that the write's values are only in the database, and so have not changed.
func (w *Write) Outlined() bool { return w.fetch != nil }

// Whole returns the evidence with all of its fields.
func (e *Evidence) Whole() *Evidence {
	if e.fetch != nil {
		return e.fetch()
	}
	return e
}

// Outline returns the evidence without the record's values, which fetch brings back.
func (e *Evidence) Outline(fetch func() *Evidence) *Evidence {
	outline := &Evidence{
		Object: e.Object, Version: e.Version, BeforeVersion: e.BeforeVersion, BeforeSource: e.BeforeSource, Source: e.Source,
		NoVersion: e.NoVersion, Doubt: e.Doubt, fetch: fetch,
	}
	if differs := e.Differs(); differs != nil {
		outline.Footprint = &record.Footprint{Differs: differs}
	}
	return outline
}

// Outlined reports that e is an outline. It may be called on nil.
func (e *Evidence) Outlined() bool { return e != nil && e.fetch != nil }

// Differs returns the fields that the system did not store as asked. It may be called on nil.
func (e *Evidence) Differs() record.Names {
	if e == nil || e.Footprint == nil {
		return nil
	}
	return e.Footprint.Differs
}
