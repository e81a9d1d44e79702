package mcpserver

import (
	"cmp"
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/access"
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
	if standing, err := h.Service.StandingOf(ctx, h.caller, in.Task); err != nil || standing.Empty && in.Actions == nil {
		empty := emptyTask(in.Task, "there is nothing to undo")
		return previewResult{State: empty.State, advice: empty.advice}, err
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
	meta, err := h.Service.KeyedUndo(ctx, h.request(in.RequestID, append([]string{"undo_task", string(h.caller.Subject), in.Task, in.Reason, in.Digest}, in.Actions...)...))
	if err != nil {
		return nil, err
	}
	out, err := h.Service.CompensateTask(ctx, meta, in.Task, model.CompensationRequest{Reason: in.Reason, Actions: in.Actions, Digest: in.Digest})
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

func completeTask(ctx context.Context, h *requestHandler, in taskArguments) (result, error) {
	if err := need("task", in.Task); err != nil {
		return nil, err
	}
	before, err := h.Service.StandingOf(ctx, h.caller, in.Task)
	if err != nil || before.Empty {
		return emptyTask(in.Task, "nothing was completed"), err
	}
	task, err := h.Service.CompleteTask(ctx, h.caller, in.Task, service.DefaultWait)
	if r := refusal.As(err); r != nil && r.Code == "task_compensating" {
		// Its writes were undone one by one, and nobody asked to undo the task.
		if now, _ := h.Service.StandingOf(ctx, h.caller, in.Task); now.Ended.IsZero() {
			if undone, _ := h.Service.GetTask(ctx, h.caller, in.Task); undone.State == model.TaskStateCompensated {
				undone.Next = "Every write of this task has been undone, so there is nothing to complete. Do not report its work as done."
				return showTask(undone, 0, false), nil
			}
		}
	}
	return h.showAfter(before, service.Started[model.Task]{Value: task, Settled: true, Replayed: !before.Ended.IsZero()}), err
}
