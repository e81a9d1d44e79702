package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// historyKey returns an object's id as the column `object` holds it. Longer ids share a value, and the rules tell them apart.
func historyKey(object wire.ObjectID) string {
	const maxRunes = 256
	id := searchable(object)
	if len(id) > maxRunes {
		runes := []rune(id)
		return string(runes[:min(len(runes), maxRunes)])
	}
	return id
}

// historySQL lists each query's newest writes in other tasks, with the action of any intent among them. The last rows are
// those that a batch is yet to ask for, which may be any while an earlier release's batch is starting. It is one statement, so that a
// batch is never seen to have asked without its intents.
const historySQL = `
WITH newest AS (
    SELECT q.n, w.* FROM unnest((SELECT $3::text[]), $4::text[], $5::timestamptz[], $6::int[]) WITH ORDINALITY q (system, object, since, depth, n), LATERAL (
        SELECT id, task, revision, action FROM writes WHERE tenant = $1 AND object = q.object AND created_at >= q.since AND system = q.system AND task <> $2
        ORDER BY created_at DESC LIMIT q.depth) w)
SELECT n, id, revision FROM newest
UNION ALL SELECT n, older.id, (SELECT revision FROM writes WHERE tenant = $1 AND id = older.id)
    FROM (SELECT n, action AS id FROM newest WHERE action IS NOT NULL EXCEPT SELECT n, id FROM newest) older
UNION ALL SELECT 0, id, 0 FROM newest
    WHERE EXISTS (SELECT FROM (SELECT tenant, turn, actions FROM batch_parts WHERE task = newest.task OFFSET 0) p
        WHERE p.tenant = $1 AND p.turn IN ('waiting', 'taken') AND newest.id = ANY (p.actions))
        OR EXISTS (SELECT FROM batches WHERE tenant = $1 AND due IS NOT NULL AND tally IS NULL)`

// restingSQL tells which tasks make no progress by themselves. Text in a saga's input could fake that, which costs nothing.
const restingSQL = `SELECT id FROM tasks WHERE tenant = $1 AND id = ANY ($2) AND strpos(body::text, '"resting":true') > 0`

// historyRow is a write in a record's history. It is shared, and never changed.
type historyRow struct {
	task     wire.TaskID
	owner    access.Subject
	revision int64
	write    *task.Write
}

// Every undo of a record that many tasks have written reads the same rows, so they are decoded once for each revision.
const cachedHistoryBytes = 12 << 20

// Histories reads what tasks other than the given one have done to some records.
func (s *Store) Histories(ctx context.Context, own task.Key, queries []task.HistoryQuery) (task.Histories, error) {
	if len(queries) == 0 {
		return task.Histories{}, nil
	}
	const maxReads = 3
	for reads := 1; ; reads++ {
		if histories, torn, err := s.readHistories(ctx, own, queries); err != nil || !torn || reads == maxReads {
			return histories, err
		}
	}
}

// readHistories also reports that an intent came into conflict after the rows were listed, so that the list may lack the
// intent which has taken over from it.
func (s *Store) readHistories(ctx context.Context, own task.Key, queries []task.HistoryQuery) (histories task.Histories, torn bool, err error) {
	var systems, objects []string
	var since []time.Time
	var depths []int
	for _, q := range queries {
		systems, objects, since, depths = append(systems, string(q.System)), append(objects, historyKey(q.Object)), append(since, q.Since), append(depths, q.Limit)
	}
	ids, rows := make([][]wire.WriteID, len(queries)), map[wire.WriteID]historyRow{}
	missing := map[wire.WriteID]int64{}
	var n int
	var id wire.WriteID
	var revision int64
	inBatch := map[wire.WriteID]bool{}
	err = s.read(ctx, historySQL, []any{string(own.Tenant), string(own.ID), systems, objects, since, depths}, []any{&n, &id, &revision}, func() error {
		if n == 0 {
			inBatch[id] = true
			return nil
		}
		ids[n-1] = append(ids[n-1], id)
		if row, ok := s.historyRows.get(rowKey{own.Tenant, id, revision}); ok {
			rows[id] = row
		} else {
			missing[id] = revision
		}
		return nil
	})
	if err == nil {
		err = s.readHistoryRows(ctx, own.Tenant, slices.Collect(maps.Keys(missing)), rows)
	}
	if err != nil {
		return nil, false, err
	}
	for id, listed := range missing {
		row, found := rows[id]
		torn = torn || found && row.revision != listed && row.write.Phase == phase.Conflict
	}
	resting, err := s.restingTasks(ctx, own.Tenant, rows)
	histories = make(task.Histories, len(queries))
	for i, q := range queries {
		histories[q.RecordKey] = task.History{Entries: entriesOf(ids[i], rows, resting, inBatch)}
	}
	return histories, torn, err
}

