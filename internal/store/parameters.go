package store

import (
	"encoding/binary"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
)

// parameters turns rows into a statement's parameters, in PostgreSQL's binary format. Its buffers are reused:
// left to the driver, they were two fifths of all that the guard allocated.
type parameters struct {
	values [][]byte
	// arrays is set when each column is one parameter, and unset when each value is.
	arrays bool
	// first is the current table's first parameter, next the one that takes the next value, and rows its rows so far.
	first, next, rows int
}

var parameterPool = sync.Pool{New: func() any { return &parameters{} }}

func (p *parameters) reset(arrays bool) { *p = parameters{values: p.values[:0], arrays: arrays} }

// row starts a row of the current table.
func (p *parameters) row() *parameters {
	if p.rows++; p.arrays {
		p.next = p.first
	}
	return p
}

// endTable returns how many rows the current table had, and starts the next.
func (p *parameters) endTable() (rows int) {
	rows, p.rows, p.first = p.rows, 0, len(p.values)
	return rows
}

// An array starts with five words: its dimensions, a flag for nulls, its element type, its length and its first index.
const (
	nullsAt  = 4
	lengthAt = 12
	null     = -1
)

// begin starts the next value, of size bytes or null, and returns the parameter to append it to.
func (p *parameters) begin(oid uint32, size int) *[]byte {
	if p.next == len(p.values) {
		p.values = slices.Grow(p.values, 1)[:p.next+1]
		if p.values[p.next] = p.values[p.next][:0]; p.values[p.next] == nil {
			p.values[p.next] = []byte{} // nil would be null
		}
	}
	value := &p.values[p.next]
	p.next++
	if !p.arrays {
		if size == null {
			*value = nil
		}
		return value
	}
	if p.rows == 1 {
		for _, word := range []uint32{1, 0, oid, 0, 1} {
			*value = binary.BigEndian.AppendUint32(*value, word)
		}
	}
	if cap(*value)-len(*value) < 4+size { // append grows a large slice in small steps, which leaves much garbage
		*value = slices.Grow(*value, max(4+size, len(*value)))
	}
	binary.BigEndian.PutUint32((*value)[lengthAt:], uint32(p.rows))
	if size == null {
		binary.BigEndian.PutUint32((*value)[nullsAt:], 1)
	}
	*value = binary.BigEndian.AppendUint32(*value, uint32(int32(size)))
	return value
}

func (p *parameters) text(values ...string) *parameters {
	for _, v := range values {
		to := p.begin(pgtype.TextOID, len(v))
		*to = append(*to, v...)
	}
	return p
}

// optional is text for which empty means null.
func (p *parameters) optional(values ...string) *parameters {
	for _, v := range values {
		if v == "" {
			p.begin(pgtype.TextOID, null)
		} else {
			p.text(v)
		}
	}
	return p
}

// json takes nil for null.
func (p *parameters) json(values ...[]byte) *parameters {
	for _, v := range values {
		if v == nil {
			p.begin(pgtype.JSONOID, null)
			continue
		}
		to := p.begin(pgtype.JSONOID, len(v))
		*to = append(*to, v...)
	}
	return p
}

func (p *parameters) int64(oid uint32, v int64) {
	to := p.begin(oid, 8)
	*to = binary.BigEndian.AppendUint64(*to, uint64(v))
}

func (p *parameters) number(values ...int64) *parameters {
	for _, v := range values {
		p.int64(pgtype.Int8OID, v)
	}
	return p
}

var postgresEpoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()

// time takes the zero time for null.
func (p *parameters) time(values ...time.Time) {
	for _, v := range values {
		if v.IsZero() {
			p.begin(pgtype.TimestamptzOID, null)
		} else {
			p.int64(pgtype.TimestamptzOID, v.UnixMicro()-postgresEpoch)
		}
	}
}

// maxPooledBytes bounds a buffer that is kept for the next commit.
const maxPooledBytes = 1 << 20
