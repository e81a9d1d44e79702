package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// namesake gives otherTenant a system of its own that is called inventory too. The warehouse serves it.
func namesake(o *guardtest.Options) {
	o.Warehouse = true
	o.Connectors = append(o.Connectors, strings.NewReplacer("tenant-demo", otherTenant, "INVENTORY_", "WAREHOUSE_", "timeout: 1s", longTimeout).Replace(string(inventory.Connector)))
}

func oneSend(c *config.Config) { c.Limits.SendsPerSystem = 1 }

func TestAHungSystemDoesNotHoldUpItsNamesake(t *testing.T) {
	w := start(t, namesake, configure(oneSend))
	stranger, _ := w.stranger()
	hung := w.Inventory.HoldBefore(always(creates))
	w.begin("hung", reservation(1))
	reach(t, hung)
	w.Warehouse.Answer(creates, status(http.StatusServiceUnavailable)) // so that the poll must take it up too

	stranger.Act("theirs", reservation(1))

	w.warehouse.wantEffects("reserve RES-71")
}

func TestATenantsBacklogDoesNotHoldUpAnotherOnASharedSystem(t *testing.T) {
	w := start(t, twoTenants, configure(oneSend))
	stranger, _ := w.stranger()
	hung := w.Inventory.HoldBefore(creates)
	w.begin("hung", reservation(1))
	reach(t, hung)
	w.begin("behind", reservation(1))

	stranger.Act("theirs", reservation(1))

	w.inventory.wantSent(creates, 2)
}

func TestLockedTasksHoldUpNoOthers(t *testing.T) {
	const locked = 12 // more than the pool has connections
	w := start(t, twoTenants)
	stranger, _ := w.stranger()
	replies := w.Inventory.HoldAfter(always(creates))
	for i := range locked {
		w.begin(fmt.Sprint(i), guardtest.Reserve(fmt.Sprint(i), 1))
	}
	guardtest.Eventually(t, "the sends", func() bool { return replies.Hits() == locked })
	db := w.session()
	db.exec(`BEGIN; SELECT FROM tasks FOR UPDATE`)
	before := w.App.Store().Counts().Transitions
	replies.Release()
	guardtest.Eventually(t, "commits that meet the lock", func() bool { return w.App.Store().Counts().Transitions >= before+locked })
	w.Inventory.Answer(creates, status(http.StatusServiceUnavailable))

	stranger.Act("retried", reservation(1))

	followed, _ := feed(stranger, "type=action.succeeded", "")
	equal(t, "the other tenant's feed", len(followed), 1)
	equal(t, "a locked task can be read", w.Agent.Action("0").State, model.StatePending)
	equal(t, "connections that wait for the lock for long", db.holds(`EXISTS (SELECT FROM pg_locks WHERE waitstart < clock_timestamp() - interval '10s')`), false)
	db.exec(`COMMIT`)
	for i := range locked {
		equal(t, "attempts", outcomes(w.awaitAction(fmt.Sprint(i), model.StateSucceeded).Attempts), []string{"applied"})
	}
}

func TestThePollGoesOnPastATaskThatIsHeldUp(t *testing.T) {
	w := start(t, twoTenants, func(o *guardtest.Options) {
		o.ConfigEdits = append(o.ConfigEdits, "auth:", "announce_timeout: 1s\nauth:")
	})
	stranger, _ := w.stranger()
	db := w.session()
	db.exec(`
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0 AS $$ BEGIN PERFORM pg_advisory_xact_lock(71); RETURN NULL; END $$;
		CREATE TRIGGER stall AFTER UPDATE OF revision ON tasks FOR EACH ROW WHEN (NEW.id = 'stalled') EXECUTE FUNCTION stall();
		SELECT pg_advisory_lock(71)`)
	const waiting = `FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`
	w.begin("due", announced(guardtest.Reserve("stalled", 1)))
	guardtest.Eventually(t, "due work that is held up", func() bool { return db.holds(`EXISTS (SELECT ` + waiting + `)`) })
	db.exec(`CREATE TEMP TABLE stalled AS SELECT pid ` + waiting)
	w.Inventory.Answer(creates, status(http.StatusServiceUnavailable))

	stranger.Act("retried", reservation(1))

	equal(t, "that commit is the only one, and still waits", db.holds(`ARRAY(SELECT pid `+waiting+`) = ARRAY(TABLE stalled)`), true)
	db.exec(`SELECT pg_advisory_unlock(71)`)
}

func TestRefusalsNeverUseUpAnActionsIntents(t *testing.T) {
	w := start(t)
	w.reserve()
	reader := w.reader()
	first := reader.Undo("refused", "reserve").Problem(http.StatusForbidden, "forbidden")
	before := len(w.history(""))

	for i := range 120 {
		again := reader.Undo(fmt.Sprint("refused-", i), "reserve").Problem(http.StatusForbidden, "forbidden")
		equal(t, "the handoff that it names", again.Handoff, first.Handoff)
	}

	equal(t, "further events", len(w.history(""))-before, 120)
	equal(t, "handoffs", len(w.handoffs("")), 1)
	mentions(t, w.Agent.Undo("refused", "reserve").Problem(http.StatusUnprocessableEntity, "key_reused").Remedy, "new key")
	w.undo("reserve", model.StateSucceeded)
	w.inventory.wantRecord(res, 2, inventory.Cancelled)
	w.wantNoOpenHandoff()
}

