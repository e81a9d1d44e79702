package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 3 * time.Second

// Connect opens a pool on the first of the URL's hosts that takes writes. Its errors never repeat the URL, which may
// hold a password.
func Connect(ctx context.Context, url string, connections int) (*pgxpool.Pool, error) {
	return connect(ctx, url, connections, pgconn.ValidateConnectTargetSessionAttrsReadWrite)
}

// ConnectToAny opens one connection, to a standby if no host takes writes.
func ConnectToAny(ctx context.Context, url string) (*pgxpool.Pool, error) {
	if pool, err := Connect(ctx, url, 1); err == nil {
		return pool, nil
	}
	return connect(ctx, url, 1, nil)
}

func connect(ctx context.Context, url string, connections int, accept pgconn.ValidateConnectFunc) (*pgxpool.Pool, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("database_url is not a PostgreSQL URL such as postgres://user:password@host/database")
	}
	if connections > 0 {
		cfg.MaxConns = int32(min(connections, 10_000))
	}
	if cfg.ConnConfig.ValidateConnect = accept; cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = connectTimeout
	}
	pooled, err := behindPooler(ctx, cfg.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the database: %w", err)
	}
	if pooled {
		cfg.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return pgxpool.NewWithConfig(ctx, cfg)
}

// behindPooler reports that a pooler answers for the server: it gives its clients process ids of its own.
func behindPooler(ctx context.Context, cfg *pgx.ConnConfig) (bool, error) {
	conn, err := pgx.ConnectConfig(ctx, cfg)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	var pid uint32
	err = conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid)
	return pid != conn.PgConn().PID(), err
}

// KeepsSessions reports that a connection may prepare statements and listen, because it stays on one server session.
func KeepsSessions(pool *pgxpool.Pool) bool {
	return pool.Config().ConnConfig.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement
}

// pingTimeout is how soon a server that has gone silent is given up for the URL's other hosts.
const pingTimeout = 5 * time.Second

var errReadOnly = fmt.Errorf("%w: it is read-only", ErrUnavailable)

// Ping checks that the database answers and takes writes.
func (s *Store) Ping(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	var readOnly bool
	err := s.query(limited, `SELECT current_setting('transaction_read_only')::boolean`, nil, []any{&readOnly}, nil)
	if readOnly {
		err = errReadOnly
	}
	if readOnly || errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		s.pool.Reset() // the other connections are no better, and a session stays read-only for good
	}
	return err
}
