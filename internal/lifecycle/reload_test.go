package lifecycle_test

import (
	"regexp"
	"testing"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/task"
)

func TestEvidenceTellsOfTheRequestAsSentWhateverIsReloaded(t *testing.T) {
	conditionAndUndo := regexp.MustCompile(`(?s)(\n  amend:.*?)If-Match: "{{ version }}", (.*?)    compensations:.*`)
	text := string(inventory.Connector)
	conditional, blind, none := inventoryWith(t), inventoryWith(t, text, conditionAndUndo.ReplaceAllString(text, "$1$2")), &connector.Set{}
	for name, c := range map[string]struct {
		sent, answered *connector.Set
		source         task.Source
		before         int
	}{
		"a condition is added":     {blind, conditional, task.Unpinned, 1},
		"a condition is removed":   {conditional, blind, task.Observed, 1},
		"the connector is removed": {conditional, none, task.Observed, 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			s.env.Connectors = c.sent
			w := s.act(amend("amend", "RES-71"))
			s.answer(w, applied("RES-71", `"v1"`))

			s.env.Connectors = c.answered
			s.answer(w, applied("RES-71", `"v2"`))

			if e := w.Evidence; e.BeforeSource != c.source || len(e.Before) != c.before || w.Action.Claim == "" {
				t.Errorf("got %+v with claim %q; want a claim and %d fields from before, %s", e, w.Action.Claim, c.before, c.source)
			}
		})
	}
}