func TestARefusedUndoOfATaskIsOneHandoffAndBlocksNothing(t *testing.T) {
	const actions = 5
	for name, goOn := range map[string]func(*world, model.Handoff) inventory.State{
		"the agent completes it": func(w *world, h model.Handoff) inventory.State {
			w.Agent.Act("further", reservation(1))
			equal(w.t, "the task", guardtest.Read[model.Task](w.complete(), http.StatusOK).State, model.TaskStateCompleted)
			equal(w.t, "the handoff", w.Owner.Handoff(h.ID).State, model.HandoffStateOpen)
			return inventory.Reserved
		},
		"the agent undoes it": func(w *world, _ model.Handoff) inventory.State {
			w.undoTask(model.TaskStateCompensated)
			w.wantNoOpenHandoff()
			return inventory.Cancelled
		},
		"an owner undoes it": func(w *world, h model.Handoff) inventory.State {
			w.decide(h, model.ResolutionRequest{Decision: model.DecisionNewIntent})
			equal(w.t, "the task", w.Owner.Task(task).State, model.TaskStateCompensated)
			return inventory.Cancelled
		},
		"an owner dismisses it": func(w *world, h model.Handoff) inventory.State {
			w.decide(h, model.ResolutionRequest{Decision: model.DecisionKeep})
			w.reader().UndoTask("once-more", task).Problem(http.StatusForbidden, "forbidden")
			w.wantNoOpenHandoff()
			w.undoTask(model.TaskStateCompensated)
			return inventory.Cancelled
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			for i := range actions {
				w.Agent.Act(fmt.Sprint(i), reservation(2))
			}
			reader := w.reader()

			refused := reader.UndoTask("refused", task).Problem(http.StatusForbidden, "forbidden")
			reader.UndoTask("refused-again", task).Problem(http.StatusForbidden, "forbidden")
			reader.Undo("refused-one", "0").Problem(http.StatusForbidden, "forbidden")

			equal(t, "the handoffs", each(w.handoffs(""), func(h model.Handoff) string { return h.ID }), []string{refused.Handoff})
			equal(t, "denials", len(w.history("access.denied"))+len(w.history("intent.denied")), 3)
			mentions(t, w.Agent.Task(task).Next, "go on")
			w.inventory.wantRecord(res, 2, goOn(w, w.Owner.Handoff(refused.Handoff)))
		})
	}
}

func TestARefusedUndoOfSomeActionsNamesThemAndOffersNoMore(t *testing.T) {
	w := start(t)
	for _, id := range []string{"a", "b", "c"} {
		w.Agent.Act(id, reservation(1))
	}
	some := model.CompensationRequest{Reason: "Wrong customer.", Actions: []string{"b", "c"}}

	h := w.Owner.Handoff(w.reader().Post("/v1/tasks/"+task+"/compensation", "refused", some).Problem(http.StatusForbidden, "forbidden").Handoff)

	equal(t, "its actions", h.Actions, some.Actions)
	equal(t, "its decisions", h.Decisions, []model.Decision{model.DecisionKeep, model.DecisionHandledOutside})
	guardtest.Read[model.Task](w.Owner.Post("/v1/tasks/"+task+"/compensation", "undo", some), http.StatusCreated)
	w.wantNoOpenHandoff()
	w.inventory.wantRecord(res, 1, inventory.Reserved)
}

func TestWhatAPartlyPermittedUndoLeavesStandingIsAlwaysHandedOff(t *testing.T) {
	w := start(t, twoSystems)
	w.Agent.Act("w1", inWarehouse(reservation(1)))
	w.Agent.Act("w2", inWarehouse(reservation(1)))
	w.reserve()
	w.reader().Undo("refused", "reserve").Problem(http.StatusForbidden, "forbidden")
	w.Admin.PutGrant("clerk", "sub:reader", model.ReachAny, "compensate", "inventory")

	accepted[model.Task](w.As("reader").Post("/v1/tasks/"+task+"/compensation", "some", model.CompensationRequest{Reason: "Wrong.", Actions: []string{"reserve", "w1", "w2"}}))

	w.inventory.wantRecord(res, 2, inventory.Cancelled)
	h := w.awaitHandoff(model.HandoffKindDenied)
	equal(t, "what is handed off, and to whom", append(h.Actions, h.Owner), []string{"w1", "w2", "logistics"})
}

func TestAnUnverifiedReportCannotTakeAnObservedWritesClaim(t *testing.T) {
	for _, reportedIn := range []string{"T-false", task} {
		t.Run(reportedIn, func(t *testing.T) {
			w := start(t, connectorKey("trust_reported: true"))
			reply := w.Inventory.HoldAfter(creates)
			w.begin("reserve", reservation(2))
			reach(t, reply)
			w.Agent.Act("false", reported(guardtest.Reserve(reportedIn, 2), &model.EvidenceReport{Object: res, Version: w.inventory.record(res).ETag}))

			reply.Release()

			equal(t, "the observed write's doubt", w.awaitAction("reserve", model.StateSucceeded).Evidence.Doubt, "")
			mentions(t, w.Agent.Action("false").Evidence.Doubt, "another action")
			h := w.Owner.Handoff(w.undo("false", model.StateManual).Handoff)
			w.inventory.wantRecord(res, 2, inventory.Reserved)
			w.decide(h, model.ResolutionRequest{Decision: model.DecisionKeep, Remaining: model.RemainingContinue})
			w.undo("reserve", model.StateSucceeded)
			w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
		})
	}
}

func TestAReportWhoseUndoWasSentKeepsItsClaim(t *testing.T) {
	w := start(t, connectorKey("trust_reported: true"), connector(" && current.task == task", ""))
	reply := w.Inventory.HoldAfter(creates)
	w.begin("reserve", reservation(2))
	reach(t, reply)
	w.Agent.Act("false", reported(guardtest.Reserve("T-false", 2), &model.EvidenceReport{Object: res, Version: w.inventory.record(res).ETag}))
	w.undo("false", model.StateSucceeded)

	reply.Release()

	mentions(t, w.awaitAction("reserve", model.StateSucceeded).Evidence.Doubt, "Another action")
}
