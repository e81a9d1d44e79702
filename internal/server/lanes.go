package server

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/server/admission"
)

// laneOf names what a request may come to wait for: its system, saga or MCP tool where the request itself says so,
// and else its route. A malformed request may get any lane, since it is refused at once.
func laneOf(r *http.Request, body []byte) admission.Lane {
	var named struct {
		Type, Saga string
		Params     struct{ Name string }
	}
	route := chi.RouteContext(r.Context()).RoutePattern()
	switch route {
	case "/v1/proxy/*":
		system, _, _ := strings.Cut(chi.URLParam(r, "*"), "/")
		return admission.Lane("system " + system)
	case "/v1/actions", "/v1/sagas", "/mcp":
		_ = json.Unmarshal(body, &named)
	}
	if system, _, found := strings.Cut(named.Type, "."); found {
		return admission.Lane("system " + system)
	}
	return admission.Lane(r.Method + " " + route + " " + cmp.Or(named.Saga, named.Params.Name))
}
