package privacy

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/evidence"
	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func payeeInput(pin string) map[string]string {
	return map[string]string{"name": "Acme", "iban": "DE89 3704 0044 0532", "pin": pin}
}

func (w *world) complete(task string) {
	w.Agent.Post("/v1/tasks/"+task+"/completion", task+".complete", nil, guardtest.Async...)
}

func TestEveryRetryIsSentWithTwoReplicas(t *testing.T) {
	t.Parallel()
	for _, config := range []string{"data_key: " + firstKey, "# no data key"} {
		t.Run(config, func(t *testing.T) {
			t.Parallel()
			// The delay is too long for the replica that took a write to be first by its own alarm.
			w := prepare(t, config, "first_delay: 20ms, max_delay: 50ms", "first_delay: 5s, max_delay: 5s", "attempts: 4", "attempts: 2")
			w.start()
			w.start()
			const writes = 40
			for i := range writes {
				id := fmt.Sprint("w", i)
				w.bank.answer(id, http.StatusTooManyRequests)
				w.Agent.Post("/v1/actions", id, request(id, "open", payeeInput("4821")), guardtest.Async...)
			}
			for i := range writes {
				id := fmt.Sprint("w", i)
				if pin := w.bank.field(w.await(id, model.StateSucceeded).Evidence.Object, "pin"); pin != "4821" {
					t.Errorf("%s has stored the PIN %q", id, pin)
				}
			}
			if ids := w.holding(); ids != "" {
				t.Errorf("%s have settled, and hold their input", ids)
			}
		})
	}
}

func TestWithNoKeyAHeldWriteIsLeftToItsReplica(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "timeout: 5s", "timeout: 1s")
	holder := w.start()
	if !strings.Contains(w.log.String(), "no data_key is set") {
		t.Error("nothing warns that there is no key")
	}
	for _, id := range []string{"sent", "lost"} {
		w.Agent.Post("/v1/actions", id, request(id, "open_later", payeeInput("4821")))
	}
	w.start()
	w.complete("sent")
	w.await("sent", model.StateSucceeded)

	holder.Stop()
	w.complete("lost")
	if lost := w.await("lost", model.StateFailed); !strings.Contains(lost.Reason, "without a data key") || len(w.bank.bodies("lost")) > 0 {
		t.Errorf("%s The bank got %q.", lost.Reason, w.bank.bodies("lost"))
	}
}

func TestRotationLosesNothing(t *testing.T) {
	t.Parallel()
	w := prepare(t, "")
	done, held := request("done", "open", payeeInput("4821")), request("held", "open_later", payeeInput(strings.Repeat("7", 9000)))
	keyless := w.start()
	w.Agent.Act("done", done)
	keyless.Stop()

	first := w.start(firstKey)
	w.Agent.Post("/v1/actions", "held", held)
	first.Stop()
	if _, err := w.try(); !errors.Is(err, datakey.ErrKeyNeeded) {
		t.Errorf("a start with no key gave %v", err)
	}
	if _, err := w.try(secondKey); !errors.Is(err, datakey.ErrWrongKey) {
		t.Errorf("a start with another key gave %v", err)
	}
	w.start(secondKey, firstKey).Stop()
	w.start(secondKey)
	if _, err := w.try(firstKey); !errors.Is(err, datakey.ErrWrongKey) {
		t.Errorf("a start with the dropped key gave %v", err)
	}

	if again := w.Agent.Post("/v1/actions", "done", done); again.Header.Get("Idempotent-Replayed") != "true" {
		t.Errorf("the repeat gave %d %s", again.Status, again.Body)
	}
	w.Agent.Post("/v1/actions", "done", request("done", "open", payeeInput("4822"))).Problem(http.StatusUnprocessableEntity, "key_reused")
	expectNone(t, map[string]string{"dump": w.dump()}, []string{"7777777777777777", firstKey, secondKey})
	w.complete("held")
	w.await("held", model.StateSucceeded)
	if sent := w.bank.bodies("held"); len(sent) != 1 || sentFields(t, sent[0])["pin"] != strings.Repeat("7", 9000) || w.holding() != "" {
		t.Errorf("the bank got %d requests, and %q hold their input", len(sent), w.holding())
	}
}

