package erase_test

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestASagasFailedStepIsErasedWithItsRecord(t *testing.T) {
	w := start(t, guardtest.Options{Sagas: []string{`
saga: pair
steps:
  - { name: first, type: inventory.reserve, input: { qty: 1 } }
  - { name: second, type: inventory.notify, input: { text: "Dear {{ input.name }}" } }
`}})
	w.Inventory.Answer(faults.Match{Path: "/teaching/notices"}, faults.Response{Status: http.StatusUnprocessableEntity, Body: `{"error":"a private name is blocked"}`})
	saga := model.SagaRequest{Saga: "pair", Task: "T", Input: []byte(`{"name":"a private name"}`)}
	if state := guardtest.Read[model.Task](w.Agent.Post("/v1/sagas", "saga", saga), http.StatusCreated).State; state != model.TaskStateCompensated {
		t.Fatalf("the saga is %s", state)
	}

	done, err := w.erase(w.text(`SELECT object FROM writes WHERE kind = 'action' AND state = 'succeeded'`))

	if must(t, err); len(done.Actions) != 2 || done.Actions[1].Role != model.ErasedActionRoleStep {
		t.Errorf("it erased %+v", done.Actions)
	}
	w.wantHolders("a private name")
}
