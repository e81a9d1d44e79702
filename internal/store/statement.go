package store

import (
	"fmt"
	"strings"
	"sync"
)

// part is one table's piece of a commit's statement. In its sql, ROWS stands for the table's rows: `columns`,
// each with its type, and `place`, which numbers them.
type part struct {
	columns, sql string
	append       func(*rows, *parameters)
}

// The first part stores each task whose revision, policy and server are current. The others join it, so a stale task
// stores nothing. A write whose id is another's gets no revision, which the table refuses.
var parts = [...]part{
	{`tenant text, id text, state text, owner text, systems text, owner_groups text, body json, revision bigint, previous bigint, policy bigint,
	  created_at timestamptz, updated_at timestamptz, due timestamptz, server timestamptz`, `WITH t AS (
    INSERT INTO tasks AS old (tenant, id, revision, previous, state, owner, systems, owner_groups, created_at, updated_at, due, body)
    SELECT tenant, id, revision, previous, state, owner, string_to_array(systems, E'\n'), string_to_array(owner_groups, E'\n'),
        created_at, updated_at, due, body FROM ROWS
    WHERE policy = coalesce((SELECT p.revision FROM policies p WHERE p.tenant = n.tenant), 0)
        AND (server IS NULL OR server = pg_postmaster_start_time()) AND (SELECT set_config('lock_timeout', '` + lockTimeout + `', true)) IS NOT NULL
    ON CONFLICT (tenant, id) DO UPDATE
    SET revision = excluded.revision, previous = excluded.previous, state = excluded.state, systems = excluded.systems,
        updated_at = excluded.updated_at, due = excluded.due, body = excluded.body
    WHERE old.revision = excluded.previous
    RETURNING tenant, id AS task, revision, owner AS task_owner, systems, updated_at)`, (*rows).appendTask},

	{`tenant text, task text, id text, kind text, state text, system text, requester text, digest text, action text, claim text, source text,
	  object text, queued_behind text, held text, labels text, holder text,
	  body json, large json, evidence json, evidence_outline json, created_at timestamptz, due timestamptz`, `, w AS (
    INSERT INTO writes AS old (tenant, id, task, revision, kind, state, system, task_owner, requester, digest, action, claim, source, object, queued_behind,
        held, labels, holder, created_at, due, body, large, evidence, evidence_outline)
    SELECT tenant, id, task, revision, kind, state, system, task_owner, requester, digest, action, claim, source, object, queued_behind,
        held IS NOT NULL, string_to_array(labels, E'\n'), holder, created_at, due, body, large, evidence, evidence_outline
    FROM ROWS JOIN t USING (tenant, task) ORDER BY place
    ON CONFLICT (tenant, id) DO UPDATE
    SET revision = CASE WHEN old.task = excluded.task AND old.digest = excluded.digest AND old.state <> 'retired' THEN excluded.revision END,
        state = excluded.state, claim = excluded.claim, source = excluded.source, object = excluded.object, queued_behind = excluded.queued_behind,
        held = excluded.held, holder = excluded.holder, due = excluded.due, body = excluded.body, large = coalesce(excluded.large, old.large), evidence = coalesce(excluded.evidence, old.evidence),
        released_at = CASE old.state WHEN 'held' THEN now() ELSE old.released_at END,
        evidence_outline = CASE WHEN excluded.evidence IS NULL THEN old.evidence_outline ELSE excluded.evidence_outline END)`, (*rows).appendWrites},

	{`tenant text, task text, body json`, `, e AS (
    INSERT INTO events (tenant, position, seq, task, task_owner, systems, at, body)
    SELECT tenant, ` + positionSQL + `, place, task, task_owner, systems, updated_at, body
    FROM ROWS JOIN t USING (tenant, task) RETURNING position)`, (*rows).appendEvents},

	{`tenant text, task text, key text`, `, r AS (
    INSERT INTO requests (tenant, key, task) SELECT tenant, key, task FROM ROWS JOIN t USING (tenant, task))`, (*rows).appendRequests},

	{`tenant text, task text, id text, state text, kind text, system text, owner text, assignee text, escalated_to text, object text, letter text,
	  body json, created_at timestamptz, next_check_at timestamptz, due timestamptz, undo_at timestamptz`, `, h AS (
    INSERT INTO handoffs (tenant, id, task, revision, state, kind, system, systems, task_owner, owner, assignee, escalated_to, object, dead_letter,
        created_at, next_check_at, due, undo_at, body)
    SELECT tenant, id, task, revision, state, kind, system, CASE system WHEN '' THEN systems ELSE ARRAY[system] END, task_owner, owner,
        assignee, escalated_to, object, letter IS NOT NULL, created_at, next_check_at, due, undo_at, body
    FROM ROWS JOIN t USING (tenant, task)
    ON CONFLICT (tenant, id) DO UPDATE
    SET revision = excluded.revision, state = excluded.state, systems = excluded.systems, owner = excluded.owner, assignee = excluded.assignee,
        escalated_to = excluded.escalated_to, next_check_at = excluded.next_check_at, due = excluded.due, undo_at = excluded.undo_at, body = excluded.body)`, (*rows).appendHandoffs},

	{`tenant text, task text, type text, teams text, body json`, `, n AS (
    INSERT INTO notices (tenant, type, teams, body)
    SELECT tenant, type, string_to_array(teams, E'\n'), body FROM ROWS JOIN t USING (tenant, task) ORDER BY place)`, (*rows).appendNotices},

	{`tenant text, task text, subject text, meter text, amount text, maximum text, at timestamptz, expires_at timestamptz`, `, c AS (
    INSERT INTO charges (tenant, subject, meter, amount, maximum, at, expires_at)
    SELECT tenant, subject, meter, amount::numeric, maximum::numeric, at, expires_at FROM ROWS JOIN t USING (tenant, task) ORDER BY place)`, (*rows).appendCharges},
}

