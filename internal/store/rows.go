package store

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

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
	r := &rows{key: tx.Task.Key, tx: tx, revision: nextRevision(tx.Task.Revision), known: s.definitions}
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
