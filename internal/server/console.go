package server

import (
	"context"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/server/console"
	"example.com/guard/internal/service"
)

func (a *App) mountConsole(r chi.Router) error {
	return console.Mount(r, a.service, a.cfg, a.PublicURL(), a.log)
}

// LoginLink returns a link that signs id in to the console, once.
func (a *App) LoginLink(ctx context.Context, id access.Identity) (string, error) {
	secret, err := service.IssueLink(ctx, a.store, id)
	if err != nil {
		return "", err
	}
	return console.LinkURL(a.PublicURL(), secret), nil
}
