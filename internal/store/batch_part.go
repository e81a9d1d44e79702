package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Part is a batch's share of one task.
type Part struct {
	task.BatchPart
	N    int
	Turn task.Turn
	// Shown is nil in an earlier release's batch, and in a page.
	Shown *task.Shown
	// Tally is as of the task's Revision. TaskRevision is the one that the task had when the part was read.
	Tally                  task.PartTally
	Revision, TaskRevision int64
}

// A batch's rows arrive all at once, so the planner's statistics say that it has one. The statements that run at every step
// therefore reach a part by its whole key or by its task alone, and OFFSET 0 keeps them so.
const (
	taskRevision = `coalesce((SELECT revision FROM tasks WHERE tenant = p.tenant AND id = p.task), 0)`
	partColumns  = `n, task, actions, turn, refusal, revision, ` + taskRevision + `, tally, troubled`
	ofBatch      = ` FROM batch_parts p WHERE tenant = $1 AND batch = $2`
	numbered     = ` FROM unnest($3::int[]) wanted (number), LATERAL (SELECT *` + ofBatch + ` AND n = number OFFSET 0) p`

	partPageSQL     = `(SELECT ` + partColumns + `, NULL::json` + ofBatch + troubledParts + ` UNION ALL (SELECT ` + partColumns + `, NULL::json` + ofBatch + otherParts
	partsSQL        = `SELECT ` + partColumns + `, plan` + numbered
	waitingPartsSQL = `SELECT array_agg(n ORDER BY n)` + ofBatch + ` AND turn = 'waiting' GROUP BY tally ->> 'systems' ORDER BY min(n)`

	// changedPartsSQL looks at every part. changedOfLargeSQL looks at those that are not final, and at those whose task has had
	// a handoff since the batch began.
	changedPartsSQL   = `SELECT ARRAY(SELECT n` + ofBatch + ` AND revision <> ` + taskRevision + ` ORDER BY n)`
	changedOfLargeSQL = `
SELECT ARRAY(
    SELECT n` + ofBatch + ` AND watched AND revision <> ` + taskRevision + `
    UNION SELECT n FROM (SELECT DISTINCT task FROM handoffs WHERE tenant = $1 AND state IN ('open', 'closed') AND created_at >= $3) h,
        LATERAL (SELECT * FROM batch_parts WHERE task = h.task OFFSET 0) p
    WHERE p.tenant = $1 AND batch = $2 AND NOT watched AND revision <> ` + taskRevision + ` ORDER BY 1)`

	// begunPartsSQL finds the parts that a runner should be following: those taken, and those that have moved on.
	begunPartsSQL = `
SELECT ARRAY(SELECT n` + ofBatch + ` AND turn = 'taken' UNION SELECT n` + ofBatch + ` AND moving AND turn = 'asked' AND revision <> ` + taskRevision + `)`

	// awaitedSQL finds the actions of waiting parts behind which an undo is queued.
	awaitedSQL = `
SELECT p.n, later.id FROM (SELECT DISTINCT queued_behind FROM writes WHERE tenant = $1 AND queued_behind IS NOT NULL) q,
LATERAL (SELECT id, task FROM writes WHERE tenant = $1 AND id = q.queued_behind OFFSET 0) later,
LATERAL (SELECT tenant, batch, n, turn FROM batch_parts WHERE task = later.task OFFSET 0) p
WHERE p.tenant = $1 AND p.batch = $2 AND p.turn = 'waiting' ORDER BY p.n`
)

// readParts returns the parts for which keep holds.
func (s *Store) readParts(ctx context.Context, sql string, args []any, keep func(p Part, troubled bool) bool) (parts []Part, err error) {
	var row Part
	var actions []string
	var tally, plan []byte
	var troubled bool
	dest := []any{&row.N, &row.Task, &actions, &row.Turn, &row.Refusal, &row.Revision, &row.TaskRevision, &tally, &troubled, &plan}
	err = s.query(ctx, sql, args, dest, func() error {
		p := row
		if p.Actions = writeIDs(actions); keep != nil && !keep(p, troubled) {
			return nil
		}
		err := decodeUnlessNull(tally, &p.Tally)
		if err == nil {
			err = decodeUnlessNull(plan, &p.Shown)
		}
		parts = append(parts, p)
		return err
	})
	return parts, err
}

