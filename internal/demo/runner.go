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
	// exampleTimeout bounds one example, which takes a few seconds at most unless the machine is very busy.
	exampleTimeout = 3 * time.Minute
	tokenLife      = 7 * 24 * time.Hour
	loopback       = "127.0.0.1"
	freePort       = loopback + ":0"
)

var (
	agentID = access.Identity{Tenant: inventory.Tenant, Subject: "agent-1", Groups: []string{"agents"}}
	ownerID = access.Identity{Tenant: inventory.Tenant, Subject: "owner-1", Groups: []string{"owners", "reservations", "logistics", "guard-admins"}}
	// operatorID starts the batch, because whoever asks for an undo may not decide its handoffs.
	operatorID = access.Identity{Tenant: inventory.Tenant, Subject: "operator-1", Groups: []string{"owners"}}
)

// runner has what every scenario needs: a database, a folder of files, and a guard with its callers.
type runner struct {
	Options
	// dir holds the scenario's files, and database its tables. A real guard that shares the data directory sees neither.
	dir, database string
	// connectors and sagas are files in dir, and env has their variables.
	connectors, sagas []string
	env               map[string]string

	config                 *config.Config
	guard                  *server.Replica
	agent, owner, operator caller
	// lastTask is the number of the newest task, of this run or an earlier one.
	lastTask int
	closers  []func()
}

// caller is an API client with its token.
type caller struct {
	*client.Client
	token string
}

func (r *runner) onClose(closer func()) { r.closers = append(r.closers, closer) }

func (r *runner) close() {
	for _, closer := range slices.Backward(r.closers) {
		closer()
	}
}

