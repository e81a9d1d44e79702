//go:build external

package realsystems

import (
	"fmt"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/realservers"
	"example.com/guard/model"
)

// sell has the agent draft a sale, and returns it with its one line.
func (g tryton) sell() (sale, line int) {
	g.t.Helper()
	action := g.act("T", "sell", "tryton.create_sale", `{"party":%d,"description":"Spring order","item":"Paper","quantity":2,"unit_price":1.50}`, g.party("Buyer"))
	sale = number(g.t, action.Evidence.Object)
	found := g.erp.Find(g.t, lines, "sale", sale)
	if len(found) != 1 {
		g.t.Fatalf("the sale has the lines %v", found)
	}
	return sale, number(g.t, fmt.Sprint(found[0]["id"]))
}

func anUntouchedSaleIsDeleted(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	sale, line := g.sell()
	g.act("T", "describe", "tryton.describe_sale", `{"sale":%d,"description":"Summer order"}`, sale)

	g.undoTask("T", model.TaskStateCompensated)

	equal(t, "the sale", g.stored(sales, sale, "id"), nil)
	equal(t, "its line", g.stored(lines, line, "id"), nil)
}

func anEditedLineStands(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	sale, line := g.sell()
	timestamp := g.stored(sales, sale, "_timestamp")
	g.editInALaterSecond(lines, line, `{"quantity":99}`)
	equal(t, "the sale's timestamp, which must not show the edit", g.stored(sales, sale, "_timestamp"), timestamp)

	intent := g.undo("sell", model.StateConflict)

	equal[any](t, "the sale's state", g.stored(sales, sale, "state"), "draft")
	equal[any](t, "the line's quantity", g.stored(lines, line, "quantity"), 99.0)
	if got := shown(g.review(intent), "lines"); !strings.Contains(got, `"quantity":99`) {
		t.Errorf("the handoff shows the lines as %q", got)
	}
}

func aSaleEditedJustBeforeItsUndoStands(t *testing.T, erp *realservers.ERP) {
	g := serveTryton(t, erp)
	sale, _ := g.sell()
	g.onNext(sales+".delete", func(send func()) {
		g.editInALaterSecond(sales, sale, `{"comment":"Call first."}`)
		send()
	})

	g.undo("sell", model.StateConflict)

	equal[any](t, "the sale's state", g.stored(sales, sale, "state"), "draft")
	equal[any](t, "its comment", g.stored(sales, sale, "comment"), "Call first.")
}
