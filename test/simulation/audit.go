package simulation

import (
	"bytes"

	"example.com/guard/internal/access"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
)

// audit compares the task in memory with the database, and what rules keep up to date with a fresh start.
func (r *run) audit() {
	t := r.guard.task
	if t == nil || !t.Exists() {
		return
	}
	same := func(what string, stored, held []byte) {
		if !bytes.Equal(stored, held) {
			r.fail(P6, "%s changed without being stored:\nstored %s\nheld   %s", what, stored, held)
		}
	}
	same("the task", r.db.header, jsonvalue.Must(&t.Header))
	if len(t.Writes) != len(r.db.writes) || len(t.Handoffs) != len(r.db.handoffs) {
		r.fail(P6, "a row was added without being stored")
		return
	}
	fresh := task.New(taskKey)
	fresh.Header = t.Header
	for _, row := range r.db.writes {
		w := *t.Writes[row.id]
		if same(string(w.ID), row.body, jsonvalue.Must(&w)); w.Evidence != nil {
			same("the evidence of "+string(w.ID), row.evidence, jsonvalue.Must(w.Evidence))
		}
		if w.Intent != nil {
			i := *w.Intent
			w.Intent = &i
		}
		fresh.Writes[w.ID] = &w
	}
	for _, row := range r.db.handoffs {
		h := *t.Handoffs[row.id]
		same(string(h.ID), row.body, jsonvalue.Must(&h))
		fresh.Handoffs[h.ID] = &h
	}
	if fresh.Reindex(); fresh.Tally != t.Tally {
		r.fail(Derived, "the tally is %+v, and a recount %+v", t.Tally, fresh.Tally)
	}
	tx := r.begin(fresh, access.Identity{})
	if intent.Release(tx); !tx.Changed.Empty() {
		r.fail(Derived, "%s waits, and an order built afresh releases it", tx.Changed.Writes[0].ID)
	}
}
