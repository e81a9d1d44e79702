package migrations_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/migrations"
	"example.com/guard/model"
)

// session is one role's connection.
type session struct {
	t *testing.T
	*pgx.Conn
}

func logIn(t *testing.T, url string) session {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return session{t, conn}
}

func (s session) texts(sql string) []string {
	s.t.Helper()
	rows, _ := s.Query(s.t.Context(), sql)
	texts, err := pgx.CollectRows(rows, pgx.RowTo[string])
	check(s.t, err)
	return texts
}

func (s session) want(sql string, want ...string) {
	s.t.Helper()
	if got := s.texts(sql); !slices.Equal(got, want) {
		s.t.Errorf("%s: got %q, want %q", sql, got, want)
	}
}

// try undoes the statement, and returns the constraint that refused it, or else the error's code, or else "".
func (s session) try(sql string) string {
	s.t.Helper()
	tx, err := s.Begin(s.t.Context())
	check(s.t, err)
	defer func() { check(s.t, tx.Rollback(s.t.Context())) }()
	tag, err := tx.Exec(s.t.Context(), sql)
	switch pg, ok := errors.AsType[*pgconn.PgError](err); {
	case ok && pg.ConstraintName != "":
		return pg.ConstraintName
	case ok:
		return pg.Code
	case err == nil && tag.Update() && tag.RowsAffected() == 0:
		return "no row"
	}
	check(s.t, err)
	return ""
}

const notPermitted = "42501"

func TestEveryTableAndFunctionHasADecisionOnTheServingRole(t *testing.T) {
	t.Parallel()
	owner := logIn(t, guardtest.Permitted(t, 0).Owner.URL)
	present := owner.texts(`SELECT relname::text FROM pg_class WHERE relnamespace = 'guard'::regnamespace AND relkind NOT IN ('i', 'I', 'c')
UNION ALL SELECT proname FROM pg_proc WHERE pronamespace = 'guard'::regnamespace`)
	decided := migrations.Decided()
	for _, name := range present {
		if !slices.Contains(decided, name) {
			t.Errorf("say in rights.go what the serving role may do with %s", name)
		}
	}
	for _, name := range decided {
		if !slices.Contains(present, name) {
			t.Errorf("rights.go names %s, which the schema lacks", name)
		}
	}
}

// This looks at the migrations alone, because each commits before any grant is set.
func TestFunctionsWithTheOwnersRightsAreClosedAndPinTheirPath(t *testing.T) {
	t.Parallel()
	url := pgtest.TwoRoles(t).Owner.URL
	_, err := migrations.Up(t.Context(), pool(t, url))
	check(t, err)
	owner := logIn(t, url)
	const definers = `SELECT proname::text FROM pg_proc WHERE pronamespace = 'guard'::regnamespace AND prosecdef`
	if len(owner.texts(definers)) == 0 {
		t.Fatal("there are none")
	}
	owner.want(definers + ` AND has_function_privilege('public', oid, 'EXECUTE')`)
	owner.want(definers + ` AND ('search_path=guard, pg_temp' = ANY (proconfig)) IS NOT TRUE`)
}

// served returns a guard under the serving role, with a completed task `done`, an open one `open`, and one `kept` by a decision.
func served(t *testing.T, retention time.Duration) (*guardtest.World, pgtest.Roles) {
	t.Helper()
	roles := guardtest.Permitted(t, retention)
	w := guardtest.Start(t, guardtest.Options{DatabaseURL: roles.Serving.URL, Edits: []string{"timeout: 1s", "timeout: 20s"}, ConfigEdits: []string{"lease: 4s", "lease: 60s"}})
	w.Agent.Act("open-a", guardtest.Reserve("open", 1))
	w.Agent.Act("done-a", guardtest.Reserve("done", 1))
	guardtest.Read[model.Task](w.Agent.Do(http.MethodPost, "/v1/tasks/done/completion", nil), http.StatusOK)
	_, err := w.Inventory.EditQty(t.Context(), w.Agent.Act("kept-a", guardtest.Reserve("kept", 2)).Evidence.Object, 3)
	check(t, err)
	h := w.Owner.Handoff(guardtest.Read[model.Intent](w.Agent.Undo("kept-u", "kept-a"), http.StatusCreated).Handoff)
	guardtest.Read[model.Handoff](w.Owner.Resolve(h, model.ResolutionRequest{Decision: model.DecisionKeep, Reason: "Agreed.", Reference: "ticket-7"}), http.StatusOK)
	return w, roles
}