func (r *runner) open(ctx context.Context, setUp func(context.Context, *runner) (script, error)) (p script, err error) {
	// The port is reserved from the start: a bad --listen fails at once, and no business system can take it.
	port, err := r.reservePort(ctx)
	if err != nil {
		return p, fmt.Errorf("cannot listen: %w", err)
	}
	defer port.Close()
	if err := r.startDatabase(ctx); err != nil {
		return p, err
	}
	r.env = map[string]string{}
	if p, err = setUp(ctx, r); err != nil {
		return p, err
	}
	if err := r.startGuard(ctx, port); err != nil {
		return p, err
	}
	return p, cmp.Or(r.grant(ctx), r.findLastTask(ctx))
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

func (r *runner) reservePort(ctx context.Context) (net.Listener, error) {
	port, err := listen(ctx, cmp.Or(r.Listen, config.Default().Listen))
	if err != nil && r.Listen == "" {
		return listen(ctx, freePort)
	}
	return port, err
}

func (r *runner) startDatabase(ctx context.Context) (err error) {
	root, start := r.DataDir, embeddedpg.Start
	if root == "" {
		if root, err = os.MkdirTemp("", "guard-demo-"); err != nil {
			return err
		}
		r.onClose(func() { _ = os.RemoveAll(root) }) // a failure only wastes disk space
		start = embeddedpg.StartDisposable
	}
	server, err := start(ctx, root)
	if err != nil {
		return err
	}
	r.onClose(func() { _ = server.Stop() }) // committed data is on disk even if this fails
	if r.database, err = server.EnsureDatabase(ctx, "demo_"+string(r.Scenario)); err != nil {
		return err
	}
	if r.dir, err = filepath.Abs(filepath.Join(root, string(r.Scenario))); err != nil {
		return err
	}
	return os.MkdirAll(r.dir, 0o700)
}

func (r *runner) path(name string) string { return filepath.Join(r.dir, name) }

func (r *runner) write(name string, text []byte) error {
	return os.WriteFile(r.path(name), text, 0o600)
}

func (r *runner) lookup(name string) (string, bool) {
	value, ok := r.env[name]
	return value, ok
}

// startGuard writes a guard.yaml that needs no variable, so that `guard token` and `guard console` can use it too.
func (r *runner) startGuard(ctx context.Context, port net.Listener) error {
	address := *port.Addr().(*net.TCPAddr)
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host = loopback
	}
	text, err := yaml.Marshal(yaml.MapSlice{
		{Key: "listen", Value: address.String()},
		{Key: "public_url", Value: "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port))},
		{Key: "database_url", Value: r.database},
		{Key: "shutdown_timeout", Value: "5s"},
		{Key: "auth", Value: map[string]string{"issuer": "guard-demo", "audience": "guard", "hs256_secret": rand.Text() + rand.Text()}},
		{Key: "connectors", Value: r.connectors},
		{Key: "sagas", Value: r.sagas},
	})
	if err = cmp.Or(err, r.write(configFile, text)); err != nil {
		return err
	}
	cfg, err := config.Load(r.path(configFile), r.lookup)
	if err = cmp.Or(err, port.Close()); err != nil {
		return err
	}
	if r.guard, err = server.Start(ctx, server.Options{Config: cfg, Env: r.lookup, Log: r.Log, Version: r.Version}); err != nil {
		return err
	}
	r.config = cfg
	r.onClose(r.guard.Stop)
	if r.agent, err = newCaller(cfg, agentID); err != nil {
		return err
	}
	if r.operator, err = newCaller(cfg, operatorID); err != nil {
		return err
	}
	r.owner, err = newCaller(cfg, ownerID)
	return err
}

const configFile = "guard.yaml"

func newCaller(cfg *config.Config, id access.Identity) (p caller, err error) {
	if p.token, err = jwt.Sign(cfg.Auth, id, tokenLife); err == nil {
		p.Client, err = remote.New(cfg.PublicURL, p.token)
	}
	return p, err
}

// grant gives the callers their permissions, whatever was done to those in an earlier run.
func (r *runner) grant(ctx context.Context) error {
	for _, grant := range []model.Grant{
		{ID: "agents", Principal: "group:agents", Tasks: model.ReachOwn, Permissions: []model.Permission{model.PermissionRead, model.PermissionAct, model.PermissionCompensate}},
		{ID: "owners", Principal: "group:owners", Tasks: model.ReachAny, Permissions: []model.Permission{model.PermissionRead, model.PermissionCompensate, model.PermissionResolve}},
	} {
		grant.Systems = []string{"*"}
		if _, err := remote.Read[model.Grant](r.owner.PutGrant(ctx, grant.ID, grant)); err != nil { //nolint:bodyclose // Read closes it.
			return err
		}
	}
	suspended, err := remote.Read[model.SuspensionList](r.owner.ListSuspensions(ctx)) //nolint:bodyclose // Read closes it.
	for _, x := range suspended.Items {
		if subject := access.Subject(x.Subject); err == nil && slices.Contains([]access.Subject{agentID.Subject, ownerID.Subject, operatorID.Subject}, subject) {
			_, err = remote.Read[struct{}](r.owner.DeleteSuspension(ctx, x.Subject)) //nolint:bodyclose // Read closes it.
		}
	}
	return err
}

// findLastTask lets this run's tasks follow an earlier run's. The first of all is T-71.
func (r *runner) findLastTask(ctx context.Context) error {
	r.lastTask = 70
	for cursor := new(""); cursor != nil; {
		page, err := remote.Read[model.TaskList](r.owner.ListTasks(ctx, &model.ListTasksParams{Cursor: *cursor})) //nolint:bodyclose // Read closes it.
		if err != nil {
			return err
		}
		for _, task := range page.Items {
			var number int32
			if _, err := fmt.Sscanf(task.ID, taskFormat, &number); err == nil {
				r.lastTask = max(r.lastTask, int(number))
			}
		}
		cursor = page.NextCursor
	}
	return nil
}

const taskFormat = "T-%d"

func (r *runner) newTask() string {
	r.lastTask++
	return fmt.Sprintf(taskFormat, r.lastTask)
}
