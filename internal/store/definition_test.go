package store

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

const (
	sagaText    = `{"saga":"pair","steps":[{"input":"a < b\u0000"}]}`
	answersText = `{"kind":"create", "matches":"a && b"}`
)

// defined starts a saga whose step is in flight on record R.
func (f fixture) defined(id wire.TaskID) *task.Tx {
	tx := create(id)
	tx.Env.Database = f.Database()
	tx.UpdateHeader(func(h *task.Header) {
		h.Saga = &task.Saga{Definition: json.RawMessage(sagaText), Current: wire.WriteID(id)}
	})
	tx.UpdateWrite(addAction(tx, wire.WriteID(id), "inventory", time.Time{}), func(w *task.Write) {
		w.Object, w.Contract.Answers = "R", json.RawMessage(answersText)
	})
	return tx
}

func (f fixture) history(of wire.TaskID) []task.Entry {
	f.t.Helper()
	key := task.RecordKey{System: "inventory", Object: "R"}
	histories, err := f.Histories(f.t.Context(), task.Key{Tenant: testTenant, ID: of}, []task.HistoryQuery{{RecordKey: key, Limit: 10}})
	must(f.t, err)
	return histories[key].Entries
}

// otherReplica has nothing in memory.
func (f fixture) otherReplica() fixture { return openFixture(f.t, f.pool.Config().ConnString()) }

func TestADefinitionIsStoredOnceAndReadBackExactly(t *testing.T) {
	f := newFixture(t)
	first := f.defined("A")

	f.wantResults(f.commitAsGroup(first, f.defined("B")), nil, nil)
	must(t, f.otherReplica().Commit(f.defined("C")))

	f.wantColumn(`SELECT body::text FROM definitions`, sagaText, answersText)
	f.wantColumn(`SELECT id FROM tasks WHERE body::text LIKE '%steps%' UNION SELECT id FROM writes WHERE body::text LIKE '%matches%'`)
	var exported *task.Task
	must(t, ReadSnapshot(t.Context(), f.pool, testTenant, func(s *Snapshot) error {
		return s.Tasks(t.Context(), func(t *task.Task, _ *UnreadableError) error { exported = t; return nil })
	}))
	for where, got := range map[string]*task.Task{"in memory": first.Task, "on another replica": f.otherReplica().load("B"), "in a snapshot": exported} {
		if answers := got.Actions[0].Contract.Answers; string(got.Saga.Definition) != sagaText || string(answers) != answersText {
			t.Errorf("%s: got %s and %s", where, got.Saga.Definition, answers)
		}
	}
	if entries := f.otherReplica().history("A"); len(entries) != 2 || string(entries[0].Action.Contract.Answers) != answersText {
		t.Errorf("the record's history is %+v", entries)
	}
}

func TestADefinitionIsStoredAgainAfterTheDatabaseMayHaveLostIt(t *testing.T) {
	f := newFixture(t)
	must(t, f.Commit(f.defined("A")))
	f.column(`DELETE FROM definitions RETURNING hash`)
	f.column(`UPDATE clock SET rolled_back_at = now() RETURNING ''`)
	must(t, f.SyncClock(t.Context()))

	must(t, f.Commit(f.defined("B")))

	f.wantColumn(`SELECT body::text FROM definitions`, sagaText, answersText)
}

func TestADefinitionCountsAsStoredOnlyOnTheServerThatTookIt(t *testing.T) {
	f := newFixture(t)
	earlier := func() *task.Tx {
		tx := f.defined("A")
		tx.Env.ServerStartedAt = past
		return tx
	}
	f.wantResults(f.commitAsync(earlier()), ErrStale)
	f.column(`DELETE FROM definitions RETURNING hash`)

	f.wantResults(f.commitAsync(earlier()), ErrStale)

	f.wantColumn(`SELECT body::text FROM definitions`, sagaText, answersText)
}

// Any other contract could take an answer for a success that is none.
func TestATaskWithoutItsDefinitionIsUnreadable(t *testing.T) {
	for name, damage := range map[string]string{"missing": `DELETE FROM definitions`, "changed": `UPDATE definitions SET body = '{"kind":"update"}'`} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			must(t, f.Commit(f.defined("A")))
			f.column(damage + ` WHERE body::text LIKE '%create%' RETURNING hash`)
			other := f.otherReplica()

			_, err := other.Refresh(t.Context(), task.New(task.Key{Tenant: testTenant, ID: "A"}), &access.Policy{})

			if _, damaged := AsDamaged(err); !damaged || !errors.Is(err, errNoDefinition) {
				t.Errorf("got %v", err)
			}
			if entries := other.history("B"); len(entries) != 0 {
				t.Errorf("the record's history has %+v", entries)
			}
		})
	}
}
