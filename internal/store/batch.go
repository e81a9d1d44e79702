package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Batch is a batch with how far it has come.
type Batch struct {
	task.Batch
	Control task.BatchControl
	Tally   task.BatchTally
	// Waiting and Taken are set while some part has that turn.
	Waiting, Taken bool
}

func batchDocument(b task.Batch) string {
	b.Parts, b.Started = nil, 0
	return encodeAs(batchFormat, b)
}

// addBatchSQL copies the preview's parts. Nothing is asked for in one that could not be read.
const addBatchSQL = `
WITH stored AS (
    INSERT INTO batches (tenant, id, due, body, agent, created_at, tally)
    SELECT $1, $4, $2, $5, $6, $7, $8 FROM (SELECT FROM previews WHERE tenant = $1 AND id = $9 FOR KEY SHARE) source
    ON CONFLICT DO NOTHING RETURNING true),
parts AS (
    INSERT INTO batch_parts (tenant, batch, n, task, actions, plan, turn, refusal, revision, tally, watched, troubled)
    SELECT $1, $4, n, task, listed, plan, CASE WHEN listed = '{}' THEN 'asked' ELSE 'waiting' END,
        CASE WHEN listed = '{}' THEN 'It could not be read when the batch began, so its writes stand.' ELSE '' END, revision, tally, false, listed = '{}'
    FROM preview_parts WHERE tenant = $1 AND preview = $9 AND EXISTS (SELECT FROM stored))
` + auditSQL

// AddBatch stores a new batch with the parts of a finished preview, and the event that tells of it. It reports whether
// the id was free and the preview still there.
func (s *Store) AddBatch(ctx context.Context, b task.Batch, from *Preview, e task.Event) (added bool, err error) {
	return s.audited(ctx, addBatchSQL, b.Tenant, e, string(b.ID), batchDocument(b), string(b.Agent), b.CreatedAt, text(from.Summary.Tally), string(from.ID))
}

// The parts of the batch b that are yet to be taken, and those that have been. Each has an index, which the order makes the planner use.
const (
	someWaiting = `(SELECT n FROM batch_parts WHERE tenant = b.tenant AND batch = b.id AND turn = 'waiting' ORDER BY n LIMIT 1) IS NOT NULL`
	someTaken   = `(SELECT n FROM batch_parts WHERE tenant = b.tenant AND batch = b.id AND turn = 'taken' ORDER BY n LIMIT 1) IS NOT NULL`
)

const batchSQL = `SELECT body, control, tally, due IS NOT NULL, ` + someWaiting + `, ` + someTaken + ` FROM batches b WHERE tenant = $1 AND id = $2`

// Batch returns a batch, or nil.
func (s *Store) Batch(ctx context.Context, tenant wire.Tenant, id task.BatchID) (*Batch, error) {
	var b Batch
	var body, tally []byte
	var due bool
	err := s.query(ctx, batchSQL, []any{string(tenant), string(id)}, []any{&body, &b.Control, &tally, &due, &b.Waiting, &b.Taken}, nil)
	if err != nil || body == nil {
		return nil, err
	}
	// A replica of an earlier release may also have finished it in its own way, after its parts were given rows.
	if tally == nil || !due && (b.Taken || b.Waiting && b.Control != task.BatchPaused) {
		if err := s.adoptBatch(ctx, tenant, id); err != nil {
			return nil, err
		}
		return s.Batch(ctx, tenant, id)
	}
	if err := decodeAs(batchFormat, body, &b.Batch); err != nil {
		return nil, err
	}
	return &b, json.Unmarshal(tally, &b.Tally)
}

// lockingBatch runs a transaction that holds the batch's row, as every change to its parts does.
func (s *Store) lockingBatch(ctx context.Context, tenant wire.Tenant, id task.BatchID, change func(context.Context, pgx.Tx, lockedBatch) error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return classify(pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		var b lockedBatch
		const sql = `SELECT control, coalesce(lease, ''), tally FROM batches WHERE tenant = $1 AND id = $2 FOR NO KEY UPDATE`
		if err := tx.QueryRow(ctx, sql, string(tenant), string(id)).Scan(&b.control, &b.lease, &b.tally); err != nil {
			return err
		}
		return change(ctx, tx, b)
	}))
}

