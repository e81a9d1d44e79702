package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// controlled adds the action `mail`, a notice with a lookup, under the given controls.
func controlled(controls string) option {
	return connector("\nactions:\n", "\nactions:\n  mail:\n    "+controls+`
    request:
      method: POST
      path: /teaching/notices
      headers: { Idempotency-Key: "{{ request.id }}" }
      body: { text: "{{ input.text }}" }
    result: { object: response.body.id }
    lookup:
      returns: original
      request: { method: GET, path: "/teaching/requests/{{ request.id }}" }
      outcomes:
        - { when: response.status == 404, is: absent }
        - { when: response.status == 200 && response.body.status == 201, is: applied }
      result: { object: response.body.body.id }
`)
}

var (
	heldMail = controlled("hold: until_complete")
	mails    = faults.Match{Method: http.MethodPost, Path: "/notices"}
)

// controlling adds controls to one of the sample's own actions.
func controlling(action, controls string) option {
	return connector("\n  "+action+":\n", "\n  "+action+":\n    "+controls+"\n")
}

func mail(text string) model.ActionRequest {
	return model.ActionRequest{Task: task, Step: "mail", Type: "inventory.mail", Input: fmt.Appendf(nil, `{"text":%q}`, text)}
}

// hold has the agent ask for mails whose ids are their texts.
func (w *world) hold(texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		w.act(text, mail(text), model.StateHeld)
	}
}

func (s system) wantMails(want ...string) {
	s.w.t.Helper()
	sent, err := s.Notices(s.w.t.Context())
	must(s.w.t, err)
	equal(s.w.t, "the mails sent", each(sent, func(n inventory.Notice) string { return n.Text }), want)
}

func (w *world) beginCompletion() model.Task {
	w.t.Helper()
	return guardtest.Read[model.Task](w.Agent.Do(http.MethodPost, "/v1/tasks/"+task+"/completion", nil, guardtest.Async...), http.StatusAccepted)
}

// finish has the agent complete the task, which must come to rest in the state.
func (w *world) finish(want model.TaskState) model.Task {
	w.t.Helper()
	status := http.StatusOK
	if want == model.TaskStatePartial {
		status = http.StatusAccepted
	}
	got := guardtest.Read[model.Task](w.Agent.Do(http.MethodPost, "/v1/tasks/"+task+"/completion", nil, "Prefer", "wait=60"), status)
	equal(w.t, fmt.Sprintf("the task %+v", got.Items), got.State, want)
	return got
}

func TestUndoingATaskDropsItsHeldMail(t *testing.T) {
	w := start(t, heldMail)
	w.reserve()
	held := w.act("mail", mail("Reserved."), model.StateHeld)
	equal(t, "what it waits for", held.HeldFor, model.HeldForCompletion)
	w.wantTask(model.TaskStateOpen, results{"reserve": model.ResultStanding, "mail": model.ResultHeld})
	equal(t, "the list of held actions", len(guardtest.Get[model.ActionList](w.Agent, "/v1/actions?state=held").Items), 1)
	preview := guardtest.Get[model.Preview](w.Agent, previewPath)
	equal(t, "the preview", each(preview.Items, func(i model.PreviewItem) model.Outlook { return i.Outcome }), []model.Outlook{model.OutlookNotWritten, model.OutlookUndo})

	w.undoTask(model.TaskStateCompensated)

	w.act("mail", mail("Reserved."), model.StateSkipped)
	equal(t, "the replay of the undone write", w.reserve().Undone, true)
	w.complete().Problem(http.StatusConflict, "task_compensating")
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
	equal(t, "handoffs", w.handoffs(""), []model.Handoff{})
}

