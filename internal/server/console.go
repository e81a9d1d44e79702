package server

import (
	"context"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/server/console"
	"example.com/guard/internal/service"
)

func (rep *Replica) mountConsole(r chi.Router) error {
	return console.Mount(r, rep.service, rep.admission, rep.cfg, rep.PublicURL(), rep.log)
}

// LoginLink returns a link that signs id in to the console, once.
func (rep *Replica) LoginLink(ctx context.Context, id access.Identity) (string, error) {
	secret, err := service.IssueLink(ctx, rep.store, id)
	if err != nil {
		return "", err
	}
	return console.LinkURL(rep.PublicURL(), secret), nil
}
