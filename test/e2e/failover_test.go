package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

// cluster is a world with two replicas, on a primary and its standby. The world's callers use the first replica.
type cluster struct {
	*world
	primary, standby *pgtest.Node
	second           string
}

func startCluster(t *testing.T, options ...option) *cluster {
	t.Helper()
	c := &cluster{world: prepare(t, options...), primary: pgtest.Primary(t)}
	c.standby = c.primary.Standby()
	c.Config.DatabaseURL = pgtest.MultiHostURL(c.standby.URL(), c.primary.URL()) // the first host takes no writes
	c.Use(c.Replica())
	c.second = c.Replica().URL()
	c.Grant()
	return c
}

// lose runs the work while the standby lags, and then promotes that.
func (c *cluster) lose(work func()) {
	c.t.Helper()
	c.standby.CatchUp()
	c.standby.Lag()
	work()
	c.primary.Kill()
	c.standby.Promote()
	c.Config.DatabaseURL = c.standby.URL()
	c.awaitReconnection(c.URL, c.second)
}

// awaitReconnection waits until no replica has a connection left to a server that is gone.
func (w *world) awaitReconnection(replicas ...string) {
	w.t.Helper()
	for _, url := range replicas {
		guardtest.Eventually(w.t, "readiness", func() bool {
			answers := together(w.t, 2*w.Config.DatabaseConnections, func(int) (guardtest.Response, error) {
				return w.Agent.At(url).Try(w.t.Context(), http.MethodGet, "/readyz", nil)
			})
			return statuses(answers)[http.StatusOK] == len(answers)
		})
	}
}

