package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// These drills replay faults that users of other compensation systems have reported.

func TestDrill12EditedAndEditedBack(t *testing.T) {
	w := start(t)
	w.reserve()
	w.inventory.editQty(res, 3)
	reverted := w.inventory.editQty(res, 2)

	h := w.readHandoff(w.undo("reserve", model.StateConflict).Handoff)

	equal(t, "the diff", changes(h), nil)
	equal(t, "the versions", []string{h.Intent.Condition.Version, h.CurrentVersion}, []string{v18, reverted})
	w.wantTask(model.TaskStatePartial, results{"reserve": model.ResultAttention})
	w.inventory.wantRecord(res, 2, inventory.Reserved)
}

func TestDrill13CreateAndTwoUpdates(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Agent.Act("to-5", amendment(5))
	w.Agent.Act("to-7", amendment(7))

	w.undoTask(model.TaskStateCompensated)

	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone, "to-5": model.ResultUndone, "to-7": model.ResultUndone})
	log, err := w.Inventory.Effects(t.Context())
	must(t, err)
	equal(t, "the record's life", each(log, func(e inventory.Effect) string { return fmt.Sprint(e.Kind, " ", e.After.Qty) }),
		[]string{"reserve 2", "amend 5", "amend 7", "amend 5", "amend 2", "cancel 2"})
	expected, source := w.Agent.Action("to-7").Evidence.Version, "evidence"
	for _, action := range []string{"to-7", "to-5", "reserve"} {
		intent := w.Agent.Intent(w.Agent.Action(action).Intent)
		equal(t, "the condition for "+action, []string{intent.Condition.Version, intent.Condition.Source}, []string{expected, source})
		expected, source = intent.Version, "chain"
	}
}

