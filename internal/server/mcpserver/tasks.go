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
		RequestID string   `json:"request_id,omitempty" jsonschema:"For programs: the idempotency key. Leave it out."`
	}
	undoActionArguments struct {
		Action       string `json:"action"                 jsonschema:"The action's id, from its result or from get_task."`
		Reason       string `json:"reason"                 jsonschema:"Why, in words for a person."`
		Compensation string `json:"compensation,omitempty" jsonschema:"Which way to undo it. Leave it out for the usual one."`
		Input        input  `json:"input,omitempty"        jsonschema:"Only if that compensation takes input."`
		RequestID    string `json:"request_id,omitempty"   jsonschema:"For programs: the intent's id. Leave it out."`
	}
	sagaArguments struct {
		Saga      string `json:"saga"`
		Task      string `json:"task"                 jsonschema:"A new task id. Keep it on a retry."`
		Input     input  `json:"input,omitempty"      jsonschema:"As the saga's own schema says."`
		RequestID string `json:"request_id,omitempty" jsonschema:"For programs: the idempotency key. Leave it out."`
	}
)

// taskTools are the same for every tenant. None resolves a handoff or changes a grant: those are for people.
var taskTools = []tool{
	staticTool[taskResult]("get_task", "Read a task", reads(), getTask,
		"Show where a task and each of its writes stand. Use it to follow anything that is pending or unknown.", access.Read),
	staticTool[previewResult]("preview_undo", "Preview an undo", reads(), previewUndo,
		"Show what undo_task would do to each write, in order, and which records somebody has changed since. It writes nothing.", access.Read),
	staticTool[taskResult]("undo_task", "Undo a task", writes(true), undoTask,
		"Take back the writes of a task, in a safe order. A record that somebody changed since stays as it is and goes to a person. "+
			"If several tasks wrote to one record, undo the newest task first. "+
			"Each write is undone at most once, and the undo cannot itself be undone.", access.Compensate),
	staticTool[intentResult]("undo_action", "Undo one write", writes(true), undoAction,
		"Take back one write and keep the task open. If a person or another task changed the record since, it stays as it is and goes to a person. "+
			"A write is undone at most once, and the undo cannot itself be undone.", access.Compensate),
	staticTool[taskResult]("complete_task", "Complete a task", writes(false), completeTask,
		"Declare that a task's work stands. After this it takes no more writes, and only an owner can undo it.", access.Act, access.Resolve),
	{name: "start_saga", offered: func(c service.Catalogue) bool { return len(c.Sagas) > 0 }, describe: describeSagas, run: withArguments(startSaga)},
}

// staticTool makes a tool that is offered to whoever holds one of the permissions.
func staticTool[Result, Arguments any](name, title string, hints *mcp.ToolAnnotations, run func(context.Context, *requestHandler, Arguments) (result, error), about string, needs ...access.Permission) tool {
	description := &mcp.Tool{Name: name, Title: title, Description: about, Annotations: hints, InputSchema: schemaOf[Arguments](), OutputSchema: schemaOf[Result]()}
	return tool{
		name: name, run: withArguments(run),
		offered:  func(c service.Catalogue) bool { return slices.ContainsFunc(needs, c.MaySome) },
		describe: func(service.Catalogue) *mcp.Tool { return description },
	}
}

var sagaSchema, taskResultSchema = schemaOf[sagaArguments](), schemaOf[taskResult]()

func describeSagas(c service.Catalogue) *mcp.Tool {
	about := []string{"Run a fixed series of writes as a new task. If a step fails, the earlier ones are undone or go to a person. The sagas:"}
	var names []string
	for _, saga := range c.Sagas {
		line := strings.TrimSpace(fmt.Sprintf("- %s: %s", saga.Name, saga.Description))
		if saga.InputSchema != nil {
			line += " Input schema: " + string(saga.InputSchema)
		}
		about, names = append(about, line), append(names, saga.Name)
	}
	return &mcp.Tool{
		Name: "start_saga", Title: "Start a saga", Description: strings.Join(about, "\n"), Annotations: writes(true),
		InputSchema: edit(sagaSchema, jsonvalue.Must(names), "properties", "saga", "enum"), OutputSchema: taskResultSchema,
	}
}

// need refuses an id that was left out, which the service would only fail to find.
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
	if err := cmp.Or(need("task", in.Task), checkSelection(in.Actions)); err != nil {
		return nil, err
	}
	call := h.requestMeta(in.RequestID, append([]string{"undo_task", string(h.caller.Subject), in.Task, in.Reason, in.Digest}, in.Actions...)...)
	out, err := h.Service.CompensateTask(ctx, call, in.Task, model.CompensationRequest{Reason: in.Reason, Actions: in.Actions, Digest: in.Digest})
	return showTask(out.Value, 0, out.Replayed), err
}

func undoAction(ctx context.Context, h *requestHandler, in undoActionArguments) (result, error) {
	if err := need("action", in.Action); err != nil {
		return nil, err
	}
	request := model.IntentRequest{Action: in.Action, Reason: in.Reason, Compensation: in.Compensation, Input: json.RawMessage(in.Input)}
	call := h.requestMeta(in.RequestID, "undo_action", string(h.caller.Subject), in.Action, in.Reason, in.Compensation, string(jsonvalue.Canonical(request.Input)))
	out, err := h.Service.CreateIntent(ctx, call, request)
	// A retry with a reworded reason is still a retry, so return the state of the existing undo.
	if r := refusal.As(err); r != nil && r.Code == "intent_exists" && in.Compensation == "" && in.Input == nil {
		out.Value, err = h.Service.GetIntent(ctx, h.caller, r.Intent)
		out.Replayed = true
	}
	return showIntent(out), err
}

func completeTask(ctx context.Context, h *requestHandler, in taskArguments) (result, error) {
	if err := need("task", in.Task); err != nil {
		return nil, err
	}
	task, err := h.Service.CompleteTask(ctx, h.caller, in.Task)
	return showTask(task, 0, false), err
}

func startSaga(ctx context.Context, h *requestHandler, in sagaArguments) (result, error) {
	out, err := h.Service.StartSaga(ctx, h.requestMeta(in.RequestID, "saga", in.Task), model.SagaRequest{Saga: in.Saga, Task: in.Task, Input: json.RawMessage(in.Input)})
	if r := refusal.As(err); r != nil && r.Code == "key_reused" && in.RequestID == "" {
		return nil, refusal.New(refusal.Conflict, "task_exists", "Task %q already ran a saga with other arguments. Nothing new was started.", in.Task).
			In("task").Try("Call get_task to see what it did. Only if you mean a second run, name a new task.")
	}
	return showTask(out.Value, 0, out.Replayed), err
}
