package store

import (
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// everyColumn returns a change to every table. Each nullable column of writes and handoffs is
// null in one row and set in the other.
func everyColumn(text string) *task.Tx {
	tx := create("A")
	tx.UpdateHeader(func(h *task.Header) {
		h.Owner, h.Systems = access.Subject(text), []wire.SystemName{"inventory", wire.SystemName(text)}
	})
	action := addAction(tx, "action", wire.SystemName(text), time.Time{})
	tx.SetEvidence(action, task.Evidence{Object: wire.ObjectID(text + "\x00"), Source: task.Observed}, task.Claim(text))
	tx.AddWrite(&task.Write{
		ID: "intent", Digest: text, Intent: &task.Intent{Action: "action", Why: text},
		Delivery: task.Delivery{Phase: phase.Scheduled, Due: past},
	})
	tx.AddHandoff(&task.Handoff{
		ID: "open", System: "inventory", Owner: "team", Assignee: access.Subject(text), EscalatedTo: wire.Team(text), Object: wire.ObjectID(text + "\x00\xff"),
		DeadLetter: &task.DeadLetter{Data: []byte{0, 255}}, CreatedAt: past, NextCheckAt: past, RemindAt: past,
	})
	tx.AddHandoff(&task.Handoff{ID: "closed", Owner: "team", CreatedAt: past, NextCheckAt: past, ClosedAt: past})
	tx.RememberRequest(task.RequestKey(text), "digest")
	tx.Log(action, task.Event{Type: task.EventLookup, Reason: text})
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
