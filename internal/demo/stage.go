package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/goccy/go-yaml"

	"example.com/guard/client"
	"example.com/guard/internal/access"
	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/embeddedpg"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/server"
	"example.com/guard/model"
)

const (
	// patience bounds a scene. One takes a few seconds at most, unless the machine is very busy.
	patience  = 3 * time.Minute
	tokenLife = 7 * 24 * time.Hour
	loopback  = "127.0.0.1"
	freePort  = loopback + ":0"
)

var (
	agentID = access.Identity{Tenant: inventory.Tenant, Subject: "agent-1", Groups: []string{"agents"}}
	ownerID = access.Identity{Tenant: inventory.Tenant, Subject: "owner-1", Groups: []string{"owners", "reservations", "logistics", "guard-admins"}}
)

// stage is what every story needs: a database, a folder of files, and a guard with an agent and an owner.
type stage struct {
	Options
	// dir holds the story's files, and database its tables. A real guard that shares the data directory sees neither.
	dir, database string
	// connectors and sagas are files in dir, and env has their variables.
	connectors, sagas []string
	env               map[string]string

	guard        *server.Replica
	agent, owner party
	// lastTask is the number of the newest task, of this run or an earlier one.
	lastTask int
	closers  []func()
}

// party is somebody who calls the guard.
type party struct {
	*client.Client
	token string
}

func (s *stage) later(closer func()) { s.closers = append(s.closers, closer) }

func (s *stage) close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
}

func (s *stage) open(ctx context.Context, story func(context.Context, *stage) (play, error)) (p play, err error) {
	// The port is held from the start: a bad --listen fails at once, and no business system can take it.
	port, err := s.reservePort(ctx)
	if err != nil {
		return p, fmt.Errorf("cannot listen: %w", err)
	}
	defer port.Close()
	if err := s.startDatabase(ctx); err != nil {
		return p, err
	}
	s.env = map[string]string{}
	if p, err = story(ctx, s); err != nil {
		return p, err
	}
	if err := s.startGuard(ctx, port); err != nil {
		return p, err
	}
	return p, cmp.Or(s.grant(ctx), s.findLastTask(ctx))
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

func (s *stage) reservePort(ctx context.Context) (net.Listener, error) {
	port, err := listen(ctx, cmp.Or(s.Listen, config.Default().Listen))
	if err != nil && s.Listen == "" {
		return listen(ctx, freePort)
	}
	return port, err
}

func (s *stage) startDatabase(ctx context.Context) (err error) {
	root, start := s.DataDir, embeddedpg.Start
	if root == "" {
		if root, err = os.MkdirTemp("", "guard-demo-"); err != nil {
			return err
		}
		s.later(func() { _ = os.RemoveAll(root) }) // only space is at stake
		start = embeddedpg.StartDisposable
	}
	server, err := start(ctx, root)
	if err != nil {
		return err
	}
	s.later(func() { _ = server.Stop() }) // all that was acknowledged is on disk, however it stops
	if s.database, err = server.EnsureDatabase(ctx, "demo_"+string(s.Story)); err != nil {
		return err
	}
	if s.dir, err = filepath.Abs(filepath.Join(root, string(s.Story))); err != nil {
		return err
	}
	return os.MkdirAll(s.dir, 0o700)
}

func (s *stage) path(name string) string { return filepath.Join(s.dir, name) }

func (s *stage) write(name string, text []byte) error { return os.WriteFile(s.path(name), text, 0o600) }

func (s *stage) lookup(name string) (string, bool) {
	value, ok := s.env[name]
	return value, ok
}

// startGuard writes a guard.yaml that needs no variable, so that `guard token` and `guard console` can use it too.
func (s *stage) startGuard(ctx context.Context, port net.Listener) error {
	address := *port.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = loopback
	}
	text, err := yaml.Marshal(yaml.MapSlice{
		{Key: "listen", Value: address.String()},
		{Key: "public_url", Value: "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port))},
		{Key: "database_url", Value: s.database},
		{Key: "shutdown_timeout", Value: "5s"},
		{Key: "auth", Value: map[string]string{"issuer": "guard-demo", "audience": "guard", "hs256_secret": rand.Text() + rand.Text()}},
		{Key: "connectors", Value: s.connectors},
		{Key: "sagas", Value: s.sagas},
	})
	if err = cmp.Or(err, s.write(configFile, text)); err != nil {
		return err
	}
	cfg, err := config.Load(s.path(configFile), s.lookup)
	if err = cmp.Or(err, port.Close()); err != nil {
		return err
	}
	if s.guard, err = server.Start(ctx, server.Options{Config: cfg, Env: s.lookup, Log: s.Log, Version: s.Version}); err != nil {
		return err
	}
	s.later(s.guard.Stop)
	if s.agent, err = newParty(cfg, agentID); err != nil {
		return err
	}
	s.owner, err = newParty(cfg, ownerID)
	return err
}

const configFile = "guard.yaml"

func newParty(cfg *config.Config, id access.Identity) (p party, err error) {
	if p.token, err = jwt.Sign(cfg.Auth, id, tokenLife); err == nil {
		p.Client, err = remote.New(cfg.PublicURL, p.token)
	}
	return p, err
}

// grant gives both parties their permissions, whatever was done to those in an earlier run.
func (s *stage) grant(ctx context.Context) error {
	for _, grant := range []model.Grant{
		{ID: "agents", Principal: "group:agents", Tasks: model.ReachOwn, Permissions: []model.Permission{model.PermissionRead, model.PermissionAct, model.PermissionCompensate}},
		{ID: "owners", Principal: "group:owners", Tasks: model.ReachAny, Permissions: []model.Permission{model.PermissionRead, model.PermissionCompensate, model.PermissionResolve}},
	} {
		grant.Systems = []string{"*"}
		if _, err := remote.Read[model.Grant](s.owner.PutGrant(ctx, grant.ID, grant)); err != nil { //nolint:bodyclose // Read closes it.
			return err
		}
	}
	suspended, err := remote.Read[model.SuspensionList](s.owner.ListSuspensions(ctx)) //nolint:bodyclose // Read closes it.
	for _, x := range suspended.Items {
		if subject := access.Subject(x.Subject); err == nil && (subject == agentID.Subject || subject == ownerID.Subject) {
			_, err = remote.Read[struct{}](s.owner.DeleteSuspension(ctx, x.Subject)) //nolint:bodyclose // Read closes it.
		}
	}
	return err
}

// findLastTask lets this run's tasks follow an earlier run's. The first of all is T-71.
func (s *stage) findLastTask(ctx context.Context) error {
	s.lastTask = 70
	for cursor := new(""); cursor != nil; {
		page, err := remote.Read[model.TaskList](s.owner.ListTasks(ctx, &model.ListTasksParams{Cursor: *cursor})) //nolint:bodyclose // Read closes it.
		if err != nil {
			return err
		}
		for _, task := range page.Items {
			var number int32
			if _, err := fmt.Sscanf(task.ID, taskFormat, &number); err == nil {
				s.lastTask = max(s.lastTask, int(number))
			}
		}
		cursor = page.NextCursor
	}
	return nil
}

const taskFormat = "T-%d"

func (s *stage) newTask() string {
	s.lastTask++
	return fmt.Sprintf(taskFormat, s.lastTask)
}
