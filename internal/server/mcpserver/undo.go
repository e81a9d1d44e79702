package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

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
		Description: "Take back one write. The task takes further writes, but reads `compensated` while none stands, and then needs no completing. " +
			"If a person or another task changed the record since, it stays as it is and goes to a person. " +
			"A write is undone at most once, and the undo cannot itself be undone.",
	}
}

func undoAction(ctx context.Context, h *requestHandler, in undoActionArguments) (result, error) {
	if err := cmp.Or(need("action", in.Action), checkNoMarker(in.Input, h.catalogue.Systems...)); err != nil {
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
	meta, err := h.Service.KeyedUndo(ctx, h.request(in.RequestID, "undo_action", string(h.caller.Subject), in.Action, in.Reason, in.Compensation, string(jsonvalue.Canonical(request.Input))))
	if err != nil {
		return nil, err
	}
	out, err := h.Service.CreateIntent(ctx, meta, request)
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