func TestDuringARotationAWriteIsLeftToTheNewKey(t *testing.T) {
	t.Parallel()
	w := prepare(t, "")
	old := w.start(firstKey)
	w.start(secondKey, firstKey)
	w.Agent.Post("/v1/actions", "held", request("held", "open_later", payeeInput("4821")))
	w.Use(old)
	w.complete("held")
	w.await("held", model.StateSucceeded)
}

func TestCiphertextIsOfNoUseInAnotherRow(t *testing.T) {
	t.Parallel()
	w := prepare(t, "data_key: "+firstKey)
	first := w.start()
	for _, id := range []string{"victim", "other"} {
		w.Agent.Post("/v1/actions", id, request(id, "open_later", payeeInput(id)))
	}
	first.Stop()
	_, err := w.db.Exec(t.Context(), `UPDATE writes SET body = replace(body::text, body #>> '{1,encrypted}',
		(SELECT body #>> '{1,encrypted}' FROM writes WHERE id = 'victim'))::json WHERE id = 'other'`)
	must(t, err)
	w.start()
	w.complete("other")
	if w.await("other", model.StateFailed); len(w.bank.bodies("other")) > 0 {
		t.Errorf("the bank got %q", w.bank.bodies("other"))
	}
}

// The attack that recovered a PIN: hash every candidate request, and look for it in a dump.
func TestNoPINIsRecoveredFromADigest(t *testing.T) {
	t.Parallel()
	w := prepare(t, "data_key: "+firstKey)
	w.start()
	w.Agent.Act("a", request("T", "open", payeeInput("4821")))
	unkeyed := jsonvalue.Digest(evidence.Request{Step: "open", Type: "bank.open", Mode: task.Execute, Input: jsonvalue.Must(payeeInput("4821"))})
	if w.count(`SELECT count(*) FROM writes WHERE digest = $1`, w.App.Store().Keys().Digest(unkeyed)) != 1 {
		t.Fatal("the test does not hash what the guard does")
	}
	var secretless *datakey.Ring
	for _, guess := range []string{unkeyed, secretless.Digest(unkeyed)} {
		if strings.Contains(w.dump(), guess) {
			t.Errorf("the dump confirms the PIN by %s", guess)
		}
	}
}

// An agent chooses its redacted input, and so which words of a record are hidden.
func TestAHiddenValueSatisfiesNoCondition(t *testing.T) {
	t.Parallel()
	w := prepare(t, "data_key: "+firstKey, "require: current.state == 'open'", "require: current.statement != 'Pays to de89 3704 0044 0532'")
	w.start()
	id := w.Agent.Act("a", request("T", "open", payeeInput("4821"))).Evidence.Object
	if undo := guardtest.Read[model.Intent](w.Agent.Undo("u", "a"), http.StatusCreated); undo.State != model.StateManual || w.bank.field(id, "state") != "open" {
		t.Errorf("the undo is %s: %s", undo.State, undo.Reason)
	}
}

func TestStoredTokensNeedTheDataKey(t *testing.T) {
	t.Parallel()
	books := guardtest.NewTokenServer(t)
	w := &world{t: t, World: guardtest.Prepare(t, guardtest.Options{
		NoInventory: true, Connectors: []string{books.Connector("tenant-demo")}, Env: map[string]string{"REFRESH_TOKEN": books.Authorize()},
	})}
	w.connect()
	// Each step needs the token that the last one stored, since the server has ended every other.
	for i, keys := range [][]string{nil, {firstKey}, {secondKey, firstKey}, {secondKey}} {
		replica := w.start(keys...)
		books.Expire()
		w.Agent.Act(fmt.Sprint("entry-", i), model.ActionRequest{Task: "T", Step: "add", Type: "books.add"})
		replica.Stop()
		var stored []byte
		must(t, w.db.QueryRow(t.Context(), `SELECT sealed FROM token_chains`).Scan(&stored))
		if refreshes, reuses := books.Counts(); datakey.Encrypted(stored) != (keys != nil) || refreshes != i+1 || reuses > 0 {
			t.Fatalf("step %d: encrypted %t, %d refreshes, %d with a spent token", i, datakey.Encrypted(stored), refreshes, reuses)
		}
	}
}
