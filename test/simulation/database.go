package simulation

import (
	"bytes"
	"encoding/json"
	"slices"
	"time"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// database stores what package store does for one task: the JSON of the rows that a transaction marked as changed, and no others.
type database struct {
	header []byte
	state  task.TaskState
	due    time.Time
	// sagaWaits is set while the task is due for its saga's next step, and not for its idle deadline.
	sagaWaits bool
	resting   bool
	writes    []*writeRow
	handoffs  []*handoffRow
}

type writeRow struct {
	id, action wire.WriteID
	state      task.State
	digest     string
	source     task.Source
	claim      task.Claim
	record     task.RecordKey
	// behind is the action of another task that a queued undo waits for, and paused is set if that needs a person.
	paused         bool
	behind         wire.WriteID
	attempts       int
	due            time.Time
	body, evidence []byte
}

type handoffRow struct {
	id      task.HandoffID
	due     time.Time
	reading bool
	body    []byte
}

func (db *database) write(id wire.WriteID) *writeRow {
	for _, row := range db.writes {
		if row.id == id {
			return row
		}
	}
	return nil
}

func (db *database) handoff(id task.HandoffID) *handoffRow {
	for _, row := range db.handoffs {
		if row.id == id {
			return row
		}
	}
	return nil
}

// claimTaken returns a claim that the unique index would refuse, or "".
func (r *taskRun) claimTaken(tx *task.Tx) task.Claim {
	for _, w := range tx.Changes().Writes {
		if !tx.Changes().NewEvidence[w] || w.Action.Claim == "" {
			continue
		}
		taken := slices.ContainsFunc(tx.Task.Actions, func(other *task.Write) bool { return other != w && other.Action.Claim == w.Action.Claim })
		for _, t := range r.tasks {
			taken = taken || t != r && slices.ContainsFunc(t.db.writes, func(row *writeRow) bool { return row.claim == w.Action.Claim })
		}
		if taken {
			return w.Action.Claim
		}
	}
	return ""
}

// store commits the transaction. What the real schema would refuse is a violation, since the work could never go on.
func (r *taskRun) store(tx *task.Tx) {
	db := &r.db
	db.header, db.state, db.due = jsonvalue.Must(&tx.Task.Header), tx.Task.State, tx.Task.Due
	db.sagaWaits, db.resting = tx.Task.SagaWaiting(), tx.Task.Resting
	for _, w := range tx.Changes().Writes {
		row := db.write(w.ID)
		if row == nil {
			row = &writeRow{id: w.ID, digest: w.Digest}
			db.writes = append(db.writes, row)
		}
		if row.digest != w.Digest {
			r.fail(P3, "the parameters of %s changed", w.ID)
		}
		if tx.Changes().NewEvidence[w] {
			evidence := jsonvalue.Must(w.Evidence)
			if (row.source == task.Observed || row.source == task.Verified || row.source == task.ReadBack) && !bytes.Equal(evidence, row.evidence) {
				r.fail(P1, "the evidence that the system gave for %s changed", w.ID)
			}
			if !bytes.Equal(evidence, row.evidence) && !toldOfEvidence(tx, w, row.evidence) {
				r.fail(P1, "the evidence for %s changed with no event that would have that sealed", w.ID)
			}
			row.evidence, row.source = evidence, w.Evidence.Source
		}
		if w.Intent != nil {
			row.action, row.behind = w.Intent.Action, w.QueuedBehind()
		} else {
			row.claim, row.record = w.Action.Claim, w.Record()
		}
		row.paused = w.Paused()
		row.state, row.attempts, row.due, row.body = w.State(), len(w.Attempts), w.Due, jsonvalue.Must(w)
	}
	for _, h := range tx.Changes().Handoffs {
		row := db.handoff(h.ID)
		if row == nil {
			row = &handoffRow{id: h.ID}
			db.handoffs = append(db.handoffs, row)
		}
		row.due, row.reading, row.body = h.Due(), h.Open() && !h.ReadDue.IsZero(), jsonvalue.Must(h)
	}
}

func decode[T any](raw []byte) *T {
	v := new(T)
	if err := json.Unmarshal(raw, v); err != nil {
		panic(err)
	}
	return v
}

func (row *writeRow) load() *task.Write {
	w := decode[task.Write](row.body)
	if row.evidence != nil {
		w.Evidence = decode[task.Evidence](row.evidence)
	}
	return w
}

func (db *database) load(key task.Key) *task.Task {
	t := task.New(key)
	if db.header == nil {
		return t
	}
	t.Header = *decode[task.Header](db.header)
	for _, row := range db.writes {
		t.Writes[row.id] = row.load()
	}
	for _, row := range db.handoffs {
		t.Handoffs[row.id] = decode[task.Handoff](row.body)
	}
	t.Reindex()
	return t
}

// nextDue returns when the first row falls due, or zero.
func (db *database) nextDue() time.Time {
	first := db.due
	for _, row := range db.writes {
		first = earlier(first, row.due)
	}
	for _, row := range db.handoffs {
		first = earlier(first, row.due)
	}
	return first
}

// earlier returns the earlier of two times, where zero is never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// busy reports that the guard has more to do than remind people and wait for the task's deadline.
func (db *database) busy() bool {
	for _, row := range db.writes {
		if !row.due.IsZero() && !row.paused {
			return true
		}
	}
	for _, row := range db.handoffs {
		if row.reading {
			return true
		}
	}
	return db.sagaWaits
}

// queued reports that some write waits for its turn on a record.
func (db *database) queued() bool {
	return slices.ContainsFunc(db.writes, func(row *writeRow) bool { return row.behind != "" })
}
