package simulation

import (
	"slices"

	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/task"
)

// finish draws a transaction's consequences, with the histories that it asks for.
func (r *taskRun) finish(tx *task.Tx) {
	_ = lifecycle.Finish(tx, func(queries []task.HistoryQuery) (task.Histories, error) { return r.histories(queries...), nil }) // only the read can fail
}

func (r *taskRun) histories(queries ...task.HistoryQuery) task.Histories {
	all := task.Histories{}
	for _, q := range queries {
		all[q.RecordKey] = r.history(q)
	}
	return all
}

// history reads from the database what the other tasks wrote to a record.
func (r *taskRun) history(q task.HistoryQuery) task.History {
	var h task.History
	for _, other := range r.tasks {
		for _, row := range other.db.writes {
			if other == r || row.record != q.RecordKey {
				continue
			}
			entry := task.Entry{Task: other.key.ID, Owner: agent.Subject, Action: row.load(), InBatch: r.batchesStarting > 0}
			recent := !entry.Action.CreatedAt.Before(q.Since)
			for _, undo := range other.db.writes {
				if undo.action == row.id {
					w := undo.load()
					entry.Intents, entry.TaskAtRest = append(entry.Intents, w), other.db.resting && undo.state == task.Pending
					recent = recent || !w.CreatedAt.Before(q.Since)
				}
			}
			if recent {
				h.Entries = append(h.Entries, entry)
			}
		}
	}
	return h
}

// nudgeQueued wakes the other tasks' undos that wait for one which a commit has moved on. That only saves time, so it
// is often left out.
func (r *taskRun) nudgeQueued(tx *task.Tx) {
	for _, other := range r.tasks {
		for _, row := range other.db.writes {
			if other != r && slices.Contains(tx.Changes().Settled, row.behind) && r.chance(70) {
				r.count("a queued undo is woken")
				r.after(r.upTo(maxLatency), func() {
					other.enqueue(queuedUpdate{apply: func(tx *task.Tx) { lifecycle.Nudge(tx, row.id) }})
				})
			}
		}
	}
}
