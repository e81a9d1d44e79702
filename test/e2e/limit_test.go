package e2e

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"
	"time"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func agentsGrant(change func(*model.Grant)) model.Grant {
	g := model.Grant{Principal: "group:agents", Permissions: []model.Permission{"read", "act", "compensate"}, Systems: []string{"*"}, Tasks: model.ReachOwn}
	change(&g)
	return g
}

// grant replaces the agents' grant with the usual one, changed.
func (w *world) grant(change func(*model.Grant)) model.Grant {
	w.t.Helper()
	return guardtest.Read[model.Grant](w.Admin.Do(http.MethodPut, "/v1/grants/agents", agentsGrant(change)), http.StatusOK)
}

func (w *world) limit(limits ...model.WriteLimit) {
	w.t.Helper()
	w.grant(func(g *model.Grant) { g.Limits = limits })
}

func writesPer(n int64, per string) model.WriteLimit { return model.WriteLimit{Writes: &n, Per: per} }

func (w *world) wantOverLimit(key string, r model.ActionRequest) guardtest.Response {
	w.t.Helper()
	answer := w.Agent.Post("/v1/actions", key, r)
	answer.Problem(http.StatusTooManyRequests, "limit_exceeded")
	return answer
}

// race makes 40 reservations at once on two replicas, in that many tasks.
func (w *world) race(tasks int) map[int]int {
	w.t.Helper()
	replicas := []string{w.URL, w.Replica().URL()}
	return statuses(together(w.t, 40, func(i int) (guardtest.Response, error) {
		return post(w.t, w.Agent.At(replicas[i%2]), "/v1/actions", fmt.Sprint("a", i), guardtest.Reserve(fmt.Sprint("T", i/2%tasks), 1))
	}))
}

func TestALimitOfTenAdmitsTenOfFortyRacingWrites(t *testing.T) {
	for _, tasks := range []int{1, 20} {
		t.Run(fmt.Sprint(tasks, " tasks"), func(t *testing.T) {
			w := start(t)
			w.limit(writesPer(10, "1h"))

			equal(t, "the answers", w.race(tasks), map[int]int{http.StatusCreated: 10, http.StatusTooManyRequests: 30})

			w.inventory.wantSent(creates, 10)
			equal(t, "the actions", len(guardtest.Get[model.ActionList](w.Owner, "/v1/actions").Items), 10)
		})
	}
}

func TestAChargeWaitsForOneThatIsNotCommittedYet(t *testing.T) {
	w := start(t)
	w.limit(writesPer(2, "1h"))
	w.reserve()
	other := w.session() // as another replica's commit
	other.exec(`BEGIN; INSERT INTO charges (tenant, subject, meter, amount, maximum, at, expires_at) SELECT tenant, subject, meter, 1, 2, at, expires_at FROM charges`)
	answer := background(t, func() (guardtest.Response, error) { return post(t, w.Agent, "/v1/actions", "third", reservation(1)) })
	watcher := w.session()
	guardtest.Eventually(t, "the wait for the subject's turn", func() bool {
		return watcher.count(`pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`) > 0
	})

	other.exec(`COMMIT`)

	answer().Problem(http.StatusTooManyRequests, "limit_exceeded")
}

func TestAWriteUnderNoLimitTouchesNoMeter(t *testing.T) {
	w := start(t)
	w.Admin.Do(http.MethodPut, "/v1/grants/others", agentsGrant(func(g *model.Grant) { g.Principal, g.Limits = "group:others", []model.WriteLimit{writesPer(0, "1h")} }))
	w.session().exec(`BEGIN; LOCK TABLE charges`)

	w.reserve()

	w.undoTask(model.TaskStateCompensated)
}

func TestReplaysAndUndosAreFreeAndEachSubjectHasItsOwnLimit(t *testing.T) {
	w, set := startWithClock(t)
	w.grant(func(g *model.Grant) {
		g.Actions, g.Limits = []string{"inventory.res*"}, []model.WriteLimit{writesPer(1, "1h")}
	})
	w.Admin.Do(http.MethodPut, "/v1/grants/wider", agentsGrant(func(*model.Grant) {})) // which lifts no limit
	w.reserve()

	w.reserve()
	wait, err := strconv.Atoi(w.wantOverLimit("second", reservation(1)).Header.Get("Retry-After"))
	equal(t, fmt.Sprint("Retry-After ", wait), err == nil && wait > 3000 && wait <= 3600, true)
	w.Agent.Act("amend", amendment(3)) // the limited grant does not cover it
	w.As("agent-2", "agents").Act("other", guardtest.Reserve("T-72", 1))
	w.undoTask(model.TaskStateCompensated)
	w.wantOverLimit("third", guardtest.Reserve("T-73", 1))

	w.pass(set, 62*time.Minute)

	w.Agent.Act("third", guardtest.Reserve("T-73", 1))
	w.wantOverLimit("fourth", guardtest.Reserve("T-73", 1))
	events, _ := feed(w.Admin, "type=limit.exceeded", "")
	equal(t, "the refusals on record", len(events), 3)
	equal(t, "the charges kept for agent-1", w.session().count(`charges WHERE subject = 'agent-1'`), 1)
}

