//go:build external

package realsystems

import (
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// scripted is a guard with a model that knows it only as an MCP server.
type scripted struct {
	guard
	session *mcp.ClientSession
}

type arguments = map[string]any

func withModel(g guard) scripted {
	g.t.Helper()
	client := oauth2.NewClient(g.t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: g.Agent.Token}))
	session, err := mcp.NewClient(&mcp.Implementation{Name: "model"}, nil).Connect(g.t.Context(), &mcp.StreamableClientTransport{Endpoint: g.URL + "/mcp", HTTPClient: client}, nil)
	if err != nil {
		g.t.Fatal(err)
	}
	g.t.Cleanup(func() { _ = session.Close() })
	return scripted{g, session}
}

// call calls a tool, whose result must hold the texts.
func (s scripted) call(tool string, args arguments, texts ...string) json.RawMessage {
	s.t.Helper()
	result, err := s.session.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		s.t.Fatal(err)
	}
	shown := jsonvalue.Must(result.StructuredContent)
	for _, text := range texts {
		if !strings.Contains(string(shown), text) {
			s.t.Fatalf("%s gave no %s: %s", tool, text, shown)
		}
	}
	return shown
}

// write has the model write in a task, which must end in the state. It returns the action's id.
func (s scripted) write(task, tool string, input arguments, state model.State, texts ...string) string {
	s.t.Helper()
	s.call(tool, arguments{"task": task, "input": input}, append(texts, `"state":"`+string(state)+`"`)...)
	items := s.Agent.Task(task).Items
	return items[len(items)-1].Action
}

// handedOff has the model undo its task, and returns the handoff of the action.
func (s scripted) handedOff(task, action string) model.Handoff {
	s.t.Helper()
	s.call("undo_task", arguments{"task": task, "reason": "It was the wrong one."})
	return s.handoffOf(task, action)
}

func (s scripted) handoffOf(task, action string) model.Handoff {
	s.t.Helper()
	guardtest.Eventually(s.t, "a handoff", func() bool { return s.intentOf(task, action).Handoff != "" })
	return s.review(s.intentOf(task, action))
}

// ownersUndo decides for the undo, which must end in the state.
func (s scripted) ownersUndo(h model.Handoff, action string, want model.State) (intent model.Intent) {
	s.t.Helper()
	s.decide(h, runUndo)
	guardtest.Eventually(s.t, "the owner's undo settles", func() bool {
		intent = s.intentOf(h.Task, action)
		return intent.Previous != "" && intent.State != model.StatePending
	})
	if intent.State != want {
		s.t.Fatalf("the owner's undo is %s, want %s: %s", intent.State, want, intent.StateReason)
	}
	return intent
}
