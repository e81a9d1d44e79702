package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

type actionArguments struct {
	Task            string    `json:"task"                       jsonschema:"The id of the piece of work that this write belongs to."`
	Step            string    `json:"step,omitempty"             jsonschema:"A name for this write within the task. Keep it on a retry. Give a new one only for a second, separate write with this tool."`
	Input           input     `json:"input,omitempty"`
	ExpectedVersion string    `json:"expected_version,omitempty" jsonschema:"The version of the record that you based this change on. If the record has another version, nothing is written."`
	DependsOn       *[]string `json:"depends_on,omitempty"       jsonschema:"The ids of the actions that this one builds on. An empty list makes it independent. Leave it out to have writes undone newest first."`
	RequestID       string    `json:"request_id,omitempty"       jsonschema:"For programs: the action's id. Leave it out."`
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
			offered:  func(c service.Catalogue) bool { return c.May(access.Act, a.System.Name) },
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
	if bytes.HasPrefix(a.InputSchema, []byte("{")) {
		schema = edit(schema, nested(a.InputSchema), "properties", "input")
	}
	if a.ValidateInput(nil) != nil {
		schema = edit(schema, json.RawMessage(`["task","input"]`), "required")
	}
	return &mcp.Tool{
		Name: name, Title: string(a.Type), Description: what + " " + about + choices(c, a),
		InputSchema: schema, OutputSchema: actionResultSchema, Annotations: writes(a.IsUpdate() || !automatic),
	}
}

var rebase = strings.NewReplacer(`"$ref":"#/`, `"$ref":"#/properties/input/`, `"$ref":"#"`, `"$ref":"#/properties/input"`)

// nested returns a connector's compact schema as it must read under `input`, where # is no longer its own root.
func nested(schema json.RawMessage) json.RawMessage {
	var root struct {
		ID string `json:"$id"`
	}
	if json.Unmarshal(schema, &root) == nil && root.ID != "" {
		return schema
	}
	return json.RawMessage(rebase.Replace(string(schema)))
}

// describeUndo says whether the caller can take the action back.
func describeUndo(c service.Catalogue, a *connector.Action) (about string, automatic bool) {
	undo, ok := a.Compensation("")
	if len(a.Compensations) == 0 {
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
		return "It can be undone with undo_task or undo_action, unless somebody changes the record first. " + undo.Tolerance.String(), true
	case a.Deletes:
		return "Its undo makes the record again, and a person has to review whatever does not come back, such as its id.", true
	case undo.UsesVersion:
		return "It can be undone with undo_task or undo_action, unless somebody changes the record first.", true
	default:
		return "It can be undone with undo_task or undo_action, as long as the system allows it.", true
	}
}

// choices tells what undo_action's `compensation` and `input` may be, where there is anything to choose.
func choices(c service.Catalogue, a *connector.Action) string {
	var lines []string
	takesInput := false
	for _, undo := range a.Compensations {
		if automatic, _ := undo.Automatic(); undo.OwnerOnly || !automatic {
			continue
		}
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

func (h *requestHandler) act(ctx context.Context, a *connector.Action, in actionArguments) (result, error) {
	request := model.ActionRequest{
		Task: in.Task, Step: cmp.Or(in.Step, a.Name), Type: string(a.Type),
		Input: json.RawMessage(in.Input), ExpectedVersion: in.ExpectedVersion, DependsOn: in.DependsOn,
	}
	call := h.requestMeta(in.RequestID, "action", request.Task, request.Step, request.Type)
	out, err := h.Service.CreateAction(ctx, call, request)
	if r := refusal.As(err); r != nil && r.Code == "key_reused" && in.RequestID == "" {
		return nil, refusal.New(refusal.Invalid, "step_reused", "Step %q of task %q was already called with other arguments, as action %q. Nothing new was written.", request.Step, request.Task, call.Key).
			In("step").Try("Call get_task to see what that action did. Only if you mean a second, separate write, call again with a new step.")
	}
	return showAction(out), err
}
