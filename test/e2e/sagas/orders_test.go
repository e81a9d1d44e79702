package sagas

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// Orders, and the effects that each must have.
var (
	good          = shop.Input{Customer: "c-1", Amount: 500, SKU: "widget", Qty: 2, Address: "1 Main Street"}
	declined      = shop.Input{Customer: "c-1", Amount: 1 << 40, SKU: "widget", Qty: 2, Address: "1 Main Street"}
	outOfStock    = shop.Input{Customer: "c-1", Amount: 500, SKU: "widget", Qty: 1 << 40, Address: "1 Main Street"}
	undeliverable = shop.Input{Customer: "c-1", Amount: 500, SKU: "widget", Qty: 2, Address: shop.Nowhere}

	fulfilled = []shop.Kind{shop.Charged, shop.Reserved, shop.Scheduled}
	refunded  = []shop.Kind{shop.Charged, shop.Refunded}
	unwound   = []shop.Kind{shop.Charged, shop.Reserved, shop.Released, shop.Refunded}
)

func sagaRequest(saga, task string, input any) model.SagaRequest {
	return model.SagaRequest{Saga: saga, Task: task, Input: jsonvalue.Must(input)}
}

// startSaga starts a saga, or repeats its start, and does not wait.
func (r *fixture) startSaga(saga, task string, input any) {
	r.t.Helper()
	got := r.Agent.Post("/v1/sagas", "start-"+task, sagaRequest(saga, task, input), guardtest.Async...)
	if got.Status != http.StatusCreated && got.Status != http.StatusAccepted {
		r.t.Fatalf("start %s: %d %s", task, got.Status, got.Body)
	}
}

// awaitTask waits for the task to meet the condition, and shows it if it never does.
func (r *fixture) awaitTask(task, what string, condition func(model.Task) bool) model.Task {
	r.t.Helper()
	for end := time.Now().Add(guardtest.Patience); ; time.Sleep(40 * time.Millisecond) {
		got := r.Owner.Task(task)
		if condition(got) {
			return got
		}
		if time.Now().After(end) {
			r.t.Fatalf("%s never became %s: %s\n%s", task, what, jsonvalue.Must(got), jsonvalue.Must(r.events(task)))
		}
	}
}

func concluded(task model.Task) bool {
	return slices.Contains([]model.TaskState{model.TaskStateCompleted, model.TaskStateCompensated, model.TaskStateResolved}, task.State)
}

// expectEnd waits for the task to conclude, and checks its state and the shop's effects, in order.
func (r *fixture) expectEnd(task string, state model.TaskState, effects ...shop.Kind) model.Task {
	r.t.Helper()
	got := r.awaitTask(task, string(state), concluded)
	if got.State != state || got.Handoff != "" {
		r.t.Fatalf("%s did not end %s: %s", task, state, jsonvalue.Must(got))
	}
	r.hasEffects(task, effects...)
	for _, effect := range r.books().Orders[task] {
		receipted := func(i model.Item) bool {
			return i.Action == effect.RequestID && i.ActionState == model.StateSucceeded || i.Intent == effect.RequestID && i.IntentState == model.StateSucceeded
		}
		if effect.Kind != shop.Shipped && !slices.ContainsFunc(got.Items, receipted) {
			r.t.Errorf("%s was %s by %s, which the task does not show as succeeded: %s", task, effect.Kind, effect.RequestID, jsonvalue.Must(got))
		}
	}
	return got
}

func (r *fixture) hasEffects(task string, want ...shop.Kind) {
	r.t.Helper()
	if got := r.books().Orders[task].Kinds(); !slices.Equal(got, want) {
		r.t.Fatalf("%s had the effects %v, want %v", task, got, want)
	}
}

// books audits the shop, whose totals must add up at every instant.
func (r *fixture) books() shop.Books {
	r.t.Helper()
	books, err := shop.Audit(r.t.Context(), r.options.DatabaseURL)
	must(r.t, err)
	must(r.t, books.Check())
	return books
}

// awaitHandoff waits for one of the task's steps to need a person, and returns that handoff.
func (r *fixture) awaitHandoff(task string, kinds ...model.HandoffKind) model.Handoff {
	r.t.Helper()
	var id string
	r.awaitTask(task, "handed off", func(t model.Task) bool {
		i := slices.IndexFunc(t.Items, func(i model.Item) bool { return i.Handoff != "" })
		if i >= 0 {
			id = t.Items[i].Handoff
		}
		return i >= 0
	})
	h := r.Owner.Handoff(id)
	if !slices.Contains(kinds, h.Kind) || h.Owner == "" || h.NextCheckAt.IsZero() {
		r.t.Fatalf("want a handoff of kind %v with an owner and a next check: %s", kinds, jsonvalue.Must(h))
	}
	return h
}

// decide resolves a handoff, reading it again if its diff arrived meanwhile.
func (r *fixture) decide(h model.Handoff, decision model.ResolutionRequest) {
	r.t.Helper()
	got := r.Owner.Resolve(h, decision)
	if got.Status == http.StatusPreconditionFailed {
		got = r.Owner.Resolve(r.Owner.Handoff(h.ID), decision)
	}
	guardtest.Read[model.Handoff](got, http.StatusOK)
}

func (r *fixture) events(task string) []model.Event {
	r.t.Helper()
	return guardtest.Get[model.EventList](r.Owner, "/v1/events?limit=200&task="+task).Items
}

// awaitEvent waits until the task's history has such an event. The feed may trail other transactions.
func (r *fixture) awaitEvent(task, kind, outcome string) {
	r.t.Helper()
	guardtest.Eventually(r.t, fmt.Sprintf("a %s event with outcome %q", kind, outcome), func() bool {
		return slices.ContainsFunc(r.events(task), func(e model.Event) bool { return e.Type == kind && e.Outcome == outcome })
	})
}

// hasSteps checks each of the task's actions, as "step type result".
func hasSteps(t *testing.T, task model.Task, want ...string) {
	t.Helper()
	var got []string
	for _, item := range task.Items {
		got = append(got, fmt.Sprint(item.Step, " ", item.Type, " ", item.Result))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s has the steps %q, want %q", task.ID, got, want)
	}
}

func always(m faults.Match) faults.Match {
	m.Times = faults.Always
	return m
}

// sameRequest checks that the requests are copies of one, under the id.
func sameRequest(t *testing.T, requests []faults.Request, id string) {
	t.Helper()
	if len(requests) == 0 {
		t.Fatalf("%s was never sent", id)
	}
	for _, got := range requests {
		if first := requests[0]; got.Key != id || got.Path != first.Path || got.Body != first.Body || got.IfMatch != first.IfMatch {
			t.Errorf("a send of %s is %+v, and the first %+v", id, got, first)
		}
	}
}
