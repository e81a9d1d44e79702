// Package store keeps tasks, policies and history in PostgreSQL. It loads a task, commits the difference that
// rules made to it, and finds what is due. It decides nothing.
//
// Refresh brings a task.Task up to date, and Commit stores a task.Tx if the task and the tenant's policy still have
// the revisions that it began with. Concurrent commits share one statement: see commit.go. format.go versions the
// stored JSON.
package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/task"
)

// ErrUnavailable means that the database did not answer. A commit that fails so may have happened.
var ErrUnavailable = errors.New("the database is unavailable")

// queryTimeout ends a statement whose connection has gone silent.
const queryTimeout = 20 * time.Second

// Store is one process's access to the database.
type Store struct {
	pool *pgxpool.Pool
	// reader is the pool, or a snapshot's transaction.
	reader    querier
	keys      *datakey.Ring
	clock     atomic.Pointer[clockReading]
	syncing   sync.Mutex
	rollbacks rollbackWatch

	definitions definitions
	historyRows *byteCache[historyRow]
	values      *byteCache[whole]
	fetching    chan struct{}
	// locked has when each task's last commit met a lock.
	locked *lru.Cache[task.Key, time.Time]
	// lockedSlots bounds the connections that their commits take.
	lockedSlots chan struct{}
	turns       chargeTurns

	mu       sync.Mutex
	queue    []*pending
	flushing int

	commits, transitions, reads atomic.Int64
}

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// Open returns a store on a migrated database.
func Open(ctx context.Context, pool *pgxpool.Pool) (*Store, error) {
	s := &Store{
		pool: pool, reader: pool, lockedSlots: make(chan struct{}, max(pool.Config().MaxConns/4, 1)),
		historyRows: newByteCache[historyRow](cachedHistoryBytes), values: newByteCache[whole](cachedValueBytes), fetching: make(chan struct{}, maxFetches),
		definitions: newDefinitions(),
	}
	s.locked, _ = lru.New[task.Key, time.Time](rememberedLocks) // it fails only for a size below 1
	if err := s.startClock(ctx); err != nil {
		return nil, err
	}
	return s, s.adoptServer(ctx, time.Time{})
}

// Counts is how much the store has asked of the database for requests and their work. Polling is left out.
type Counts struct {
	// Transitions are changes to tasks, of which many share one of the Commits. Each commit or read is one round trip.
	Transitions, Commits, Reads int64
}

// Counts returns the totals so far.
func (s *Store) Counts() Counts {
	return Counts{Transitions: s.transitions.Load(), Commits: s.commits.Load(), Reads: s.reads.Load()}
}

// classify wraps whatever is not the server's refusal of the statement itself in ErrUnavailable.
func classify(err error) error {
	if err == nil || errors.Is(err, pgx.ErrNoRows) || errors.Is(err, context.Canceled) {
		return err
	}
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && pg.SeverityUnlocalized == "ERROR" {
		// A lost connection, a read-only standby, exhausted resources, an operator, a failing disk.
		if !slices.Contains([]string{"08", "25", "53", "57", "58"}, pg.Code[:2]) {
			return err
		}
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// query runs one statement and calls each for every row, after scanning it into dest.
func (s *Store) query(ctx context.Context, sql string, args, dest []any, each func() error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var own error
	rows, _ := s.reader.Query(ctx, sql, args...) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, dest, func() error {
		if each != nil {
			own = each()
		}
		return own
	})
	if own != nil {
		return own
	}
	return classify(err)
}

// read is query for a statement that a request waits for.
func (s *Store) read(ctx context.Context, sql string, args, dest []any, each func() error) error {
	s.reads.Add(1)
	return s.query(ctx, sql, args, dest, each)
}