func TestTheServingRoleCannotAlterTheSchemaOrHistory(t *testing.T) {
	t.Parallel()
	w, roles := served(t, time.Hour)
	w.App.Stop()
	serving := logIn(t, roles.Serving.URL)

	forbidden := []string{
		`CREATE TABLE mine ()`, `CREATE TABLE public.mine ()`, `CREATE SCHEMA mine`, `CREATE INDEX ON events (at)`, `DROP SCHEMA guard CASCADE`,
		`CREATE OR REPLACE FUNCTION keep_evidence() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'`,
		`DROP FUNCTION keep_evidence CASCADE`, `ALTER FUNCTION retire_tasks RESET search_path`, `DROP TRIGGER evidence_is_immutable ON writes`,
		`SET session_replication_role = replica`, `SET ROLE ` + roles.Owner.Role, `CREATE RULE quiet AS ON INSERT TO events DO INSTEAD NOTHING`,
		`UPDATE events SET body = '[]'`, `UPDATE events SET position = 0`, `UPDATE requests SET task = ''`,
		`UPDATE tasks SET tenant = 'other'`, `UPDATE tasks SET id = 'other'`, `UPDATE tasks SET owner = 'other'`,
		`UPDATE writes SET tenant = 'other'`, `UPDATE writes SET id = 'other'`, `UPDATE writes SET task = 'other'`, `UPDATE writes SET requester = 'other'`,
		`UPDATE handoffs SET tenant = 'other'`, `UPDATE handoffs SET id = 'other'`, `UPDATE handoffs SET task = 'other'`,
		`UPDATE serving_role SET retention = '1 second'`, `INSERT INTO schema_versions (version_id, is_applied) VALUES (99, true)`,
		`SELECT log_retired('tenant-demo', 'tasks', '["open"]')`,
	}
	for _, table := range []string{"events", "tasks", "writes", "handoffs", "requests", "batches", "policies", "clock", "feed", "serving_role", "schema_versions", "river_migration"} {
		forbidden = append(forbidden, `DELETE FROM `+table)
	}
	for _, table := range serving.texts(`SELECT tablename::text FROM pg_tables WHERE schemaname = 'guard'`) {
		for _, sql := range []string{
			`TRUNCATE %s`, `DROP TABLE %s CASCADE`, `ALTER TABLE %s ADD mine int`, `ALTER TABLE %s DISABLE TRIGGER USER`,
			`CREATE TRIGGER mine BEFORE INSERT ON %s EXECUTE FUNCTION refuse()`,
		} {
			forbidden = append(forbidden, fmt.Sprintf(sql, table))
		}
	}
	for _, sql := range forbidden {
		if got := serving.try(sql); got != notPermitted {
			t.Errorf("%s: got %q, want it not to be permitted", sql, got)
		}
	}

	const evidence, decision, allowed = "evidence_is_immutable", "decision_is_final", ""
	handoff := func(pairs ...string) string {
		body := "body::text"
		for pair := range slices.Chunk(pairs, 2) {
			serving.want(`SELECT (strpos(body::text, '`+pair[0]+`') > 0)::text FROM handoffs`, "true")
			body = fmt.Sprintf(`replace(%s, '%s', '%s')`, body, pair[0], pair[1])
		}
		return `UPDATE handoffs SET body = ` + body + `::json`
	}
	for sql, want := range map[string]string{
		`UPDATE writes SET evidence = '{}' WHERE id = 'done-a'`:                                        evidence,
		`UPDATE writes SET evidence = NULL WHERE id = 'done-a'`:                                        evidence,
		`UPDATE writes SET source = 'reported' WHERE id = 'done-a'`:                                    evidence,
		`UPDATE writes SET evidence_outline = '{}' WHERE id = 'done-a'`:                                evidence,
		`UPDATE writes SET state = 'retired', source = NULL, evidence = NULL WHERE id = 'done-a'`:      evidence,
		`UPDATE writes SET state = 'retired' WHERE id = 'done-a'`:                                      evidence,
		`UPDATE writes SET state = 'retired' WHERE id = 'kept-u'`:                                      evidence,
		`CREATE DOMAIN pg_temp.text AS char(1); UPDATE writes SET evidence = '[]' WHERE id = 'done-a'`: evidence,
		`UPDATE writes SET due = NULL WHERE id = 'done-a'`:                                             allowed,
		`UPDATE handoffs SET state = 'open', due = now()`:                                              decision,
		`UPDATE handoffs SET body = '{}'`:                                                              decision,
		handoff(`"decision":"keep"`, `"decision":"handled_outside"`):                                   decision,
		handoff(`"decision":"keep"`, `"decision":"[erased]"`):                                          decision,
		handoff(`"by":"owner-1"`, `"by":"owner-2"`):                                                    decision,
		handoff(`"closed_at":"2`, `"closed_at":"1`):                                                    decision,
		handoff(`"reason":"Agreed."`, `"reason":"Refused."`):                                           decision,
		handoff(`,"reference":"ticket-7"`, ``):                                                         decision,
		handoff(`"resolution":`, `"other":`):                                                           decision,
		handoff(`"resolution":`, `"resolution":{"intent":"x"},"resolution":`):                          decision,
		handoff(`"resolution":`, `"Resolution":{"intent":"x"},"resolution":`):                          decision,
		handoff(`"resolution":`, `"re\u0073olution":{"intent":"x"},"resolution":`):                     decision,
		handoff(`"reason":"Agreed."`, `"reason":"[erased]"`, `"ticket-7"`, `"[erased]"`):               allowed,
		handoff(`"resolution":`, `"notes":[{"text":"half \ud83d and \u0000 \\u0000"}],"resolution":`):  allowed,
	} {
		if got := serving.try(sql); got != want {
			t.Errorf("%s: got %q, want %q", sql, got, want)
		}
	}
}