func TestDroppingHeldMailTakesNoPermissionOnItsSystem(t *testing.T) {
	w := start(t, heldMail, twoSystems)
	w.agentsMay("read act")
	w.Admin.PutGrant("undo", "group:agents", model.ReachOwn, "compensate", "inventory")
	w.reserve()
	w.act("mail", inWarehouse(mail("Reserved.")), model.StateHeld)

	w.undoTask(model.TaskStateCompensated)

	w.warehouse.wantMails()
	equal(t, "handoffs", w.handoffs(""), []model.Handoff{})
}

func TestUndoingOneWriteDropsOnlyTheHeldMailThatFollowsIt(t *testing.T) {
	w := start(t, heldMail)
	w.hold("before")
	w.reserve()
	w.hold("after")
	w.act("apart", dependingOn(mail("apart")), model.StateHeld)
	preview := guardtest.Get[model.Preview](w.Agent, previewPath+"?actions=reserve")
	equal(t, "the preview", each(preview.Items, func(i model.PreviewItem) string { return i.Action + " " + string(i.Outcome) }), []string{"after not_written", "reserve undo"})

	w.undo("reserve", model.StateSucceeded)

	w.wantTask(model.TaskStateOpen, results{"before": model.ResultHeld, "reserve": model.ResultUndone, "after": model.ResultNotWritten, "apart": model.ResultHeld})
	w.undo("apart", model.StateSkipped)
	w.finish(model.TaskStateCompleted)
	w.inventory.wantMails("before")
}

func TestCompletionSendsHeldMailInOrderAndOnce(t *testing.T) {
	w := start(t, heldMail)
	second := w.Replica().URL()
	w.hold("a", "b")
	w.reserve()
	w.hold("c")
	first := w.Inventory.HoldBefore(mails)

	equal(t, "completing", w.beginCompletion().Completing, true)
	reach(t, first)

	w.wantTask(model.TaskStateOpen, results{"a": model.ResultInProgress, "b": model.ResultHeld, "reserve": model.ResultStanding, "c": model.ResultHeld})
	w.Agent.Post("/v1/actions", "late", mail("late")).Problem(http.StatusConflict, "task_completed")
	first.Release()
	answers := together(t, 8, func(i int) (guardtest.Response, error) {
		return w.Agent.At([]string{w.URL, second}[i%2]).Try(t.Context(), http.MethodPost, "/v1/tasks/"+task+"/completion", nil, "Prefer", "wait=60")
	})
	equal(t, "the answers", statuses(answers), map[int]int{http.StatusOK: 8})
	equal(t, "the end", w.finish(model.TaskStateCompleted).EndedAt.IsZero(), false)
	w.inventory.wantMails("a", "b", "c")
	w.inventory.wantSent(mails, 3)
}

func TestHeldMailIsSentOnceUnderKillsAndLostReplies(t *testing.T) {
	for name, c := range map[string]struct {
		fault faults.Fault
		kill  bool
	}{
		"a lost request":         {faults.DropBefore, false},
		"a lost reply":           {faults.DropReply, false},
		"a kill before it lands": {faults.HoldBefore, true},
		"a kill after it lands":  {faults.HoldAfter, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := prepare(t, heldMail, shortLease)
			p := w.spawn()
			w.reserve()
			w.hold("a", "b")
			p.Kill() // while they are held
			p = w.spawn()
			gate := w.Inventory.Arm(faults.Rule{Fault: c.fault, Match: mails})
			w.beginCompletion()
			reach(t, gate)

			if c.kill {
				p.Kill()
				w.Use(w.Replica())
			}

			w.awaitTask(model.TaskStateCompleted, results{"reserve": model.ResultStanding, "a": model.ResultStanding, "b": model.ResultStanding})
			gate.Release()
			receive(t, "the first request's end", gate.Done())
			w.inventory.wantMails("a", "b")
			equal(t, "handoffs", w.handoffs(""), []model.Handoff{})
		})
	}
}

