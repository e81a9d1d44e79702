package e2e

import (
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

var (
	trusting      = connectorKey("trust_reported: true")
	shortAnnounce = configure(func(c *config.Config) { c.AnnounceTimeout = 300 * time.Millisecond })
)

func (w *world) announce(key string, r model.ActionRequest) {
	w.t.Helper()
	guardtest.Read[model.Action](w.Agent.Post("/v1/actions", key, announced(r)), http.StatusAccepted)
}

func TestExecutedUpdateIsConditionalOnItsOneRead(t *testing.T) {
	w := start(t)
	made := w.inventory.reserveDirectly("by-somebody-else")
	w.Inventory.Answer(patches, status(http.StatusServiceUnavailable))

	e := w.Agent.Act("amend", amendment(5)).Evidence

	equal(t, "before and written", []model.Fields{e.Before, e.Written}, []model.Fields{{"qty": model.JSON("2")}, {"qty": model.JSON("5")}})
	equal(t, "before_version and its source", []string{e.BeforeVersion, string(e.BeforeSource)}, []string{made.Version, "observed"})
	w.inventory.wantSent(reads, 1)
	w.undo("amend", model.StateSucceeded)
	equal(t, "the conditions sent", conditions(w.inventory), []string{made.Version, made.Version, e.Version})
	w.inventory.wantRecord(res, 2, inventory.Reserved)
}

func conditions(s system) (versions []string) {
	for _, r := range s.Requests(patches) {
		versions = append(versions, r.IfMatch)
	}
	return versions
}

func TestExecutedUpdateLosesToAnEditAfterItsRead(t *testing.T) {
	w := start(t)
	w.inventory.reserveDirectly("by-somebody-else")
	write := w.Inventory.HoldBefore(patches)
	w.begin("amend", amendment(5))
	reach(t, write)
	w.inventory.editQty(res, 3)
	write.Release()

	equal(t, "the evidence", w.awaitAction("amend", model.StateConflict).Evidence, nil)
	w.undo("amend", model.StateSkipped)
	w.inventory.wantSent(patches, 1)
	w.inventory.wantRecord(res, 3, inventory.Reserved)
}

func TestExpectedVersion(t *testing.T) {
	w := start(t)
	w.reserve()
	edited := w.inventory.editQty(res, 3)
	r := amendment(5)

	r.ExpectedVersion = v18
	w.act("stale", r, model.StateConflict)
	w.act("missing", guardtest.Amend(task, "RES-999", 5), model.StateConflict)
	w.inventory.wantSent(patches, 0)
	r.ExpectedVersion = edited
	w.act("fresh", r, model.StateSucceeded)
	w.inventory.wantRecord(res, 5, inventory.Reserved)
}

func TestRefusedWriteIsSkippedByItsUndo(t *testing.T) {
	w := start(t, stock(3))
	w.reserve()
	refused := w.act("too-many", reservation(2), model.StateFailed)
	mentions(t, string(refused.Receipt.Body), "out_of_stock")

	w.undoTask(model.TaskStateCompensated)

	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone, "too-many": model.ResultNotWritten})
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestAnnouncedWriteIsVerifiedAndItsEvidenceStays(t *testing.T) {
	w := start(t)
	w.announce("reserve", reservation(2))
	w.inventory.wantSent(anything, 0)
	evidence := w.inventory.reserveDirectly("reserve")

	action := guardtest.Read[model.Action](w.putEvidence("reserve", evidence), http.StatusOK)

	equal(t, "the source", action.Evidence.Source, model.SourceVerified)
	equal(t, "a repeat", guardtest.Read[model.Action](w.putEvidence("reserve", evidence), http.StatusOK), action)
	w.putEvidence("reserve", &model.EvidenceReport{Object: res, Version: `"res-v19"`}).Problem(http.StatusConflict, "evidence_exists")
	w.putEvidence("reserve", &model.EvidenceReport{NotSent: true}).Problem(http.StatusConflict, "evidence_exists")
	w.undo("reserve", model.StateSucceeded)
	w.inventory.wantSent(creates, 1)

	w.Agent.Act("executed", guardtest.Reserve("T-72", 1))
	w.putEvidence("executed", evidence).Problem(http.StatusConflict, "not_announced")
}