func (w *world) metric(name string) float64 {
	w.t.Helper()
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (.+)$`).FindSubmatch(w.Agent.Do(http.MethodGet, "/metrics", nil).Body)
	if found == nil {
		w.t.Fatalf("there is no metric %s", name)
	}
	value, err := strconv.ParseFloat(string(found[1]), 64)
	must(w.t, err)
	return value
}

func TestAStaleReplicaUndoesWhatWasWrittenAfterAFailover(t *testing.T) {
	for _, later := range []int{1, 3} { // as many commits as were lost, and more
		t.Run(fmt.Sprint(later), func(t *testing.T) {
			c := startCluster(t)
			c.reserve()
			c.lose(func() { c.Agent.Act("lost", reservation(1)) })
			var objects []string
			for i := range later {
				objects = append(objects, c.Agent.At(c.second).Act(fmt.Sprint("later-", i), reservation(1)).Evidence.Object)
			}

			undone := c.undoTask(model.TaskStateCompensated)

			for _, object := range objects {
				c.inventory.wantRecord(object, 1, inventory.Cancelled)
			}
			c.inventory.wantRecord(res, 2, inventory.Cancelled)
			equal(t, "the task on the other replica", c.Owner.At(c.second).Task(task), undone)
			equal(t, "its actions", len(undone.Items), 1+later)
			equal(t, "the export's actions", c.export()["action"], 1+later)
		})
	}
}

func TestASuspensionAfterAFailoverHoldsOnEveryReplica(t *testing.T) {
	c := startCluster(t)
	c.lose(func() {
		c.Admin.PutGrant("lost", "sub:nobody", model.ReachOwn, "read", "*")
		c.reserve() // the first replica now has the lost policy in memory
	})

	guardtest.Read[model.Suspension](c.Admin.At(c.second).Do(http.MethodPut, "/v1/suspensions/agent-1", `{"reason":"It runs away."}`), http.StatusOK)

	c.Agent.Post("/v1/actions", "after", guardtest.Reserve("T-72", 1)).Problem(http.StatusForbidden, "suspended")
	c.inventory.wantEffects("reserve RES-71")
}

func TestAKeyThatAFailoverFreedIsFoundInItsNewTask(t *testing.T) {
	c := startCluster(t)
	c.lose(func() { c.announce("key", reservation(1)) })

	guardtest.Read[model.Action](c.Agent.At(c.second).Post("/v1/actions", "key", announced(guardtest.Reserve("T-72", 1))), http.StatusAccepted)

	equal(t, "its task", c.Agent.Action("key").Task, "T-72")
}

func TestAnETagFromBeforeAFailoverDecidesNothingAfterIt(t *testing.T) {
	c := startCluster(t)
	h := c.conflict()
	refresh := func(qty int) model.Handoff {
		c.inventory.editQty(res, qty)
		return guardtest.Read[model.Handoff](onHandoff(c.Owner, h, "refresh", nil), http.StatusOK)
	}
	var seen model.Handoff
	c.lose(func() { seen = refresh(4) })
	refresh(5)

	c.Owner.Resolve(seen, model.ResolutionRequest{Decision: model.DecisionKeep}).Problem(http.StatusPreconditionFailed, "handoff_changed")
}

func TestTheAnswerToALostSendIsNotTakenForALaterOne(t *testing.T) {
	c := startCluster(t)
	first := c.Inventory.HoldBefore(creates)
	c.lose(func() {
		c.begin("reserve", reservation(2))
		reach(t, first)
	})
	c.awaitRollback()
	second := c.Inventory.HoldBefore(creates)
	guardtest.Read[model.Action](c.Agent.At(c.second).Post("/v1/actions", "reserve", reservation(3), guardtest.Async...), http.StatusAccepted)
	reach(t, second)

	first.Release()
	guardtest.Eventually(t, "the first answer", func() bool {
		return strings.Contains(string(c.Agent.Do(http.MethodGet, "/metrics", nil).Body), `guard_calls_total{call="send"`)
	})
	c.App.Stop() // it has then recorded all that it will

	equal(t, "the action for 3 units", c.Agent.At(c.second).Action("reserve").State, model.StatePending)
}

// awaitRollback waits until the first replica has noticed it.
func (c *cluster) awaitRollback() {
	c.t.Helper()
	guardtest.Eventually(c.t, "the rollback to be noticed", func() bool { return c.metric("guard_database_rollbacks_total") == 1 })
}

func TestAnActionWhoseSendWasLostIsUndoneAndNotCalledUnsent(t *testing.T) {
	c := startCluster(t, connector("first_delay: 20ms, max_delay: 100ms", "first_delay: 1h, max_delay: 1h"))
	c.Inventory.Answer(creates, status(http.StatusServiceUnavailable))
	c.begin("reserve", reservation(2))
	guardtest.Eventually(t, "the wait for a retry", func() bool { return c.Agent.Action("reserve").Reason != "" })
	c.lose(func() {
		c.inventory.land(creates) // as the retry would have
		c.announce("lost", guardtest.Reserve("T-72", 1))
	})
	c.awaitRollback()

	c.undoTask(model.TaskStateCompensated)

	c.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

// loseSend has the standby miss a retry of the reservation, which waits at the returned gate.
func (c *cluster) loseSend() *faults.Gate {
	c.t.Helper()
	c.Inventory.Answer(creates, askedToWait("3000"))
	c.begin("reserve", reservation(2))
	guardtest.Eventually(c.t, "the wait for a retry", func() bool { return c.Agent.Action("reserve").Reason != "" })
	send := c.Inventory.HoldBefore(creates)
	c.lose(func() {
		connect(c.t, c.primary.URL()).exec(`UPDATE outages SET retry_at = now(), probe_at = now()`)
		reach(c.t, send)
	})
	c.session().exec(`DELETE FROM outages`)
	return send
}

func TestTheAnswerToASendThatWasLostStillCounts(t *testing.T) {
	c := startCluster(t)
	c.Inventory.Answer(always(faults.Match{Key: "reserve", Skip: 2}), status(http.StatusServiceUnavailable))
	send := c.loseSend()
	c.beginUndoTask()
	c.awaitAction("reserve", model.StateFailed)

	send.Release()

	c.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	c.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestASendThatMayHaveBeenLostIsUnknownWhileItsLookupIsDown(t *testing.T) {
	c := startCluster(t)
	c.Inventory.LookupsDown()
	c.loseSend()

	c.beginUndoTask()

	c.awaitHandoff(model.HandoffKindUnknown)
	equal(t, "the task", c.Owner.Task(task).State, model.TaskStatePartial)
}

func TestARepeatOfALostUpdateDoesNotTakeItsOwnValuesForTheEarlierOnes(t *testing.T) {
	c := startCluster(t)
	c.Agent.Act("reserve", guardtest.Reserve("T-70", 2))
	c.lose(func() {
		c.Agent.Act("amend", amendment(5))
		c.App.Stop() // so that nobody notices the loss
		c.URL = c.second
	})

	c.Agent.Act("amend", amendment(5))

	c.undo("amend", model.StateManual)
	c.inventory.wantSent(patches, 1)
	c.Agent.Act("new", guardtest.Reserve("T-72", 1))
	c.undo("new", model.StateSucceeded)
}

func TestARepeatOfALostUndoDoesNotConflictWithItself(t *testing.T) {
	c := startCluster(t)
	c.reserve()
	c.lose(func() { c.undoTask(model.TaskStateCompensated) })

	c.undoTask(model.TaskStateCompensated)

	c.inventory.wantSent(patches, 1)
	c.wantNoOpenHandoff()
}

func TestARequestThatIsLostWhileItWaitsIsToBeRepeated(t *testing.T) {
	w := start(t)
	held := w.Inventory.HoldAfter(creates)
	answer := background(t, func() (guardtest.Response, error) { return post(t, w.Agent, "/v1/actions", "reserve", reservation(2)) })
	reach(t, held)

	w.session().exec(`BEGIN; DELETE FROM tasks; DELETE FROM writes; DELETE FROM events WHERE task <> ''; COMMIT`)

	answer().Problem(http.StatusServiceUnavailable, "database_rolled_back")
	held.Release()
	w.reserve()
	w.inventory.wantEffects("reserve RES-71")
}

func TestARollbackIsReportedWithItsWindow(t *testing.T) {
	c := startCluster(t)
	kept := c.reserve()
	var lost model.Action
	c.lose(func() { lost = c.Agent.Act("lost", guardtest.Reserve("T-72", 1)) })

	c.awaitRollback()

	at := func(name string) time.Time { return time.UnixMilli(int64(c.metric(name)*1000 + 0.5)) }
	since, until := at("guard_rollback_since_timestamp_seconds"), at("guard_rollback_until_timestamp_seconds")
	equal(t, "the window's start", since.UTC(), kept.SettledAt.Truncate(time.Millisecond).UTC())
	equal(t, "it covers the lost write", until.After(lost.SettledAt), true)
	told, _ := feed(c.Admin, "type=database.rolled_back", "")
	equal(t, "events", len(told), 1)
	mentions(t, told[0].Reason, kept.SettledAt.UTC().Format(time.RFC3339Nano))
}

func TestAFailoverThatLosesNothingIsNoRollback(t *testing.T) {
	c := startCluster(t)
	c.reserve()
	c.lose(func() {})

	c.undoTask(model.TaskStateCompensated)

	_, err := c.App.Store().NoticeRollback(t.Context())
	must(t, err)
	equal(t, "rollbacks", c.metric("guard_database_rollbacks_total"), 0)
}

func TestTheFeedSkipsNothingAfterAFailover(t *testing.T) {
	c := startCluster(t)
	var cursor string
	c.lose(func() {
		for i := range 20 { // the standby will give out these transaction ids again
			c.Agent.Act(fmt.Sprint("lost-", i), guardtest.Reserve("lost", 1))
		}
		_, cursor = feed(c.Owner, "limit=200", "")
	})

	c.Agent.At(c.second).Act("reserve", reservation(1))

	followed, _ := feed(c.Owner, "limit=200", cursor)
	equal(t, "what a follower gets", followed, c.history(""))
}

func TestTheFeedSkipsNothingAfterACutoverToANewCluster(t *testing.T) {
	c := startCluster(t)
	old, next := connect(t, c.primary.URL()), connect(t, c.standby.URL())
	var cursor string
	rows := map[string]*bytes.Buffer{"tasks": {}, "writes": {}, "events": {}, "feed": {}}
	c.lose(func() {
		old.exec(`DO $$ BEGIN SET synchronous_commit = off; FOR i IN 1..5000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$`)
		c.Agent.Act("before", guardtest.Reserve("before", 1))
		_, cursor = feed(c.Owner, "limit=200", "")
		for table, text := range rows {
			_, err := old.conn.PgConn().CopyTo(t.Context(), text, `COPY `+table+` TO STDOUT`)
			must(t, err)
		}
	})
	next.exec(`BEGIN; SET LOCAL session_replication_role = replica`) // it gets the rows, but not the transaction ids
	for table, text := range rows {
		next.exec(`DELETE FROM ` + table)
		_, err := next.conn.PgConn().CopyFrom(t.Context(), text, `COPY `+table+` FROM STDIN`)
		must(t, err)
	}
	next.exec(`COMMIT`)

	c.reserve()

	followed, _ := feed(c.Owner, "limit=200&type=action.succeeded", cursor)
	equal(t, "what a follower gets", followed, c.history("action.succeeded"))
}

func TestAReadOnlySpellEndsWithoutARestart(t *testing.T) {
	w := start(t)
	db := w.session()
	setReadOnly := func(value string) {
		db.exec(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = ` + value + `', current_database()); END $$`)
	}
	setReadOnly("on")
	db.exec(`SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	for range 3 * w.Config.DatabaseConnections {
		w.Agent.Post("/v1/actions", "reserve", reservation(2)).Problem(http.StatusServiceUnavailable, "database_unavailable")
		w.Agent.Do(http.MethodGet, "/readyz", nil).Problem(http.StatusServiceUnavailable, "database_unavailable")
	}

	setReadOnly("off")

	w.awaitReconnection(w.URL)
	w.reserve()
}

func TestATaskThatAFailoverLostIsNotCalledEmpty(t *testing.T) {
	c := startCluster(t)
	empty := func(key string) bool {
		return c.Agent.UndoTask(key, task).Problem(http.StatusNotFound, "not_found").Empty
	}
	equal(t, "before its first write", empty("early"), true)

	c.lose(func() { c.reserve() })

	equal(t, "at once", empty("at-once"), false)
	c.awaitRollback()
	c.session().exec(`UPDATE feed SET switched_at = switched_at - interval '1 hour'`)
	equal(t, "long after the change of server", empty("later"), false)
}