func (s *Store) readHistoryRows(ctx context.Context, tenant wire.Tenant, ids []wire.WriteID, into map[wire.WriteID]historyRow) error {
	if len(ids) == 0 {
		return nil
	}
	const sql = `SELECT w.* FROM unnest((SELECT $2::text[])) wanted (id), LATERAL (
    SELECT task, task_owner, revision, body, ` + evidenceColumns + ` FROM writes WHERE tenant = $1 AND id = wanted.id AND state <> 'retired' OFFSET 0) w`
	var row historyRow
	var body, evidence, outline []byte
	var found []historyRow
	err := s.read(ctx, sql, []any{string(tenant), strs(ids)}, []any{&row.task, &row.owner, &row.revision, &body, &evidence, &outline}, func() error {
		// A damaged row is a gap in the history, like a person's edit. It does not stop this task.
		w, err := s.loadWrite(task.Key{Tenant: tenant, ID: row.task}, row.revision, body, evidence, outline)
		if errors.Is(err, ErrNewerFormat) {
			return err
		}
		if err == nil && w.Check() == nil {
			row.write = w
			found = append(found, row)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, row := range found {
		w := row.write
		err := s.resolve(ctx, task.Key{Tenant: tenant, ID: row.task}, &w.Contract.Answers)
		if _, damaged := AsDamaged(err); damaged {
			continue
		} else if err != nil {
			return err
		}
		into[w.ID] = row
		s.historyRows.add(rowKey{tenant, w.ID, row.revision}, row, w.Row.Size())
	}
	return nil
}

// restingTasks asks only about the tasks in which an intent waits.
func (s *Store) restingTasks(ctx context.Context, tenant wire.Tenant, rows map[wire.WriteID]historyRow) (map[wire.TaskID]bool, error) {
	var tasks []string
	for _, row := range rows {
		if row.write.Waiting() {
			tasks = append(tasks, string(row.task))
		}
	}
	if len(tasks) == 0 {
		return nil, nil
	}
	resting := map[wire.TaskID]bool{}
	var id wire.TaskID
	return resting, s.read(ctx, restingSQL, []any{string(tenant), tasks}, []any{&id}, func() error {
		resting[id] = true
		return nil
	})
}

func entriesOf(ids []wire.WriteID, all map[wire.WriteID]historyRow, resting map[wire.TaskID]bool, inBatch map[wire.WriteID]bool) (entries []task.Entry) {
	var rows []historyRow
	for _, id := range ids {
		if row, ok := all[id]; ok {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b historyRow) int {
		return cmp.Or(cmp.Compare(a.task, b.task), cmp.Compare(a.write.Seq, b.write.Seq))
	})
	index := map[wire.WriteID]int{}
	for _, row := range rows {
		if row.write.Intent == nil {
			index[row.write.ID], entries = len(entries), append(entries, task.Entry{Task: row.task, Owner: row.owner, TaskAtRest: resting[row.task], InBatch: inBatch[row.write.ID], Action: row.write})
		} else if i, found := index[row.write.Intent.Action]; found {
			entries[i].Intents = append(entries[i].Intents, row.write)
		}
	}
	return entries
}

// QueuedBehind returns the intents that wait for the undos of the actions.
func (s *Store) QueuedBehind(ctx context.Context, tenant wire.Tenant, actions []wire.WriteID) (map[task.Key][]wire.WriteID, error) {
	queued := map[task.Key][]wire.WriteID{}
	var taskID wire.TaskID
	var id wire.WriteID
	err := s.query(ctx, `SELECT task, id FROM writes WHERE tenant = $1 AND queued_behind = ANY ($2)`, []any{string(tenant), strs(actions)}, []any{&taskID, &id}, func() error {
		key := task.Key{Tenant: tenant, ID: taskID}
		queued[key] = append(queued[key], id)
		return nil
	})
	return queued, err
}
