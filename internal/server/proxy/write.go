package proxy

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/admission"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

// The headers that a caller adds.
const (
	taskHeader = "Guard-Task"
	stepHeader = "Guard-Step"
	keyHeader  = "Idempotency-Key"
)

func (x exchange) write(action *connector.Action) error {
	routed, err := action.Route.Read(x.in)
	if err != nil {
		return refusal.New(refusal.Invalid, "route_mismatch", "The route of %s does not fit this request: %v. Nothing was sent.", action.Type, err).
			Try("Change the request, or have the connector's `route` use or `ignore` that part.")
	}
	request := model.ActionRequest{
		Task: string(x.in.Task), Step: cmp.Or(x.r.Header.Get(stepHeader), action.Name), Type: string(action.Type),
		Input: routed.Input, ExpectedVersion: routed.ExpectedVersion,
	}
	meta := service.RequestMeta{Caller: admission.Caller(x.r.Context()), Wait: admission.Wait(strings.Join(x.r.Header.Values("Prefer"), ","), service.DefaultWait)}
	var byContent bool
	meta.Key, byContent = x.requestID(request, routed.Key)
	out, err := x.relay.Write(x.r.Context(), meta, request)
	const secondWrite = "If this is a new write, send it with a " + stepHeader + " of its own."
	if refused := refusal.As(err); refused != nil && refused.Code == "key_reused" && byContent {
		return refused.In(stepHeader).Try(secondWrite)
	}
	if err != nil {
		return err
	}
	x.describe(out)
	// After setting 3, then 2, a second request for 3 may be a late retry or a new write. Neither guess is safe.
	if byContent && out.Superseded {
		return refusal.New(refusal.Conflict, "repeat_ambiguous", "This request repeats action %q, which the task has since overwritten or undone. Nothing was sent.", out.ID).
			In(stepHeader).Try(secondWrite)
	}
	x.answer(action, request, out)
	return nil
}

// requestID returns the action's id, which must be the same for every retry. With no key from the caller,
// only the request's content can tell a retry.
func (x exchange) requestID(r model.ActionRequest, routeKey string) (id string, byContent bool) {
	if key := admission.Key(x.r.Header.Get(keyHeader)); key != "" {
		return key, false
	}
	parts := []string{string(x.in.Tenant), r.Task, r.Step, r.Type, routeKey}
	if routeKey == "" {
		// The id is shown, and a short secret could be guessed from its digest.
		input, _ := x.relay.System.Redact(jsonvalue.Canonical(r.Input))
		parts = append(parts, string(input), r.ExpectedVersion)
	}
	return "proxy-" + jsonvalue.Digest(parts), routeKey == ""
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
	for name, value := range headers {
		if value != "" {
			x.w.Header().Set(name, value)
		}
	}
	if out.Replayed {
		x.w.Header().Set("Idempotent-Replayed", "true")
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
