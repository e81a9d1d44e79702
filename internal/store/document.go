package store

import (
	"bytes"
	stdjson "encoding/json"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// asReleased has encoding/json/v2 read and write documents as encoding/json does, without that one's further passes over the text.
// It escapes no more than JSON needs, so that a receipt stays as the system gave it.
var asReleased = json.JoinOptions(jsonv1.DefaultOptionsV1(),
	jsonv1.ReportErrorsWithLegacySemantics(false), json.Deterministic(false), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false),
	// To v2, a json.Number is a string like any other.
	json.WithMarshalers(json.MarshalFunc(func(n stdjson.Number) ([]byte, error) { return stdjson.Marshal(n) })),
	json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, n *stdjson.Number) error { return stdjson.Unmarshal(text, n) })))

func unmarshal[T any](text []byte, into *T) error { return json.Unmarshal(text, into, asReleased) }

// documents holds the text of one change until it is committed.
type documents struct{ bytes.Buffer }

var documentPool = sync.Pool{New: func() any { return &documents{} }}

// add returns the text of one of package task's records.
func (d *documents) add(f format, record any) []byte {
	start := d.Len()
	before, after := f.envelope()
	d.WriteString(before)
	if err := json.MarshalWrite(&d.Buffer, record, asReleased); err != nil {
		panic(err)
	}
	d.WriteString(after)
	return d.Bytes()[start:]
}

func (d *documents) release() {
	const maxPooledBytes = 1 << 20
	if d.Cap() <= maxPooledBytes {
		d.Reset()
		documentPool.Put(d)
	}
}
