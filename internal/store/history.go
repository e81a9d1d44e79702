package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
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

// historySQL gives each query's newest writes in other tasks, with the action of any intent among them. The last row is
// there while a batch is starting. It is one statement, so that a batch is never seen as started without its intents.
const historySQL = `
SELECT q.n, w.task, w.task_owner, w.body, w.evidence, w.header
FROM unnest((SELECT $3::text[]), $4::text[], $5::timestamptz[], $6::int[]) WITH ORDINALITY q (system, object, since, depth, n), LATERAL (
    SELECT DISTINCT unnest(ARRAY[id, action]) AS id FROM (
        SELECT id, action FROM writes WHERE tenant = $1 AND object = q.object AND created_at >= q.since AND system = q.system AND task <> $2
        ORDER BY created_at DESC LIMIT q.depth) newest) ids, LATERAL (
    SELECT task, task_owner, body, evidence,
        CASE WHEN kind = 'intent' AND state = 'pending' THEN (SELECT body FROM tasks WHERE tenant = $1 AND id = writes.task) END AS header
    FROM writes WHERE tenant = $1 AND id = ids.id AND state <> 'retired' OFFSET 0) w
UNION ALL SELECT 0, '', '', NULL, NULL, NULL WHERE EXISTS (SELECT FROM batches WHERE tenant = $1 AND due IS NOT NULL)`

// historyRow is a write in a record's history.
type historyRow struct {
	task    wire.TaskID
	owner   access.Subject
	resting bool
	write   *task.Write
}

// Histories reads what tasks other than the given one have done to some records.
func (s *Store) Histories(ctx context.Context, own task.Key, queries []task.HistoryQuery) (task.Histories, error) {
	if len(queries) == 0 {
		return task.Histories{}, nil
	}
	var systems, objects []string
	var since []time.Time
	var depths []int
	for _, q := range queries {
		systems, objects, since, depths = append(systems, string(q.System)), append(objects, historyKey(q.Object)), append(since, q.Since), append(depths, q.Limit)
	}
	rows := make([][]historyRow, len(queries))
	var n int
	var row historyRow
	var body, evidence, header []byte
	starting := false
	args := []any{string(own.Tenant), string(own.ID), systems, objects, since, depths}
	err := s.read(ctx, historySQL, args, []any{&n, &row.task, &row.owner, &body, &evidence, &header}, func() (err error) {
		if n == 0 {
			starting = true
			return nil
		}
		var h task.Header
		if row.write, err = decodeWrite(body, evidence); err == nil && header != nil {
			err = decodeAs(taskFormat, header, &h)
		}
		row.resting = h.Resting
		rows[n-1] = append(rows[n-1], row)
		return err
	})
	if err != nil {
		return nil, err
	}
	histories := make(task.Histories, len(queries))
	for i, q := range queries {
		histories[q.RecordKey] = task.History{Entries: entriesOf(rows[i]), BatchStarting: starting}
	}
	return histories, nil
}

func entriesOf(rows []historyRow) (entries []task.Entry) {
	slices.SortFunc(rows, func(a, b historyRow) int {
		return cmp.Or(cmp.Compare(a.task, b.task), cmp.Compare(a.write.Seq, b.write.Seq))
	})
	index := map[wire.WriteID]int{}
	for _, row := range rows {
		if row.write.Intent == nil {
			index[row.write.ID], entries = len(entries), append(entries, task.Entry{Task: row.task, Owner: row.owner, Action: row.write})
		} else if i, found := index[row.write.Intent.Action]; found {
			entries[i].Intents, entries[i].TaskAtRest = append(entries[i].Intents, row.write), row.resting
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
