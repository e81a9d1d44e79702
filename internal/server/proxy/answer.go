package proxy

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/service"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// answerHeader names the source of a response.
const (
	answerHeader = "Guard-Answer"
	fromSystem   = "system"
	fromEvidence = "recovered"
	fromGuard    = "guard"
)

// actionProblem is a problem about an action that was recorded.
type actionProblem struct {
	model.Problem
	Action string      `json:"action"`
	State  model.State `json:"state"`
}

// heldWrite is the body of the one 2xx that does not mean that the system has the write.
type heldWrite struct {
	Action  string        `json:"action"`
	State   model.State   `json:"state"`
	HeldFor model.HeldFor `json:"held_for"`
	Detail  string        `json:"detail"`
	Next    string        `json:"next"`
	Handoff string        `json:"handoff,omitempty"`
}

func (x exchange) answer(action *connector.Action, request model.ActionRequest, out service.Relayed) {
	switch {
	case out.Answer != nil:
		x.respond(fromSystem, replay(out.Answer))
	case out.State == model.StateSucceeded:
		x.respond(fromEvidence, x.recovered(action, out))
	case out.State == model.StateHeld:
		body := heldWrite{Action: out.ID, State: out.State, HeldFor: out.HeldFor, Detail: "Nothing was sent yet: the guard holds this write.", Next: out.Next, Handoff: out.Handoff}
		x.respond(fromGuard, wire.Response{Status: http.StatusAccepted, Header: http.Header{"Content-Type": {"application/json"}}, Body: jsonvalue.Must(body)})
	default:
		status, header := statusOf(out.State, request), http.Header{"Content-Type": {"application/problem+json"}}
		if status == http.StatusGatewayTimeout {
			header.Set("Retry-After", "1")
		}
		problem := model.Problem{
			Type: "about:blank", Title: http.StatusText(status), Status: status, Code: string(out.State),
			Detail: cmp.Or(out.Reason, "The write has no result yet."), Remedy: out.Next, Handoff: out.Handoff,
		}
		x.respond(fromGuard, wire.Response{Status: status, Header: header, Body: jsonvalue.Must(actionProblem{problem, out.ID, out.State})})
	}
}

func replay(receipt *wire.Receipt) wire.Response {
	response := wire.Response{Status: receipt.Status, Header: http.Header{}, Body: receipt.Body}
	for name, value := range receipt.Headers {
		response.Header.Set(name, value)
	}
	var text string
	if receipt.Text && json.Unmarshal(receipt.Body, &text) == nil {
		response.Body = []byte(text)
	}
	return response
}

// recovered stands in for a reply that was lost: the record, as the evidence has it.
func (x exchange) recovered(action *connector.Action, out service.Relayed) wire.Response {
	response := wire.Response{Status: action.Route.RecoveredStatus, Header: http.Header{}}
	if response.Status != http.StatusNoContent {
		response.Header.Set("Content-Type", "application/json")
		response.Body = jsonvalue.Must(out.Record)
		// A lookup of the current record leaves no fields, but the SDK needs the new record's id from the body.
		if len(out.Record) == 0 && out.Evidence != nil {
			if now, ok := x.readBack(action.Object, out.Evidence.Object); ok {
				response.Header["Content-Type"], response.Body = now.Header["Content-Type"], now.Body
			}
		}
	}
	if out.Evidence != nil && strings.HasSuffix(out.Evidence.Version, `"`) {
		response.Header.Set("ETag", out.Evidence.Version)
	}
	return response
}

func (x exchange) readBack(object *connector.Object, id string) (wire.Response, bool) {
	vars := wire.Vars{Tenant: x.in.Tenant, Task: x.in.Task, Object: wire.ObjectID(id)}
	request, err := object.RenderRead(vars)
	if err != nil {
		return wire.Response{}, false
	}
	response, err := x.relay.Read(x.r.Context(), request)
	return response, err == nil && object.Interpret(vars, response).Outcome == wire.Applied
}

// droppedHeaders are the headers that are about the guard's own connection, or that a client would apply to the guard's origin.
var droppedHeaders = []string{
	"Connection", "Keep-Alive", "Transfer-Encoding", "Te", "Trailer", "Upgrade", "Content-Length", "Content-Encoding", "Content-Md5", "Content-Digest", "Date",
	"Www-Authenticate", "Proxy-Authenticate", "Strict-Transport-Security", "Alt-Svc", "Clear-Site-Data", "Refresh", "Idempotent-Replayed",
}

func (x exchange) respond(source string, response wire.Response) {
	header := x.w.Header()
	for name, values := range response.Header {
		if slices.Contains(droppedHeaders, name) || strings.HasPrefix(name, "Guard-") || strings.HasPrefix(name, "Access-Control-") {
			continue
		}
		header.Del(name)
		for _, value := range values {
			if value, ok := x.links.header(name, value); ok {
				header.Add(name, value)
			}
		}
	}
	header.Set(answerHeader, source)
	// The console shares this origin, so a system's page must not run in it. A cached response would skip the grant check.
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	x.w.WriteHeader(response.Status)
	_, _ = x.w.Write(x.links.body(response.Body)) // the caller is gone, or the status allows no body
}
