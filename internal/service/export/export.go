// Package export writes a tenant's history as JSON Lines, in the same shapes as the API. [Write] streams one database
// snapshot, so an export is consistent even while the guard keeps working. [Open] reads one back, to verify it.
package export

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/service"
	"example.com/guard/internal/service/sealer"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Kind says what a line holds.
type Kind string

// The kinds, in the order in which they first appear.
const (
	Start          Kind = "export"
	Grant          Kind = "grant"
	Suspension     Kind = "suspension"
	Task           Kind = "task"
	Action         Kind = "action"
	Intent         Kind = "intent"
	Handoff        Kind = "handoff"
	RetiredTask    Kind = "retired_task"
	UnreadableTask Kind = "unreadable_task"
	Batch          Kind = "batch"
	Seal           Kind = "seal"
	Event          Kind = "event"
	End            Kind = "end"
)

// Line is one line of an export.
type Line[T any] struct {
	Record Kind `json:"record"`
	Data   T    `json:"data"`
}

// format must be incremented when a reader of earlier exports would misread a new one.
const format = 1

type start struct {
	Format int         `json:"format"`
	Tenant wire.Tenant `json:"tenant"`
	At     time.Time   `json:"at"`
	// Sealed is set if the database had seals, even none yet for this tenant.
	Sealed bool `json:"sealed,omitempty"`
}

type retiredTask struct {
	ID        wire.TaskID    `json:"id"`
	State     task.TaskState `json:"state"`
	Owner     access.Subject `json:"owner"`
	CreatedAt time.Time      `json:"created_at"`
	UpdatedAt time.Time      `json:"updated_at"`
}

type unreadableTask struct {
	ID     wire.TaskID `json:"id"`
	Reason string      `json:"reason"`
}

type batch struct {
	ID        task.BatchID     `json:"id"`
	Agent     access.Subject   `json:"agent"`
	Since     time.Time        `json:"since"`
	Until     time.Time        `json:"until"`
	Reason    string           `json:"reason,omitempty"`
	Requester access.Subject   `json:"requester"`
	CreatedAt time.Time        `json:"created_at"`
	Tasks     []task.BatchPart `json:"tasks,omitempty"`
}

// Counts says how many lines of each kind lie between the first and the last.
type Counts map[Kind]int

// writer remembers its first error, and writes nothing after it.
type writer struct {
	lines  *json.Encoder
	counts Counts
	err    error
}

func newEncoder(out io.Writer) *json.Encoder {
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	return lines
}

func put[T any](w *writer, kind Kind, data T) {
	if w.err == nil {
		w.err = w.lines.Encode(Line[T]{Record: kind, Data: data})
	}
	if kind != Start && kind != End {
		w.counts[kind]++
	}
}

// Write streams the snapshot. Only a complete export ends with a line of kind End.
func Write(ctx context.Context, out io.Writer, s *store.Snapshot, connectors *connector.Set) (Counts, error) {
	buffer := bufio.NewWriterSize(out, 64<<10)
	w := &writer{lines: newEncoder(buffer), counts: Counts{}}

	policy, err := s.Policy(ctx)
	if err != nil {
		return nil, err
	}
	sealed, err := s.History().Sealed(ctx)
	if err != nil {
		return nil, err
	}
	put(w, Start, start{Format: format, Tenant: s.Tenant, At: s.At, Sealed: sealed})
	for _, g := range policy.Grants {
		put(w, Grant, view.Grant(g))
	}
	for _, suspension := range policy.Suspensions {
		put(w, Suspension, suspension)
	}
	env := readOnlyEnv(s, connectors)
	if err := s.Tasks(ctx, func(t *task.Task, unreadable *store.UnreadableError) error {
		if unreadable != nil {
			put(w, UnreadableTask, unreadableTask{ID: t.ID, Reason: unreadable.Cause.Error()})
		} else {
			w.task(task.View{Task: t, Env: env})
		}
		return w.err
	}); err != nil {
		return nil, err
	}
	if err := s.Batches(ctx, func(b *task.Batch) error {
		put(w, Batch, batch{ID: b.ID, Agent: b.Agent, Since: b.Since, Until: b.Until, Reason: b.Why, Requester: b.Requester.Subject, CreatedAt: b.CreatedAt, Tasks: b.Parts})
		return w.err
	}); err != nil {
		return nil, err
	}
	if sealed {
		if err := sealer.ExportBlocks(ctx, s.History(), func(b *seal.Block) error {
			put(w, Seal, b)
			return w.err
		}); err != nil {
			return nil, err
		}
	}
	if err := s.Events(ctx, func(e store.Entry) error {
		put(w, Event, service.Event(e))
		return w.err
	}); err != nil {
		return nil, err
	}
	put(w, End, w.counts)
	return w.counts, cmp.Or(w.err, buffer.Flush())
}

// readOnlyEnv returns the environment of a caller who may read everything and change nothing.
func readOnlyEnv(s *store.Snapshot, connectors *connector.Set) *task.Env {
	everything := access.Grant{Principal: "sub:", Permissions: []access.Permission{access.Read}, Systems: []wire.SystemName{access.AllSystems}, Tasks: access.AnyTask}
	return &task.Env{
		Now: s.At, Actor: access.Identity{Tenant: s.Tenant}, Policy: &access.Policy{Grants: []access.Grant{everything}},
		Connectors: connectors, Settings: &task.Settings{},
	}
}

func (w *writer) task(v task.View) {
	if v.Task.Retired {
		put(w, RetiredTask, retiredTask{ID: v.Task.ID, State: v.Task.State, Owner: v.Task.Owner, CreatedAt: v.Task.CreatedAt, UpdatedAt: v.Task.UpdatedAt})
		return
	}
	show := view.Of(v)
	put(w, Task, show.Task())
	for _, action := range v.Task.Actions {
		put(w, Action, show.Action(action))
		for _, intent := range v.Task.Intents(action) {
			put(w, Intent, show.Intent(intent))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(v.Task.Handoffs)) {
		put(w, Handoff, show.ListedHandoff(v.Task.Handoffs[id]))
	}
}
