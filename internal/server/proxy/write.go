package proxy

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/admission"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

// The headers that a caller adds, beside those that MCP takes too.
const (
	stepHeader = "Guard-Step"
	keyHeader  = "Idempotency-Key"
)

func (x exchange) write(action *connector.Action) error {
	routed, err := action.Route.Read(x.in)
	if err != nil {
		return refusal.New(refusal.Invalid, "route_mismatch", "The route of %s does not fit this request: %v. Nothing was sent.", action.Type, err).
			Try("Change the request, or have the connector's `route` use or `ignore` that part.")
	}
	origin, err := admission.OriginOf(x.r.Header)
	if err != nil {
		return err
	}
	request := model.ActionRequest{
		Task: string(x.in.Task), Step: cmp.Or(x.r.Header.Get(stepHeader), action.Name), Type: string(action.Type),
		Input: routed.Input, ExpectedVersion: routed.ExpectedVersion, Metadata: origin.Metadata, OnBehalfOf: origin.OnBehalfOf,
	}
	call := x.call(request, routed.Key)
	byContent := call.Derived && routed.Key == ""
	if byContent {
		call = x.relay.Keyed(call)
	}
	out, err := x.relay.Write(x.r.Context(), call, request)
	if refused := refusal.As(err); refused != nil && refused.Code == "key_reused" && byContent {
		return refused.In(stepHeader).Try("If this is a new write, send it with a %s of its own.", stepHeader)
	}
	if err != nil {
		return err
	}
	if out.Replayed && call.Derived {
		out.Next = out.ReplayNext(stepHeader)
	} else if out.Replayed {
		out.Next = out.ReplayNext(keyHeader)
	}
	x.describe(out)
	switch {
	case byContent && out.Ambiguous:
		return out.AmbiguousRefusal(stepHeader)
	// The outcome of a write that waits for its task's end can only be asked for after that.
	case byContent && !out.TaskEnded.IsZero() && action.Hold == "":
		return out.EndedRefusal()
	}
	x.answer(action, request, out)
	return nil
}

// call gives the action's id, which must be the same for every retry. With no key from the caller, only the request's
// content can tell a retry.
func (x exchange) call(r model.ActionRequest, routeKey string) service.Call {
	c := service.Call{RequestMeta: service.RequestMeta{
		Caller: admission.Caller(x.r.Context()), Key: admission.Key(x.r.Header.Get(keyHeader)),
		Wait: admission.Wait(strings.Join(x.r.Header.Values("Prefer"), ","), service.DefaultWait),
	}}
	if c.Key != "" {
		return c
	}
	parts := []string{string(x.in.Tenant), r.Task, r.Step, r.Type, routeKey}
	if routeKey == "" {
		parts = append(parts, service.Content(x.relay.System, r)...)
	}
	c.Key, c.Derived = "proxy-"+jsonvalue.Digest(parts), true
	return c
}

// describe tells the caller about the action, whatever the answer is.
func (x exchange) describe(out service.Relayed) {
	headers := map[string]string{
		"Guard-Action": out.ID, "Guard-State": string(out.State), "Guard-Next": out.Next, "Guard-Handoff": out.Handoff,
		"Guard-Differs": headerList(out.Differs),
	}
	if out.Evidence != nil {
		headers["Guard-Object"] = out.Evidence.Object
	}
	if !out.TaskEnded.IsZero() {
		headers["Guard-Task-Ended"] = out.TaskEnded.UTC().Format(time.RFC3339)
	}
	for name, value := range headers {
		if value != "" {
			x.w.Header().Set(name, value)
		}
	}
	for name, set := range map[string]bool{"Idempotent-Replayed": out.Replayed, "Guard-Undone": out.Undone, "Guard-Superseded": out.Superseded} {
		if set {
			x.w.Header().Set(name, "true")
		}
	}
}

// headerList joins field names, which may hold any character, for a header.
func headerList(names []string) string {
	escaped := make([]string, len(names))
	for i, name := range names {
		escaped[i] = url.PathEscape(name)
	}
	return strings.Join(escaped, ", ")
}

// statusOf is the status of an action that has no answer from the system. None is a 2xx, which an SDK would take for success.
func statusOf(state model.State, request model.ActionRequest) int {
	switch {
	case state == model.StatePending || state == model.StateUnknown:
		return http.StatusGatewayTimeout
	case state == model.StateDenied:
		return http.StatusForbidden
	case state == model.StateFailed:
		return http.StatusFailedDependency
	case state == model.StateConflict && request.ExpectedVersion != "":
		return http.StatusPreconditionFailed
	default:
		return http.StatusConflict
	}
}
