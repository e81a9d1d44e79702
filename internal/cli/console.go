package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server/console"
	"example.com/guard/internal/service"
	"example.com/guard/internal/store"
)

type consoleCommands struct {
	Console consoleCommand `cmd:"" help:"Print a link that signs one person in to the console, once."`
}

type consoleCommand struct {
	configFlag
	dataDirFlag
	identityFlags
	URL string `placeholder:"URL" help:"Where the person reaches the guard (default: public_url, else the listen address)."`
}

func (c *consoleCommand) Run(ctx context.Context, p *Process) error {
	cfg, err := c.load(p)
	if err != nil {
		return err
	}
	base, err := c.baseURL(cfg)
	if err != nil {
		return err
	}
	return c.attach(ctx, cfg, func(pool *pgxpool.Pool) error {
		s, err := store.Open(ctx, pool)
		if err != nil {
			return fmt.Errorf("the database is not ready; run `guard serve` or `guard migrate` first: %w", err)
		}
		secret, err := service.IssueLink(ctx, s, c.identity())
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(p.Stdout, console.LinkURL(base, secret))
		return err
	})
}

func (c *consoleCommand) baseURL(cfg *config.Config) (string, error) {
	if c.URL != "" {
		if u, err := url.Parse(c.URL); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
			return "", errors.New("--url must begin with http:// or https://")
		}
		return strings.TrimRight(c.URL, "/"), nil
	}
	if cfg.PublicURL != "" {
		return cfg.PublicURL, nil
	}
	host, port, _ := net.SplitHostPort(cfg.Listen) // loading has checked it
	if port == "0" {
		return "", errors.New("the configuration names no port; give the guard's address with --url")
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port), nil
}
