//go:build record

package migrations_test

import (
	"fmt"
	"net/http"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func (s scene) announce() {
	r := guardtest.Reserve(s.task, 2)
	r.Mode = model.ModeAnnounce
	s.act("a", r, guardtest.Async...)
}

func (s scene) report(name string, e *model.EvidenceReport, headers ...string) {
	r := guardtest.Reserve(s.task, 2)
	r.Mode, r.Evidence = model.ModeReport, e
	s.act(name, r, headers...)
}

func (r *recording) recordEvidence() {
	r.recordReports()
	r.recordDoubts()
	r.recordOwnersEvidence()
}

func (r *recording) recordReports() {
	s := r.scene("announced-written")
	s.announce()
	s.writeDirectly("a")
	r.scene("announced-unwritten").announce()

	for _, task := range []string{"not-sent", "not-sent-wrongly"} {
		s = r.scene(task)
		s.announce()
		s.answerLookups("a", comeBackLater)
		guardtest.Read[model.Action](s.Agent.Do(http.MethodPut, "/v1/actions/"+s.key("a")+"/evidence", model.EvidenceReport{NotSent: true}), http.StatusOK)
		s.await(1, "lookup.finished")
	}
	s.writeDirectly("a")

	s = r.scene("verified")
	s.report("a", s.writeDirectly("a"))
	s = r.scene("reported")
	s.report("a", s.writeDirectly("other-key"))

	s = r.scene("verifying-looking")
	looking := s.Inventory.HoldBefore(s.lookup("a"))
	s.report("a", s.writeDirectly("a"), guardtest.Async...)
	s.reach(looking)

	s = r.scene("verifying-lookup") // its undo waits for the check
	s.answerLookups("a", comeBackLater)
	s.report("a", s.writeDirectly("a"), guardtest.Async...)
	s.await(1, "lookup.finished")
	s.undo("u", guardtest.Async...)
}

func (r *recording) recordDoubts() {
	s := r.scene("doubt-object")
	s.writeDirectly("a")
	s.report("a", s.writeDirectly("other-key"))

	s = r.scene("doubt-version")
	e := s.writeDirectly("a")
	e.Version = s.edit(e.Object)
	s.report("a", e)

	s = r.scene("doubt-foreign")
	inventoryWrite{Method: http.MethodPost, Path: "/teaching/reservations", Key: s.key("a"), Body: `{"task":"somebody-else","qty":2}`}.apply(s.t, s.World)
	s.report("a", s.writeDirectly("other-key"))

	s = r.scene("doubt-refused")
	inventoryWrite{Method: http.MethodPost, Path: "/teaching/reservations", Key: s.key("a"), Body: `{}`, Refusal: http.StatusUnprocessableEntity}.apply(s.t, s.World)
	s.report("a", s.writeDirectly("other-key"))

	s = r.scene("doubt-claimed") // a report claims the write while its reply is on the way
	applied := s.Inventory.HoldAfter(s.send("a"))
	s.act("a", guardtest.Reserve(s.task, 2), guardtest.Async...)
	s.reach(applied)
	s.report("b", s.newestReservation())
	applied.Release()
	s.await(2, "action.succeeded")

	overwrite := func(e *model.Evidence) {
		s.act("b", s.request("inventory.overwrite", fmt.Sprintf(`{"reservation":%q,"version":%q,"qty":4}`, e.Object, e.Version)))
	}
	s = r.scene("doubt-other-record")
	s.Inventory.Answer(s.send("b"), faults.Response{Header: map[string]string{"ETag": `"res-v1"`}, Body: `{"id":"RES-1","qty":4}`})
	overwrite(s.reserve("a"))
	s = r.scene("unpinned")
	overwrite(s.reserve("a"))
}

func (s scene) newestReservation() *model.EvidenceReport {
	all, err := s.Inventory.Reservations(s.t.Context())
	check(s.t, err)
	return &model.EvidenceReport{Object: all[len(all)-1].ID, Version: all[len(all)-1].ETag}
}

// recordOwnersEvidence has an undo begin on an owner's wrong evidence, before the system gives its own.
func (r *recording) recordOwnersEvidence() {
	misled := func(task string, wrong func(scene) *model.EvidenceReport, lookup faults.Fault) (scene, *faults.Gate) {
		s := r.scene(task)
		s.Inventory.DropReply(s.send("a"))
		s.answerLookups("a", unavailable, comeBackLater)
		looking := s.Inventory.Arm(faults.Rule{Fault: lookup, Match: s.lookup("a"), Response: comeBackLater})
		s.act("a", guardtest.Reserve(task, 2), guardtest.Async...)
		s.handoff(model.HandoffKindUnknown)
		s.decide(model.HandoffKindUnknown, model.ResolutionRequest{Decision: model.DecisionConfirmApplied, Evidence: wrong(s)})
		s.reach(looking)
		s.undo("u")
		return s, looking
	}
	otherRecord := func(s scene) *model.EvidenceReport { return s.writeDirectly("other-key") }
	laterVersion := func(s scene) *model.EvidenceReport {
		e := s.newestReservation()
		e.Version = s.edit(e.Object)
		return e
	}

	s, _ := misled("mistaken-later", otherRecord, faults.Answer)
	s.await(3, "lookup.finished")
	s, looking := misled("mistaken", otherRecord, faults.HoldBefore)
	looking.Release()
	s.handoff(model.HandoffKindManual)
	s, looking = misled("covered-edit", laterVersion, faults.HoldBefore)
	looking.Release()
	s.handoff(model.HandoffKindManual)
}