func decodeUnlessNull[T any](column []byte, into *T) error {
	if column == nil {
		return nil
	}
	return json.Unmarshal(column, into)
}

func writeIDs(names []string) (ids []wire.WriteID) {
	for _, name := range names {
		ids = append(ids, wire.WriteID(name))
	}
	return ids
}

// PartsOf returns a page of a batch's parts, and where the next begins if there is one.
func (s *Store) PartsOf(ctx context.Context, b *Batch, page PartPage) ([]Part, *PartCursor, error) {
	pager := partPager{PartPage: page}
	parts, err := s.readParts(ctx, partPageSQL, pager.args(b.Tenant, string(b.ID)), func(p Part, troubled bool) bool { return pager.takes(p.N, troubled, len(p.Actions)) })
	return parts, pager.next(), err
}

// Parts returns the parts with those numbers.
func (s *Store) Parts(ctx context.Context, b *Batch, ns []int) ([]Part, error) {
	if len(ns) == 0 {
		return nil, nil
	}
	return s.readParts(ctx, partsSQL, []any{string(b.Tenant), string(b.ID), ns}, nil)
}

// WaitingParts returns the numbers of the parts that wait for their turn, in one list for each set of systems that they call.
func (s *Store) WaitingParts(ctx context.Context, b *Batch) (lists [][]int, err error) {
	var ns []int
	err = s.query(ctx, waitingPartsSQL, []any{string(b.Tenant), string(b.ID)}, []any{&ns}, func() error {
		lists, ns = append(lists, ns), nil
		return nil
	})
	return lists, err
}

// FirstParts returns as many of the parts with those numbers as fit a page.
func (s *Store) FirstParts(ctx context.Context, b *Batch, ns []int, page PartPage) ([]Part, error) {
	pager := partPager{PartPage: page}
	args := []any{string(b.Tenant), string(b.ID), ns[:min(len(ns), page.Limit)]}
	return s.readParts(ctx, partsSQL+` ORDER BY n`, args, func(p Part, _ bool) bool { return pager.takes(p.N, false, len(p.Actions)) })
}

// largeBatch is the number of actions from which a batch's final parts are not looked at one by one.
const largeBatch = 200

// ChangedParts returns the numbers of the parts whose tally is out of date.
func (s *Store) ChangedParts(ctx context.Context, b *Batch) (ns []int, err error) {
	sql, args := changedPartsSQL, []any{string(b.Tenant), string(b.ID)}
	if b.Tally.Actions() >= largeBatch {
		sql, args = changedOfLargeSQL, append(args, b.CreatedAt)
	}
	err = s.query(ctx, sql, args, []any{&ns}, nil)
	return ns, err
}

// BegunParts returns the numbers of the parts that are taken, or whose undos have gone on since they were counted.
func (s *Store) BegunParts(ctx context.Context, b *Batch) (ns []int, err error) {
	err = s.query(ctx, begunPartsSQL, []any{string(b.Tenant), string(b.ID)}, []any{&ns}, nil)
	return ns, err
}

// AwaitedParts returns the numbers of the waiting parts, and their actions, behind which some undo is queued.
func (s *Store) AwaitedParts(ctx context.Context, b *Batch) (ns []int, actions []wire.WriteID, err error) {
	var n int
	var action wire.WriteID
	err = s.query(ctx, awaitedSQL, []any{string(b.Tenant), string(b.ID)}, []any{&n, &action}, func() error {
		ns, actions = append(ns, n), append(actions, action)
		return nil
	})
	return slices.Compact(ns), actions, err
}

const (
	storedPartsSQL = `SELECT n, turn, tally` + numbered
	savePartSQL    = `
UPDATE batch_parts SET turn = $4, refusal = CASE turn WHEN 'taken' THEN $5 ELSE refusal END, revision = $6, tally = $7, watched = $8, moving = $9, troubled = $10
WHERE tenant = $1 AND batch = $2 AND n = $3`
	takePartSQL  = `UPDATE batch_parts SET turn = 'taken', watched = true WHERE tenant = $1 AND batch = $2 AND n = $3 AND turn = 'waiting'`
	stopPartsSQL = `UPDATE batch_parts SET turn = 'stopped', watched = true, troubled = true WHERE tenant = $1 AND batch = $2 AND turn = 'waiting'`
)

