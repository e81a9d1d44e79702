package erasure

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Result is what Apply leaves to the database, and a count of all that goes.
type Result struct {
	// Erased are the actions that lose their values. Quoting are other actions, which only lose a reason that they shared.
	Erased, Quoting []wire.WriteID
	// Events are the indexes of those that lose their reason.
	Events []int
	Removed
}

// Removed counts values by where they were.
type Removed struct{ Inputs, Evidence, Receipts, Snapshots, Notes, Reasons int }

type eraser struct {
	tx     *task.Tx
	record Record
	roles  map[*task.Write]Role
	quotes []string
	// changed has the actions in whose writes, handoffs or events something has gone.
	changed map[*task.Write]bool
	Result
}

// Apply removes the record's values from a task that has no Obstacles. events are all of the task's. It changes nothing if
// there is nothing to remove, and no state in any case, so it has no consequences to draw.
func Apply(tx *task.Tx, r Record, events []task.Event) Result {
	e := &eraser{tx: tx, record: r, roles: map[*task.Write]Role{}, changed: map[*task.Write]bool{}}
	for _, m := range r.In(tx.View) {
		e.roles[m.Action] = m.Role
	}
	e.quotes = e.gatherQuotes()
	letters := false
	for _, id := range slices.Sorted(maps.Keys(tx.Task.Handoffs)) {
		h := tx.Task.Handoffs[id]
		letter := r.inLetter(h)
		e.handoff(h, letter || e.covers(actionOf(tx.Task, h)))
		letters = letters || letter
	}
	for _, action := range tx.Task.Actions {
		for _, w := range append([]*task.Write{action}, tx.Task.Intents(action)...) {
			if e.covers(action) {
				e.write(w)
			} else {
				e.sibling(w)
			}
		}
	}
	for i, event := range events {
		action := tx.Task.Action(event.Action)
		if event.Type != task.EventErased && holdsText(event.Reason) && (letters || e.covers(action) || e.quoted(event.Reason)) {
			e.Events, e.changed[action] = append(e.Events, i), true
			e.Reasons++
		}
	}
	e.header()
	for _, action := range tx.Task.Actions {
		if e.changed[action] && e.covers(action) {
			e.Erased = append(e.Erased, action.ID)
		} else if e.changed[action] {
			e.Quoting = append(e.Quoting, action.ID)
		}
	}
	return e.Result
}

// covers reports that all about the action goes. Nil stands for the whole task, whose texts may be about any of its records.
func (e *eraser) covers(action *task.Write) bool {
	return e.roles[action] != "" || action == nil && len(e.roles) > 0
}

// gatherQuotes returns the reasons that go. One request or decision copies its reason to every write that it is about.
func (e *eraser) gatherQuotes() []string {
	t, quotes := e.tx.Task, slices.Clone(e.record.Quotes)
	if t.Undo != nil && e.covers(nil) {
		quotes = append(quotes, t.Undo.Why)
	}
	for action := range e.roles {
		for _, undo := range t.Intents(action) {
			quotes = append(quotes, undo.Intent.Why)
		}
	}
	for _, h := range t.Handoffs {
		if h.Resolution != nil && e.covers(actionOf(t, h)) {
			quotes = append(quotes, h.Resolution.Reason)
		}
	}
	return slices.DeleteFunc(quotes, func(q string) bool { return !holdsText(q) })
}

// quoted relies on the guard's sentences ending with what a person has said.
func (e *eraser) quoted(text string) bool {
	return slices.ContainsFunc(e.quotes, func(q string) bool { return text == q || strings.HasSuffix(text, ": "+q) })
}

func holdsText(text string) bool { return text != "" && text != wire.Erased }

// text returns what is left of a text if it goes.
func (e *eraser) text(text string, goes bool) string {
	if !goes || !holdsText(text) {
		return text
	}
	e.Reasons++
	return wire.Erased
}

// keyed replaces a digest that an earlier release stored, from which a value could be guessed. The result still replays.
func keyed(keys *datakey.Ring, digest string) string {
	if digest == "" || datakey.Keyed(digest) {
		return digest
	}
	return keys.Digest(digest)
}

func count(present ...bool) (n int) {
	for _, is := range present {
		if is {
			n++
		}
	}
	return n
}

