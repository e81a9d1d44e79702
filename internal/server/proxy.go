package server

import (
	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/server/proxy"
)

func (rep *Replica) mountProxy(r chi.Router) error {
	proxy.Mount(r, rep.service, rep.admission, rep.origin)
	return nil
}
