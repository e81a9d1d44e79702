package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"
)

func (r *harness) startDBOS(ctx context.Context) (*server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return r.start(ctx, "dbos", self, "--serve-dbos")
}

func (p peerSaga) onDBOS(ctx dbos.Context, in sagaRequest) (sagaResult, error) {
	return p.run(in, func(name string, run step) (reply, error) {
		return dbos.RunAsStep(ctx, dbos.Step[reply](run), dbos.WithStepName(name))
	})
}

// serveDBOS runs in a process of its own until it is killed.
func serveDBOS(ctx context.Context) error {
	cfg, err := pgxpool.ParseConfig(os.Getenv(databaseVariable))
	if err != nil {
		return err
	}
	cfg.MaxConns = poolSize
	pool, err := pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return err
	}
	quiet := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	durable, err := dbos.NewContext(ctx, dbos.Config{AppName: "bench", SystemDBPool: pool, Logger: quiet})
	if err != nil {
		return err
	}
	saga := newPeerSaga().onDBOS
	dbos.RegisterWorkflow(durable, saga)
	if err := dbos.Launch(durable); err != nil {
		return err
	}
	start := func(r *http.Request) (result sagaResult, err error) {
		var in sagaRequest
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			return result, err
		}
		handle, err := dbos.RunWorkflow(durable, saga, in, dbos.WithWorkflowID(r.Header.Get("Idempotency-Key")))
		if err != nil {
			return result, err
		}
		return handle.GetResult()
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /v1/sagas", func(w http.ResponseWriter, r *http.Request) {
		result, err := start(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"state":%q}`, result.State)
	})
	server := &http.Server{Addr: os.Getenv(listenVariable), Handler: mux, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return server.ListenAndServe()
}
