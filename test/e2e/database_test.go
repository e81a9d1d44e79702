package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

// session is a connection of the test's own to the guard's database, for holding it up.
type session struct {
	t    *testing.T
	conn *pgx.Conn
}

func (w *world) session() session {
	w.t.Helper()
	return connect(w.t, w.Config.DatabaseURL)
}

func connect(t *testing.T, url string) session {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return session{t, conn}
}

func (s session) exec(sql string) {
	s.t.Helper()
	_, err := s.conn.Exec(s.t.Context(), sql)
	must(s.t, err)
}

func (s session) count(rows string) (n int) {
	s.t.Helper()
	must(s.t, s.conn.QueryRow(s.t.Context(), `SELECT count(*) FROM `+rows).Scan(&n))
	return n
}

func (s session) holds(condition string) (yes bool) {
	s.t.Helper()
	must(s.t, s.conn.QueryRow(s.t.Context(), "SELECT "+condition).Scan(&yes))
	return yes
}

func TestDatabaseCrashGives503AndTheGuardRecovers(t *testing.T) {
	w := prepare(t)
	database := pgtest.Server(t)
	w.Config.DatabaseURL = database.URL()
	w.Use(w.Replica())
	w.Grant()
	h := w.conflict()
	w.Agent.Act("second", guardtest.Reserve("T-72", 1))
	reply, read := w.Inventory.HoldAfter(creates), w.Inventory.HoldAfter(reads)
	w.begin("in-flight", guardtest.Reserve("T-73", 1))
	w.beginUndo("second")
	reach(t, reply)
	reach(t, read)
	w.Inventory.ClearRequests()

	must(t, database.Crash())
	reply.Release()
	read.Release()

	for _, a := range append(everyAsk(h), ask{"POST", "/v1/actions", guardtest.Reserve("T-74", 1)}, ask{"GET", "/v1/events", nil}, ask{"GET", "/v1/tasks", nil},
		ask{"POST", "/v1/sagas", `{"saga":"reserve-pair","task":"T-75","input":{"first":1,"second":1}}`}, ask{"GET", "/readyz", nil}) {
		r := w.Agent.Do(a.method, a.path, a.body, "Idempotency-Key", "while-down")
		r.Problem(http.StatusServiceUnavailable, "database_unavailable")
		equal(t, "Retry-After", r.Header.Get("Retry-After") != "", true)
		hides(t, r, "postgres", "127.0.0.1")
	}
	w.Agent.Post("/v1/actions", "reserve", reservation(2)).Problem(http.StatusServiceUnavailable, "database_unavailable") // no replay from memory
	equal(t, "/healthz", w.Agent.Do(http.MethodGet, "/healthz", nil).Status, http.StatusOK)
	w.inventory.wantSent(anything, 0)

	must(t, database.Restart(t.Context()))
	guardtest.Eventually(t, "readiness", func() bool { return w.Agent.Do(http.MethodGet, "/readyz", nil).Status == http.StatusOK })

	equal(t, "the handoff", w.Owner.Handoff(h.ID), h)
	equal(t, "the answer that was in hand", outcomes(w.awaitAction("in-flight", model.StateSucceeded).Attempts), []string{"applied"})
	w.awaitIntent("undo-second", model.StateSucceeded)
	w.Agent.Act("while-down", guardtest.Reserve("T-74", 1))
	equal(t, "effects", sorted(w.inventory.effects()), []string{"cancel RES-72", "edit RES-71", "reserve RES-71", "reserve RES-72", "reserve RES-73", "reserve RES-74"})
}

func TestCommitWhoseAnswerIsLostSendsNothingAndLosesNothing(t *testing.T) {
	w := prepare(t, shortLease)
	w.startRelayed().loseAnswerTo("doubtful-step")
	r := reservation(2)
	r.Step = "doubtful-step"

	w.Agent.Post("/v1/actions", "reserve", r).Problem(http.StatusServiceUnavailable, "database_unavailable")

	again := w.Agent.Post("/v1/actions", "reserve", r)
	equal(t, "Idempotent-Replayed", again.Header.Get("Idempotent-Replayed"), "true")
	equal(t, "the first attempt", w.awaitAction("reserve", model.StateSucceeded).Attempts[0].Outcome, "unknown")
	equal(t, "the first that the system heard", w.Inventory.Requests(anything)[0].Path, "/teaching/requests/reserve")
	w.inventory.wantEffects("reserve RES-71")
}

