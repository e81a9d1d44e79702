package store

import (
	"context"
	"errors"
	"hash/crc32"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/mailru/easyjson"

	"example.com/guard/internal/seal"
	"example.com/guard/internal/wire"
)

// Activity returns a text that stays the same as long as nothing is written on the server.
func (s *Store) Activity(ctx context.Context) (mark string, err error) {
	err = s.query(ctx, `SELECT pg_current_snapshot()::text || pg_postmaster_start_time()`, nil, []any{&mark}, nil)
	return mark, err
}

// Chain is how a tenant's chain stands.
type Chain struct {
	Head seal.Checkpoint
	// Behind is set if some event is not sealed.
	Behind bool
	// Unsent is set if the head has not been queued for the webhooks, and Quiet if none has been for the interval.
	Unsent, Quiet bool
}

var chainsSQL = tenantsOf("events") + `
SELECT t.tenant, coalesce(h.number, 0), coalesce(h.sealed_at, 'epoch'), h.hash, h.key, h.signature,
    h.number IS NULL OR (SELECT (position, seq) > (h.through_position, h.through_seq) FROM events WHERE tenant = t.tenant ORDER BY position DESC, seq DESC LIMIT 1),
    h.hash IS DISTINCT FROM c.hash, coalesce(c.sent_at NOT BETWEEN now() - $1::interval AND now(), true)
FROM tenants t LEFT JOIN LATERAL (SELECT ` + headColumns + ` FROM seals WHERE tenant = t.tenant ORDER BY number DESC LIMIT 1) h ON true
    LEFT JOIN sent_checkpoints c ON c.tenant = t.tenant
WHERE t.tenant IS NOT NULL`

// Chains returns that of every tenant that has events.
func (s *Store) Chains(ctx context.Context, sendEvery time.Duration) (chains []Chain, err error) {
	var c Chain
	h := &c.Head
	dest := []any{&h.Tenant, &h.Number, &h.SealedAt, (*[]byte)(&h.Hash), (*[]byte)(&h.Key), (*[]byte)(&h.Signature), &c.Behind, &c.Unsent, &c.Quiet}
	err = s.query(ctx, chainsSQL, []any{sendEvery}, dest, func() error {
		h.SealedAt = h.SealedAt.UTC()
		chains = append(chains, c)
		return nil
	})
	return chains, err
}

// SendCheckpoint queues a notice of the checkpoint, unless another replica has queued one within the interval.
func (s *Store) SendCheckpoint(ctx context.Context, c seal.Checkpoint, every time.Duration, noticeType string, notice []byte) error {
	return s.query(ctx, `
WITH due AS (
    INSERT INTO sent_checkpoints AS old (tenant, hash, sent_at) VALUES ($1, $2, now())
    ON CONFLICT (tenant) DO UPDATE SET hash = excluded.hash, sent_at = excluded.sent_at
    WHERE old.hash <> excluded.hash AND old.sent_at NOT BETWEEN now() - $3::interval AND clock_timestamp() RETURNING tenant)
INSERT INTO notices (tenant, type, teams, body) SELECT tenant, $4, '{}', $5::text::json FROM due`,
		[]any{string(c.Tenant), []byte(c.Hash), every, noticeType, string(notice)}, nil, nil)
}

// SealableBelow returns the position below which no event can commit any more. Unlike horizon, it waits for nothing.
func (s *Store) SealableBelow(ctx context.Context) (int64, error) {
	var ended, begun int64
	err := s.query(ctx, horizonSQL, nil, []any{&ended, &begun}, nil)
	if err == nil && begun == 0 {
		return math.MinInt64, s.adoptServer(ctx, s.Now())
	}
	return ended, err
}

// Sealing is a transaction in which no other replica seals, erases or retires anything of the tenant.
type Sealing struct {
	History
	// patience ends the transaction unless it is reset.
	patience *time.Timer
}

// ErrHistoryBusy means that another transaction has the tenant's history.
var ErrHistoryBusy = errors.New("the tenant's history is locked")

// Seal runs work in a Sealing. Each of its statements sees all that has committed, whatever the server's default isolation.
func (s *Store) Seal(ctx context.Context, tenant wire.Tenant, work func(context.Context, Sealing) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	patience := time.AfterFunc(queryTimeout, cancel)
	defer patience.Stop()
	// The server ends the transaction of a replica that has gone silent, so that the others get the lock.
	const begin = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '250ms'; SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL jit = off`
	var own error
	err := pgx.BeginTxFunc(ctx, s.pool, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('history'), hashtext($1))`, string(tenant))
		if err == nil {
			err = work(ctx, Sealing{History{tenant: tenant, tx: tx}, patience})
		}
		if errors.Is(err, ErrNewerFormat) {
			own = err
		}
		return err
	})
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok && pg.Code == lockNotAvailable {
		return ErrHistoryBusy
	}
	if own != nil {
		return own
	}
	return classify(err)
}

