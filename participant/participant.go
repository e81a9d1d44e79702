// Package participant makes a business service on PostgreSQL safe to retry, look up and undo.
//
// Each write runs in one local transaction that claims the request's id in an inbox, runs the service's own handler,
// and stores the answer. Call [Migrate] and [New], register handlers with [Service.Write] and [Service.Read], and
// serve the same routes with [Service.HTTP], [Service.ServeNATS] or both.
package participant

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Schema creates the inbox and the outbox, for services that run their own migrations.
//
//go:embed schema.sql
var Schema string

// Migrate creates the inbox and the outbox if they are missing. Replicas may call it at the same time.
func Migrate(ctx context.Context, pool *pgxpool.Pool) error {
	// Several statements in one query are one transaction, which holds the lock to its end.
	if _, err := pool.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtext('guard_inbox'));\n"+Schema); err != nil {
		return fmt.Errorf("create the inbox and outbox: %w", err)
	}
	return nil
}

// Options configure a Service.
type Options struct {
	// System is the connector's `system`. It names the NATS subjects, and keeps apart services that share tables.
	System string
	// Prefix, such as "/api", comes before the built-in routes `GET /requests/{id}` and `POST /requests/{id}/fence`.
	Prefix string
	// Timeout bounds one transaction. The default is 30 seconds.
	Timeout time.Duration
	// MaxBody bounds a request's body, in bytes. The default is 1 MiB.
	MaxBody int64
	// Log receives the errors that callers see only as a 5xx. The default is slog.Default().
	Log *slog.Logger
}

// Service routes requests to handlers. Register its routes before serving.
type Service struct {
	pool    *pgxpool.Pool
	options Options
	mux     *http.ServeMux
}

// Handler does one request's work in tx, and nowhere else. It returns a *RefusalError to refuse, and any other
// error when it could not decide. Either way, all that it wrote is rolled back.
type Handler func(ctx context.Context, tx pgx.Tx, r *Request) (Answer, error)

// New returns a service with only the lookup and fence routes.
func New(pool *pgxpool.Pool, options Options) *Service {
	options.Timeout = cmp.Or(options.Timeout, 30*time.Second)
	options.MaxBody = cmp.Or(options.MaxBody, 1<<20)
	options.Log = cmp.Or(options.Log, slog.Default()).With("system", options.System)
	s := &Service{pool: pool, options: options, mux: http.NewServeMux()}
	s.route("GET "+options.Prefix+"/requests/{id...}", s.lookUp)
	s.route("POST "+options.Prefix+"/requests/{id}/fence", s.fence)
	return s
}

// Write registers a handler that takes effect at most once for each request id. The pattern is http.ServeMux's.
func (s *Service) Write(pattern string, handle Handler) {
	s.route(pattern, func(ctx context.Context, r *Request) (reply, error) { return s.write(ctx, r, handle) })
}

// Read registers a handler that runs in a read-only transaction, and whose answers are not stored.
func (s *Service) Read(pattern string, handle Handler) {
	s.route(pattern, func(ctx context.Context, r *Request) (reply, error) {
		tx, err := s.pool.BeginTx(ctx, pgx.TxOptions{AccessMode: pgx.ReadOnly, IsoLevel: pgx.RepeatableRead})
		if err != nil {
			return reply{}, errors.Join(errUnavailable, err)
		}
		defer rollBack(ctx, tx)
		return encode(handle(ctx, tx, r))
	})
}

func (s *Service) route(pattern string, serve func(context.Context, *Request) (reply, error)) {
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, raw *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, raw.Body, s.options.MaxBody))
		if err != nil {
			unreadable(err).reply().send(w)
			return
		}
		// A caller that hangs up does not stop the work: it will ask what became of it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(raw.Context()), s.options.Timeout)
		defer cancel()
		answer, err := serve(ctx, newRequest(raw, body))
		if err != nil {
			answer = s.failure(ctx, pattern, err)
		}
		answer.send(w)
	})
}

func unreadable(err error) *RefusalError {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refusal(http.StatusRequestEntityTooLarge, "body_too_large", fmt.Sprintf("The body is over %d bytes.", large.Limit))
	}
	return refusal(http.StatusBadRequest, "body_cut_short", "The body could not be read to its end.")
}

// errUnavailable marks a failure that came before any handler ran.
var errUnavailable = errors.New("the database is unavailable")

// failure answers 503 only when surely nothing was written, because callers rely on that.
func (s *Service) failure(ctx context.Context, pattern string, err error) reply {
	if refused, ok := errors.AsType[*RefusalError](err); ok {
		return refused.reply()
	}
	s.options.Log.ErrorContext(ctx, "a request failed", "route", pattern, "error", err)
	if errors.Is(err, errUnavailable) {
		return refusal(http.StatusServiceUnavailable, "unavailable", "The database is unavailable. Nothing was done.").reply()
	}
	return internalError()
}

func internalError() reply {
	return refusal(http.StatusInternalServerError, "internal", "The request failed. Look it up, or send it again under the same id.").reply()
}

// rollBack ends a transaction that was not committed. If that fails, pgx drops the connection, which also ends it.
func rollBack(ctx context.Context, tx pgx.Tx) { _ = tx.Rollback(ctx) }
