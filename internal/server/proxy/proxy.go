// Package proxy lets a system's own SDK work through the guard, so that an agent needs only another base URL. A
// request that matches an action's route is executed as that action, a declared read passes through, and anything else
// is refused. [Mount] adds /v1/proxy/{system} to a router.
package proxy

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/admission"
	"example.com/guard/internal/service"
	"example.com/guard/internal/wire"
)

const prefix = "/v1/proxy/"

// The router rejects unregistered methods, and they must be registered before any route is added.
func init() {
	for method := range strings.FieldsSeq("MERGE QUERY SEARCH REPORT PROPFIND PROPPATCH MKCOL MKCALENDAR COPY MOVE") {
		chi.RegisterMethod(method)
	}
}

type proxy struct {
	service   *service.Service
	admission *admission.Controller
	origin    func(*http.Request) string
}

// Mount adds the proxy to the router. origin gives the URL at which a request's caller reaches the guard.
func Mount(router chi.Router, s *service.Service, controller *admission.Controller, origin func(*http.Request) string) {
	p := proxy{service: s, admission: controller, origin: origin}
	router.With(middleware.SetHeader(answerHeader, fromGuard), controller.Admit).HandleFunc(prefix+"*", func(w http.ResponseWriter, r *http.Request) {
		if err := p.serve(w, r); err != nil {
			controller.Fail(w, r, err)
		}
	})
}

// exchange is one request on its way through.
type exchange struct {
	w     http.ResponseWriter
	r     *http.Request
	relay *service.Relay
	in    *connector.Incoming
	links links
}

func (p proxy) serve(w http.ResponseWriter, r *http.Request) error {
	ctx, caller := r.Context(), admission.Caller(r.Context())
	name, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), prefix), "/")
	relay, err := p.service.Relay(ctx, caller, wire.SystemName(name))
	if err != nil {
		return err
	}
	in := &connector.Incoming{Tenant: caller.Tenant, Task: wire.TaskID(r.Header.Get(admission.TaskHeader)), Method: r.Method, Header: r.Header}
	if in.Path, err = connector.PlainPath("/" + rest); err != nil {
		return refusal.New(refusal.Malformed, "invalid_path", "The path is refused: %v.", err)
	}
	if in.Query, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		return refusal.New(refusal.Malformed, "invalid_parameter", "The query cannot be read: %v.", err)
	}
	// An SDK may insist on a key in the query. The guard sends its own.
	maps.DeleteFunc(in.Query, func(name string, _ []string) bool { return isCredential(relay.System, name) })
	if in.Body, err = p.body(w, r); err != nil {
		return err
	}
	x := exchange{w: w, r: r, relay: relay, in: in, links: links{system: relay.System, proxy: p.origin(r) + prefix + name, path: "/" + rest}}
	action, read, refused := match(relay.System, in)
	switch {
	case refused != nil:
		return p.service.Deny(ctx, caller, refused)
	case action != nil:
		return x.write(action)
	default:
		return x.read(read)
	}
}

func (p proxy) body(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if cmp.Or(r.Header.Get("Content-Encoding"), "identity") != "identity" {
		return nil, refusal.New(refusal.Malformed, "body_compressed", "The body is compressed.").In("Content-Encoding").Try("Turn off the SDK's compression of requests.")
	}
	if strings.Contains(strings.ToLower(r.Header.Get("Content-Type")), "json") {
		return p.admission.JSONBody(w, r)
	}
	body, err := p.admission.Body(w, r)
	if _, isJSON := connector.JSONBody(body); isJSON {
		err = p.admission.CheckDepth(body)
	}
	return body, err
}

func (x exchange) read(read *connector.Read) error {
	request, err := read.Request(x.in)
	if err != nil {
		return refusal.New(refusal.Invalid, "route_mismatch", "The read %s %s does not fit this request: %v.", read.Method, read.Path, err).Try("Leave it out, or have the connector list it.")
	}
	response, err := x.relay.Read(x.r.Context(), request)
	if err == nil {
		x.respond(fromSystem, response)
	}
	return err
}