func TestHeldMailWhoseSendAFailoverLostIsNotCalledUnsent(t *testing.T) {
	c := startCluster(t, heldMail)
	c.hold("a")
	c.lose(func() { c.finish(model.TaskStateCompleted) })
	c.awaitRollback()

	c.undoTask(model.TaskStatePartial)

	equal(t, "the mail", c.Agent.Action("a").State, model.StateSucceeded)
	c.inventory.wantMails("a")
}

func TestHeldMailThatFailsHoldsBackTheRest(t *testing.T) {
	for name, c := range map[string]struct {
		decision model.ResolutionRequest
		ends     model.TaskState
		sent     []string
	}{
		"redriven":               {model.ResolutionRequest{Decision: model.DecisionRedrive}, model.TaskStateCompleted, []string{"a", "b", "c"}},
		"kept, the rest sent":    {model.ResolutionRequest{Decision: model.DecisionKeep, Remaining: model.RemainingContinue}, model.TaskStateResolved, []string{"a", "c"}},
		"kept, the rest dropped": {model.ResolutionRequest{Decision: model.DecisionKeep, Remaining: model.RemainingKeep}, model.TaskStateResolved, []string{"a"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, heldMail)
			w.hold("a", "b", "c")
			w.Inventory.Answer(keyed("b"), status(http.StatusUnprocessableEntity))

			w.finish(model.TaskStatePartial)

			h := w.awaitHandoff(model.HandoffKindFailed)
			w.inventory.wantMails("a")
			w.Owner.Resolve(h, keep).Problem(http.StatusUnprocessableEntity, "invalid_field")
			w.decide(h, c.decision)
			equal(t, "the task", w.finish(c.ends).Items[1].Resolution.Decision, c.decision.Decision)
			w.inventory.wantMails(c.sent...)
			w.wantNoOpenHandoff()
		})
	}
}

func TestPermissionIsCheckedAgainWhenHeldMailIsSent(t *testing.T) {
	w := start(t, heldMail)
	w.reserve()
	w.hold("a", "b")
	w.grant(func(g *model.Grant) { g.Actions = []string{"inventory.reserve"} })

	w.finish(model.TaskStatePartial)

	mentions(t, w.awaitHandoff(model.HandoffKindDenied).Reason, "no act permission on inventory.mail")
	w.undoTask(model.TaskStateCompensated) // it never became completed, so its agent may still undo it
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
	w.wantNoOpenHandoff()
}

func TestOnlyAHeldActionMayDependOnAHeldOne(t *testing.T) {
	w := start(t, heldMail)
	w.hold("a")

	w.Agent.Post("/v1/actions", "reserve", dependingOn(reservation(2), "a")).Problem(http.StatusConflict, "dependency_unsettled")

	w.act("b", dependingOn(mail("b"), "a"), model.StateHeld)
	w.finish(model.TaskStateCompleted)
	w.inventory.wantEffects("notice NOTICE-1", "notice NOTICE-2")
}

func TestAHeldUpdateNeitherQueuesOthersNorUsesAnOldRead(t *testing.T) {
	w := start(t, controlling("amend", "hold: until_complete"))
	w.reserve()
	w.act("amend", amendment(5), model.StateHeld)
	w.inventory.editQty(res, 3)

	w.finish(model.TaskStateCompleted)

	w.inventory.wantRecord(res, 5, inventory.Reserved)
	equal(t, "the earlier quantity", string(w.Agent.Action("amend").Evidence.Before["qty"]), "3")
}

func TestAnAgentCannotMakeAHeldWriteItself(t *testing.T) {
	w := start(t, controlling("reserve", "hold: until_complete"))

	w.Agent.Post("/v1/actions", "announced", announced(reservation(2))).Problem(http.StatusUnprocessableEntity, "must_execute")

	w.act("reserve", reported(reservation(2), w.inventory.reserveDirectly("reserve")), model.StateSucceeded)
	h := w.awaitHandoff(model.HandoffKindManual)
	mentions(t, h.Reason, "held until its task completes", "agent-1")
	w.decide(h, keep)
	w.wantNoOpenHandoff()
}