type lockedBatch struct {
	control task.BatchControl
	lease   string
	tally   *task.BatchTally
}

const (
	adoptPartsSQL = `
INSERT INTO batch_parts (tenant, batch, n, task, actions, turn, refusal, revision, watched)
SELECT $1, $2, n, task, string_to_array(actions, E'\n'), CASE WHEN n <= $3 OR actions = '' THEN 'asked' ELSE 'waiting' END, refusal, 0, true
FROM unnest($4::text[], $5::text[], $6::text[]) WITH ORDINALITY p (task, actions, refusal, n)`
	makeDueSQL = `UPDATE batches b SET due = $3 WHERE tenant = $1 AND id = $2 AND due IS NULL AND ` + batchHasWork
)

// adoptBatch gives rows to the parts of a batch that an earlier release stored. They are counted when it is read.
func (s *Store) adoptBatch(ctx context.Context, tenant wire.Tenant, id task.BatchID) error {
	var b task.Batch
	var body []byte
	err := s.query(ctx, `SELECT body FROM batches WHERE tenant = $1 AND id = $2`, []any{string(tenant), string(id)}, []any{&body}, func() error {
		return decodeAs(batchFormat, body, &b)
	})
	if err != nil {
		return err
	}
	var tasks, actions, refusals []string
	for _, p := range b.Parts {
		tasks, actions, refusals = append(tasks, string(p.Task)), append(actions, join(p.Actions)), append(refusals, p.Refusal)
	}
	return s.lockingBatch(ctx, tenant, id, func(ctx context.Context, tx pgx.Tx, locked lockedBatch) error {
		var all pgx.Batch
		if locked.tally == nil {
			all.Queue(adoptPartsSQL, string(tenant), string(id), b.Started, tasks, actions, refusals)
			all.Queue(`UPDATE batches SET body = $3, tally = '{}' WHERE tenant = $1 AND id = $2`, string(tenant), string(id), batchDocument(b))
		}
		all.Queue(makeDueSQL, string(tenant), string(id), s.Now())
		return tx.SendBatch(ctx, &all).Close()
	})
}

// controlBatchSQL ends the lease of a batch that is resumed, so that a runner which was about to rest cannot undo that.
const controlBatchSQL = `
WITH stored AS (
    UPDATE batches b SET control = $5, due = CASE $5 WHEN '' THEN $2 ELSE due END, lease = CASE $5 WHEN '' THEN NULL ELSE lease END
    WHERE tenant = $1 AND id = $4 AND control NOT IN ($5, 'stopped') AND (control <> '' OR ` + someWaiting + ` OR ` + someTaken + `) RETURNING true)
` + auditSQL

// ControlBatch pauses, resumes or stops a batch, with the event that tells of it. It does nothing if the batch is in that
// state or stopped, or has nothing left to ask for.
func (s *Store) ControlBatch(ctx context.Context, tenant wire.Tenant, id task.BatchID, control task.BatchControl, e task.Event) error {
	_, err := s.audited(ctx, controlBatchSQL, tenant, e, string(id), string(control))
	return err
}

// Batches lists an agent's batches, newest first. Of the page it uses only the tenant, the start and the limit.
// One that cannot be read counts as retired, so that it does not hide the rest.
func (s *Store) Batches(ctx context.Context, agent access.Subject, p Page) (batches []*Batch, err error) {
	q := newSelect(`SELECT id, created_at, body, coalesce(tally, '{}') FROM batches WHERE tenant = ? AND agent = ? AND created_at IS NOT NULL`, string(p.Tenant), string(agent))
	q.andIf(p.After.ID != "", `(created_at, id) < (?, ?)`, p.After.CreatedAt, p.After.ID)
	q.add(` ORDER BY created_at DESC, id DESC LIMIT ?`, p.Limit)
	var body, tally []byte
	label := task.Batch{Tenant: p.Tenant}
	err = s.read(ctx, q.sql, q.args, []any{&label.ID, &label.CreatedAt, &body, &tally}, func() error {
		b := &Batch{Batch: label}
		if decodeAs(batchFormat, body, &b.Batch) != nil || json.Unmarshal(tally, &b.Tally) != nil {
			b.Batch = label
			b.Retired = true
		}
		batches = append(batches, b)
		return nil
	})
	return batches, err
}

