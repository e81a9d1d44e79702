package store

import (
	"bytes"
	"sync"

	"github.com/mailru/easyjson"
	"github.com/mailru/easyjson/buffer"

	"example.com/guard/internal/task"
)

//go:generate go tool easyjson -no_std_marshalers -output_filename document.gen.go document.go

// The records that every commit writes have generated encoders, which are faster than reflection and keep a receipt's white
// space. They are read back by unmarshal.

//easyjson:json
type headerDocument task.Header

//easyjson:json
type writeDocument task.Write

//easyjson:json
type evidenceDocument storedEvidence

//easyjson:json
type valuesDocument task.Values

//easyjson:json
type eventsDocument []task.Event

// documents holds the text of one change until it is committed.
type documents struct{ bytes.Buffer }

var documentPool = sync.Pool{New: func() any { return &documents{} }}

// The encoders reuse their own chunks only from this size up.
func init() {
	buffer.Init(buffer.PoolConfig{StartSize: 2 << 10, PooledSize: 2 << 10, MaxSize: 32 << 10})
}

func (d *documents) add(f format, v easyjson.Marshaler) []byte {
	start := d.Len()
	before, after := f.envelope()
	d.WriteString(before)
	if _, err := easyjson.MarshalToWriter(v, d); err != nil {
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
