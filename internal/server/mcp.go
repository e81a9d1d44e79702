package server

import (
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/guard"
	"example.com/guard/internal/server/apidocs"
	"example.com/guard/internal/server/mcpserver"
)

func (a *App) mountMCP(r chi.Router) error {
	mcpserver.Mount(r, mcpserver.Options{
		Service: a.service, Gate: a.gate, Log: a.log, Version: a.opts.Version,
		Issuer: a.cfg.Auth.Issuer, Origin: a.origin, Public: a.cfg.PublicURL != "",
	})
	r.Method(http.MethodGet, "/docs", apidocs.Handler(guard.OpenAPI, a.gate.Fail))
	return nil
}

// origin returns the URL at which a request's caller reaches the guard. The listener's own address may be
// none that a caller can use.
func (a *App) origin(r *http.Request) string {
	if a.cfg.PublicURL != "" {
		return strings.TrimRight(a.cfg.PublicURL, "/")
	}
	return "http://" + r.Host
}