const wholeBatchesSQL = `
SELECT body, p.parts, p.over FROM batches b, LATERAL (
    SELECT json_agg(json_build_object('task', task, 'actions', nullif(actions, '{}'), 'refusal', refusal) ORDER BY n) AS parts,
        count(*) FILTER (WHERE turn NOT IN ('waiting', 'taken')) AS over
    FROM batch_parts WHERE tenant = b.tenant AND batch = b.id) p
WHERE tenant = $1 ORDER BY id`

// wholeBatches returns what scans the rows of wholeBatchesSQL, and passes each on.
func wholeBatches(each func(*task.Batch) error) (dest []any, row func() error) {
	var body, parts []byte
	var over int
	return []any{&body, &parts, &over}, func() error {
		b := &task.Batch{}
		err := decodeAs(batchFormat, body, b)
		if err == nil && parts != nil {
			b.Parts, b.Started = nil, over
			err = json.Unmarshal(parts, &b.Parts)
		}
		if err != nil {
			return err
		}
		return each(b)
	}
}

// EachBatch calls each with every batch of the tenant, and its parts.
func (s *Store) EachBatch(ctx context.Context, tenant wire.Tenant, each func(*task.Batch)) error {
	dest, row := wholeBatches(func(b *task.Batch) error {
		each(b)
		return nil
	})
	return s.query(ctx, wholeBatchesSQL, []any{string(tenant)}, dest, row)
}

// Batches calls each with every batch, and its parts.
func (s *Snapshot) Batches(ctx context.Context, each func(*task.Batch) error) error {
	dest, row := wholeBatches(each)
	return s.each(ctx, wholeBatchesSQL, dest, row)
}

const eraseRefusalsSQL = `UPDATE batch_parts SET refusal = $3 WHERE tenant = $1 AND batch = $2 AND refusal <> ''`

const retireBatchSQL = `
WITH retired AS (
    UPDATE batches SET body = $3, tally = '{}' WHERE tenant = $1 AND id = $2 AND NOT EXISTS (
        SELECT FROM batch_parts p WHERE tenant = $1 AND batch = $2 AND (SELECT state FROM tasks WHERE tenant = $1 AND id = p.task) <> 'retired')
    RETURNING true),
parts AS (DELETE FROM batch_parts WHERE tenant = $1 AND batch = $2 AND EXISTS (SELECT FROM retired))
SELECT count(*) FROM retired`

// retireBatches empties each finished batch whose tasks are all retired. Its row keeps its key used.
func (s *Store) retireBatches(ctx context.Context, tenant string, cutoff time.Time, done *Retired) error {
	for after := ""; ; {
		var body []byte
		err := s.query(ctx, `SELECT id, body FROM batches WHERE tenant = $1 AND id > $2 AND due IS NULL ORDER BY id LIMIT 1`, []any{tenant, after}, []any{&after, &body}, nil)
		if body == nil || err != nil {
			return err
		}
		var b task.Batch
		if decodeAs(batchFormat, body, &b) != nil || b.Retired || !b.CreatedAt.Before(cutoff) {
			continue
		}
		if len(b.Parts) > 0 {
			err = s.adoptBatch(ctx, wire.Tenant(tenant), task.BatchID(after))
		}
		var n int
		if b.Why, b.Requester.Groups, b.Requester.Claims, b.Retired = "", nil, nil, true; err == nil {
			err = s.query(ctx, retireBatchSQL, []any{tenant, after, batchDocument(b)}, []any{&n}, nil)
		}
		if done.Batches += n; err != nil {
			return err
		}
	}
}
