package server

import (
	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/server/proxy"
)

func (a *App) mountProxy(r chi.Router) error {
	proxy.Mount(r, a.service, a.gate, a.origin)
	return nil
}
