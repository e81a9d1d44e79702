package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

// act makes a write, or tells how its first call stands.
func (h *requestHandler) act(ctx context.Context, a *connector.Action, in actionArguments) (result, error) {
	if err := checkNoMarker(in.Input, a.System); err != nil {
		return nil, err
	}
	request := model.ActionRequest{
		Task: in.Task, Step: cmp.Or(in.Step, a.Name), Type: string(a.Type),
		Input: json.RawMessage(in.Input), ExpectedVersion: in.ExpectedVersion, DependsOn: in.DependsOn,
		Metadata: h.host.Metadata, OnBehalfOf: h.host.OnBehalfOf,
	}
	parts := []string{"action", request.Task, request.Step, request.Type}
	call := h.request(in.RequestID, parts...)
	if call.Derived && h.host.task != "" {
		if in.Input == nil {
			request.Input = json.RawMessage("{}")
		}
		// depends_on does not change what is written, so a call that differs only there is refused, not written again.
		former := call.Key
		call = h.Service.Keyed(h.request("", slices.Concat(parts, service.Content(a.System, request), []string{string(h.caller.Subject)})...))
		call.Former = former
	}
	out, err := h.Service.Act(ctx, call, request)
	if r := refusal.As(err); r != nil && r.Code == "key_reused" && call.Derived {
		return nil, refusal.New(refusal.Invalid, "step_reused", "Step %q of task %q was already called with other arguments or for another person, as action %q. Nothing new was written.", request.Step, request.Task, out.ID).
			In("step").Try("Call get_task to see what that action did. Only if you mean a second, separate write, call again with a new step.")
	} else if err != nil {
		return nil, err
	}
	r := showAction(out)
	switch ended := !out.TaskEnded.IsZero(); {
	case ended && call.Derived && !out.Undone:
		r = r.refusedAs(h.refused(ctx, out.EndedRefusal()))
	case ended:
		r.Next = h.host.advise(repeatedAfterEnd(out.Task, out.TaskEnded)) + " " + r.Next
	case out.Undone:
		r.Next = "Nothing was written now. " + r.Next + " To make it again, call with a new step."
	// Where the step alone tells writes apart, a caller who names it has said which write it means.
	case out.Ambiguous && call.Derived && (in.Step == "" || h.host.task != ""):
		r = r.refusedAs(h.refused(ctx, out.AmbiguousRefusal("step")))
	case out.Superseded:
		r.Next = "Nothing was written now. This is an earlier call's result, and its write has since been changed or asked to be undone, so do not rely on its values; a new write needs a new step."
	case out.Replayed && call.Derived:
		r.Next = apiToToolTerms.Replace(out.ReplayNext("step"))
	case out.Replayed:
		r.Next = apiToToolTerms.Replace(out.ReplayNext("request_id"))
	}
	return r, nil
}