func TestBadChangeInAGroupCommitFailsAlone(t *testing.T) {
	const requests, badEvery = 40, 10
	w := start(t)
	w.reserve()
	db, before := w.session(), w.App.Store().Counts()
	db.exec("BEGIN; LOCK tasks IN EXCLUSIVE MODE") // changes pile up behind it
	var answers []func() guardtest.Response
	for i := range requests {
		key := fmt.Sprint("grouped-", i)
		r := guardtest.Reserve(key, 1)
		if i%badEvery == badEvery/2 {
			key = "reserve" // only the database knows that another task has it
		}
		answers = append(answers, background(t, func() (guardtest.Response, error) { return post(t, w.Agent, "/v1/actions", key, r) }))
	}
	guardtest.Eventually(t, "all changes waiting", func() bool { return w.App.Store().Counts().Transitions >= before.Transitions+requests })

	db.exec("COMMIT")

	for i, answer := range answers {
		if i%badEvery == badEvery/2 {
			answer().Problem(http.StatusUnprocessableEntity, "key_reused")
			w.Agent.Do(http.MethodGet, fmt.Sprint("/v1/tasks/grouped-", i), nil).Problem(http.StatusNotFound, "not_found")
		} else {
			equal(t, "a good request", guardtest.Read[model.Action](answer(), http.StatusCreated).State, model.StateSucceeded)
		}
	}
	w.inventory.wantSent(creates, 1+requests-requests/badEvery)
	equal(t, "some shared a commit", db.holds("count(DISTINCT position) < count(*) FROM events"), true)
}

func TestFeedNeverSkipsALateCommit(t *testing.T) {
	w := start(t)
	db, elsewhere := w.session(), w.Agent.At(w.Replica().URL())
	db.exec(`
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$ BEGIN PERFORM pg_advisory_xact_lock(71); RETURN NULL; END $$;
		CREATE TRIGGER stall AFTER INSERT ON events FOR EACH ROW WHEN (NEW.task = 'late') EXECUTE FUNCTION stall();
		SELECT pg_advisory_lock(71)`)
	late := background(t, func() (guardtest.Response, error) {
		return post(t, w.Agent, "/v1/actions", "late", guardtest.Reserve("late", 1))
	})
	guardtest.Eventually(t, "a commit that has its place and is held up", func() bool {
		return db.holds(`EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory')`)
	})
	elsewhere.Act("early", guardtest.Reserve("early", 1))
	followed, cursor := feed(w.Owner, "limit=2", "")

	db.exec("SELECT pg_advisory_unlock(71)")
	equal(t, "the late request", late().Status, http.StatusCreated)

	story := func(events []model.Event) []string {
		return each(events, func(e model.Event) string { return e.Task + " " + e.Type })
	}
	guardtest.Eventually(t, "the late task's end in the feed", func() bool {
		var more []model.Event
		more, cursor = feed(w.Owner, "limit=2", cursor)
		followed = append(followed, more...)
		return strings.Contains(strings.Join(story(followed), ","), "late action.succeeded")
	})
	whole, _ := feed(w.Owner, "limit=200", "")
	equal(t, "what a follower got", story(followed), story(whole))
	equal(t, "the first event", story(whole)[0], "late action.recorded")
}

func TestHistoryTellsWhoDidWhatAndWhy(t *testing.T) {
	w := start(t)
	w.Inventory.DropReply(patches)
	w.reserve()
	w.undo("reserve", model.StateSucceeded)

	var story []string
	for _, e := range w.history("") {
		if !strings.HasPrefix(e.Type, "task.") {
			story = append(story, strings.TrimSpace(e.Type+" "+e.Outcome))
		}
	}

	equal(t, "the history", story, []string{
		"action.recorded execute", "attempt.started", "attempt.finished applied", "action.succeeded", "intent.recorded", "intent.released",
		"read.finished applied", "attempt.started", "attempt.finished unknown", "intent.unknown", "lookup.finished applied", "intent.succeeded",
	})
	asked := w.history("intent.recorded")[0]
	equal(t, "the request", []string{asked.Actor, asked.Reason, asked.Action, asked.Intent}, []string{"agent-1", "A later step failed.", "reserve", "undo-reserve"})
	rest, _ := feed(w.Owner, "task="+task, asked.ID)
	equal(t, "the event after its id", rest[0].Type, "intent.released")
}
