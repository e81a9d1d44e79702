package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"
)

// dbosSaga is the same saga on DBOS, making the same calls to the stub as the guard does.
type dbosSaga struct {
	stub   string
	client *http.Client
}

type sagaRequest struct {
	Task  string `json:"task"`
	Input struct {
		First  int `json:"first"`
		Second int `json:"second"`
	} `json:"input"`
}

type reply struct {
	Status int
	ETag   string
	Record reservation
}

func (r dbosSaga) call(ctx context.Context, method, path, body string, headers ...string) (out reply, err error) {
	req, err := http.NewRequestWithContext(ctx, method, r.stub+"/teaching/reservations"+path, bytes.NewReader([]byte(body)))
	if err != nil {
		return out, err
	}
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := r.client.Do(req)
	if err != nil {
		return out, err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if out.Status, out.ETag = resp.StatusCode, resp.Header.Get("Etag"); err == nil && len(text) > 0 {
		err = json.Unmarshal(text, &out.Record)
	}
	return out, err
}

func (r dbosSaga) saga(ctx dbos.Context, in sagaRequest) (string, error) {
	reserve := func(step string, qty int) (reply, error) {
		return dbos.RunAsStep(ctx, func(ctx context.Context) (reply, error) {
			return r.call(ctx, http.MethodPost, "", fmt.Sprintf(`{"task":%q,"qty":%d}`, in.Task, qty), "Idempotency-Key", in.Task+step)
		}, dbos.WithStepName(step))
	}
	first, err := reserve("first", in.Input.First)
	if err != nil || first.Status != http.StatusCreated {
		return "compensated", err
	}
	if second, err := reserve("second", in.Input.Second); err != nil || second.Status == http.StatusCreated {
		return "completed", err
	}
	_, err = dbos.RunAsStep(ctx, func(ctx context.Context) (reply, error) {
		if now, err := r.call(ctx, http.MethodGet, "/"+first.Record.ID, ""); err != nil || now.Record.State != "reserved" {
			return now, err
		}
		return r.call(ctx, http.MethodPatch, "/"+first.Record.ID, `{"action":"cancel"}`, "If-Match", first.ETag, "Idempotency-Key", in.Task+"cancel")
	}, dbos.WithStepName("cancel"))
	return "compensated", err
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
	saga := dbosSaga{stub: os.Getenv(stubVariable), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * manyClients}}}.saga
	dbos.RegisterWorkflow(durable, saga)
	if err := dbos.Launch(durable); err != nil {
		return err
	}
	start := func(r *http.Request) (state string, err error) {
		var in sagaRequest
		if err := json.NewDecoder(r.Body).Decode(&in); err != nil {
			return "", err
		}
		handle, err := dbos.RunWorkflow(durable, saga, in, dbos.WithWorkflowID(r.Header.Get("Idempotency-Key")))
		if err != nil {
			return "", err
		}
		return handle.GetResult()
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("POST /v1/sagas", func(w http.ResponseWriter, r *http.Request) {
		state, err := start(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"state":%q}`, state)
	})
	server := &http.Server{Addr: os.Getenv(listenVariable), Handler: mux, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	return server.ListenAndServe()
}
