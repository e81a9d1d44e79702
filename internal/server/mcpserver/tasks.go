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
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

type (
	taskArguments struct {
		Task string `json:"task" jsonschema:"The task's id."`
	}
	getArguments struct {
		taskArguments
		Offset uint `json:"offset,omitempty" jsonschema:"How many items to skip, when a result had more."`
	}
	previewArguments struct {
		getArguments
		Actions []string `json:"actions,omitempty" jsonschema:"The ids of the actions to undo. Leave it out for all."`
	}
	undoTaskArguments struct {
		taskArguments
		Reason    string   `json:"reason"               jsonschema:"Why, in words for a person."`
		Actions   []string `json:"actions,omitempty"    jsonschema:"The ids of the actions to undo. Leave it out for all."`
		Digest    string   `json:"digest,omitempty"     jsonschema:"From preview_undo: refuse if anything has changed since."`
		RequestID string   `json:"request_id,omitempty" jsonschema:"For programs. Omit it."`
	}
	undoActionArguments struct {
		Action       string `json:"action"                 jsonschema:"The action's id, from its result or from get_task."`
		Reason       string `json:"reason"                 jsonschema:"Why, in words for a person."`
		Compensation string `json:"compensation,omitempty" jsonschema:"Which way to undo it. Leave it out for the usual one."`
		Input        input  `json:"input,omitempty"        jsonschema:"Only if that compensation takes input."`
		RequestID    string `json:"request_id,omitempty"   jsonschema:"For programs. Omit it."`
	}
	sagaArguments struct {
		Saga      string `json:"saga"`
		Task      string `json:"task"                 jsonschema:"A task id unlike any earlier one. Keep it on a retry."`
		Input     input  `json:"input,omitempty"      jsonschema:"As the saga's own schema says."`
		RequestID string `json:"request_id,omitempty" jsonschema:"For programs. Omit it."`
	}
)

// taskTools are the same for every tenant. None resolves a handoff or changes a grant: those are for people.
var taskTools = []tool{
	staticTool[taskResult]("get_task", "Read a task", reads(), getTask,
		"Show where a task and each of its writes stand, and what people decided about them. Use it to follow anything that is pending, unknown or held.", access.Read),
	staticTool[previewResult]("preview_undo", "Preview an undo", reads(), previewUndo,
		"Show what undo_task would do to each write, in order, and which records somebody has changed since. It writes nothing.", access.Read),
	staticTool[taskResult]("undo_task", "Undo a task", writes(true), undoTask,
		"Take back the writes of a task, in a safe order, and drop those that are held. A record that somebody changed since stays as it is and goes to a person. "+
			"If several tasks wrote to one record, undo the newest task first. "+
			"Each write is undone at most once, and the undo cannot itself be undone.", access.Compensate),
	{name: "undo_action", offered: func(c service.Catalogue) bool { return c.MaySome(access.Compensate) }, describe: describeUndoAction, run: withArguments(undoAction)},
	staticTool[taskResult]("complete_task", "Complete a task", writes(false), completeTask,
		"Declare that a task's work stands, and send its held writes. While the result says `completing`, some are not sent yet. "+
			"After this it takes no more writes, and you may be unable to undo it.", access.Act, access.Resolve),
	{name: "start_saga", inTask: true, offered: func(c service.Catalogue) bool { return len(c.Sagas) > 0 }, describe: describeSagas, run: withArguments(startSaga)},
}

// staticTool makes a tool about a task, which is offered to whoever holds one of the permissions.
func staticTool[Result, Arguments any](name, title string, hints *mcp.ToolAnnotations, run func(context.Context, *requestHandler, Arguments) (result, error), about string, needs ...access.Permission) tool {
	description := &mcp.Tool{Name: name, Title: title, Description: about, Annotations: hints, InputSchema: schemaOf[Arguments](), OutputSchema: schemaOf[Result]()}
	return tool{
		name: name, inTask: true, run: withArguments(run),
		offered:  func(c service.Catalogue) bool { return slices.ContainsFunc(needs, c.MaySome) },
		describe: func(service.Catalogue) *mcp.Tool { return description },
	}
}

var undoActionSchema, intentResultSchema = schemaOf[undoActionArguments](), schemaOf[intentResult]()

