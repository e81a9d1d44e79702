package store

import (
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// table has a list of values for each of the arrays that one table's part of the statement takes.
type table [][]any

func (t table) add(row ...any) {
	for i, value := range row {
		t[i] = append(t[i], value)
	}
}

// part is how one table's arguments are made.
type part struct {
	columns int
	add     func(*rows, table)
}

// These are in the statement's order.
var (
	usualParts  = []part{{14, (*rows).addTask}, {22, (*rows).addWrites}, {3, (*rows).addEvents}, {3, (*rows).addRequests}}
	seldomParts = []part{{16, (*rows).addHandoffs}, {5, (*rows).addNotices}, {8, (*rows).addCharges}}
)

// statement returns the SQL that commits a group, and its arguments.
func statement(group []*pending) (sql string, args []any) {
	args = appendArguments(nil, group, usualParts)
	for _, p := range group {
		if changed := p.rows.tx.Changes(); len(changed.Handoffs)+len(changed.Notices)+len(changed.Charges) > 0 {
			return fullCommitSQL, appendArguments(args, group, seldomParts)
		}
	}
	return usualCommitSQL, args
}

func appendArguments(args []any, group []*pending, parts []part) []any {
	for _, part := range parts {
		t := make(table, part.columns)
		for i := range t {
			t[i] = make([]any, 0, 2*len(group))
		}
		for _, p := range group {
			part.add(p.rows, t)
		}
		for _, column := range t {
			args = append(args, pgtype.FlatArray[any](column))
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

func (r *rows) addTask(to table) {
	t, env := r.tx.Task, r.tx.Env
	to.add(string(r.key.Tenant), string(r.key.ID), string(t.State), string(t.Owner), join(t.Systems), optional(join(t.OwnerGroups)), r.header,
		r.revision, t.Revision, env.Policy.Revision, nullable(t.CreatedAt), nullable(t.UpdatedAt), nullable(t.Due), nullable(env.ServerStartedAt))
}

func (r *rows) addWrites(to table) {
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

func (r *rows) addEvents(to table) {
	for _, body := range r.events {
		to.add(string(r.key.Tenant), string(r.key.ID), body)
	}
}

func (r *rows) addRequests(to table) {
	for _, key := range r.tx.Changes().Requests {
		to.add(string(r.key.Tenant), string(r.key.ID), string(key))
	}
}

func (r *rows) addHandoffs(to table) {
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

func (r *rows) addNotices(to table) {
	for _, n := range r.tx.Changes().Notices {
		to.add(string(r.key.Tenant), string(r.key.ID), string(n.Type), join(n.Teams), []byte(jsonvalue.Must(n)))
	}
}

func (r *rows) addCharges(to table) {
	for _, c := range r.tx.Changes().Charges {
		maximum, now := c.Limit.Max.String(), r.tx.Env.Now
		if c.Forced {
			maximum = ""
		}
		to.add(string(r.key.Tenant), string(r.key.ID), string(c.Subject), string(c.Meter), c.Amount, optional(maximum), now, now.Add(c.Limit.Per.Length))
	}
}
