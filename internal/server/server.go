// Package server assembles one replica of the guard: the database, the engine, the service, the background workers and
// every HTTP route. [Start] returns a running [Replica], and [Replica.Stop] shuts it down gracefully. The subpackages
// implement the protocols.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/conditional"
	"example.com/guard/internal/conditional/broker"
	"example.com/guard/internal/engine"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/server/admission"
	"example.com/guard/internal/server/telemetry"
	"example.com/guard/internal/service"
	"example.com/guard/internal/service/sealer"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
)

// Options say what to run.
type Options struct {
	Config *config.Config
	// Env gives the variables of connector and saga files.
	Env yamlfile.Env
	// DataDir holds the embedded database, if the configuration names no other.
	DataDir string
	Log     *slog.Logger
	Version string
	// Wrap, if set, sees every request and response.
	Wrap func(http.Handler) http.Handler
	// CallerSeals leaves running a sealer to the caller, so that a benchmark can compare. No setting reaches it.
	CallerSeals bool
}

// Replica is one running instance of the guard. Several can share a database.
type Replica struct {
	opts      Options
	cfg       *config.Config
	log       *slog.Logger
	pool      *pgxpool.Pool
	store     *store.Store
	engine    *engine.Engine
	service   *service.Service
	sealer    *sealer.Sealer
	verifier  *jwt.Verifier
	admission *admission.Controller
	telemetry *telemetry.Telemetry
	sagas     atomic.Pointer[sagafile.Set]

	// ownsTables is unset under the serving role.
	ownsTables bool

	listener net.Listener
	server   *http.Server
	// running is cancelled when the replica starts to stop. workers are the goroutines that run until then.
	running context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	// closers run last, in reverse.
	closers []func()
	stopped sync.Once
}

// Start checks the files, migrates the database and serves. ctx bounds only the start.
func Start(ctx context.Context, opts Options) (_ *Replica, err error) {
	rep := &Replica{opts: opts, cfg: opts.Config, log: opts.Log}
	rep.running, rep.stop = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			rep.stop()
			rep.close()
		}
	}()
	definitions, err := LoadDefinitions(rep.cfg, opts.Env)
	if err != nil {
		return nil, err
	}
	if rep.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", rep.cfg.Listen); err != nil {
		return nil, fmt.Errorf("cannot listen: %w", err)
	}
	rep.closers = append(rep.closers, func() { _ = rep.listener.Close() })
	if rep.verifier, err = jwt.New(rep.running, rep.cfg.Auth); err != nil {
		return nil, err
	}
	db, err := OpenDatabase(ctx, rep.cfg, opts.DataDir)
	if err != nil {
		return nil, err
	}
	rep.pool, rep.ownsTables, rep.closers = db.Pool, db.Owner, append(rep.closers, db.Close)
	if err := db.Unlock(ctx, rep.cfg, opts.DataDir); err != nil {
		return nil, err
	}
	if rep.store, err = store.Open(ctx, rep.pool); err != nil {
		return nil, err
	}
	rep.store.UseKeys(db.Keys)
	nats := broker.New(rep.log)
	client := conditional.New(nats)
	client.KeepTokensIn(rep.store)
	client.UseKeys(db.Keys)
	rep.closers = append(rep.closers, nats.Close, client.Close)
	engineOpts := engine.Options{
		Store: rep.store, Client: client, Connectors: definitions.Connectors, Settings: settings(rep.cfg), CallsPerSystem: rep.cfg.Limits.SendsPerSystem, Log: rep.log,
	}
	observe, err := rep.instrument(&engineOpts)
	if err != nil {
		return nil, err
	}
	rep.engine = engine.New(engineOpts)
	rep.warnOfNoKey()
	rep.sagas.Store(definitions.Sagas)
	rep.service = service.New(rep.engine, rep.store, rep.cfg, rep.sagas.Load)
	rep.sealer = sealer.New(rep.store, rep.cfg.Webhooks, rep.log)
	rep.admission = admission.New(rep.verifier, rep.cfg.Limits, rep.log)
	handler, err := rep.routes(observe)
	if err != nil {
		return nil, err
	}
	rep.serve(handler)
	return rep, nil
}

func settings(c *config.Config) task.Settings {
	return task.Settings{
		Lease: c.Lease, TaskDeadline: c.TaskDeadline, AnnounceTimeout: c.AnnounceTimeout, WatchUnknown: c.WatchUnknown, GroupsMaxAge: c.Auth.GroupsMaxAge,
		MissingConnectorTimeout: c.MissingConnectorTimeout,
		CheckAfter:              c.Handoffs.CheckAfter, RemindEvery: c.Handoffs.RemindEvery, EscalateTo: c.Handoffs.EscalateTo, EscalateAfter: c.Handoffs.EscalateAfter,
		AllowSelfResolve: c.Handoffs.AllowSelfResolve, ActionsPerTask: c.Limits.ActionsPerTask, Notify: len(c.Webhooks) > 0,
	}
}

func (rep *Replica) serve(handler http.Handler) {
	const headerTimeout, requestTimeout, idleTimeout, headerBytes = 10 * time.Second, 30 * time.Second, 2 * time.Minute, 64 << 10
	rep.server = &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: headerBytes,
		ErrorLog: slog.NewLogLogger(rep.log.Handler(), slog.LevelWarn),
	}
	rep.admission.LimitConnections(rep.server)
	rep.workers.Go(func() { rep.engine.Run(rep.running) })
	rep.workers.Go(func() { rep.service.RunBatches(rep.running, func(err error) { rep.logFailure("a batch", err) }) })
	rep.workers.Go(func() { rep.keyReleasedDigests(rep.running) })
	if !rep.opts.CallerSeals {
		rep.workers.Go(func() { rep.sealer.Run(rep.running) })
	}
	rep.workers.Go(func() { rep.watchDefinitions(rep.running) })
	rep.workers.Go(func() { rep.logFailure("the job runner", rep.runJobs(rep.running)) })
	rep.workers.Go(func() { rep.logFailure("the HTTP server", rep.server.Serve(rep.listener)) })
}

func (rep *Replica) logFailure(what string, err error) {
	if err != nil && !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, context.Canceled) {
		rep.log.Error(what+" failed", "error", err)
	}
}

// URL returns where the replica listens.
func (rep *Replica) URL() string { return "http://" + rep.listener.Addr().String() }

// PublicURL returns where people reach the guard.
func (rep *Replica) PublicURL() string {
	if rep.cfg.PublicURL != "" {
		return rep.cfg.PublicURL
	}
	return rep.URL()
}

// Store returns the replica's store.
func (rep *Replica) Store() *store.Store { return rep.store }

// Stop takes no more work, answers waiting requests, and records the calls under way, within shutdown_timeout.
// Unfinished work stays in the database, due or leased, for any replica to continue.
func (rep *Replica) Stop() {
	rep.stopped.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), rep.cfg.ShutdownTimeout)
		defer cancel()
		rep.stop()
		if err := rep.server.Shutdown(ctx); err != nil {
			_ = rep.server.Close()
		}
		rep.workers.Wait()
		rep.engine.Close(ctx)
		rep.sealer.Finish(ctx)
		rep.close()
	})
}

func (rep *Replica) close() {
	for _, closer := range slices.Backward(rep.closers) {
		closer()
	}
}
