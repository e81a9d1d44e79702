package chaos_test

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// This file reads the guard's tables, to learn what a standby lost and what a feed owes without asking the guard.

// rowKey identifies the events of one commit to one task, on a primary and on its standby.
type rowKey struct{ position, seq int64 }

type eventRow struct {
	task   string
	events []chaos.Event
}

func (w *workload) query(node *pgtest.Node, sql string, args, into []any, each func()) {
	conn, err := pgx.Connect(w.ctx, node.DatabaseURL(databaseName))
	must(w.t, err)
	defer conn.Close(w.ctx)
	rows, _ := conn.Query(w.ctx, sql, append([]any{inventory.Tenant}, args...)...) // ForEachRow reports the error
	_, err = pgx.ForEachRow(rows, into, func() error { each(); return nil })
	must(w.t, err)
}

// recentPosition returns one below that of every transaction under way. Were it not, the check of the feed would fail.
func (w *workload) recentPosition(node *pgtest.Node) (position int64) {
	const margin = 1000
	w.query(node, `SELECT min(position) FROM (SELECT position FROM events WHERE tenant = $1 ORDER BY position DESC LIMIT $2) newest`,
		[]any{margin}, []any{&position}, func() {})
	return position
}

func (w *workload) storedRows(node *pgtest.Node, from int64) map[rowKey]eventRow {
	var (
		key    rowKey
		task   string
		at     time.Time
		events []model.Event
	)
	rows := map[rowKey]eventRow{}
	w.query(node, `SELECT position, seq, task, at, body FROM events WHERE tenant = $1 AND position >= $2`,
		[]any{from}, []any{&key.position, &key.seq, &task, &at, &events}, func() {
			row := eventRow{task: task}
			for _, e := range events {
				e.Task, e.At = task, at
				row.events = append(row.events, eventOf(e))
			}
			rows[key], events = row, nil
		})
	return rows
}

func inOrder(rows map[rowKey]eventRow) (events []chaos.Event) {
	for _, key := range slices.SortedFunc(maps.Keys(rows), func(a, b rowKey) int {
		return cmp.Or(cmp.Compare(a.position, b.position), cmp.Compare(a.seq, b.seq))
	}) {
		events = append(events, rows[key].events...)
	}
	return events
}

// missingFrom returns the old primary's events that are not among those kept, and the tasks that have no others.
func (w *workload) missingFrom(kept map[rowKey]eventRow, old *pgtest.Node, from int64) (events []chaos.Event, wholeTasks []string) {
	lost := w.storedRows(old, from)
	maps.DeleteFunc(lost, func(key rowKey, _ eventRow) bool { _, isKept := kept[key]; return isKept })
	lostRows := map[string]int{}
	for _, row := range lost {
		lostRows[row.task]++
	}
	var task string
	var all int
	w.query(old, `SELECT task, count(*) FROM events WHERE tenant = $1 AND task = ANY($2) GROUP BY task`,
		[]any{slices.Collect(maps.Keys(lostRows))}, []any{&task, &all}, func() {
			if all == lostRows[task] {
				wholeTasks = append(wholeTasks, task)
			}
		})
	return inOrder(lost), wholeTasks
}

func (w *workload) unknownWrites(node *pgtest.Node) (ids []string) {
	var id string
	w.query(node, `SELECT id FROM writes WHERE tenant = $1 AND kind IN ('action', 'intent') AND state = 'unknown'`, nil, []any{&id}, func() { ids = append(ids, id) })
	return ids
}

func eventOf(e model.Event) chaos.Event {
	return chaos.Event{
		Type: e.Type, Task: e.Task, Action: e.Action, Intent: e.Intent, Handoff: e.Handoff,
		Outcome: e.Outcome, Reason: e.Reason, Attempt: e.Attempt, At: e.At.UnixMicro(),
	}
}
