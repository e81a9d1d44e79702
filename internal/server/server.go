// Package server puts one replica together: the database, the engine, the service and every HTTP route.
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
}

// App is a running replica.
type App struct {
	opts      Options
	cfg       *config.Config
	log       *slog.Logger
	pool      *pgxpool.Pool
	store     *store.Store
	engine    *engine.Engine
	service   *service.Service
	verifier  *jwt.Verifier
	gate      *admission.Gate
	telemetry *telemetry.Telemetry
	sagas     atomic.Pointer[sagafile.Set]

	listener net.Listener
	server   *http.Server
	// running ends when the replica starts to stop; workers are what runs until then.
	running context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	// closers run last, in reverse.
	closers []func()
	stopped sync.Once
}

// Start checks the files, migrates the database and serves. ctx bounds only the start.
func Start(ctx context.Context, opts Options) (_ *App, err error) {
	a := &App{opts: opts, cfg: opts.Config, log: opts.Log}
	a.running, a.stop = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			a.stop()
			a.close()
		}
	}()
	definitions, err := LoadDefinitions(a.cfg, opts.Env)
	if err != nil {
		return nil, err
	}
	if a.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", a.cfg.Listen); err != nil {
		return nil, fmt.Errorf("cannot listen: %w", err)
	}
	a.closers = append(a.closers, func() { _ = a.listener.Close() })
	if a.verifier, err = jwt.New(a.running, a.cfg.Auth); err != nil {
		return nil, err
	}
	db, err := OpenDatabase(ctx, a.cfg, opts.DataDir)
	if err != nil {
		return nil, err
	}
	a.pool, a.closers = db.Pool, append(a.closers, db.Close)
	if a.store, err = store.Open(ctx, a.pool); err != nil {
		return nil, err
	}
	nats := broker.New(a.log)
	client := conditional.New(nats)
	a.closers = append(a.closers, nats.Close, client.Close)
	engineOpts := engine.Options{
		Store: a.store, Client: client, Connectors: definitions.Connectors, Settings: settings(a.cfg), CallsPerSystem: a.cfg.Limits.SendsPerSystem, Log: a.log,
	}
	observe, err := a.instrument(&engineOpts)
	if err != nil {
		return nil, err
	}
	a.engine = engine.New(engineOpts)
	a.sagas.Store(definitions.Sagas)
	a.service = service.New(a.engine, a.store, a.cfg, a.sagas.Load)
	a.gate = admission.New(a.verifier, a.cfg.Limits, a.log)
	handler, err := a.routes(observe)
	if err != nil {
		return nil, err
	}
	a.serve(handler)
	return a, nil
}

func settings(c *config.Config) task.Settings {
	return task.Settings{
		Lease: c.Lease, TaskDeadline: c.TaskDeadline, AnnounceTimeout: c.AnnounceTimeout, WatchUnknown: c.WatchUnknown, GroupsMaxAge: c.Auth.GroupsMaxAge,
		MissingConnectorTimeout: c.MissingConnectorTimeout,
		CheckAfter:              c.Handoffs.CheckAfter, RemindEvery: c.Handoffs.RemindEvery, EscalateTo: c.Handoffs.EscalateTo, EscalateAfter: c.Handoffs.EscalateAfter,
		AllowSelfResolve: c.Handoffs.AllowSelfResolve, ActionsPerTask: c.Limits.ActionsPerTask, Notify: len(c.Webhooks) > 0,
	}
}

func (a *App) serve(handler http.Handler) {
	const headerTimeout, requestTimeout, idleTimeout, headerBytes = 10 * time.Second, 30 * time.Second, 2 * time.Minute, 64 << 10
	a.server = &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: headerBytes,
		ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
	}
	a.workers.Go(func() { a.engine.Run(a.running) })
	a.workers.Go(func() { a.service.RunBatches(a.running, func(err error) { a.report("a batch", err) }) })
	a.workers.Go(func() { a.watchDefinitions(a.running) })
	a.workers.Go(func() { a.report("the job runner", a.runJobs(a.running)) })
	a.workers.Go(func() { a.report("the HTTP server", a.server.Serve(a.listener)) })
}

func (a *App) report(what string, err error) {
	if err != nil && !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, context.Canceled) {
		a.log.Error(what+" failed", "error", err)
	}
}

// URL returns where the replica listens.
func (a *App) URL() string { return "http://" + a.listener.Addr().String() }

// PublicURL returns where people reach the guard.
func (a *App) PublicURL() string {
	if a.cfg.PublicURL != "" {
		return a.cfg.PublicURL
	}
	return a.URL()
}

// Store returns the replica's store.
func (a *App) Store() *store.Store { return a.store }

// Stop takes no more work, answers waiting requests, and records the calls under way, within shutdown_timeout.
// What is left is due, or leased, and any replica takes it up.
func (a *App) Stop() {
	a.stopped.Do(func() {
		ctx, cancel := context.WithTimeout(context.Background(), a.cfg.ShutdownTimeout)
		defer cancel()
		a.stop()
		if err := a.server.Shutdown(ctx); err != nil {
			_ = a.server.Close()
		}
		a.workers.Wait()
		a.engine.Close(ctx)
		a.close()
	})
}

func (a *App) close() {
	for _, closer := range slices.Backward(a.closers) {
		closer()
	}
}