func TestAnnouncedWriteIsLookedUpAfterItsTimeoutAndNeverSent(t *testing.T) {
	w := start(t, shortAnnounce)
	w.announce("reserve", reservation(2))

	w.decide(w.awaitHandoff(model.HandoffKindUnknown), model.ResolutionRequest{Decision: model.DecisionRedrive})
	w.awaitHandoff(model.HandoffKindUnknown)
	w.inventory.wantSent(creates, 0)
	w.inventory.reserveDirectly("reserve")

	e := w.awaitAction("reserve", model.StateSucceeded).Evidence
	equal(t, "the evidence", []string{e.Object, e.Version, string(e.Source)}, []string{res, v18, "verified"})
	w.wantNoOpenHandoff()
	w.undo("reserve", model.StateSucceeded)
}

func TestUndoWaitsForAnAnnouncedWrite(t *testing.T) {
	w := start(t)
	w.announce("reserve", reservation(2))
	w.beginUndoTask()

	guardtest.Read[model.Action](w.putEvidence("reserve", w.inventory.reserveDirectly("reserve")), http.StatusOK)

	w.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestAgentDeclaresThatItNeverSent(t *testing.T) {
	w := start(t)
	w.announce("reserve", reservation(2))
	equal(t, "what the undo waits for", w.beginUndo("reserve").WaitingFor, []string{"reserve"})

	action := guardtest.Read[model.Action](w.putEvidence("reserve", &model.EvidenceReport{NotSent: true}), http.StatusOK)

	equal(t, "the action", action.State, model.StateFailed)
	equal(t, "the intent", w.Agent.Intent("undo-reserve").State, model.StateSkipped)
	w.wantTask(model.TaskStateCompensated, results{"reserve": model.ResultNotWritten})

	w.inventory.reserveDirectly("reserve") // the agent was wrong
	w.awaitTask(model.TaskStateCompensated, results{"reserve": model.ResultUndone})
	w.inventory.wantEffects("reserve RES-71", "cancel RES-71")
}

func TestReportedEvidence(t *testing.T) {
	ours := func(w *world) *model.EvidenceReport { return w.inventory.reserveDirectly("report") }
	otherKey := func(w *world) *model.EvidenceReport { return w.inventory.reserveDirectly("another-key") }
	for name, c := range map[string]struct {
		evidence func(*world) *model.EvidenceReport
		options  []option
		source   model.Source
		undo     model.State
	}{
		"confirmed":                {ours, nil, model.SourceVerified, model.StateSucceeded},
		"unconfirmed":              {otherKey, nil, model.SourceReported, model.StateManual},
		"unconfirmed, but trusted": {otherKey, []option{trusting}, model.SourceReported, model.StateSucceeded},
		"with the lookup down": {func(w *world) *model.EvidenceReport {
			w.Inventory.LookupsDown()
			return ours(w)
		}, nil, model.SourceReported, model.StateManual},
		"trusted, but for another object": {func(w *world) *model.EvidenceReport {
			ours(w)
			return otherKey(w)
		}, []option{trusting}, model.SourceReported, model.StateManual},
		"trusted, but with the version of a person's edit": {func(w *world) *model.EvidenceReport {
			e := ours(w)
			e.Version = w.inventory.editQty(res, 3)
			return e
		}, []option{trusting}, model.SourceReported, model.StateManual},
		"trusted, but with no version": {func(w *world) *model.EvidenceReport {
			return &model.EvidenceReport{Object: otherKey(w).Object}
		}, []option{trusting}, model.SourceReported, model.StateManual},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, c.options...)
			evidence := c.evidence(w)
			w.Inventory.ClearRequests()

			equal(t, "the source", w.Agent.Act("report", reported(reservation(2), evidence)).Evidence.Source, c.source)

			if w.undo("report", c.undo); c.undo == model.StateManual {
				w.awaitHandoff(model.HandoffKindManual)
				w.inventory.wantSent(patches, 0)
			} else {
				w.inventory.wantRecord(res, 2, inventory.Cancelled)
			}
			w.inventory.wantSent(creates, 0)
		})
	}
}