// retireAll asks for every task and every other event to go, whatever their age and state.
const retireAll = `
SELECT retire_tasks(tenant, now() + '1 year', array_agg(id), array_agg(revision), array_agg('{}'::text))::text FROM tasks GROUP BY tenant
UNION ALL SELECT (retire_audit('tenant-demo', now() + '1 year', 1000) > 0)::text`

func TestTheServingRoleRetiresOnlyWhatIsOldAndConcluded(t *testing.T) {
	t.Parallel()
	w, roles := served(t, time.Hour)
	w.App.Stop()
	serving, owner := logIn(t, roles.Serving.URL), logIn(t, roles.Owner.URL)
	serving.want(retireAll, "0", "false")

	pgtest.Execute(t, roles.Serving.URL, `UPDATE clock SET ahead = '1 year'`, `UPDATE tasks SET updated_at = '2001-01-01'`)
	serving.want(retireAll, "0", "false")
	serving.want(`SELECT task FROM events WHERE body::text ~ 'history.retired'`)

	pgtest.Execute(t, roles.Owner.URL, `UPDATE clock SET ahead = '0'`, `UPDATE serving_role SET retention = NULL`)
	if got := serving.try(retireAll); got != notPermitted {
		t.Errorf("with retention off: %q", got)
	}

	// Now all is old enough, and only what still waits keeps a task.
	pgtest.Execute(t, roles.Owner.URL, `UPDATE serving_role SET retention = '1 microsecond'`, `UPDATE writes SET due = now() WHERE task = 'done'`,
		`UPDATE handoffs SET state = 'open', due = now()`)
	serving.want(retireAll, "0", "true")
	pgtest.Execute(t, roles.Owner.URL, `UPDATE writes SET due = NULL`, `UPDATE handoffs SET state = 'closed', due = NULL`)
	serving.want(retireAll, "2", "false")
	serving.want(retireAll, "0", "false")
	owner.want(`SELECT DISTINCT task FROM events WHERE task <> ''`, "open")

	logged := owner.texts(`SELECT body::text FROM events WHERE task = '' ORDER BY position`)
	if len(logged) != 2 || logged[1] != `[{"type":"history.retired","tasks":["done","kept"]}]` {
		t.Fatalf("the history says %q", logged)
	}
	cutoff, err := time.Parse(time.RFC3339, strings.TrimSuffix(strings.TrimPrefix(logged[0], `[{"type":"history.retired","outcome":"`), `"}]`))
	if err != nil || time.Since(cutoff).Abs() > time.Hour {
		t.Errorf("the cutoff that held is not in %s: %v", logged[0], err)
	}
}

// The release before these functions deletes history by itself, as the owner, and may still run during an upgrade.
func TestTheOwnerCanStillRetireAsTheEarlierReleaseDoes(t *testing.T) {
	t.Parallel()
	_, roles := served(t, 0)
	pgtest.Execute(t, roles.Owner.URL, `
WITH t AS (UPDATE tasks SET revision = revision + 1, state = 'retired', due = NULL, body = '[7,{"retired":true}]' WHERE id = 'kept'),
w AS (
    UPDATE writes SET state = 'retired', requester = '', source = NULL, object = NULL, labels = NULL, body = '{}', large = NULL, evidence = NULL, evidence_outline = NULL
    WHERE task = 'kept' AND state <> 'retired'),
h AS (DELETE FROM handoffs WHERE task = 'kept')
DELETE FROM events WHERE task IN ('kept', '')`)
	logIn(t, roles.Owner.URL).want(`SELECT id FROM writes WHERE state = 'retired' ORDER BY id`, "kept-a", "kept-u")
}
