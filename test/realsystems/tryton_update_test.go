//go:build external

package realsystems

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/realservers"
	"example.com/guard/model"
)

func (g tryton) rename(task, id string, party int, name string) model.Action {
	g.t.Helper()
	return g.act(task, id, "tryton.rename_party", `{"party":%d,"name":%q}`, party, name)
}

func (g tryton) wantName(party int, want string) {
	g.t.Helper()
	equal[any](g.t, "the party's name", g.stored(parties, party, "name"), want)
}

func anUntouchedUpdateIsUndone(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	party := g.party("示例公司")
	equal(t, "the evidence", g.rename("T", "rename", party, "Wrong").Evidence.Source, model.SourceReadBack)
	g.wantName(party, "Wrong")

	equal(t, "verified", verified(g.undo("rename", model.StateSucceeded)), true)

	g.wantName(party, "示例公司")
}

func twoUpdatesInOneTaskAreUndone(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	party := g.party("First")
	g.rename("T", "one", party, "Second")
	g.rename("T", "two", party, "Third")

	g.undoTask("T", model.TaskStateCompensated)

	g.wantName(party, "First")
}

func updatesInTwoTasksAreUndone(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	party := g.party("First")
	g.rename("T-1", "one", party, "Second")
	g.rename("T-2", "two", party, "Third")

	g.undoTask("T-2", model.TaskStateCompensated)
	g.wantName(party, "Second")
	g.undoTask("T-1", model.TaskStateCompensated)
	g.wantName(party, "First")
}

// Each model counts its ids from 1.
func aSaleAndAPartyWithOneID(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	party, sale := g.party("First"), 0
	for sale < party {
		sale = erp.Create(t, sales, `{"party":1}`)
	}
	for party < sale {
		party = g.party("First")
	}
	g.rename("T-1", "rename", party, "Second")
	g.act("T-2", "describe", "tryton.describe_sale", `{"sale":%d,"description":"Stands"}`, sale)

	g.undo("rename", model.StateSucceeded)

	g.wantName(party, "First")
	equal[any](t, "the sale's description", g.stored(sales, sale, "description"), "Stands")
}

func anEditInTheSameSecondStands(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	var party int
	var action model.Action
	guardtest.Eventually(t, "an edit in the same second as the agent's", func() bool {
		party = g.party("First")
		id := fmt.Sprint("rename-", party)
		action = g.rename(id, id, party, "The agent's")
		erp.Write(t, parties, party, `{"name":"The person's"}`)
		return g.stored(parties, party, "_timestamp") == action.Evidence.Version
	})

	intent := g.undo(action.ID, model.StateConflict)

	g.wantName(party, "The person's")
	equal(t, "the name in the handoff", shown(g.review(intent), "name"), `"The person's"`)
}

func anEditBeforeTheReadBackStands(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	party := g.party("First")
	g.onNext(parties+".write", func(send func()) {
		send()
		erp.Write(t, parties, party, `{"name":"The person's"}`)
	})
	equal(t, "the version", g.rename("T", "rename", party, "The agent's").Evidence.Version, "")

	g.undo("rename", model.StateManual)

	g.wantName(party, "The person's")
}

// The guard's own read is over by then, so only Tryton's check of the timestamp is left.
func anEditJustBeforeTheUndoStands(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	party := g.party("First")
	g.rename("T", "rename", party, "The agent's")
	g.onNext(parties+".write", func(send func()) {
		g.editInALaterSecond(parties, party, `{"name":"The person's"}`)
		send()
	})

	g.undo("rename", model.StateConflict)

	g.wantName(party, "The person's")
}

func aLostAnswerIsLookedUp(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	party := g.party("First")
	g.rename("T", "rename", party, "Second")
	g.onNext(parties+".write", func(send func()) {
		send()
		panic(http.ErrAbortHandler)
	})

	g.undoTask("T", model.TaskStateCompensated)

	g.wantName(party, "First")
}