func describeUndoAction(c service.Catalogue) *mcp.Tool {
	inputs := []json.RawMessage{nil} // a compensation without a schema takes any
	for _, system := range c.Systems {
		for _, a := range system.Actions {
			for _, undo := range choosable(a) {
				if undo.InputSchema != nil && c.May(access.Compensate, system.Name) {
					inputs = append(inputs, undo.InputSchema)
				}
			}
		}
	}
	return &mcp.Tool{
		Name: "undo_action", Title: "Undo one write", Annotations: writes(true), InputSchema: withInput(undoActionSchema, inputs...), OutputSchema: intentResultSchema,
		Description: "Take back one write and keep the task open. If a person or another task changed the record since, it stays as it is and goes to a person. " +
			"A write is undone at most once, and the undo cannot itself be undone.",
	}
}

var sagaSchema, taskResultSchema = schemaOf[sagaArguments](), schemaOf[taskResult]()

func describeSagas(c service.Catalogue) *mcp.Tool {
	about := []string{"Run a fixed series of writes as a task of its own, which takes no other write. If a step fails, the earlier ones are undone or go to a person. The sagas:"}
	var names []string
	var inputs []json.RawMessage
	for _, saga := range c.Sagas {
		line := strings.TrimSpace(fmt.Sprintf("- %s: %s", saga.Name, saga.Description))
		if saga.InputSchema != nil {
			line += " Input schema: " + string(saga.InputSchema)
		}
		about, names, inputs = append(about, line), append(names, saga.Name), append(inputs, saga.InputSchema)
	}
	return &mcp.Tool{
		Name: "start_saga", Title: "Start a saga", Description: strings.Join(about, "\n"), Annotations: writes(true),
		InputSchema: edit(withInput(sagaSchema, inputs...), jsonvalue.Must(names), "properties", "saga", "enum"), OutputSchema: taskResultSchema,
	}
}

// need refuses an argument that was left out, before the service is asked about the task.
func need(field, value string) error {
	if value == "" {
		return refusal.Field(field, "`%s` is missing.", field).Try("Nothing was done. Call again with it.")
	}
	return nil
}

func getTask(ctx context.Context, h *requestHandler, in getArguments) (result, error) {
	if err := need("task", in.Task); err != nil {
		return nil, err
	}
	if h.host.task != "" { // the model cannot have mistyped it
		if standing, err := h.Service.StandingOf(ctx, h.caller, in.Task); err != nil || standing.Empty {
			return emptyTask(in.Task, "there is nothing to show"), err
		}
	}
	task, err := h.Service.GetTask(ctx, h.caller, in.Task)
	return showTask(task, in.Offset, false), err
}

func previewUndo(ctx context.Context, h *requestHandler, in previewArguments) (result, error) {
	if err := cmp.Or(need("task", in.Task), checkSelection(in.Actions)); err != nil {
		return nil, err
	}
	preview, err := h.Service.Preview(ctx, h.caller, in.Task, in.Actions)
	return showPreview(preview, in.Offset), err
}

// checkSelection refuses an empty list, which could be meant as "all" or as "none".
func checkSelection(actions []string) error {
	if actions != nil && len(actions) == 0 {
		return refusal.Field("actions", "`actions` is empty.").Try("Name the actions to undo, or leave it out for all.")
	}
	return nil
}

// undoTask puts the reason in the id, so a reworded retry is a new request. That is safe: an action that has an
// intent gets no second one.
func undoTask(ctx context.Context, h *requestHandler, in undoTaskArguments) (result, error) {
	if err := cmp.Or(need("task", in.Task), need("reason", in.Reason), checkSelection(in.Actions)); err != nil {
		return nil, err
	}
	before, err := h.Service.StandingOf(ctx, h.caller, in.Task)
	if err != nil || before.Empty && in.Actions == nil {
		return emptyTask(in.Task, "nothing was undone"), err
	}
	call := h.request(in.RequestID, append([]string{"undo_task", string(h.caller.Subject), in.Task, in.Reason, in.Digest}, in.Actions...)...)
	out, err := h.Service.CompensateTask(ctx, call.RequestMeta, in.Task, model.CompensationRequest{Reason: in.Reason, Actions: in.Actions, Digest: in.Digest})
	return h.showAfter(before, out), err
}

