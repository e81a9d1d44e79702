package store

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// selection builds a statement from fixed pieces. Values are only ever parameters.
type selection struct {
	sql  string
	args []any
}

func newSelect(sql string, args ...any) *selection {
	q := &selection{}
	q.add(sql, args...)
	return q
}

func (q *selection) add(sql string, args ...any) {
	for _, arg := range args {
		q.args = append(q.args, arg)
		sql = strings.Replace(sql, "?", "$"+strconv.Itoa(len(q.args)), 1)
	}
	q.sql += sql
}

func (q *selection) and(condition string, args ...any) { q.add(" AND "+condition, args...) }

func (q *selection) andIf(wanted bool, condition string, args ...any) {
	if wanted {
		q.and(condition, args...)
	}
}

// scoped names what a scope is tested on, as SQL expressions on a table with the alias r.
type scoped struct{ owner, groups, systems string }

const groupsOfTask = `(SELECT owner_groups FROM tasks WHERE tenant = r.tenant AND id = r.task)`

var (
	scopedWrites   = scoped{"task_owner", groupsOfTask, "ARRAY[system]"}
	scopedHandoffs = scoped{"task_owner", groupsOfTask, "systems"}
	scopedTasks    = scoped{"owner", "owner_groups", "systems"}
)

// within keeps the rows that the scope covers.
func (q *selection) within(scope access.Scope, r scoped) {
	if slices.Contains(scope.Any, access.AllSystems) {
		return
	}
	systems := `(` + r.systems + ` || '*'::text)`
	q.and(`(CASE `+r.owner+` WHEN ? THEN ?::text[] ELSE ?::text[] END && `+systems, string(scope.Subject), strs(scope.Own), strs(scope.Any))
	for _, g := range scope.Groups {
		q.add(` OR ?::text[] && `+systems+` AND ARRAY[?::text] <@ `+r.groups, strs(g.Systems), g.Group)
	}
	q.add(`)`)
}

// labels returns an origin as the column `labels` holds it. They differ by tenant, because their index does not.
func labels(tenant wire.Tenant, o task.Origin) (all []string) {
	const digits = 24
	for key, value := range o.Metadata {
		all = append(all, jsonvalue.Digest([]string{string(tenant), key, value})[:digits])
	}
	if o.OnBehalfOf != "" {
		all = append(all, jsonvalue.Digest([]string{string(tenant), o.OnBehalfOf})[:digits])
	}
	return all
}

// labelled keeps the rows whose task has an action of the page's origin, as far as the caller may read.
func (q *selection) labelled(p Page, task string) {
	if wanted := labels(p.Tenant, p.Origin); len(wanted) > 0 {
		q.and(task+` IN (SELECT task FROM writes r WHERE tenant = ? AND labels @> ?`, string(p.Tenant), wanted)
		q.within(p.Scope, scopedWrites)
		q.add(`)`)
	}
}

// wrote keeps the writes to a system, to an object, or to both.
func (q *selection) wrote(key task.RecordKey) {
	q.andIf(key.System != "", `system = ?`, string(key.System))
	q.andIf(key.Object != "", `object = ?`, historyKey(key.Object))
}

// Hit is one row of a list: enough to find the record, and to go on from it.
type Hit struct {
	Task wire.TaskID
	ID   string
	// CreatedAt is the time that sorts the list, which for handoffs may be that of their closing.
	CreatedAt time.Time
}

// Page selects one page of a list, newest first.
type Page struct {
	Tenant wire.Tenant
	Scope  access.Scope
	Task   wire.TaskID
	State  string
	// Record selects the writes, or the tasks with writes, to a system, to an object, or to both.
	Record task.RecordKey
	// Origin selects the actions that have all of it, or what belongs to their tasks.
	Origin task.Origin
	// After is the last hit of the page before; the zero value starts at the newest.
	After Hit
	Limit int
	// sortedBy is the column that sorts the list, if that is not created_at.
	sortedBy string
}

// list reads the newest rows of each state and merges them, so that one index serves with any state or none.
func (s *Store) list(ctx context.Context, p Page, table, task string, states []string, filter func(*selection)) ([]Hit, error) {
	at := cmp.Or(p.sortedBy, "created_at")
	if p.State != "" {
		states = []string{p.State}
	}
	q := newSelect(`SELECT page.* FROM unnest(?::text[]) wanted (state), LATERAL (
    SELECT `+task+` AS task, id, `+at+` AS at FROM `+table+` r WHERE tenant = ? AND r.state = wanted.state`, states, string(p.Tenant))
	q.andIf(p.Task != "", task+` = ?`, string(p.Task))
	q.andIf(p.After.ID != "", at+` <= ? AND (`+at+`, id) < (?, ?)`, p.After.CreatedAt, p.After.CreatedAt, p.After.ID)
	filter(q)
	q.add(` ORDER BY at DESC, id DESC LIMIT ?) page ORDER BY at DESC, id DESC LIMIT ?`, p.Limit, p.Limit)
	var hits []Hit
	var hit Hit
	// The best index depends on the values, so each list is planned afresh.
	args := append([]any{pgx.QueryExecModeCacheDescribe}, q.args...)
	err := s.read(ctx, q.sql, args, []any{&hit.Task, &hit.ID, &hit.CreatedAt}, func() error {
		hits = append(hits, hit)
		return nil
	})
	return hits, err
}

