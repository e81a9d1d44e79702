//go:build external

package realsystems

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/realservers"
	"example.com/guard/model"
)

func TestExternalMCPMemory(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "memory.jsonl")
	s := withModel(serve(t, "mcp-memory", map[string]string{"MEMORY_SERVER": realservers.MCPServer(t, "memory"), "MEMORY_FILE": file}))
	const depot = `{"type":"entity","name":"Depot","entityType":"place","observations":["Opens at 6","Has a crane"]}`
	put := func(graph string) {
		if err := os.WriteFile(file, []byte(graph), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	graph := func() string {
		text, _ := os.ReadFile(file)
		return string(text)
	}
	put(depot)
	s.call("memory_search", arguments{"query": "crane"}, "Opens at 6")
	s.call("memory_get_entity", arguments{"id": "Depot"}, "Opens at 6")
	s.call("memory_get_entity", arguments{"id": "Quay"}, `"found":false`)

	for tool, input := range map[string]arguments{
		"memory_create_entity":   {"name": "Quay", "entityType": "place", "facts": []string{"Is wet"}},
		"memory_add_facts":       {"name": "Depot", "facts": []string{"Opens at 6", "Is closed"}},
		"memory_delete_facts":    {"name": "Depot", "facts": []string{"Has a crane"}},
		"memory_create_relation": {"from": "Depot", "to": "Depot", "relationType": "supplies"},
	} {
		action := s.write(tool, tool, input, model.StateSucceeded)
		h := s.handedOff(tool, action)
		if graph() == depot {
			t.Errorf("%s left the graph as it was", tool)
		}
		if differs := s.Agent.Action(action).Differs; len(differs) > 0 || slices.ContainsFunc(h.Diff, func(d model.FieldDiff) bool { return d.Changed }) {
			t.Errorf("%s: nobody else wrote, yet %q differ and the owner sees %s", tool, differs, jsonvalue.Must(h.Diff))
		}
		s.ownersUndo(h, action, model.StateSucceeded)
		equal(t, "the graph after the undo of "+tool, graph(), depot)
	}

	s.write("lacking", "memory_delete_facts", arguments{"name": "Depot", "facts": []string{"Has a crane", "Never had this"}}, model.StateFailed, "lacks one of these facts")
	equal(t, "the graph after a refused removal", graph(), depot)
	s.write("taken", "memory_create_entity", arguments{"name": "Depot", "entityType": "other", "facts": []string{}}, model.StateConflict)

	action := s.write("related", "memory_create_entity", arguments{"name": "Quay", "entityType": "place", "facts": []string{}}, model.StateSucceeded)
	h := s.handedOff("related", action)
	related := graph() + "\n" + `{"type":"relation","from":"Depot","to":"Quay","relationType":"faces"}`
	put(related)
	s.ownersUndo(h, action, model.StateConflict)
	equal(t, "the graph with a relation from after the review", graph(), related)
}
