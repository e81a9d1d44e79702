package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/service"
)

type actionArguments struct {
	Task            string    `json:"task"                       jsonschema:"One id for all writes of this piece of work, unlike any earlier one. End it with complete_task or undo_task."`
	Step            string    `json:"step,omitempty"             jsonschema:"A new name for each further write with this tool in the task. Keep it on a retry."`
	Input           input     `json:"input,omitempty"`
	ExpectedVersion string    `json:"expected_version,omitempty" jsonschema:"Write only if the record still has this version."`
	DependsOn       *[]string `json:"depends_on,omitempty"       jsonschema:"Usually omitted. The ids of the only actions that this one builds on."`
	RequestID       string    `json:"request_id,omitempty"       jsonschema:"For programs. Omit it."`
}

var actionSchema, actionResultSchema = schemaOf[actionArguments](), schemaOf[actionResult]()

// maxNameLength is the limit that model providers put on a function's name.
const maxNameLength = 64

// actionTools returns a tool for each action of the systems that the caller may read. A name does not depend on
// the caller's grants. If two names collide, both get a suffix, so that a name never switches to another action.
func actionTools(c service.Catalogue) []tool {
	plain := func(a *connector.Action) string { return string(a.System.Name) + "_" + a.Name }
	claims := map[string]int{}
	for _, t := range taskTools {
		claims[t.name]++
	}
	var actions []*connector.Action
	for _, system := range c.Systems {
		for _, a := range system.Actions {
			if claims[plain(a)]++; c.May(access.Read, system.Name) {
				actions = append(actions, a)
			}
		}
	}
	all := make([]tool, len(actions))
	for i, a := range actions {
		name := plain(a)
		if claims[name] > 1 || len(name) > maxNameLength {
			name = fmt.Sprintf("%.55s_%.8s", name, jsonvalue.Digest(a.Type))
		}
		all[i] = tool{
			name:     name,
			offered:  func(c service.Catalogue) bool { return c.MayAct(a) },
			inTask:   true,
			describe: func(c service.Catalogue) *mcp.Tool { return describeAction(c, name, a) },
			run: withArguments(func(ctx context.Context, h *requestHandler, in actionArguments) (result, error) {
				return h.act(ctx, a, in)
			}),
		}
	}
	return all
}

func describeAction(c service.Catalogue, name string, a *connector.Action) *mcp.Tool {
	about, automatic := describeUndo(c, a)
	what := cmp.Or(strings.TrimSpace(a.Description), fmt.Sprintf("Run %s in %s.", a.Name, a.System.Name))
	schema := actionSchema
	if !a.IsUpdate() {
		schema = edit(schema, nil, "properties", "expected_version")
	}
	schema = withInput(schema, a.InputSchema)
	if a.ValidateInput(nil) != nil {
		schema = edit(schema, json.RawMessage(`["task","input"]`), "required")
	}
	return &mcp.Tool{
		Name: name, Title: string(a.Type), Description: what + " " + describeControls(a) + about + choices(c, a),
		InputSchema: schema, OutputSchema: actionResultSchema, Annotations: writes(a.IsUpdate() || !automatic),
	}
}

// describeControls says when the guard keeps the write back. It ends with a space if it says anything.
func describeControls(a *connector.Action) (about string) {
	if approval := a.Approval; approval != nil && approval.When != "" {
		about = fmt.Sprintf("If `%s`, it is held until %s approves it. ", strings.TrimSpace(approval.When), approval.By)
	} else if approval != nil {
		about = fmt.Sprintf("It is held until %s approves it. ", approval.By)
	}
	if a.Hold == connector.UntilComplete {
		about += "It is sent only when the task completes, and dropped if the task is undone. "
	}
	return about
}

// withUndoTools is left out of a list from which the host hides those.
const withUndoTools = " with undo_task or undo_action"

// describeUndo says whether the caller can take the action back.
func describeUndo(c service.Catalogue, a *connector.Action) (about string, automatic bool) {
	undo, ok := a.Compensation("")
	if len(a.Compensations) == 0 && a.Hold != "" {
		return "Once sent, it cannot be undone.", false
	} else if len(a.Compensations) == 0 {
		return "It cannot be undone, so be sure, and do it last.", false
	}
	if ok {
		automatic, _ = undo.Automatic()
	}
	switch {
	case !automatic:
		return "It cannot be undone automatically: a person has to review the undo.", false
	case !c.May(access.Compensate, a.System.Name):
		return "It can be undone, but not by you: a person has to.", false
	case undo.ValidateInput(nil) != nil:
		return "Its undo needs an input, so use undo_action: undo_task leaves it to a person.", false
	case undo.Tolerance != nil:
		return "It can be undone" + withUndoTools + ", unless somebody changes the record first. " + undo.Tolerance.String(), true
	case a.Deletes:
		return "Its undo makes the record again, and a person has to review whatever does not come back, such as its id.", true
	case undo.UsesVersion:
		return "It can be undone" + withUndoTools + ", unless somebody changes the record first.", true
	default:
		return "It can be undone" + withUndoTools + ", as long as the system allows it.", true
	}
}

// choosable returns the compensations that an agent may ask for.
func choosable(a *connector.Action) []*connector.Compensation {
	return slices.DeleteFunc(slices.Clone(a.Compensations), func(undo *connector.Compensation) bool {
		automatic, _ := undo.Automatic()
		return undo.OwnerOnly || !automatic
	})
}

// choices tells what undo_action's `compensation` and `input` may be, where there is anything to choose.
func choices(c service.Catalogue, a *connector.Action) string {
	var lines []string
	takesInput := false
	for _, undo := range choosable(a) {
		line := strings.TrimSuffix(fmt.Sprintf("- %s: %s", undo.Name, strings.TrimSpace(undo.Description)), ": ")
		if undo.InputSchema != nil {
			line, takesInput = line+" Input schema: "+string(undo.InputSchema), true
		}
		lines = append(lines, line)
	}
	if len(lines) < 2 && !takesInput || !c.May(access.Compensate, a.System.Name) {
		return ""
	}
	return " The compensations for undo_action:\n" + strings.Join(lines, "\n")
}
