package task

import "slices"

// beforeImages holds each changed row as it was before the transaction. Nil stands for a row that the transaction added.
type beforeImages struct {
	header   *Header
	writes   map[*Write]*Write
	handoffs map[*Handoff]*Handoff
}

// Rollback leaves the task as it was before the transaction, and the transaction empty.
func (tx *Tx) Rollback() {
	if tx.changes.Empty() {
		return
	}
	t := tx.Task
	for _, key := range tx.changes.Requests {
		delete(t.Requests, key)
	}
	if tx.before.header != nil {
		t.Header = *tx.before.header
	}
	for w, before := range tx.before.writes {
		if before == nil {
			delete(t.Writes, w.ID)
		} else {
			*w = *before
		}
	}
	for h, before := range tx.before.handoffs {
		if before == nil {
			delete(t.Handoffs, h.ID)
		} else {
			*h = *before
		}
	}
	t.Reindex()
	*tx = Tx{View: tx.View}
}

// The clones copy every part that an update may assign to. What other pointers lead to is replaced, never changed.

func (h *Header) clone() *Header {
	c := *h
	c.Saga = copyOf(h.Saga)
	return &c
}

func (w *Write) clone() *Write {
	c := *w
	c.Action, c.Intent, c.Attempts = copyOf(w.Action), copyOf(w.Intent), slices.Clone(w.Attempts)
	return &c
}

func copyOf[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