func (e *eraser) write(w *task.Write) {
	if w.Erased() {
		return
	}
	action, values := e.tx.Task.ActionOf(w), w.Values()
	e.changed[action] = true
	e.Inputs += count(len(values.Input) > len(delivery.NoInput))
	e.Evidence += count(w.Evidence != nil)
	e.Receipts += count(values.Receipt != nil, w.Evidence != nil && w.Evidence.Whole().Receipt != nil)
	delivery.Erase(e.tx, w, func(text string) string { return e.text(text, true) })
	e.tx.UpdateWrite(w, func(w *task.Write) {
		w.ErasedAt, w.Digest, w.Fingerprints, w.Requester.Claims = e.tx.Env.Now, keyed(e.tx.Env.Keys, w.Digest), nil, nil
		if w.Escalation != nil {
			w.Escalation = &task.Cause{Code: w.Escalation.Code, Text: e.text(w.Escalation.Text, true)}
		}
		if w.Intent != nil {
			e.Snapshots += count(w.Intent.Baseline != nil, w.Intent.Seen != nil, w.Intent.Result != nil, w.Intent.Earlier != nil)
			w.Intent.Why, w.Intent.Baseline, w.Intent.Earlier, w.Intent.Seen, w.Intent.Result, w.Intent.Tolerated = e.text(w.Intent.Why, true), nil, nil, nil, nil, nil
			return
		}
		e.Snapshots += count(w.Action.Read != nil)
		w.Action.Read, w.Action.Origin, w.Action.Withdrawn = nil, task.Origin{}, e.text(w.Action.Withdrawn, true)
		if e.roles[action] == Holds {
			w.Action.ErasedWith = e.record.Objects[0]
		}
	})
}

// sibling removes from another record's write what it has a copy of: a shared reason, or its saga's origin.
func (e *eraser) sibling(w *task.Write) {
	unquote := func(text string) string { return e.text(text, e.quoted(text)) }
	sagaOrigin := w.Action != nil && e.tx.Task.Saga != nil && e.covers(nil) && !reflect.DeepEqual(w.Action.Origin, task.Origin{})
	if !sagaOrigin && !e.quoted(w.Reason) && (w.Intent == nil || !e.quoted(w.Intent.Why)) && (w.Action == nil || !e.quoted(w.Action.Withdrawn)) {
		return
	}
	e.changed[e.tx.Task.ActionOf(w)] = true
	delivery.Reword(e.tx, w, unquote)
	e.tx.UpdateWrite(w, func(w *task.Write) {
		if !w.Unsettled() && w.Due.IsZero() { // a call in flight knows its write by the digest
			w.Digest = keyed(e.tx.Env.Keys, w.Digest)
		}
		if w.Intent != nil {
			w.Intent.Why = unquote(w.Intent.Why)
		} else if w.Action.Withdrawn = unquote(w.Action.Withdrawn); sagaOrigin {
			w.Action.Origin = task.Origin{}
		}
	})
}

func (e *eraser) handoff(h *task.Handoff, whole bool) {
	left := *h
	// An open one is about the whole task or opened after an erasure, and its owner must see why. Only a refusal's quotes a caller.
	ownWords := h.Open() && h.ID != e.tx.Task.RefusalHandoff
	left.Reason, left.ClosedReason = e.text(h.Reason, whole && !ownWords || e.quoted(h.Reason)), e.text(h.ClosedReason, whole || e.quoted(h.ClosedReason))
	if h.Resolution != nil && (whole || e.quoted(h.Resolution.Reason)) {
		resolution := *h.Resolution
		resolution.Reason, resolution.Reference = e.text(resolution.Reason, true), e.text(resolution.Reference, true)
		left.Resolution = &resolution
	}
	if whole {
		e.Snapshots += count(h.Current != nil)
		left.Current, left.ReadProblem, left.Notes = nil, e.text(h.ReadProblem, !ownWords), nil
		for _, note := range h.Notes {
			e.Notes += count(holdsText(note.Text))
			left.Notes = append(left.Notes, task.Note{By: note.By, At: note.At, Text: wire.Erased})
		}
		if letter := h.DeadLetter; letter != nil {
			e.Receipts += count(letter.Data != nil)
			left.DeadLetter = &task.DeadLetter{Size: letter.Size, Private: letter.Private}
		}
	}
	if !reflect.DeepEqual(left, *h) {
		e.changed[actionOf(e.tx.Task, h)] = true
		e.tx.UpdateHandoff(h, func(h *task.Handoff) { *h = left })
	}
}

func (e *eraser) header() {
	t := e.tx.Task
	why := t.Undo != nil && e.quoted(t.Undo.Why)
	if len(e.changed) == 0 && !why {
		return
	}
	requests := maps.Clone(t.Requests)
	for key, digest := range requests {
		requests[key] = keyed(e.tx.Env.Keys, digest)
	}
	e.tx.UpdateHeader(func(h *task.Header) {
		if h.Requests = requests; why {
			undo := *h.Undo
			undo.Why = e.text(undo.Why, true)
			h.Undo = &undo
		}
		if h.Saga != nil && e.covers(nil) {
			e.Inputs += count(h.Saga.Input != nil)
			h.Saga.Input, h.Saga.Origin, h.Saga.Erased = nil, task.Origin{}, true
		}
	})
}

// Batch returns a batch without the reason that it gave for all of its tasks.
func Batch(b task.Batch, keys *datakey.Ring) task.Batch {
	b.Why, b.Digest = wire.Erased, keyed(keys, b.Digest)
	return b
}
