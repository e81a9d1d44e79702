package lifecycle_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/task"
)

func TestEvidenceTellsOfTheRequestAsSentWhateverIsReloaded(t *testing.T) {
	conditionAndUndo := regexp.MustCompile(`(?s)(\n  amend:.*?)If-Match: "{{ version }}", (.*?)    compensations:.*`)
	load := func(text []byte) *connector.Set {
		var paths []string
		if text != nil {
			paths = append(paths, filepath.Join(t.TempDir(), "inventory.yaml"))
			if err := os.WriteFile(paths[0], text, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		set, err := connector.Load(paths, func(string) (string, bool) { return "http://127.0.0.1:1", true })
		if err != nil {
			t.Fatal(err)
		}
		return set
	}
	conditional, blind, none := load(inventory.Connector), load(conditionAndUndo.ReplaceAll(inventory.Connector, []byte("$1$2"))), load(nil)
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
			s := newScene(t)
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