// SaveTallies stores the tallies of the parts that still have the same turn, and keeps the batch's sum.
func (s *Store) SaveTallies(ctx context.Context, b *Batch, parts []Part) error {
	return s.lockingBatch(ctx, b.Tenant, b.ID, func(ctx context.Context, tx pgx.Tx, locked lockedBatch) error {
		all, err := saveParts(ctx, tx, b, locked, parts, func(stored task.Turn, p Part) bool { return stored == p.Turn })
		if err != nil {
			return err
		}
		return tx.SendBatch(ctx, all).Close()
	})
}

// AdvanceBatch stores the parts that the runner has finished with, and takes the next ones unless the batch is paused or
// stopped. It returns the numbers of those taken, and brings the batch's control and tally up to date.
func (s *Store) AdvanceBatch(ctx context.Context, job *Job, b *Batch, ended []Part, next []int) (taken []int, err error) {
	lost := false
	err = s.lockingBatch(ctx, b.Tenant, b.ID, func(ctx context.Context, tx pgx.Tx, locked lockedBatch) error {
		if lost = locked.lease != job.lease; lost {
			return nil
		}
		all, err := saveParts(ctx, tx, b, locked, ended, func(stored task.Turn, p Part) bool { return stored == p.Turn || stored == task.TurnTaken })
		if err != nil {
			return err
		}
		for i := 0; i < len(next) && b.Control == task.BatchGoesOn; i++ {
			all.Queue(takePartSQL, string(b.Tenant), string(b.ID), next[i]).Exec(func(done pgconn.CommandTag) error {
				if done.RowsAffected() > 0 {
					taken = append(taken, next[i])
				}
				return nil
			})
		}
		return tx.SendBatch(ctx, all).Close()
	})
	if lost {
		return nil, ErrLeaseLost
	}
	return taken, err
}

// StopParts ends the turn of a stopped batch's waiting parts.
func (s *Store) StopParts(ctx context.Context, b *Batch) error {
	return s.lockingBatch(ctx, b.Tenant, b.ID, func(ctx context.Context, tx pgx.Tx, _ lockedBatch) error {
		_, err := tx.Exec(ctx, stopPartsSQL, string(b.Tenant), string(b.ID))
		return err
	})
}

// saveParts returns the statements that store the parts for which replaces holds.
func saveParts(ctx context.Context, tx pgx.Tx, b *Batch, locked lockedBatch, parts []Part, replaces func(stored task.Turn, p Part) bool) (*pgx.Batch, error) {
	all := &pgx.Batch{}
	if b.Control, b.Tally = locked.control, *locked.tally; len(parts) == 0 {
		return all, nil
	}
	byNumber, ns := make(map[int]Part, len(parts)), make([]int, len(parts))
	for i, p := range parts {
		byNumber[p.N], ns[i] = p, p.N
	}
	var n int
	var turn task.Turn
	var tally []byte
	rows, _ := tx.Query(ctx, storedPartsSQL, string(b.Tenant), string(b.ID), ns) // ForEachRow reports the error
	_, err := pgx.ForEachRow(rows, []any{&n, &turn, &tally}, func() error {
		var stored task.PartTally
		p := byNumber[n]
		if err := decodeUnlessNull(tally, &stored); err != nil || !replaces(turn, p) {
			return err
		}
		b.Tally.Add(stored.BatchTally, -1)
		b.Tally.Add(p.Tally.BatchTally, +1)
		troubled := p.Tally.Unreadable > 0 || p.Tally.Any(task.StageHandedOff, task.StageLeft) || p.Turn == task.TurnStopped && p.Tally.Any(task.StageUnasked)
		all.Queue(savePartSQL, string(b.Tenant), string(b.ID), n, string(p.Turn), p.Refusal, p.Revision, text(p.Tally), !p.Tally.Final(), p.Tally.Moving > 0, troubled)
		return nil
	})
	all.Queue(`UPDATE batches SET tally = $3 WHERE tenant = $1 AND id = $2`, string(b.Tenant), string(b.ID), text(b.Tally))
	return all, err
}
