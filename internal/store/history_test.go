package store

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// beforeRows runs after a history's rows have been listed, and before they are read.
type beforeRows func()

func (gate beforeRows) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	if strings.Contains(data.SQL, evidenceColumns) {
		gate()
	}
	return ctx
}

func (beforeRows) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestAHistoryHasTheIntentThatTookOverWhileItWasRead(t *testing.T) {
	f := newFixture(t)
	key := task.RecordKey{System: "inventory", Object: "r1"}
	addIntent := func(tx *task.Tx, id wire.WriteID) {
		tx.AddWrite(&task.Write{ID: id, System: key.System, Object: key.Object, Intent: &task.Intent{Action: "write"}, Delivery: task.Delivery{Phase: phase.Scheduled}})
	}
	first := create("other")
	first.AddWrite(&task.Write{ID: "write", System: key.System, Object: key.Object, Action: &task.Action{}, Delivery: task.Delivery{Phase: phase.Scheduled}})
	addIntent(first, "undo")
	must(t, f.Commit(first))
	takeOver := begin(f.load("other"))
	takeOver.UpdateWrite(takeOver.Task.Writes["undo"], func(w *task.Write) { w.Phase = phase.Conflict })
	addIntent(takeOver, "again")
	config := f.pool.Config()
	config.ConnConfig.Tracer = beforeRows(sync.OnceFunc(func() { must(t, f.Commit(takeOver)) }))
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	must(t, err)
	t.Cleanup(pool.Close)
	reader, err := Open(t.Context(), pool)
	must(t, err)

	histories, err := reader.Histories(t.Context(), task.Key{Tenant: testTenant, ID: "own"}, []task.HistoryQuery{{RecordKey: key, Limit: 10}})

	must(t, err)
	var got []wire.WriteID
	for _, entry := range histories[key].Entries {
		for _, intent := range entry.Intents {
			got = append(got, intent.ID)
		}
	}
	if want := []wire.WriteID{"undo", "again"}; !slices.Equal(got, want) {
		t.Errorf("got the intents %q, want %q", got, want)
	}
}

// Such a batch has no rows that say what it will ask for. An undo that took a later write to stand would conflict for nothing.
func TestAnyWriteMayBeInABatchThatAnEarlierReleaseIsStarting(t *testing.T) {
	f := newFixture(t)
	must(t, f.Commit(f.defined("later")))
	inBatch := func() bool { return f.history("earlier")[0].InBatch }
	before := inBatch()

	f.column(`INSERT INTO batches (tenant, id, due, body) VALUES ('acme', 'old', now() + '1 hour', '{"parts":[{"task":"other","actions":["other"]}]}') RETURNING id`)
	starting := inBatch()
	_, err := f.Batch(t.Context(), testTenant, "old")

	if must(t, err); before || !starting || inBatch() {
		t.Errorf("it is in a batch before: %t, while that is starting: %t, and once its parts have rows: %t", before, starting, inBatch())
	}
}