func TestUndoWaitsWhileAReportIsChecked(t *testing.T) {
	w := start(t, trusting)
	w.inventory.reserveDirectly("report")
	lookup := w.Inventory.HoldBefore(lookups)
	accepted[model.Action](w.Agent.Post("/v1/actions", "report", reported(reservation(2), w.inventory.reserveDirectly("a-victim")), guardtest.Async...))
	reach(t, lookup)
	w.beginUndo("report")
	lookup.Release()

	w.awaitIntent("undo-report", model.StateManual)
	w.inventory.wantSent(patches, 0)
}

func TestReportedBeforeIsNotTrusted(t *testing.T) {
	w := start(t)
	w.inventory.reserveDirectly("by-somebody-else")
	evidence := w.inventory.write(http.MethodPatch, "/teaching/reservations/"+res, "amend", v18, `{"action":"amend","qty":5}`)
	evidence.Before, evidence.BeforeVersion = model.Fields{"qty": model.JSON("999")}, v18

	e := w.Agent.Act("amend", reported(amendment(5), evidence)).Evidence

	equal(t, "the sources", []model.Source{e.Source, e.BeforeSource}, []model.Source{model.SourceVerified, model.SourceReported})
	w.undo("amend", model.StateManual)
	w.inventory.wantRecord(res, 5, inventory.Reserved)
}

func TestOneWriteBelongsToOneAction(t *testing.T) {
	w := start(t, trusting)
	w.reserve()
	same := &model.EvidenceReport{Object: res, Version: v18}
	for _, other := range []string{task, "T-72"} {
		w.Agent.Post("/v1/actions", "again-"+other, reported(guardtest.Reserve(other, 2), same)).Problem(http.StatusConflict, "write_claimed")
	}
	w.announce("announced", guardtest.Reserve("T-73", 2))
	w.putEvidence("announced", same).Problem(http.StatusConflict, "write_claimed")

	contested := w.inventory.reserveDirectly("unclaimed")
	answers := together(t, 8, func(i int) (guardtest.Response, error) {
		name := "racer-" + string(rune('a'+i))
		return post(t, w.Agent, "/v1/actions", name, reported(guardtest.Reserve(name, 2), contested))
	})
	equal(t, "racing reports", statuses(answers), map[int]int{http.StatusCreated: 1, http.StatusConflict: 7})
}

func TestReportedVersionIsOneVersion(t *testing.T) {
	w := start(t, trusting)
	w.inventory.reserveDirectly("another-key")
	for _, version := range []string{"*", " * ", `"res-v18", "res-v19"`, "a\r\nX-Injected: 1", " "} {
		p := guardtest.Read[model.Problem](w.Agent.Post("/v1/actions", "report", reported(reservation(2), &model.EvidenceReport{Object: res, Version: version})), http.StatusUnprocessableEntity)
		equal(t, "the field at fault", p.Field, "evidence.version")
	}
}

func TestKeyThatSomebodyElseUsedGivesNoEvidence(t *testing.T) {
	w := start(t)
	w.inventory.write(http.MethodPost, "/teaching/reservations", "reserve", "", `{"task":"somebody-else","qty":9}`)
	w.Inventory.DropBefore(creates) // so the lookup finds the other write's answer

	equal(t, "the evidence", w.act("reserve", reservation(2), model.StateUnknown).Evidence, nil)

	w.undoTask(model.TaskStatePartial)
	w.awaitHandoff(model.HandoffKindUnknown)
	w.inventory.wantEffects("reserve RES-71")
}
