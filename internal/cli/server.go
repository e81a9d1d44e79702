package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/gcpacer"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/server"
	"example.com/guard/internal/wire"
)

type serverCommands struct {
	Serve   serveCommand   `cmd:"" help:"Run the guard. SIGHUP, or saving a file, reloads connectors and sagas."`
	Migrate migrateCommand `cmd:"" help:"Bring the database to the newest schema, and exit."`
	Token   tokenCommand   `cmd:"" help:"Print a token signed with the configuration's hs256_secret."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

type serveCommand struct {
	configFlag
	dataDirFlag
}

// strongSecret is the length in bytes that RFC 7518 asks of an HS256 key.
const strongSecret = 32

func (c *serveCommand) Run(ctx context.Context, p *Process) error {
	cfg, err := c.load(p)
	if err != nil {
		return err
	}
	log := server.NewLogger(p.Stderr, cfg.Log)
	if n := len(cfg.Auth.HS256Secret); n > 0 && n < strongSecret {
		log.Warn("hs256_secret is short enough to guess; use 32 random bytes or more")
	}
	gcpacer.Tune()
	hangup := make(chan os.Signal, 1)
	signal.Notify(hangup, syscall.SIGHUP)
	defer signal.Stop(hangup)
	guard, err := server.Start(ctx, server.Options{Config: cfg, Env: p.Env, DataDir: c.DataDir, Log: log, Version: p.Version})
	if err != nil {
		return err
	}
	log.Info("serving", "url", guard.URL(), "version", p.Version)
	for {
		select {
		case <-hangup:
			_ = guard.Reload() // it logs
		case <-ctx.Done():
			log.Info("stopping")
			guard.Stop()
			return nil
		}
	}
}

// identityFlags name a caller.
type identityFlags struct {
	Sub    access.Subject `required:"" aliases:"subject" placeholder:"NAME" help:"The subject."`
	Tenant wire.Tenant    `required:"" placeholder:"NAME" help:"The tenant."`
	Groups []string       `aliases:"group" placeholder:"NAME" help:"The subject's groups."`
}

func (f identityFlags) identity() access.Identity {
	return access.Identity{Tenant: f.Tenant, Subject: f.Sub, Groups: f.Groups}
}

type tokenCommand struct {
	configFlag
	identityFlags
	TTL    time.Duration `default:"1h" help:"How long the token lasts."`
	Claims []string      `name:"claim" sep:"none" placeholder:"NAME=VALUE" help:"A further claim, as text. Connectors see those in auth.template_claims."`
}

func (c *tokenCommand) Validate() error {
	if c.TTL < time.Second {
		return errors.New("--ttl must be a second or more")
	}
	return nil
}

// claims refuses a name that the token has anyway, because signing would pass over its value.
func (c *tokenCommand) claims(names config.Claims) (wire.Fields, error) {
	taken, claims := []string{"iss", "aud", "iat", "nbf", "exp", names.Subject, names.Tenant, names.Groups}, wire.Fields{}
	for _, claim := range c.Claims {
		switch name, value, paired := strings.Cut(claim, "="); {
		case !paired || name == "":
			return nil, fmt.Errorf("--claim %q is not NAME=VALUE", claim)
		case slices.Contains(taken, name) || claims[name] != nil:
			return nil, fmt.Errorf("--claim cannot set %q: the configuration or another flag does", name)
		default:
			claims[name] = jsonvalue.Must(value)
		}
	}
	return claims, nil
}

func (c *tokenCommand) Run(p *Process) error {
	cfg, err := c.load(p)
	if err != nil {
		return err
	}
	id := c.identity()
	if id.Claims, err = c.claims(cfg.Auth.Claims); err != nil {
		return err
	}
	token, err := jwt.Sign(cfg.Auth, id, c.TTL)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(p.Stdout, token)
	return err
}

type versionCommand struct{}

func (*versionCommand) Run(p *Process) error {
	_, err := fmt.Fprintf(p.Stdout, "guard %s (%s, %s/%s)\n", p.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