func sagaOf(steps string) option {
	return func(o *guardtest.Options) { o.Sagas = append(o.Sagas, "saga: drill\nsteps:\n"+steps) }
}

func (w *world) startSaga(key string) guardtest.Response {
	w.t.Helper()
	return w.Agent.Post("/v1/sagas", key, model.SagaRequest{Saga: "drill", Task: task})
}

const mailThenReserve = `
  - { name: mail, type: inventory.mail, input: { text: Reserved. } }
  - { name: reserve, type: inventory.reserve, input: { qty: 2 } }`

func TestASagaSendsItsHeldStepAtItsEnd(t *testing.T) {
	w := start(t, heldMail, sagaOf(mailThenReserve))

	equal(t, "the saga", guardtest.Read[model.Task](w.startSaga("s"), http.StatusCreated).State, model.TaskStateCompleted)

	w.inventory.wantEffects("reserve RES-71", "notice NOTICE-1")
}

func TestASagaThatFailsDropsItsHeldStep(t *testing.T) {
	w := start(t, heldMail, sagaOf(mailThenReserve), stock(1))

	equal(t, "the saga", guardtest.Read[model.Task](w.startSaga("s"), http.StatusCreated).State, model.TaskStateCompensated)

	w.inventory.wantEffects()
	equal(t, "handoffs", w.handoffs(""), []model.Handoff{})
}

func TestHeldMailCannotRestOnAWriteThatWasNotMade(t *testing.T) {
	w := start(t, heldMail, stock(2))
	w.act("failed", reservation(3), model.StateFailed)
	w.reserve()
	w.undo("reserve", model.StateSucceeded)

	for _, dependency := range []string{"failed", "reserve"} {
		w.Agent.Post("/v1/actions", "mail", dependingOn(mail("Reserved."), dependency)).Problem(http.StatusConflict, "dependency_unwritten")
	}
}

func TestATaskSaysThatItsHeldMailWasNotSent(t *testing.T) {
	w := start(t, heldMail)
	w.Agent.Act("first", reservation(1))
	w.reserve()
	w.hold("a")

	w.undo("reserve", model.StateSucceeded)

	mentions(t, w.Agent.Task(task).Next, "was not made")
	mentions(t, w.finish(model.TaskStateCompleted).Next, "was not made")
}

func TestAnAgentsUndoDoesNotHideHeldMailThatAnOwnerLeftUnsent(t *testing.T) {
	w := start(t, heldMail)
	w.act("a", dependingOn(mail("a")), model.StateHeld)
	w.act("b", dependingOn(mail("b")), model.StateHeld)
	w.Inventory.Answer(keyed("a"), status(http.StatusUnprocessableEntity))
	w.finish(model.TaskStatePartial)
	w.undo("a", model.StateSkipped)

	w.decide(w.awaitHandoff(model.HandoffKindFailed), model.ResolutionRequest{Decision: model.DecisionKeep, Remaining: model.RemainingContinue})

	equal(t, "the task", w.Agent.Task(task).State, model.TaskStateResolved)
	w.inventory.wantMails("b")
}

func TestASagaThatEndsAfterItsDeadlineStillSendsItsHeldStep(t *testing.T) {
	w, set := startWithClock(t, heldMail, controlling("reserve", "approval: { by: finance }"), sagaOf(mailThenReserve+"\ndeadline: 1h\non_failure: handoff"))
	guardtest.Read[model.Task](w.startSaga("s"), http.StatusAccepted)
	w.pass(set, 2*time.Hour)

	w.decide(w.awaitHandoff(model.HandoffKindDenied), model.ResolutionRequest{Decision: model.DecisionHandledOutside, Reference: "Ticket 7"})

	w.inventory.wantMails("Reserved.")
	w.wantNoOpenHandoff()
}
