package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// denied returns the handoffs of n undos, in a task each, for which the inventory refused the guard's credential.
func (s *fixture) denied(prefix string, n int) (handoffs []model.Handoff) {
	s.t.Helper()
	defer s.Inventory.Answer(faults.Match{Method: http.MethodPatch, Times: faults.Always}, faults.Response{Status: http.StatusForbidden}).Release()
	for i := range n {
		id := fmt.Sprint(prefix, i)
		s.reserve(id, id)
		handoffs = append(handoffs, s.Owner.Handoff(guardtest.Read[model.Intent](s.Agent.Undo("undo-"+id, id), http.StatusCreated).Handoff))
	}
	return handoffs
}

func (s *fixture) awaitCancelled(handoffs ...model.Handoff) {
	s.t.Helper()
	for _, h := range handoffs {
		guardtest.Eventually(s.t, "the cancellation of "+h.Object, func() bool {
			got, err := s.Inventory.Reservation(s.t.Context(), h.Object)
			return err == nil && got.State == inventory.Cancelled
		})
	}
}

func TestRedriveInAScriptTakesOnlyWhatWasCounted(t *testing.T) {
	t.Parallel()
	s := newFixtureWith(t, guardtest.Options{Configure: func(c *config.Config) { c.Limits.PageSize = 2 }})
	counted := s.denied("T-", 5)
	s.conflict("edited")
	command := []string{"handoff", "redrive", "--system=inventory", "--reason=Restored."}

	review := run(t, s.owner, command...).exits(2, "inventory denied reservations 5 5", "nothing was done")
	s.wantRecord(counted[0].Object, inventory.Reserved, 2)
	later := s.denied("later-", 1)[0]
	command = append(command, find(t, `(--until=\S+)`, review.stderr))
	run(t, s.owner, append(command, "--task", "")...).exits(2, "--task is empty")
	run(t, s.agent, command...).exits(1, "5 refused", counted[0].ID+" T-0 forbidden")
	run(t, s.owner, command...).exits(0, "5 redriven")

	s.awaitCancelled(counted...)
	run(t, s.owner, command...).exits(0, "No open handoff matches.")
	s.wantRecord(later.Object, inventory.Reserved, 2)
}

func TestRedriveAsksOnATerminal(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	handoffs := s.denied("T-", 2)
	answer := func(text string) outcome {
		command, keyboard := startOnTerminal(t, s.owner, "handoff", "redrive", "--reason=Restored.")
		command.waitForOutput("Redrive these? [y/N]")
		_, _ = io.WriteString(keyboard, text)
		return command.wait()
	}

	answer("n\n").exits(1)
	answer("y\n").exits(0, "2 redriven")

	s.awaitCancelled(handoffs...)
	run(t, s.owner, "handoff", "redrive", "--reason=Again.").exits(0, "No open handoff matches.")
}

func TestRedriveTakesMoreNamesThanOneRequestHolds(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	h := s.denied("T-", 3)
	command := []string{"handoff", "redrive", "--reason=Restored.", h[0].ID, h[1].ID + "@999"}
	run(t, s.owner, append(command, "--task=T-0")...).exits(2, "not both")
	run(t, s.owner, append(command, h[2].ID+"@")...).exits(2, "ID@ETAG")
	for i := range 200 {
		command = append(command, fmt.Sprint("ho-", i))
	}
	command = append(command, h[2].ID+"@"+h[2].Etag)

	run(t, s.owner, command...).exits(3, "2 redriven, 201 refused", h[1].ID+" T-1 handoff_changed", "ho-199 not_found")

	s.awaitCancelled(h[0], h[2])
	s.wantRecord(h[1].Object, inventory.Reserved, 2)
	repeat := decoded[model.RedriveList](run(t, s.owner, "handoff", "redrive", h[0].ID, "--reason=Restored.", "--json").exits(0))
	if len(repeat.Items) != 1 || repeat.Items[0].Outcome != model.RedriveOutcomeAlreadyRedriven {
		t.Errorf("the repeat gave %+v", repeat)
	}
}
