package store

import (
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// usualColumns returns the largest change that loneCommitSQL takes. Each nullable column of writes is null in one row and set in the other.
func usualColumns(text string) *task.Tx {
	tx := task.Begin(task.New(task.Key{Tenant: testTenant, ID: "A"}), create("A").Env)
	tx.Open(access.Owner{Subject: "agent", Groups: []string{text, "agents"}}, "inventory")
	tx.UpdateHeader(func(h *task.Header) {
		h.Owner, h.Systems = access.Subject(text), []wire.SystemName{"inventory", wire.SystemName(text)}
		h.UpdatedAt, h.Due = past.Add(time.Second), past.Add(time.Hour)
	})
	action := addAction(tx, "action", wire.SystemName(text), time.Time{})
	tx.SetEvidence(action, task.Evidence{Object: wire.ObjectID(text + "\x00"), Source: task.Observed}, task.Claim(text))
	tx.UpdateWrite(action, func(w *task.Write) { w.Action.OnBehalfOf = text })
	tx.AddWrite(&task.Write{
		ID: "intent", Digest: text, Requester: access.Requester{Subject: "owner"}, Intent: &task.Intent{Action: "action", Why: text},
		Input:    jsonvalue.Must(strings.Repeat("x", largeBytes)),
		Delivery: task.Delivery{Phase: phase.Queued, Queue: &task.Queue{Behind: "other"}, Due: past, Parked: true, Holder: "holder"},
	})
	tx.RememberRequest(task.RequestKey(text), "digest")
	tx.Log(action, task.Event{Type: task.EventLookup, Reason: text})
	return tx
}

// everyColumn adds handoffs in the same way, and a notice.
func everyColumn(text string) *task.Tx {
	tx := usualColumns(text)
	tx.AddHandoff(&task.Handoff{
		ID: "open", System: "inventory", Owner: "team", Assignee: access.Subject(text), EscalatedTo: wire.Team(text), Object: wire.ObjectID(text + "\x00\xff"),
		DeadLetter: &task.DeadLetter{Data: []byte{0, 255}}, CreatedAt: past, NextCheckAt: past, RemindAt: past,
	})
	tx.AddHandoff(&task.Handoff{ID: "closed", Owner: "team", CreatedAt: past, NextCheckAt: past, ClosedAt: past})
	tx.Notify(task.EventHandoffOpened, task.NoticeData{Summary: text}, wire.Team(text), "team")
	return tx
}

// rowsOfA selects all that is stored for task A, but for the numbers that the store and the database assign.
const rowsOfA = `SELECT replace(r::text, revision::text, '') FROM tasks r WHERE id = 'A'
	UNION ALL SELECT replace(r::text, revision::text, '') FROM writes r WHERE task = 'A'
	UNION ALL SELECT replace(r::text, revision::text, '') FROM handoffs r WHERE task = 'A'
	UNION ALL SELECT r::text FROM requests r WHERE task = 'A'
	UNION ALL SELECT (tenant, task_owner, systems, at, body)::text FROM events WHERE task = 'A'
	UNION ALL SELECT (tenant, type, teams, body)::text FROM notices WHERE body->'data'->>'task' = 'A'`

func TestAChangeStoresTheSameRowsAloneAndInAGroup(t *testing.T) {
	for name, text := range map[string]string{
		"the word null": "NULL",
		"odd text":      ` {"a",'b'} \N \\ $1 ROWS` + "\t\r é 日本 🙂 \u2028",
	} {
		t.Run(name, func(t *testing.T) {
			alone, grouped := newFixture(t), openFixture(t, newDatabase(t))

			must(t, alone.Commit(everyColumn(text)))
			grouped.wantResults(grouped.commitAsGroup(create("0", "before"), everyColumn(text), create("B", "after")), nil, nil, nil)

			grouped.wantCounts(3, 1)
			grouped.wantColumn(rowsOfA, alone.column(rowsOfA)...)
			alone.wantColumn(`SELECT unnest(ARRAY[owner, systems[2]]) FROM tasks`, text, text)
			alone.wantColumn(`SELECT unnest(ARRAY[assignee, escalated_to, object]) FROM handoffs WHERE id = 'open'`, text, text, text)
			alone.wantColumn(`SELECT id FROM handoffs WHERE num_nulls(assignee, escalated_to, object, due) = 4`, "closed")
			alone.wantColumn(`SELECT id FROM writes WHERE num_nulls(action, due) = 2 AND digest = ''`, "action")
			alone.wantColumn(`SELECT id FROM writes WHERE num_nulls(claim, source, evidence) = 3 AND due = '`+past.Format(time.RFC3339Nano)+`'`, "intent")
			if got := grouped.load("A").Writes["action"].Evidence.Object; string(got) != text+"\x00" {
				t.Errorf("the evidence names %q, want %q", got, text+"\x00")
			}
		})
	}
}

func TestValuesAndArraysStoreTheSameRows(t *testing.T) {
	const text = ` {"a",'b'} \N NULL é`
	values, arrays := newFixture(t), openFixture(t, newDatabase(t))
	sqlOf := func(changes ...*task.Tx) string {
		var group []*pending
		for _, tx := range changes {
			group = append(group, &pending{rows: values.encode(tx, &documents{})})
		}
		sql, _ := statement(group)
		return sql
	}
	if sqlOf(usualColumns(text)) != loneCommitSQL || sqlOf(usualColumns(text), unnoticed("B", "b")) != usualCommitSQL {
		t.Fatal("the changes do not take the statements that this test is about")
	}

	must(t, values.Commit(usualColumns(text)))
	arrays.wantResults(arrays.commitAsGroup(usualColumns(text), unnoticed("B", "b")), nil, nil)

	arrays.wantColumn(rowsOfA, values.column(rowsOfA)...)
	values.wantColumn(`SELECT id FROM writes WHERE held AND holder = 'holder' AND queued_behind = 'other' AND large IS NOT NULL AND labels IS NULL`, "intent")
}
