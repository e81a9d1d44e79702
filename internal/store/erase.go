package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Erasure is the part of an erasure that no rule can make: it changes evidence and events.
type Erasure struct {
	System wire.SystemName
	Actor  access.Subject
	Reason string
	// Erased actions lose their evidence's values. Events lose their reasons, and are about those actions, Quoting ones, or none.
	Erased, Quoting []wire.WriteID
	Events          []Position
}

// rewriteSQL changes the columns that a commit leaves alone.
const rewriteSQL = `
UPDATE writes w SET digest = n.digest, labels = CASE WHEN n.labelled THEN w.labels END
FROM unnest($3::text[], $4::text[], $5::boolean[]) n (id, digest, labelled) WHERE w.tenant = $1 AND w.task = $2 AND w.id = n.id`

// A notice moves from one table to the next in one transaction. So the second statement sees what the first has waited for.
const (
	scrubNoticesSQL = `
UPDATE notices SET body = reason_erased(body::text)::json WHERE tenant = $1 AND substring(body::text FROM '"handoff":"([^"]*)"') = ANY ($2)`
	scrubDeliveriesSQL = `
UPDATE river_job SET args = jsonb_set(args, '{notice}', to_jsonb(reason_erased(args ->> 'notice'))),
    errors = (SELECT array_agg(e || '{"error": "[erased]", "trace": ""}' ORDER BY n) FROM unnest(errors) WITH ORDINALITY AS failure (e, n))
WHERE kind = 'webhook' AND substring(args ->> 'notice' FROM '"handoff":"([^"]*)"') = ANY ($1)`
)

// Erase is Commit for a transaction that has removed values. The same database transaction carries out e, tells of it, and
// removes the reasons from the notifications of the changed handoffs. The task in memory is not to be used afterwards.
func (s *Store) Erase(ctx context.Context, tx *task.Tx, e Erasure) error {
	tenant, id := string(tx.Task.Tenant), string(tx.Task.ID)
	var writes, digests, handoffs []string
	var labelled []bool
	for _, w := range tx.Changes().Writes {
		writes, digests = append(writes, string(w.ID)), append(digests, w.Digest)
		labelled = append(labelled, w.Action != nil && (len(w.Action.Metadata) > 0 || w.Action.OnBehalfOf != ""))
	}
	for _, h := range tx.Changes().Handoffs {
		handoffs = append(handoffs, string(h.ID))
	}
	change := s.encode(tx, &documents{})
	if err := s.storeDefinitions(ctx, change); err != nil {
		return err
	}
	commitSQL, args := statement([]*pending{{rows: change}})
	return refusal(tx, s.erasing(ctx, tx.Task.Tenant, func(db pgx.Tx) error {
		if locked, err := db.Exec(ctx, `SELECT FROM tasks WHERE tenant = $1 AND id = $2 AND revision = $3 FOR UPDATE`, tenant, id, tx.Task.Revision); err != nil || locked.RowsAffected() == 0 {
			return staleUnless(err)
		}
		batch := s.eraseHistory(tx.Task.Key, e)
		batch.Queue(rewriteSQL, tenant, id, writes, digests, labelled)
		if len(handoffs) > 0 {
			batch.Queue(scrubNoticesSQL, tenant, handoffs)
			batch.Queue(scrubDeliveriesSQL, handoffs)
		}
		if err := db.SendBatch(ctx, batch).Close(); err != nil {
			return err
		}
		if stored, err := db.Exec(ctx, commitSQL, args...); err != nil || stored.RowsAffected() == 0 {
			return staleUnless(err)
		}
		return nil
	}))
}

// staleError carries ErrStale past classify.
type staleError struct{}

func (staleError) Error() string { return ErrStale.Error() }

func staleUnless(err error) error {
	if err == nil {
		return staleError{}
	}
	return err
}

// erasing runs work in a transaction that keeps retention and sealing out of the tenant's history.
func (s *Store) erasing(ctx context.Context, tenant wire.Tenant, work func(pgx.Tx) error) error {
	return s.addingEvents(ctx, func() error {
		err := pgx.BeginFunc(ctx, s.pool, func(db pgx.Tx) error {
			// The feed waits only for a transaction that had locked `events` before it got its id.
			var batch pgx.Batch
			batch.Queue(`SET LOCAL statement_timeout = '60s'`)
			batch.Queue(`SELECT pg_advisory_xact_lock(hashtext('history'), hashtext($1))`, string(tenant))
			batch.Queue(`LOCK events IN ROW EXCLUSIVE MODE`)
			if err := db.SendBatch(ctx, &batch).Close(); err != nil {
				return err
			}
			return work(db)
		})
		if err == (staleError{}) { //nolint:errorlint // It is never wrapped.
			return ErrStale
		}
		return classify(err)
	})
}

func (s *Store) eraseHistory(key task.Key, e Erasure) *pgx.Batch {
	places := make([]string, len(e.Events))
	for i, at := range e.Events {
		places[i] = fmt.Sprintf("%d/%d/%d", at.Commit, at.Row, at.Index)
	}
	batch := &pgx.Batch{}
	batch.Queue(`SELECT erase_history($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		string(key.Tenant), string(key.ID), strs(e.Erased), strs(e.Quoting), places, string(e.System), string(e.Actor), e.Reason, s.Now())
	return batch
}

// EraseBatch stores a finished batch that has lost its reason, and takes that out of the event which told of its start.
func (s *Store) EraseBatch(ctx context.Context, b *task.Batch, e Erasure) error {
	if err := s.adoptBatch(ctx, b.Tenant, b.ID); err != nil {
		return err
	}
	var at Position
	var body []byte
	const sql = `SELECT position, seq, body FROM events WHERE tenant = $1 AND task = '' AND strpos(body::text, '"type":"batch.started"') > 0`
	err := s.query(ctx, sql, []any{string(b.Tenant)}, []any{&at.Commit, &at.Row, &body}, func() error {
		var events []task.Event
		err := json.Unmarshal(body, &events)
		if err == nil && strings.HasPrefix(events[0].Reason, string(b.ID)+": ") {
			e.Events = append(e.Events, Position{at.Commit, at.Row, 1})
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.erasing(ctx, b.Tenant, func(db pgx.Tx) error {
		batch := s.eraseHistory(task.Key{Tenant: b.Tenant}, e)
		batch.Queue(`UPDATE batches SET body = $3 WHERE tenant = $1 AND id = $2 AND due IS NULL AND strpos(body::text, '"retired":true') = 0`, string(b.Tenant), string(b.ID), batchDocument(*b))
		batch.Queue(eraseRefusalsSQL, string(b.Tenant), string(b.ID), wire.Erased)
		return db.SendBatch(ctx, batch).Close()
	})
}

// Erasures returns a number that changes with every erasure, as of the last SyncClock.
func (s *Store) Erasures() int64 { return s.clock.Load().erasures }

// DropCaches forgets the rows that were kept for reuse. No request would be given an erased one, but memory would still hold it.
func (s *Store) DropCaches() {
	s.values.purge()
	s.historyRows.purge()
}
