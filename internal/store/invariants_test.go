package store_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"example.com/guard/internal/access"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const retire = `UPDATE writes SET state = 'retired', source = NULL, evidence = NULL`

func TestTheDatabaseHoldsTheInvariants(t *testing.T) {
	w := start(t, nil)
	w.Agent.Act("a", guardtest.Reserve("T", 1))
	w.Agent.Act("b", guardtest.Reserve("T", 1))
	for _, id := range []string{"b", "a"} {
		guardtest.Read[model.Intent](w.Agent.Undo("undo-"+id, id), http.StatusCreated)
	}

	for sql, want := range map[string]string{
		`UPDATE writes SET evidence = '{}' WHERE id = 'a'`:                        "evidence_is_immutable",
		`UPDATE writes SET evidence = NULL WHERE id = 'a'`:                        "evidence_is_immutable",
		`UPDATE writes SET source = 'reported' WHERE id = 'a'`:                    "evidence_is_immutable",
		`UPDATE writes SET state = 'retired', evidence = '{}' WHERE id = 'a'`:     "evidence_is_immutable",
		retire + `; UPDATE writes SET state = 'failed' WHERE id = 'a'`:            "evidence_is_immutable",
		`UPDATE writes SET task = 'U' WHERE id = 'a'`:                             "one_write_per_id",
		`UPDATE writes SET digest = '' WHERE id = 'undo-a'`:                       "one_write_per_id",
		`UPDATE writes SET claim = 'same' WHERE kind = 'action'`:                  "one_action_per_write",
		`UPDATE writes SET action = 'a', state = 'pending' WHERE kind = 'intent'`: "one_live_intent",
		`UPDATE events SET body = '[]'`:                                           "history_is_append_only",
	} {
		_, err := w.db.Exec(t.Context(), sql)
		if pg, ok := errors.AsType[*pgconn.PgError](err); !ok || pg.ConstraintName != want {
			t.Errorf("%s: got %v, want a refusal by %s", sql, err, want)
		}
	}
}

func TestACommitCannotTakeOverAStoredID(t *testing.T) {
	for name, sql := range map[string]string{
		"nothing":          ``,
		"other parameters": `ALTER TABLE writes DISABLE TRIGGER one_write_per_id; UPDATE writes SET digest = 'other'`,
		"another task":     `ALTER TABLE writes DISABLE TRIGGER one_write_per_id; UPDATE writes SET task = 'other'`,
		"retirement":       retire,
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, nil)
			w.Agent.Act("a", guardtest.Reserve("T", 1))
			loaded := task.New(task.Key{Tenant: inventory.Tenant, ID: "T"})
			policy, err := w.App.Store().Refresh(t.Context(), loaded, &access.Policy{})
			if err != nil {
				t.Fatal(err)
			}
			tx := task.Begin(loaded, &task.Env{Policy: policy})
			tx.UpdateWrite(loaded.Writes["a"], func(*task.Write) {})
			var want error
			if sql != "" {
				w.exec(sql)
				want = store.ErrKeyTaken
			}

			if err := w.App.Store().Commit(tx); !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		})
	}
}