// Has reports that the chain still has the checkpoint's block.
func (s Sealing) Has(ctx context.Context, c seal.Checkpoint) (has bool, err error) {
	err = s.each(ctx, `SELECT EXISTS (SELECT FROM seals WHERE tenant = $1 AND number = $2 AND hash = $3)`, []any{c.Number, []byte(c.Hash)}, []any{&has}, func() error { return nil })
	return has, err
}

// ReleasedThrough returns the last position from before there was sealing.
func (s Sealing) ReleasedThrough(ctx context.Context) (int64, error) {
	position := int64(math.MinInt64)
	err := s.each(ctx, `SELECT position FROM released_history WHERE tenant = $1`, nil, []any{&position}, func() error { return nil })
	return position, err
}

// RowsAfter calls each with up to limit rows that follow the head and lie below a position. It reuses the row, and has the
// generated decoder, because every event comes this way.
func (s Sealing) RowsAfter(ctx context.Context, head *seal.Block, below int64, limit int, each func(*EventRow)) error {
	var row EventRow
	var body pgtype.DriverBytes
	rows, _ := s.tx.Query(ctx, rowsAfterSQL, string(s.tenant), head.ThroughCommit, head.ThroughRow, below, limit) // Err reports it
	defer rows.Close()
	for dest := []any{&row.Position.Commit, &row.Position.Row, (*string)(&row.Task), &row.At, &body}; rows.Next(); each(&row) {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		if row.Damage = easyjson.Unmarshal(body, (*eventsDocument)(&row.Events)); row.Damage != nil {
			row.Events = nil
		}
	}
	return rows.Err()
}

func (h History) taskKey(id wire.TaskID) int32 {
	return int32(crc32.ChecksumIEEE([]byte(string(h.tenant) + "\n" + string(id))))
}

// salted returns the columns that find the block's salts.
func (h History) salted(b *seal.Block) (tasks []int32, since *time.Time, err error) {
	err = b.EachLeaf(func(l *seal.Leaf) {
		switch {
		case !l.Salted():
		case l.Task != "":
			tasks = append(tasks, h.taskKey(l.Task))
		case !l.At.IsZero() && (since == nil || l.At.Before(*since)):
			since = new(l.At)
		}
	})
	slices.Sort(tasks)
	return slices.Compact(tasks), since, err
}

// Append adds a block to the chain.
func (s Sealing) Append(ctx context.Context, b *seal.Block) error {
	tasks, since, err := s.salted(b)
	if err != nil {
		return err
	}
	_, err = s.tx.Exec(ctx, `INSERT INTO seals (tenant, `+headColumns+`, leaves, salts, salted_tasks, salted_since) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
		string(s.tenant), b.Number, b.SealedAt, b.ThroughCommit, b.ThroughRow, b.Released, b.Lost, []byte(b.Hash), []byte(b.Key), []byte(b.Signature), b.Leaves, b.Salts, tasks, since)
	return err
}

// SaltedBlocks calls each with the blocks that may have salts of the tasks, or of events of no task from before a time.
func (s Sealing) SaltedBlocks(ctx context.Context, tasks []wire.TaskID, before time.Time, each func(*seal.Block) error) error {
	keys := make([]int32, len(tasks))
	for i, id := range tasks {
		keys[i] = s.taskKey(id)
	}
	var numbers []int64
	// The tenant is compared last, or the planner might read all of its blocks.
	err := s.each(ctx, `SELECT ARRAY(
    SELECT number FROM (SELECT tenant, number FROM seals WHERE salted_tasks && $2::integer[] OFFSET 0) b WHERE tenant = $1
    UNION SELECT number FROM seals WHERE tenant = $1 AND salted_since < $3)`, []any{keys, before}, []any{&numbers}, func() error { return nil })
	for i := 0; err == nil && i < len(numbers); i++ {
		s.patience.Reset(queryTimeout) // else a task that spans enough blocks would stop all sealing for good
		var found []*seal.Block
		if found, err = s.blocks(ctx, `SELECT `+headColumns+`, leaves, salts FROM seals WHERE tenant = $1 AND number = $2`, numbers[i]); len(found) > 0 {
			err = each(found[0])
		}
	}
	return err
}

// StoreSalts stores a block's salts after some have been destroyed.
func (s Sealing) StoreSalts(ctx context.Context, b *seal.Block) error {
	tasks, since, err := s.salted(b)
	if err != nil {
		return err
	}
	_, err = s.tx.Exec(ctx, `UPDATE seals SET salts = $3, salted_tasks = $4, salted_since = $5 WHERE tenant = $1 AND number = $2`, string(s.tenant), b.Number, b.Salts, tasks, since)
	return err
}