func TestASumIsExactAndCannotBeTalkedDown(t *testing.T) {
	w := start(t, controlled("description: It takes any input."))
	w.limit(model.WriteLimit{Sum: "input.amount", Max: "0.3", Per: "24h"}, writesPer(100, "1h"))
	paying := func(amount string) model.ActionRequest {
		r := mail("")
		r.Input = model.Input(`{"text":"Paid.","amount":` + amount + `}`)
		return r
	}
	mentions(t, string(w.wantOverLimit("huge", paying("1e40")).Body), "waiting will not help")
	for _, amount := range []string{`"many"`, `"1,000"`, `[1]`, `true`, `"NaN"`} {
		w.Agent.Post("/v1/actions", "odd", paying(amount)).Problem(http.StatusUnprocessableEntity, "invalid_field")
	}

	w.Agent.Act("a", paying("0.1"))
	w.Agent.Act("b", paying(`"0.1"`))
	w.Agent.Act("c", paying("-0.1"))

	w.wantOverLimit("d", paying("0.000000000000000001"))
	w.Agent.Act("none", mail("No amount."))
	w.Agent.Act("null", paying("null"))
	w.inventory.wantSent(mails, 5)
	w.limit(model.WriteLimit{Sum: "input.amount", Max: "0.4", Per: "1d"}) // a higher maximum keeps what is used
	w.Agent.Act("e", paying("0.1"))
	w.wantOverLimit("f", paying("0.1"))
}

func TestEveryWayOfWritingCountsAgainstALimit(t *testing.T) {
	w := start(t, heldMail)
	w.limit(writesPer(3, "1h"))
	bulk := func(n int) model.BulkRequest {
		r := model.BulkRequest{Task: task}
		for range n {
			r.Actions = append(r.Actions, model.BulkAction{Step: "mail", Type: "inventory.mail", Input: mail("bulk").Input})
		}
		return r
	}

	w.Agent.Post("/v1/actions/bulk", "four", bulk(4)).Problem(http.StatusTooManyRequests, "limit_exceeded")

	guardtest.Read[model.BulkResult](w.Agent.Post("/v1/actions/bulk", "two", bulk(2)), http.StatusAccepted)
	w.act("reserve", reported(reservation(2), w.inventory.reserveDirectly("reserve")), model.StateSucceeded)
	w.wantOverLimit("announced", announced(reservation(1)))
	w.act("fact", reported(reservation(2), w.inventory.reserveDirectly("fact")), model.StateSucceeded)
	w.finish(model.TaskStateCompleted) // held writes were counted when they were recorded
	w.inventory.wantMails("bulk", "bulk")
}

func TestASagaStopsAtItsLimit(t *testing.T) {
	w := start(t)
	w.limit(writesPer(1, "1h"))
	request := model.SagaRequest{Saga: "reserve-pair", Task: task, Input: model.Input(`{"first":1,"second":2}`)}

	ended := guardtest.Read[model.Task](w.Agent.Post("/v1/sagas", "s", request), http.StatusCreated)

	equal(t, "the saga", ended.State, model.TaskStateCompensated)
	mentions(t, ended.Items[1].Reason, "writes of agent-1 to 1 in 1h")
	request.Task = "T-72"
	w.Agent.Post("/v1/sagas", "next", request).Problem(http.StatusTooManyRequests, "limit_exceeded")
	w.Agent.Do(http.MethodGet, "/v1/tasks/T-72", nil).Problem(http.StatusNotFound, "not_found")
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestARunawayAgentIsSuspendedOnceAndItsSystemsOwnerIsTold(t *testing.T) {
	ours := newInbox(t, "reservations")
	w := start(t, configure(func(c *config.Config) { c.Webhooks = []config.Webhook{ours.hook} }))
	w.limit(writesPer(10, "1h"))
	w.Admin.Do(http.MethodPut, "/v1/grants/brake", agentsGrant(func(g *model.Grant) {
		g.Limits, g.OnExceed = []model.WriteLimit{writesPer(10, "2h")}, model.OnExceedSuspend
	}))

	answers := w.race(20)

	equal(t, fmt.Sprint("refusals in ", answers), answers[http.StatusTooManyRequests] > 0, true)
	w.inventory.wantSent(creates, 10)
	w.Agent.Post("/v1/actions", "more", reservation(1)).Problem(http.StatusForbidden, "suspended")
	suspensions := guardtest.Get[model.SuspensionList](w.Admin, "/v1/suspensions").Items
	equal(t, "the suspensions", each(suspensions, func(s model.Suspension) string { return s.Subject + " by " + s.By }), []string{"agent-1 by guard"})
	events, _ := feed(w.Admin, "type=subject.suspended", "")
	equal(t, "its events", len(events), 1)
	equal(t, "the notification", ours.await("subject.suspended", 1)[0].Data["subject"], "agent-1")
	w.As("agent-2", "agents").Act("other", reservation(1))
}

func TestALimitFollowsItsSubjectIntoAColleaguesTask(t *testing.T) {
	w := start(t)
	w.limit(writesPer(1, "1h"))
	w.Admin.PutGrant("shared", "group:agents", model.ReachGroup, "read act", "*")
	w.As("agent-2", "agents").Act("theirs", reservation(1))

	w.reserve()

	w.wantOverLimit("second", reservation(1))
}

func TestAWriteInFlightIsNotCalledRefusedWhenItsAgentIsSuspended(t *testing.T) {
	w := start(t)
	w.grant(func(g *model.Grant) {
		g.Limits, g.OnExceed = []model.WriteLimit{writesPer(1, "1h")}, model.OnExceedSuspend
	})
	reply := w.Inventory.HoldAfter(creates)
	first := background(t, func() (guardtest.Response, error) { return post(t, w.Agent, "/v1/actions", "first", reservation(1)) })
	reach(t, reply)
	w.wantOverLimit("second", reservation(1))

	reply.Release()

	mentions(t, first().Problem(http.StatusForbidden, "suspended").Detail, "may have been done")
	w.inventory.wantEffects("reserve RES-71")
}
