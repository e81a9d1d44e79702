package sagas

import (
	"context"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/testkit/guardtest"
)

// commitGate stops one commit of one task inside the guard's database, so that a replica can be killed exactly there.
type commitGate struct {
	fixture *fixture
	conn    *pgx.Conn
}

const commitTrigger = `
CREATE TABLE gated (task text);
CREATE INDEX ON gated (task);
CREATE FUNCTION wait_at_gate() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$ BEGIN
    INSERT INTO gated VALUES (NEW.id);
    PERFORM pg_advisory_xact_lock_shared(hashtext(NEW.id), count(*)::int) FROM gated WHERE task = NEW.id;
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER gate AFTER INSERT OR UPDATE OF revision ON tasks INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION wait_at_gate()`

const atGate = `FROM pg_stat_activity WHERE datname = current_database() AND pg_backend_pid() = ANY (pg_blocking_pids(pid))`

func (r *fixture) commitGate() *commitGate {
	r.t.Helper()
	conn, err := pgx.Connect(r.t.Context(), r.Env["GUARD_DATABASE_URL"])
	must(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	g := &commitGate{r, conn}
	g.exec(commitTrigger)
	return g
}

func (g *commitGate) exec(sql string, args ...any) {
	g.fixture.t.Helper()
	_, err := g.conn.Exec(g.fixture.t.Context(), sql, args...)
	must(g.fixture.t, err)
}

// hold will stop the task's nth commit.
func (g *commitGate) hold(task string, n int) {
	g.exec(`SELECT pg_advisory_lock(hashtext($1), $2::int)`, task, n)
}

// holding reports that the commit is waiting at the gate.
func (g *commitGate) holding() (waiting bool) {
	g.fixture.t.Helper()
	must(g.fixture.t, g.conn.QueryRow(g.fixture.t.Context(), `SELECT count(*) > 0 `+atGate).Scan(&waiting))
	return waiting
}

// release lets the commit be stored, whether or not its replica lives to hear of it.
func (g *commitGate) release() { g.exec(`SELECT pg_advisory_unlock_all()`) }

// rollBack rolls the commit back.
func (g *commitGate) rollBack() {
	g.exec(`SELECT pg_terminate_backend(pid, $1) `+atGate, guardtest.Patience.Milliseconds())
	g.release()
}

// state reads a task's state without a replica, whose view of a task waits for its commit.
func (g *commitGate) state(task string) (state string) {
	g.fixture.t.Helper()
	must(g.fixture.t, g.conn.QueryRow(g.fixture.t.Context(), `SELECT coalesce(max(state), '') FROM tasks WHERE id = $1`, task).Scan(&state))
	return state
}
