package simulation

import (
	"bytes"
	"reflect"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/intent"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// audit compares the task in memory with the database, and what rules keep up to date with a fresh start.
func (r *taskRun) audit() {
	t := r.cached
	if t == nil || !t.Exists() && r.db.header == nil {
		return
	}
	same := func(what string, stored, inMemory []byte) {
		if !bytes.Equal(stored, inMemory) {
			r.fail(P6, "%s changed without being stored:\nstored %s\nmemory %s", what, stored, inMemory)
		}
	}
	same("the task", r.db.header, jsonvalue.Must(&t.Header))
	if len(t.Writes) != len(r.db.writes) || len(t.Handoffs) != len(r.db.handoffs) {
		r.fail(P6, "a row was added without being stored")
		return
	}
	fresh := task.New(r.key)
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
	if afresh := jsonvalue.Must(fresh.Summarize(intent.Paused(tx.View))); t.Summary != nil && !bytes.Equal(afresh, jsonvalue.Must(t.Summary)) {
		r.fail(Derived, "the summary is %s, and one made afresh %s", jsonvalue.Must(t.Summary), afresh)
	}
	if intent.Release(tx); len(tx.WantedHistories()) > 0 {
		r.fail(Derived, "an undo waits, and an order built afresh wants its history")
	} else if !tx.Changes().Empty() {
		r.fail(Derived, "%s waits, and an order built afresh releases it", tx.Changes().Writes[0].ID)
	}
}

// auditRollback runs a rule as if the database had then refused its commit, and requires that it leaves no trace.
func (r *taskRun) auditRollback(actor access.Identity, rule func(*task.Tx) error) {
	t := r.task()
	unredacted := func() map[wire.WriteID]task.Unredacted {
		all := map[wire.WriteID]task.Unredacted{}
		for id, w := range t.Writes {
			if w.Unredacted != nil {
				all[id] = *w.Unredacted
			}
		}
		return all
	}
	before, tx := unredacted(), r.begin(t, actor)
	// It draws no random number, so that a seed gives the same trace with and without audits.
	tx.Env.Jitter, tx.Env.Reserve = func() float64 { return 0 }, func(*connector.System, task.Load) bool { return true }
	ids := r.guard.ids
	if rule(tx) == nil {
		r.finish(tx)
	}
	tx.Rollback()
	if r.guard.ids = ids; !reflect.DeepEqual(unredacted(), before) {
		r.fail(P6, "a redacted write changed without being stored")
	}
	r.count("a rollback")
	r.audit()
}
