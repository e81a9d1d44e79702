package store

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// rows is one task's change, encoded by the goroutine that made it. The task stays locked until the commit ends.
type rows struct {
	key      task.Key
	tx       *task.Tx
	revision int64
	bytes    int
	header   []byte
	systems  string
	writes   []writeRow
	handoffs [][]byte
	events   [][]byte
	// definitions are those that the documents name.
	definitions []*definition
	known       definitions
}

type writeRow struct {
	*task.Write
	largeBytes int
	// Each but the body is nil if it has not changed.
	body, large, evidence, evidenceOutline []byte
}

// eventsPerRow keeps a row of history small enough to page through.
const eventsPerRow = 64

// nextRevision takes a random step. A database that has gone back in time must not reach a revision again that some
// replica still has in memory.
func nextRevision(revision int64) int64 { return revision + 1 + int64(rand.Uint32()) } //nolint:gosec // it is no secret

func (s *Store) encode(tx *task.Tx, d *documents) *rows {
	r := &rows{key: tx.Task.Key, tx: tx, revision: nextRevision(tx.Task.Revision), systems: join(tx.Task.Systems), known: s.definitions}
	header := tx.Task.Header
	if header.Saga != nil {
		header.Saga = new(*header.Saga)
		header.Saga.Definition = r.refer(header.Saga.Definition)
	}
	r.header = d.add(taskFormat, (*headerDocument)(&header))
	for _, w := range tx.Changes().Writes {
		r.writes = append(r.writes, r.encodeWrite(w, tx.Changes().NewEvidence[w], d))
	}
	// An intent must end before the one that replaces it is inserted.
	slices.SortFunc(r.writes, func(a, b writeRow) int { return a.Seq - b.Seq })
	for _, h := range tx.Changes().Handoffs {
		r.handoffs = append(r.handoffs, []byte(encodeAs(taskFormat, h)))
	}
	for chunk := range slices.Chunk(tx.Changes().Events, eventsPerRow) {
		r.events = append(r.events, d.add(eventsFormat, eventsDocument(chunk)))
	}
	r.bytes = d.Len()
	return r
}

// size counts rows, and long text as more of them.
func (r *rows) size() int {
	return 1 + len(r.writes) + len(r.handoffs) + len(r.events) + r.bytes/(groupBytes/groupRows)
}

func (r *rows) hasEvents() bool { return len(r.tx.Changes().Events) > 0 }

func (r *rows) compare(other *rows) int {
	return cmp.Or(cmp.Compare(r.key.Tenant, other.key.Tenant), cmp.Compare(r.key.ID, other.key.ID))
}

func keyOf(tenant, id string) task.Key {
	return task.Key{Tenant: wire.Tenant(tenant), ID: wire.TaskID(id)}
}

func text[T any](v T) string { return string(jsonvalue.Must(v)) }

// join packs a list into one array element, for string_to_array. No name holds a line break.
func join[S ~string](names []S) string { return strings.Join(strs(names), "\n") }

func strs[S ~string](names []S) []string {
	out := make([]string, len(names))
	for i, name := range names {
		out[i] = string(name)
	}
	return out
}

// searchable returns an object's id as an index can hold it. The id is a system's, so it may be anything.
func searchable(object wire.ObjectID) string {
	const maxBytes = 1024
	return strings.ToValidUTF8(strings.ReplaceAll(string(object[:min(len(object), maxBytes)]), "\x00", ""), "")
}

func handoffState(h *task.Handoff) string {
	if h.Open() {
		return "open"
	}
	return "closed"
}

func (r *rows) appendTask(p *parameters) {
	t := r.tx
	var groups string
	if t.Task.Revision == 0 { // only an insert stores them
		groups = join(t.Task.OwnerGroups)
	}
	p.row().text(string(t.Task.Tenant), string(t.Task.ID), string(t.Task.State), string(t.Task.Owner), r.systems).optional(groups).json(r.header).
		number(r.revision, t.Task.Revision, t.Env.Policy.Revision).time(t.Task.CreatedAt, t.Task.UpdatedAt, t.Task.Due, t.Env.ServerStartedAt)
}

func (r *rows) appendWrites(p *parameters) {
	for _, w := range r.writes {
		var action, claim, source, behind, parked, labelled string
		if w.Parked {
			parked = "yes"
		}
		if w.Action != nil && w.Row.Revision == 0 {
			labelled = join(labels(r.key.Tenant, w.Action.Origin))
		}
		if w.Intent != nil {
			action, behind = string(w.Intent.Action), string(w.QueuedBehind())
		} else if claim = string(w.Action.Claim); w.Evidence != nil {
			source = string(w.Evidence.Source)
		}
		p.row().text(string(r.key.Tenant), string(r.key.ID), string(w.ID), string(w.Kind()), string(w.State()), string(w.System),
			string(w.Requester.Subject), w.Digest).optional(action, claim, source, historyKey(r.tx.Task.ActionOf(w.Write).Target()), behind, parked, labelled, string(w.Holder)).
			json(w.body, w.large, w.evidence, w.evidenceOutline).time(w.CreatedAt, w.Due)
	}
}

func (r *rows) appendHandoffs(p *parameters) {
	for i, h := range r.tx.Changes().Handoffs {
		letter := ""
		if h.DeadLetter != nil {
			letter = "yes"
		}
		p.row().text(string(r.key.Tenant), string(r.key.ID), string(h.ID), handoffState(h), string(h.Kind), string(h.System),
			string(h.Owner)).optional(string(h.Assignee), string(h.EscalatedTo), searchable(h.Object), letter).
			json(r.handoffs[i]).time(h.CreatedAt, h.NextCheckAt, h.Due(), undoAt(r.tx.Task.Writes[h.Write]))
	}
}

// undoAt returns when a handoff's write was asked for, if it is an undo that has not succeeded, and else zero.
func undoAt(w *task.Write) time.Time {
	if w == nil || w.Intent == nil || w.State() == task.Succeeded {
		return time.Time{}
	}
	return w.CreatedAt
}

func (r *rows) appendEvents(p *parameters) {
	for _, body := range r.events {
		p.row().text(string(r.key.Tenant), string(r.key.ID)).json(body)
	}
}

func (r *rows) appendRequests(p *parameters) {
	for _, key := range r.tx.Changes().Requests {
		p.row().text(string(r.key.Tenant), string(r.key.ID), string(key))
	}
}

func (r *rows) appendNotices(p *parameters) {
	for _, n := range r.tx.Changes().Notices {
		p.row().text(string(r.key.Tenant), string(r.key.ID), string(n.Type), join(n.Teams)).json(jsonvalue.Must(n))
	}
}

// nullable returns nil for the zero time.
func nullable(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