// showAfter shows a task, and says so if it had ended before the call and the call has changed nothing.
func (h *requestHandler) showAfter(before service.Standing, out service.Started[model.Task]) taskResult {
	r := showTask(out.Value, 0, out.Replayed)
	if out.Settled && !before.Ended.IsZero() && (out.Replayed || before.Ended.Equal(out.Value.EndedAt)) {
		r.Replayed, r.EndedAt = true, before.Ended.UTC()
		r.Next = h.host.advise(repeatedAfterEnd(r.Task, before.Ended)) + " " + r.Next
	}
	return r
}

func undoAction(ctx context.Context, h *requestHandler, in undoActionArguments) (result, error) {
	if err := need("action", in.Action); err != nil {
		return nil, err
	}
	request := model.IntentRequest{Action: in.Action, Reason: in.Reason, Compensation: in.Compensation}
	if h.host.task != "" || in.Input != nil {
		action, err := h.Service.GetAction(ctx, h.caller, in.Action)
		if err != nil {
			return nil, err
		}
		if h.host.task != "" && action.Task != h.host.task {
			return nil, refusal.New(refusal.Invalid, "task_fixed", "Action %q is not one of your task %q.", in.Action, h.host.task).
				In("action").Try("Nothing was undone. Call get_task for the actions that you can undo.")
		}
		if request.Input, err = in.Input.without(undoSchema(h.catalogue, action.Type, in.Compensation)); err != nil {
			return nil, err
		}
	}
	call := h.request(in.RequestID, "undo_action", string(h.caller.Subject), in.Action, in.Reason, in.Compensation, string(jsonvalue.Canonical(request.Input)))
	out, err := h.Service.CreateIntent(ctx, call.RequestMeta, request)
	// A retry with a reworded reason is still a retry, so return the state of the existing undo.
	if r := refusal.As(err); r != nil && r.Code == "intent_exists" && in.Compensation == "" && (in.Input == nil || string(request.Input) == "{}") {
		out.Value, err = h.Service.GetIntent(ctx, h.caller, r.Intent)
		out.Replayed = true
	}
	return showIntent(out), err
}

// undoSchema returns the input schema of an action's compensation, or nil.
func undoSchema(c service.Catalogue, actionType, name string) json.RawMessage {
	for _, system := range c.Systems {
		for _, a := range system.Actions {
			if undo, ok := a.Compensation(name); ok && string(a.Type) == actionType {
				return undo.InputSchema
			}
		}
	}
	return nil
}

func completeTask(ctx context.Context, h *requestHandler, in taskArguments) (result, error) {
	if err := need("task", in.Task); err != nil {
		return nil, err
	}
	before, err := h.Service.StandingOf(ctx, h.caller, in.Task)
	if err != nil || before.Empty {
		return emptyTask(in.Task, "nothing was completed"), err
	}
	task, err := h.Service.CompleteTask(ctx, h.caller, in.Task)
	return h.showAfter(before, service.Started[model.Task]{Value: task, Settled: true, Replayed: !before.Ended.IsZero()}), err
}

func startSaga(ctx context.Context, h *requestHandler, in sagaArguments) (result, error) {
	var schema json.RawMessage
	if i := slices.IndexFunc(h.catalogue.Sagas, func(saga *sagafile.Definition) bool { return saga.Name == in.Saga }); i >= 0 {
		schema = h.catalogue.Sagas[i].InputSchema
	}
	given, err := in.Input.without(schema)
	if err != nil {
		return nil, err
	}
	before, err := h.Service.StandingOf(ctx, h.caller, in.Task)
	if err != nil {
		return nil, err
	}
	request := model.SagaRequest{Saga: in.Saga, Task: in.Task, Input: given, Metadata: h.host.Metadata, OnBehalfOf: h.host.OnBehalfOf}
	out, err := h.Service.RunSaga(ctx, h.request(in.RequestID, "saga", in.Task), request)
	if r := refusal.As(err); r != nil && r.Code == "key_reused" && in.RequestID == "" {
		return nil, refusal.New(refusal.Conflict, "task_exists", "Task %q already ran a saga with other arguments. Nothing new was started.", in.Task).
			In("task").Try("Call get_task to see what it did. Only if you mean a second run, name a new task.")
	}
	return h.showAfter(before, out), err
}