func TestDrill14SystemAnswers401(t *testing.T) {
	var tokens atomic.Int64
	var token atomic.Value
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		tokens.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"bearer","expires_in":3600}`, token.Load())
	}))
	t.Cleanup(issuer.Close)
	w := start(t, connector("bearer: ${INVENTORY_TOKEN}", `oauth2: { token_url: "`+issuer.URL+`", client_id: guard, client_secret: client-secret }`))
	token.Store(w.Env["INVENTORY_TOKEN"])
	w.reserve()
	refusals := w.Inventory.Answer(always(patches), status(http.StatusUnauthorized))

	intent := w.undo("reserve", model.StateDenied)

	equal(t, "the attempts", each(intent.Attempts, func(a model.Attempt) int { return a.Status }), []int{401, 401})
	equal(t, "the handoff", w.awaitHandoff(model.HandoffKindDenied).ID, intent.Handoff)
	w.inventory.wantSent(patches, 2)
	w.inventory.wantEffects("reserve RES-71")
	if n := tokens.Load(); n > 3 { // the first, the refresh, and one for the handoff's read
		t.Fatalf("%d tokens were fetched", n)
	}

	refusals.Release()
	w.Agent.Act("second", guardtest.Reserve("T-72", 1))
	w.Inventory.Answer(patches, status(http.StatusUnauthorized))
	equal(t, "attempts when the refresh helps", len(w.undo("second", model.StateSucceeded).Attempts), 2)
}

func TestDrill15UndoOvertakesASlowWrite(t *testing.T) {
	w := start(t)
	slow := w.Inventory.HoldBefore(creates)
	w.begin("reserve", reservation(2))
	reach(t, slow)

	intent := w.beginUndo("reserve")

	equal(t, "the intent", intent.State, model.StatePending)
	equal(t, "what it waits for", intent.WaitingFor, []string{"reserve"})
	w.inventory.wantSent(anything, 1)
	slow.Release()
	equal(t, "the condition", w.awaitIntent(intent.ID, model.StateSucceeded).Condition.Version, v18)
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestDrill16UndoAgainUnderANewKey(t *testing.T) {
	w := start(t)
	w.reserve()
	refused := func(key string) {
		t.Helper()
		p := w.Agent.Undo(key, "reserve").Problem(http.StatusConflict, "intent_exists")
		equal(t, "the intent named when it is "+key, p.Intent, "undo-reserve")
		w.Agent.Do(http.MethodGet, "/v1/intents/"+key, nil).Problem(http.StatusNotFound, "not_found")
	}
	read, lookup := w.Inventory.HoldBefore(reads), w.Inventory.HoldBefore(lookups)
	w.Inventory.DropReply(patches)

	w.beginUndo("reserve")
	reach(t, read)
	refused("pending")
	read.Release()
	reach(t, lookup)
	refused("unknown")
	lookup.Release()
	w.awaitIntent("undo-reserve", model.StateSucceeded)
	refused("succeeded")

	w.inventory.wantSent(patches, 1)
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestDrill17SameKeyFiftyTimesAtOnce(t *testing.T) {
	w := start(t)
	replicas := []*guardtest.Caller{w.Agent, w.Agent.At(w.Replica().URL())}
	for _, r := range []struct {
		path, key string
		body      any
	}{{"/v1/actions", "reserve", reservation(2)}, {"/v1/intents", "undo-reserve", undoOf("reserve")}} {
		answers := together(t, 50, func(i int) (guardtest.Response, error) { return post(t, replicas[i%2], r.path, r.key, r.body) })

		stored, firsts := w.Agent.Do(http.MethodGet, r.path+"/"+r.key, nil), 0
		mentions(t, string(stored.Body), `"state":"succeeded"`)
		equal(t, "statuses", statuses(answers), map[int]int{http.StatusCreated: 50})
		for _, answer := range answers {
			equal(t, "an answer", string(answer.Body), string(stored.Body))
			if answer.Header.Get("Idempotent-Replayed") != "true" {
				firsts++
			}
		}
		equal(t, "answers that are no replay", firsts, 1)
		w.inventory.wantSent(keyed(r.key), 1)
	}
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestDrill18ResendMeetsItsOwnSuccess(t *testing.T) {
	w := start(t)
	w.reserve()
	w.Inventory.DropReply(patches)
	w.Inventory.Answer(lookups, status(http.StatusNotFound)) // the lookup lags behind the write
	w.Inventory.Answer(patches, status(http.StatusPreconditionFailed))
	secondLookup := w.Inventory.HoldBefore(lookups)

	w.beginUndo("reserve")

	reach(t, secondLookup)
	intent := w.Agent.Intent("undo-reserve")
	equal(t, "the resend's answer", intent.Attempts[1].Status, http.StatusPreconditionFailed)
	equal(t, "the intent", intent.State, model.StateUnknown)
	secondLookup.Release()
	mentions(t, string(w.awaitIntent(intent.ID, model.StateSucceeded).Receipt.Body), `"cancelled"`)
	equal(t, "conflicts", w.history("intent.conflict"), nil)
	equal(t, "handoffs", len(w.handoffs("")), 0)
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestDrill19CallerHangsUp(t *testing.T) {
	w := start(t)
	hangUp := func(path, key string, body any) {
		t.Helper()
		gate := w.Inventory.HoldBefore(anything)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		done := make(chan error, 1)
		go func() {
			_, err := w.Agent.Try(ctx, http.MethodPost, path, body, "Idempotency-Key", key, "Prefer", "wait=60")
			done <- err
		}()
		reach(t, gate)
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Fatalf("the caller did not hang up: %v", err)
		}
		w.Agent.Task(task) // gives the guard a round trip in which to notice
		gate.Release()
	}

	hangUp("/v1/actions", "reserve", reservation(2))
	equal(t, "the action's answer", w.awaitAction("reserve", model.StateSucceeded).Attempts[0].Status, http.StatusCreated)
	hangUp("/v1/intents", "undo-reserve", undoOf("reserve"))
	equal(t, "the undo's answer", w.awaitIntent("undo-reserve", model.StateSucceeded).Attempts[0].Status, http.StatusOK)

	w.inventory.wantSent(lookups, 0)
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}
