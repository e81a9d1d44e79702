package server

import (
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/guard"
	"example.com/guard/internal/server/apidocs"
	"example.com/guard/internal/server/mcpserver"
)

func (rep *Replica) mountMCP(r chi.Router) error {
	mcpserver.Mount(r, mcpserver.Options{
		Service: rep.service, Admission: rep.admission, Log: rep.log, Version: rep.opts.Version,
		Issuer: rep.cfg.Auth.Issuer, Origin: rep.origin, Public: rep.cfg.PublicURL != "",
	})
	r.Method(http.MethodGet, "/docs", apidocs.Handler(guard.OpenAPI, rep.admission.Fail))
	return nil
}

// origin returns the URL at which a request's caller reaches the guard. The listener's own address may be unreachable
// for callers, as behind a port mapping.
func (rep *Replica) origin(r *http.Request) string {
	if rep.cfg.PublicURL != "" {
		return strings.TrimRight(rep.cfg.PublicURL, "/")
	}
	return "http://" + r.Host
}
