//go:build record

package migrations_test

import (
	"fmt"
	"net/http"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// startSaga takes the quantities of the two steps. A step with 0 cannot be built.
func (s scene) startSaga(name string, first, second int, headers ...string) {
	input := fmt.Appendf(nil, `{"first":%d,"second":%d}`, first, second)
	s.post(s.agent, "/v1/sagas", "start", model.SagaRequest{Saga: name, Task: s.task, Input: input}, headers...)
}

// step matches the saga's nth reservation, whose key only the guard knows.
func (s scene) step(n int) faults.Match {
	return faults.Match{Method: http.MethodPost, Body: `"` + s.task + `"`, Skip: n - 1}
}

func (r *recording) recordSagas() {
	hold := func(s scene, saga string, first, second int, g *faults.Gate) {
		s.startSaga(saga, first, second, guardtest.Async...)
		s.reach(g)
	}
	r.scene("saga-completed").startSaga("reserve-pair", 5, 7)

	s := r.scene("saga-first-applied")
	hold(s, "fallback", 5, 7, s.Inventory.HoldAfter(s.step(1)))
	s = r.scene("saga-second-unsent")
	hold(s, "reserve-pair", 5, 7, s.Inventory.HoldBefore(s.step(2)))
	s = r.scene("saga-alternative")
	hold(s, "fallback", 0, 7, s.Inventory.HoldBefore(s.step(1)))
	hold(r.scene("saga-own-limits"), "fallback", 5, 7, r.Inventory.HoldBefore(faults.Match{Method: http.MethodPatch}))
	hold(r.scene("saga-compensating"), "reserve-pair", 5, 0, r.Inventory.HoldBefore(faults.Match{Method: http.MethodPatch}))

	r.scene("saga-unfit").startSaga("supervised", 5, 0)
	s = r.scene("saga-stopped")
	s.Inventory.Answer(twice(s.step(2)), unavailable)
	s.startSaga("supervised", 5, 7)

	s = r.scene("saga-kept")
	s.startSaga("supervised", 5, 0)
	s.decide(model.HandoffKindFailed, model.ResolutionRequest{Decision: model.DecisionKeep})

	s = r.scene("saga-handled-outside")
	s.startSaga("supervised", 0, 7)
	sending := s.Inventory.HoldAfter(s.step(1))
	s.decide(model.HandoffKindFailed, model.ResolutionRequest{Decision: model.DecisionHandledOutside}, guardtest.Async...)
	s.reach(sending)

	s = r.scene("saga-owner-undoing")
	s.startSaga("supervised", 5, 0)
	sending = s.Inventory.HoldBefore(faults.Match{Method: http.MethodPatch})
	s.decide(model.HandoffKindFailed, model.ResolutionRequest{Decision: model.DecisionNewIntent}, guardtest.Async...)
	s.reach(sending)
}
