package store

import (
	"context"
	"fmt"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

const (
	// largeBytes is the size beyond which a write's values, or its evidence, are in memory only while they are used.
	largeBytes = 4 << 10
	// cachedValueBytes bounds those that were used last.
	cachedValueBytes = 16 << 20
	// maxFetches bounds those that are being decoded, and the connections that they take.
	maxFetches = 3
)

// fetchError is the panic of a rule that asked for a large value, which could not be fetched.
type fetchError struct{ cause error }

// Guarded runs work that may ask for large values, and returns the error of a fetch that fails.
func Guarded(work func() error) (err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case fetchError:
			err = p.cause
		default:
			panic(p)
		}
	}()
	return work()
}

// whole is all that an outline may lack.
type whole struct {
	values   task.Values
	evidence *task.Evidence
}

// bytes estimates its memory from the evidence's document, which has a record's fields only once.
func (w whole) bytes(document []byte) int {
	const perField = 96
	size := w.values.Bytes() + len(document)
	if e := w.evidence; e != nil {
		for _, fields := range []wire.Fields{e.Written, e.OutOfScope, e.Before, e.OutOfScopeBefore} {
			size += sizeOf(fields) + perField*len(fields)
		}
	}
	return size
}

type rowKey struct {
	tenant   wire.Tenant
	id       wire.WriteID
	revision int64
}

// outline drops what is large from a write that is as the database has it. Each size is that of its column's text, or
// outlined if the column has only an outline.
func (s *Store) outline(key task.Key, w *task.Write, bodyBytes, evidenceBytes int) {
	w.Row.Bytes = bodyBytes
	if !w.Outlined() && max(w.Large, w.ValueBytes()) > largeBytes {
		if w.Large == 0 {
			w.Row.Bytes = max(bodyBytes-w.ValueBytes(), 0) // an earlier release kept them in the document
		}
		w.Outline(func() task.Values { return s.fetch(key, w).values })
	}
	switch {
	case evidenceBytes == outlined || evidenceBytes > largeBytes:
		w.Evidence, w.Row.EvidenceBytes = w.Evidence.Outline(func() *task.Evidence { return s.fetch(key, w).evidence }), 0
	case evidenceBytes > 0:
		w.Row.EvidenceBytes = evidenceBytes
	}
}

const outlined = -1

// fetch may find the row newer than the write. A commit that rests on it is then refused as stale.
func (s *Store) fetch(key task.Key, w *task.Write) whole {
	if found, ok := s.values.get(rowKey{key.Tenant, w.ID, w.Row.Revision}); ok {
		return found
	}
	s.fetching <- struct{}{}
	defer func() { <-s.fetching }()
	const sql = `SELECT revision, body, large, evidence FROM writes WHERE tenant = $1 AND id = $2 AND task = $3 AND digest = $4 AND state <> 'retired'`
	var revision int64
	var body, large, evidence []byte
	var found whole
	err := s.read(context.Background(), sql, []any{string(key.Tenant), string(w.ID), string(key.ID), w.Digest}, []any{&revision, &body, &large, &evidence}, func() error {
		stored, err := decodeWrite(body, evidence)
		if found = (whole{stored.Values(), stored.Evidence}); err == nil && stored.Large > 0 {
			err = unmarshal(large, &found.values)
		}
		if err != nil {
			return &UnreadableError{Task: key, Cause: fmt.Errorf("the values of write %q do not decode: %w", w.ID, err)}
		}
		return nil
	})
	if err == nil && (revision == 0 || found.evidence == nil && w.Evidence.Outlined()) {
		err = fmt.Errorf("%w: write %q has gone meanwhile", ErrUnavailable, w.ID)
	}
	if err != nil {
		panic(fetchError{err})
	}
	s.values.add(rowKey{key.Tenant, w.ID, revision}, found, found.bytes(evidence))
	return found
}

// encodeWrite leaves large values out of the document. It stores them only when they have changed.
func (r *rows) encodeWrite(w *task.Write, newEvidence bool, d *documents) writeRow {
	row := writeRow{Write: w, largeBytes: w.Large}
	switch size := w.ValueBytes(); {
	case w.Large > 0 && w.Outlined():
	case size > largeBytes:
		row.largeBytes, row.large = size, d.add(plainFormat, valuesDocument(w.Values()))
	case w.Large > 0:
		row.largeBytes, row.large = 0, []byte("{}")
	}
	document := *w
	if document.Large = row.largeBytes; row.largeBytes > 0 {
		document.Outline(nil)
	}
	document.Contract.Answers = r.refer(w.Contract.Answers)
	row.body = d.add(taskFormat, (*writeDocument)(&document))
	if newEvidence {
		if row.evidence = d.add(taskFormat, (*evidenceDocument)(packEvidence(w.Evidence.Whole()))); len(row.evidence) > largeBytes {
			row.evidenceOutline = d.add(taskFormat, evidenceDocument{Evidence: *w.Evidence.Outline(nil)})
		}
	}
	return row
}

// stored notes in the task what the database now has, and drops what is large.
func (s *Store) stored(r *rows) {
	t := r.tx.Task
	t.Revision, t.Bytes, t.HeaderBytes = r.revision, t.Bytes+len(r.header)-t.HeaderBytes, len(r.header)
	for _, row := range r.writes {
		w := row.Write
		if (row.largeBytes > 0 || row.evidenceOutline != nil) && !w.Outlined() && !w.Evidence.Outlined() { // the answer to the request will show them
			kept := whole{w.Values(), w.Evidence}
			s.values.add(rowKey{t.Tenant, w.ID, r.revision}, kept, kept.bytes(row.evidence))
		}
		t.Bytes -= w.Row.Size()
		w.Row.Revision, w.Large = r.revision, row.largeBytes
		s.outline(t.Key, w, len(row.body), len(row.evidence))
		t.Bytes += w.Row.Size()
	}
	for i, h := range r.tx.Changes().Handoffs {
		t.Bytes -= h.Row.Size()
		h.Row = task.Row{Revision: r.revision, Bytes: len(r.handoffs[i])}
		t.Bytes += h.Row.Size()
	}
}