var (
	writeStates = strs([]task.State{task.Pending, task.Unknown, task.Succeeded, task.Conflict, task.Denied, task.Failed, task.Manual, task.Skipped, task.Incomplete, task.Held})
	taskStates  = strs([]task.TaskState{task.TaskOpen, task.TaskCompleted, task.TaskCompensating, task.TaskPartial, task.TaskCompensated, task.TaskResolved})
)

// Writes lists actions or intents.
func (s *Store) Writes(ctx context.Context, kind task.Kind, p Page) ([]Hit, error) {
	wanted := labels(p.Tenant, p.Origin)
	return s.list(ctx, p, "writes", "task", writeStates, func(q *selection) {
		q.and(`kind = ?`, string(kind))
		q.wrote(p.Record)
		q.andIf(len(wanted) > 0, `labels @> ?`, wanted)
		q.within(p.Scope, scopedWrites)
	})
}

// Window selects what one agent wrote in a span of time.
type Window struct {
	Agent        access.Subject
	Since, Until time.Time
}

// Tasks lists tasks.
func (s *Store) Tasks(ctx context.Context, p Page) ([]Hit, error) {
	return s.list(ctx, p, "tasks", "id", taskStates, func(q *selection) {
		q.within(p.Scope, scopedTasks)
		q.labelled(p, "id")
		switch {
		case p.Record.Object != "":
			q.and(`id IN (SELECT task FROM writes r WHERE tenant = ?`, string(p.Tenant))
			q.wrote(p.Record)
			q.within(p.Scope, scopedWrites)
			q.add(`)`)
		case p.Record.System != "":
			q.and(`? = ANY (systems)`, string(p.Record.System))
			q.within(p.Scope.On(p.Record.System), scopedTasks)
		}
	})
}

// HandoffFilter narrows a list of handoffs. Zero fields select everything.
type HandoffFilter struct {
	Kind     task.HandoffKind
	Owners   []wire.Team
	Assignee access.Subject
	System   wire.SystemName
	// Teams selects what one of them owns, or what was escalated to one.
	Teams []wire.Team
	// Search is the id of a task or an object.
	Search  string
	Overdue bool
	// Once leaves out a group if one of its members is selected, because both stand for the same work.
	Once bool
	// ByClosing selects only closed handoffs, and sorts them by when they closed.
	ByClosing bool
}

// isMember is task.HandoffKind.Grouped.
const isMember = `kind NOT IN ('partial', 'approval')`

func (s *Store) filterHandoffs(q *selection, scope access.Scope, f HandoffFilter) {
	if f.Once && f.Kind == "" {
		f.Once = false
		q.and(`NOT EXISTS (SELECT FROM (SELECT tenant, task, state FROM handoffs r WHERE ` + isMember)
		s.filterHandoffs(q, scope, f)
		// A null key costs no probe.
		q.add(`) member WHERE member.tenant = r.tenant AND member.state = r.state AND member.task = CASE r.kind WHEN 'partial' THEN r.task END)`)
	}
	q.andIf(f.ByClosing, `closed_at IS NOT NULL`)
	q.andIf(f.Kind != "", `kind = ?`, string(f.Kind))
	if len(f.Owners) == 1 {
		q.and(`owner = ?`, string(f.Owners[0]))
	}
	q.andIf(len(f.Owners) > 1, `owner = ANY (?)`, strs(f.Owners))
	q.andIf(len(f.Teams) > 0, `(owner = ANY (?) OR escalated_to = ANY (?))`, strs(f.Teams), strs(f.Teams))
	q.andIf(f.Assignee != "", `assignee = ?`, string(f.Assignee))
	q.andIf(f.System != "", `system = ?`, string(f.System))
	q.andIf(f.Search != "", `(task = ? OR object = ?)`, f.Search, searchable(wire.ObjectID(f.Search)))
	q.andIf(f.Overdue, `r.state = 'open' AND next_check_at <= ?`, s.Now())
	q.within(scope, scopedHandoffs)
}

// Handoffs lists handoffs.
func (s *Store) Handoffs(ctx context.Context, f HandoffFilter, p Page) ([]Hit, error) {
	if f.ByClosing {
		p.sortedBy, p.State = "closed_at", "closed"
	}
	return s.list(ctx, p, "handoffs", "task", []string{"open", "closed"}, func(q *selection) {
		s.filterHandoffs(q, p.Scope, f)
		q.labelled(p, "task")
	})
}
