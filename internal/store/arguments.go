package store

import (
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// table is the rows of one table's part of a statement.
type table [][]any

func (t *table) add(row ...any) { *t = append(*t, row) }

// part is how one table's arguments are made.
type part struct {
	add     func(*rows, *table)
	columns int
	// lone is how many rows loneCommitSQL has room for.
	lone int
}

// parts are in the statements' order.
var parts = []part{
	{(*rows).addTask, 14, 1}, {(*rows).addWrites, 22, 2}, {(*rows).addEvents, 3, 1}, {(*rows).addRequests, 3, 1},
	{(*rows).addHandoffs, 16, 0}, {(*rows).addNotices, 5, 0}, {(*rows).addCharges, 8, 0},
}

// usualParts is how many of them usualCommitSQL has.
const usualParts = 4

// statement returns the SQL that commits a group, and its arguments.
func statement(group []*pending) (sql string, args []any) {
	tables, lone, usual := make([]table, len(parts)), true, true
	for i, part := range parts {
		for _, p := range group {
			part.add(p.rows, &tables[i])
		}
		lone, usual = lone && len(tables[i]) <= part.lone, usual && (i < usualParts || len(tables[i]) == 0)
	}
	switch {
	case lone:
		return loneCommitSQL, asValues(tables)
	case usual:
		return usualCommitSQL, asArrays(tables[:usualParts])
	default:
		return fullCommitSQL, asArrays(tables)
	}
}

func asValues(tables []table) (args []any) {
	for i, t := range tables {
		args = append(args, slices.Concat(t...)...)
		args = append(args, make([]any, (parts[i].lone-len(t))*parts[i].columns)...)
	}
	return args
}

func asArrays(tables []table) (args []any) {
	for i, t := range tables {
		for column := range parts[i].columns {
			values := make(pgtype.FlatArray[any], len(t))
			for j, row := range t {
				values[j] = row[column]
			}
			args = append(args, values)
		}
	}
	return args
}

// optional is text for which empty means null.
func optional[S ~string](text S) any {
	if text == "" {
		return nil
	}
	return string(text)
}

// nullable returns nil for the zero time.
func nullable(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

func (r *rows) addTask(to *table) {
	t, env := r.tx.Task, r.tx.Env
	to.add(string(r.key.Tenant), string(r.key.ID), string(t.State), string(t.Owner), join(t.Systems), optional(join(t.OwnerGroups)), r.header,
		r.revision, t.Revision, env.Policy.Revision, nullable(t.CreatedAt), nullable(t.UpdatedAt), nullable(t.Due), nullable(env.ServerStartedAt))
}

func (r *rows) addWrites(to *table) {
	for _, w := range r.writes {
		var action wire.WriteID
		var claim task.Claim
		var source task.Source
		var labelled []string
		if w.Intent != nil {
			action = w.Intent.Action
		} else if claim = w.Action.Claim; w.Evidence != nil {
			source = w.Evidence.Source
		}
		if w.Action != nil && w.Row.Revision == 0 { // only an insert stores them
			labelled = labels(r.key.Tenant, w.Action.Origin)
		}
		to.add(string(r.key.Tenant), string(r.key.ID), string(w.ID), string(w.Kind()), string(w.State()), string(w.System), string(w.Requester.Subject), w.Digest,
			optional(action), optional(claim), optional(source), optional(historyKey(r.tx.Task.ActionOf(w.Write).Target())), optional(behind(w.Write)),
			w.Parked, optional(join(labelled)), optional(w.Holder), w.body, w.large, w.evidence, w.evidenceOutline, nullable(w.CreatedAt), nullable(w.Due))
	}
}

// behind returns the action whose undo an intent waits for, or "".
func behind(w *task.Write) wire.WriteID {
	if w.Intent == nil {
		return ""
	}
	return w.QueuedBehind()
}

func (r *rows) addEvents(to *table) {
	for _, body := range r.events {
		to.add(string(r.key.Tenant), string(r.key.ID), body)
	}
}

func (r *rows) addRequests(to *table) {
	for _, key := range r.tx.Changes().Requests {
		to.add(string(r.key.Tenant), string(r.key.ID), string(key))
	}
}

func (r *rows) addHandoffs(to *table) {
	for i, h := range r.tx.Changes().Handoffs {
		to.add(string(r.key.Tenant), string(r.key.ID), string(h.ID), handoffState(h), string(h.Kind), string(h.System), string(h.Owner),
			optional(h.Assignee), optional(h.EscalatedTo), optional(searchable(h.Object)), h.DeadLetter != nil, r.handoffs[i],
			nullable(h.CreatedAt), nullable(h.NextCheckAt), nullable(h.Due()), nullable(undoAt(r.tx.Task.Writes[h.Write])))
	}
}

func handoffState(h *task.Handoff) string {
	if h.Open() {
		return "open"
	}
	return "closed"
}

// undoAt returns when a handoff's write was asked for, if it is an undo that has not succeeded, and else zero.
func undoAt(w *task.Write) time.Time {
	if w == nil || w.Intent == nil || w.State() == task.Succeeded {
		return time.Time{}
	}
	return w.CreatedAt
}

func (r *rows) addNotices(to *table) {
	for _, n := range r.tx.Changes().Notices {
		to.add(string(r.key.Tenant), string(r.key.ID), string(n.Type), join(n.Teams), []byte(jsonvalue.Must(n)))
	}
}

func (r *rows) addCharges(to *table) {
	for _, c := range r.tx.Changes().Charges {
		maximum, now := c.Limit.Max.String(), r.tx.Env.Now
		if c.Forced {
			maximum = ""
		}
		to.add(string(r.key.Tenant), string(r.key.ID), string(c.Subject), string(c.Meter), c.Amount, optional(maximum), now, now.Add(c.Limit.Per.Length))
	}
}