const eventsPart = 2

// shape is what tells one statement from another: how many rows each part has.
type shape [len(parts)]int

const (
	// many rows are passed as one array per column. A lone change of up to few rows a part is passed value by
	// value, which PostgreSQL starts faster.
	many = -1
	few  = 2
)

var statements sync.Map // of shape to string

// statement returns the group's statement, and leaves its parameters in p.
func statement(group []*pending, p *parameters) string {
	first := group[0].rows
	changed := first.tx.Changes()
	p.reset(len(group) > 1 || max(len(first.writes), len(first.events), len(first.handoffs), len(changed.Requests), len(changed.Notices), len(changed.Charges)) > few)
	var s shape
	for i, part := range parts {
		for _, change := range group {
			part.append(change.rows, p)
		}
		if s[i] = p.endTable(); s[i] > 0 && p.arrays {
			s[i] = many
		}
	}
	cached, ok := statements.Load(s)
	if !ok {
		cached, _ = statements.LoadOrStore(s, s.sql())
	}
	sql, _ := cached.(string)
	return sql
}

// sql leaves out a part that has no rows, because even an empty insert opens its table.
func (s shape) sql() string {
	var sql strings.Builder
	used := 0
	for i, part := range parts {
		if s[i] != 0 {
			sql.WriteString(strings.Replace(part.sql, "ROWS", part.source(s[i], &used), 1))
		}
	}
	if s[eventsPart] == 0 {
		return sql.String() + "\nSELECT tenant, task, NULL FROM t"
	}
	return sql.String() + "\nSELECT tenant, task, (SELECT position FROM e LIMIT 1) FROM t"
}

// source returns the table `n` that holds the part's rows, and counts the parameters that it uses.
func (p part) source(rows int, used *int) string {
	var names, types []string
	for column := range strings.SplitSeq(p.columns, ",") {
		words := strings.Fields(column)
		names, types = append(names, words[0]), append(types, words[1])
	}
	list := func(suffix string) (values []string) {
		for _, t := range types {
			*used++
			values = append(values, fmt.Sprintf("$%d::%s%s", *used, t, suffix))
		}
		return values
	}
	alias := " AS n (" + strings.Join(names, ", ") + ", place)"
	if rows == many {
		arrays := list("[]")
		arrays[0] = "(SELECT " + arrays[0] + ")" // if the planner saw its length, it would plan every commit anew
		return "unnest(" + strings.Join(arrays, ", ") + ") WITH ORDINALITY" + alias
	}
	var values []string
	for place := range rows {
		values = append(values, fmt.Sprintf("(%s, %d)", strings.Join(list(""), ", "), place+1))
	}
	return "(VALUES " + strings.Join(values, ", ") + ")" + alias
}
