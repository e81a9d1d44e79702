package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

// say prints one line of an example.
func (r *runner) say(who, format terminal.Text, values ...any) {
	const column = len("inventory  ")
	r.Screen.Say("   %s%s%s", terminal.Dim(who), strings.Repeat(" ", column-len(who)), terminal.Format(format, values...))
}

// margin lines a table up with what say prints.
const margin = "              "

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s is %v, not %v", what, got, want)
	}
	return nil
}

// await reads something until it is ready. The example's time limit bounds it.
func await[T any](ctx context.Context, what string, get func() (*http.Response, error), ready func(T) bool) (value T, err error) {
	err = remote.Poll(ctx, func() (bool, error) {
		value, err = remote.Read[T](get()) //nolint:bodyclose // Read closes it.
		return err == nil && ready(value), err
	})
	if err != nil {
		err = fmt.Errorf("waiting for %s: %w", what, err)
	}
	return value, err
}

func settled(state model.State) bool {
	return state != model.StatePending && state != model.StateUnknown
}

// act has the agent make a write that must succeed. It is undone before the writes that it builds on.
func (r *runner) act(ctx context.Context, task, step, actionType, input string, buildsOn ...string) (model.Action, error) {
	id := step + "-" + task
	request := model.ActionRequest{Task: task, Step: step, Type: actionType, Input: json.RawMessage(input), DependsOn: new(append([]string{}, buildsOn...))}
	action, err := await(ctx, "action "+id, func() (*http.Response, error) {
		return r.agent.CreateAction(ctx, &model.CreateActionParams{IdempotencyKey: id}, request) // a repeat has no second effect
	}, func(a model.Action) bool { return settled(a.State) })
	if err != nil {
		return action, err
	}
	return action, expect("action "+id, action.State, model.StateSucceeded)
}

func undoID(action model.Action) string { return "undo-" + action.Task }

// undo has the agent ask to undo a write, again and again under one key, until the answer is the wanted state.
// Any other final state is an error.
func (r *runner) undo(ctx context.Context, action model.Action, want model.State, handedOff bool) (model.Intent, error) {
	params := &model.CreateIntentParams{IdempotencyKey: undoID(action), Prefer: "respond-async"}
	intent, err := await(ctx, "intent "+params.IdempotencyKey, func() (*http.Response, error) {
		return r.agent.CreateIntent(ctx, params, model.IntentRequest{Action: action.ID, Reason: "A later step failed."})
	}, func(i model.Intent) bool {
		return settled(i.State) || i.State == want && (i.Handoff != "") == handedOff
	})
	if err != nil {
		return intent, err
	}
	return intent, expect("intent "+intent.ID, intent.State, want)
}

// task waits until the guard has done all it can for a task, which must then be in the wanted state.
func (r *runner) task(ctx context.Context, id string, want model.TaskState) (model.Task, error) {
	task, err := await(ctx, "task "+id, func() (*http.Response, error) { return r.agent.GetTask(ctx, id) }, remote.AtRest)
	if err != nil {
		return task, err
	}
	return task, expect("task "+id, task.State, want)
}

// handoff reads a handoff as its owner, once the record's diff is in it.
func (r *runner) handoff(ctx context.Context, id string) (model.Handoff, error) {
	return await(ctx, "handoff "+id, func() (*http.Response, error) { return r.owner.GetHandoff(ctx, id) },
		func(h model.Handoff) bool { return h.CurrentVersion != "" })
}

// drawItems shows what became of each write of a task.
func (r *runner) drawItems(task model.Task) {
	table := new(terminal.Table)
	for _, item := range task.Items {
		why := terminal.Safe(item.Reason)
		if len(item.WaitingFor) > 0 {
			why = terminal.Format("Waits for %s.", terminal.Join(item.WaitingFor))
		}
		table.Row(item.Step, item.Object, terminal.State(item.Result), terminal.Dim(why))
	}
	r.Screen.Table(margin, table)
}

func expectResults(task model.Task, want ...model.Result) error {
	var got []model.Result
	for _, item := range task.Items {
		got = append(got, item.Result)
	}
	return expect("the list of results of task "+task.ID, terminal.Join(got), terminal.Join(want))
}
