package engine

import (
	"errors"
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
)

func TestRedactedInputSurvives(t *testing.T) {
	const secret = "not-for-the-database"
	for name, reload := range map[string]func(*fixture, *replica){
		"a refresh": func(f *fixture, r *replica) {
			other := f.replica(f.t)
			other.view("T")
			must(f.t, other.change("T", func(tx *task.Tx) error {
				tx.UpdateWrite(tx.Task.Writes["a"], func(*task.Write) {}) // the row is then newer than r's
				return nil
			}))
			r.view("T")
		},
		"a refused commit": func(f *fixture, r *replica) {
			must(f.t, r.change("U", announce("taken")))
			if err := r.change("T", announce("taken")); !errors.Is(err, store.ErrKeyTaken) {
				f.t.Fatalf("got %v, want %v", err, store.ErrKeyTaken)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			r := f.replica(t)
			f.inventory.Answer(faults.Match{Method: http.MethodPost}, faults.Response{Status: http.StatusServiceUnavailable})
			must(t, r.change("T", act(evidence.Request{ID: "a", Type: "inventory.notify", Mode: task.Execute, Input: []byte(`{"text":"` + secret + `"}`)})))
			r.finishCalls()
			if w := f.wantPhase("T", "a", phase.Scheduled); !w.Redacted || w.Request != nil {
				t.Fatalf("the write is stored as %+v, want it redacted and without its request", w)
			}

			reload(f, r)
			r.run()

			waitFor(t, "the write settles", func() bool { return !f.stored("T").Writes["a"].State().Live() })
			f.wantPhase("T", "a", phase.Succeeded)
			if n := f.inventory.Count(faults.Match{Body: secret}); n != 2 {
				t.Errorf("%d requests had the whole input, want 2", n)
			}
			if rows := f.column(`SELECT r FROM (SELECT w::text FROM writes w UNION ALL SELECT e::text FROM events e) AS stored (r) WHERE r LIKE '%` + secret + `%'`); len(rows) > 0 {
				t.Errorf("the input was stored: %s", rows)
			}
		})
	}
}
