package task

import (
	"cmp"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// RecordKey finds a record's history. Records of several kinds may share one, so rules compare ObjectKind too.
type RecordKey struct {
	System wire.SystemName
	Object wire.ObjectID
}

// Record returns the key of the record that the write concerns.
func (w *Write) Record() RecordKey { return RecordKey{w.System, w.Target()} }

// Entry is one action in a record's history, with its intents, oldest first.
type Entry struct {
	Task  wire.TaskID
	Owner access.Subject
	// TaskAtRest is set when its task makes no progress by itself. It is known only while an intent waits.
	TaskAtRest bool
	// InBatch is set while a batch has the action, and is yet to ask for its undo.
	InBatch bool
	Action  *Write
	Intents []*Write
}

// Undo returns the intent that counts for the action, or nil.
func (e Entry) Undo() *Write { return currentIntent(e.Intents) }

// Disposition tells what has become of the action.
func (e Entry) Disposition() Disposition { return dispositionOf(e.Action, e.Undo()) }

// History is what other tasks have done to one record. It is a copy, which no rule changes.
type History struct {
	Entries []Entry
}

// Histories are by record.
type Histories map[RecordKey]History

// HistoryQuery asks for the newest writes to a record that were recorded since a time.
type HistoryQuery struct {
	RecordKey
	Since time.Time
	Limit int
}

// WantHistory says that a rule cannot go on without a history. The caller of lifecycle.Finish reads it, and the rules
// carry on in the same transaction.
func (tx *Tx) WantHistory(q HistoryQuery) {
	if !slices.Contains(tx.wanted, q) {
		tx.wanted = append(tx.wanted, q)
	}
}

// WantedHistories returns those that were wanted and have not been read.
func (tx *Tx) WantedHistories() []HistoryQuery {
	tx.wanted = slices.DeleteFunc(tx.wanted, func(q HistoryQuery) bool {
		_, read := tx.Env.Histories[q.RecordKey]
		return read
	})
	return tx.wanted
}

// EntryOf returns one of the task's own actions as an entry.
func (t *Task) EntryOf(action *Write) Entry {
	return Entry{Task: t.ID, Owner: t.Owner, Action: action, Intents: t.Intents(action)}
}

// ActionsOn returns the task's actions on a record, as they were recorded. The caller must not change the list.
func (t *Task) ActionsOn(key RecordKey) []*Write {
	elsewhere := func(w *Write) bool { return w.Target() != key.Object } // the system has corrected its evidence
	if slices.ContainsFunc(t.records[key], elsewhere) {
		return slices.DeleteFunc(slices.Clone(t.records[key]), elsewhere)
	}
	return t.records[key]
}

func (t *Task) indexRecord(action *Write) {
	key := action.Record()
	if key.Object == "" {
		return
	}
	if i, found := slices.BinarySearchFunc(t.records[key], action.Seq, func(w *Write, seq int) int { return cmp.Compare(w.Seq, seq) }); !found {
		set(&t.records, key, slices.Insert(t.records[key], i, action))
	}
}
