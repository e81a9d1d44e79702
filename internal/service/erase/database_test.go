package erase_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

// asServingRole returns a connection whose role owns nothing, and may only read and add events.
func (w *world) asServingRole() *pgxpool.Pool {
	role := "serving_" + strings.ToLower(rand.Text())
	w.exec(fmt.Sprintf(`CREATE ROLE %[1]s; GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA public TO %[1]s;
		REVOKE UPDATE ON events FROM %[1]s; GRANT EXECUTE ON FUNCTION erase_history TO %[1]s`, role))
	cfg := w.db.Config()
	cfg.MaxConns, cfg.ConnConfig.RuntimeParams["role"] = 1, role
	pool, err := pgxpool.NewWithConfig(w.t.Context(), cfg)
	must(w.t, err)
	w.t.Cleanup(func() {
		pool.Close()
		if _, err := w.db.Exec(context.Background(), `DROP OWNED BY `+role+`; DROP ROLE `+role); err != nil {
			w.t.Error(err)
		}
	})
	return pool
}

// told is what erase_history adds, written by hand.
const told = `INSERT INTO events SELECT tenant, pg_current_xact_id()::text::bigint + shift, 0, task, task_owner, systems, at, '[{"type":"record.erased"}]'
	FROM events, feed WHERE task = 'T' LIMIT 1;`

func TestOnlyAnErasureThatIsToldChangesHistory(t *testing.T) {
	w := start(t, guardtest.Options{})
	object := w.Agent.Act("a", guardtest.Reserve("T", 7)).Evidence.Object
	guardtest.Read[model.Intent](w.Agent.Post("/v1/intents", "undo", model.IntentRequest{Action: "a", Reason: "a private reason"}), http.StatusCreated)
	serving := w.asServingRole()
	const strip = `UPDATE writes SET evidence = evidence_erased(evidence) WHERE id = 'a'`
	const blank = `UPDATE events SET body = reason_erased(body::text)::json WHERE task = 'T' AND body::text ~ 'private'`

	for _, c := range []struct {
		as        *pgxpool.Pool
		sql, want string
	}{
		{w.db, strip, "evidence_is_immutable"},
		{w.db, blank, "history_is_append_only"},
		{w.db, told + `UPDATE writes SET evidence = '{}' WHERE id = 'a'`, "evidence_is_immutable"},
		{w.db, told + `UPDATE events SET body = replace(body::text, 'private', 'public')::json WHERE task = 'T'`, "history_is_append_only"},
		{w.db, told + `UPDATE events SET body = '[]' WHERE task = 'T'`, "history_is_append_only"},
		{w.db, told + `UPDATE events SET at = now() WHERE task = 'T'`, "history_is_append_only"},
		{serving, told + strip, "evidence_is_immutable"},
		{serving, told + blank, "42501"},
		{serving, `SELECT erase_history(tenant, task, '{a}', '{}', '{}', system, 'somebody', '', now()) FROM writes WHERE id = 'a'`, "22023"},
		{serving, `SELECT erase_history(tenant, 'U', '{a}', '{}', '{}', system, 'somebody', 'why', now()) FROM writes WHERE id = 'a'`, "22023"},
	} {
		_, err := c.as.Exec(t.Context(), c.sql)
		if pg, ok := errors.AsType[*pgconn.PgError](err); !ok || pg.ConstraintName != c.want && pg.Code != c.want {
			t.Errorf("%s: got %v, want a refusal by %s", c.sql, err, c.want)
		}
	}

	w.wantHolders("a private reason", "events", "writes")
	w.eraser = w.eraserOn(serving)
	w.mustErase(object)
	w.wantHolders("a private reason")
	if e := w.Owner.Action("a").Evidence; e.Written != nil || e.Object != object {
		t.Errorf("the evidence is %+v", e)
	}
}

func TestErasedEvidenceKeepsItsIDsByteForByte(t *testing.T) {
	w := prepare(t, guardtest.Options{})
	for stored, want := range map[string]string{
		`[8,{"object":"~0\u0000\\u\t~1\ud800","version":{"text":"\"v\u003c\""},"written":{"a":"\u0000"},"source":"observed","no_version":"x"}]`: `[8,{"object":"~0\u0000\\u\t~1\ud800","version":{"text":"\"v\u003c\""},"source":"observed"}]`,
		`[7,{"source":"reported","doubt":{"code":"claimed_twice","text":"x"},"rest":{"object":1}}]`:                                             `[7,{"source":"reported","doubt":{"code":"claimed_twice"}}]`,
		`{"object":"R","before":{"a":1},"source":"owner","doubt":"An owner said that it wrote S"}`:                                              `[2,{"object":"R","source":"owner","doubt":{"code":"wrong_object"}}]`,
		`{"source":"observed","doubt":"Something else."}`:                                                                                       `[2,{"source":"observed","doubt":{"code":"unspecified"}}]`,
	} {
		if got := w.text(`SELECT evidence_erased(evidence_erased($1::text::json))::text`, stored); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestErasureWorksInAnotherSchema(t *testing.T) {
	url := pgtest.URL(t)
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	_, err = conn.Exec(t.Context(), `CREATE SCHEMA "Own schema"; ALTER DATABASE `+conn.Config().Database+` SET search_path = "Own schema"`)
	must(t, errors.Join(err, conn.Close(t.Context())))
	db, err := server.OpenDatabase(t.Context(), &config.Config{DatabaseURL: url}, "")
	must(t, err)
	db.Close()
	w := start(t, guardtest.Options{DatabaseURL: url})
	object := w.reserveFor("T", "a private value")

	w.mustErase(object)

	w.wantHolders("a private value")
}

func TestARepeatFinishesAnErasureThatWasCutShort(t *testing.T) {
	w := start(t, guardtest.Options{})
	object := w.reserveFor("A", "in the first task")
	second := guardtest.Amend("B", object, 3)
	second.OnBehalfOf = "in the second task"
	w.Agent.Act("amend", second)
	w.exec(`CREATE TRIGGER crash BEFORE UPDATE ON tasks FOR EACH ROW WHEN (NEW.id = 'B') EXECUTE FUNCTION refuse('cut short')`)
	const erasures = `SELECT string_agg(task, '' ORDER BY task) FROM events WHERE body::text ~ 'record.erased'`

	if _, err := w.erase(object); err == nil || w.text(erasures) != "A" || w.Owner.Action("amend").Evidence.Written == nil {
		t.Fatalf("the first try gave %v, and the second task is not as it was", err)
	}
	w.wantHolders("in the first task")
	w.exec(`DROP TRIGGER crash ON tasks`)
	w.mustErase(object)

	w.wantHolders("in the second task")
	if got := w.text(erasures); got != "AB" {
		t.Errorf("the erasure is told in %s", got)
	}
}

// reserveFor makes a reservation whose action holds the value.
func (w *world) reserveFor(task, value string) string {
	r := guardtest.Reserve(task, 2)
	r.OnBehalfOf = value
	object := w.Agent.Act("reserve-"+task, r).Evidence.Object
	w.wantHolders(value, "writes")
	return object
}
