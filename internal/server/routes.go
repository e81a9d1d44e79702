package server

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"example.com/guard"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/rest"
)

func (rep *Replica) routes(observe func(http.Handler) http.Handler) (http.Handler, error) {
	rep.admission.LaneOf = laneOf
	r := chi.NewRouter()
	r.Use(observe)
	r.NotFound(func(w http.ResponseWriter, req *http.Request) {
		rep.admission.Fail(w, req, refusal.New(refusal.NotFound, "no_route", "There is no such route.").Try("See /openapi.yaml."))
	})
	r.MethodNotAllowed(func(w http.ResponseWriter, req *http.Request) {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			if r.Match(chi.NewRouteContext(), method, req.URL.EscapedPath()) {
				w.Header().Add("Allow", method)
			}
		}
		rep.admission.Fail(w, req, refusal.New(refusal.NotAllowed, "method_not_allowed", "This route does not take %s.", req.Method).Try("See /openapi.yaml."))
	})
	r.Get("/healthz", func(w http.ResponseWriter, _ *http.Request) { text(w, "text/plain", []byte("ok\n")) })
	r.Get("/readyz", rep.ready)
	r.Get("/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) { text(w, "application/yaml", guard.OpenAPI) })
	if err := cmp.Or(rest.Mount(r, rep.service, rep.admission, rep.log), rep.mountMetrics(r), rep.mountConsole(r), rep.mountMCP(r), rep.mountProxy(r)); err != nil {
		return nil, err
	}
	if rep.opts.Wrap != nil {
		return rep.opts.Wrap(r), nil
	}
	return r, nil
}

func text(w http.ResponseWriter, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(body)
}

func (rep *Replica) ready(w http.ResponseWriter, r *http.Request) {
	const pingTimeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(r.Context(), pingTimeout)
	defer cancel()
	switch {
	case rep.running.Err() != nil:
		rep.admission.Fail(w, r, refusal.New(refusal.Unavailable, "stopping", "This replica is stopping."))
	case rep.store.Ping(ctx) != nil:
		rep.admission.Fail(w, r, refusal.New(refusal.Unavailable, "database_unavailable", "The guard cannot reach its database, or cannot write to it."))
	default:
		text(w, "text/plain", []byte("ok\n"))
	}
}
