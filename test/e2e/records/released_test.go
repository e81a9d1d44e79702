package records

import (
	"fmt"
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/model"
)

// template is a released connector's update of one field. Values are JSON.
type template struct {
	file, action string
	traits       traits
	// input has a verb for the record's id, and one for the value.
	input, id, field    string
	old, agents, people string
}

const guid = "5d115c9c-44e3-4a11-9b4a-000d3a2feca1"

var (
	businessCentral = template{
		"business-central", "business-central.set_delivery_date", traits{routes: dynamics("", "id")},
		`{"order":%q,"delivery_date":%s}`, guid, "requestedDeliveryDate", `"2030-01-31"`, `"2030-02-28"`, `"2030-03-31"`,
	}
	opportunity = template{
		"salesforce", "salesforce.set_amount", traits{routes: salesforce, versions: coarse},
		`{"opportunity":%q,"amount":%s}`, "006000000000001AAA", "Amount", "100", "900", "500",
	}
	// lookedUpByValue are the templates whose undo is looked up by the old value at another version.
	lookedUpByValue = map[string]template{
		"business-central": businessCentral,
		"dataverse": {
			"dataverse", "dataverse.set_credit_limit", traits{routes: dynamics("/api/data/v9.2", "accountid")},
			`{"account":%q,"credit_limit":%s}`, guid, "creditlimit", "100", "900", "500",
		},
		"quickbooks": {
			"quickbooks", "quickbooks.set_due_date", traits{routes: quickbooks},
			`{"invoice":%q,"due_date":%s}`, "7", "DueDate", `"2030-01-31"`, `"2030-02-28"`, `"2030-03-31"`,
		},
		"sap-odata": {
			"sap-odata", "sap.set_shipping_condition", traits{routes: sap},
			`{"order":%q,"shipping_condition":%s}`, "7", "ShippingCondition", `"01"`, `"02"`, `"03"`,
		},
	}
)

func startReleased(t *testing.T, file string, tr traits) *world {
	t.Helper()
	return startWith(t, tr, string(testdata(t, "released/"+file+".yaml")))
}

func (c template) start(t *testing.T) *world {
	t.Helper()
	w := startReleased(t, c.file, c.traits)
	w.crm.add(c.id, c.record(c.old))
	w.crm.tick()
	return w
}

func (c template) record(value string) string { return fmt.Sprintf(`{%q:%s}`, c.field, value) }

func (c template) setting(value string) model.ActionRequest {
	return request(task, c.action, fmt.Sprintf(c.input, c.id, value))
}

// writes matches the updates and their undos, and reads matches the reads and lookups.
func (c template) writes() faults.Match { return faults.Match{Body: c.field} }

func (c template) reads() faults.Match { return faults.Match{Method: http.MethodGet, Path: c.id} }

func (c template) wantField(w *world, value string) {
	w.t.Helper()
	equal(w.t, c.field, w.crm.latest(c.id).fields[c.field], parse(c.record(value))[c.field])
}

func TestReleasedLookupIsNotFooledByAReadFromBeforeTheAction(t *testing.T) {
	each(t, lookedUpByValue, func(t *testing.T, c template) {
		w := c.start(t)
		w.crm.freeze()
		w.Agent.Act("set", c.setting(c.agents))
		w.crm.Answer(c.writes(), status(http.StatusGatewayTimeout))
		w.crm.catchUp(1)

		w.undo(task)

		c.wantField(w, c.old)
		w.wantUndone(task)
	})
}

func TestReleasedLookupLeavesAnEditThatReadsDoNotShowYet(t *testing.T) {
	each(t, lookedUpByValue, func(t *testing.T, c template) {
		w := c.start(t)
		w.crm.freeze()
		w.Agent.Act("set", c.setting(c.agents))
		w.crm.edit(c.id, c.record(c.people))
		w.crm.Answer(c.writes(), status(http.StatusGatewayTimeout))

		w.beginUndo(task)
		// A second lookup shows that the first one's answer has been judged.
		await(t, "a second lookup, or a verdict", func() model.Intent { return w.intent("set") }, func(i model.Intent) bool {
			return w.crm.Count(c.reads()) >= 3 || i.State == model.StateSucceeded
		})

		c.wantField(w, c.people)
		w.wantIntent("set", model.StateUnknown)
	})
}

func TestReleasedLookupStillConfirmsAnUndoWhoseAnswerWasLost(t *testing.T) {
	each(t, lookedUpByValue, func(t *testing.T, c template) {
		w := c.start(t)
		w.Agent.Act("set", c.setting(c.agents))
		w.crm.DropReply(c.writes())

		w.undo(task)

		c.wantField(w, c.old)
		w.crm.wantSent(c.writes(), 2)
		w.wantUndone(task)
	})
}

func withSalesforce() map[string]template {
	all := map[string]template{"salesforce": opportunity}
	for name, c := range lookedUpByValue {
		all[name] = c
	}
	return all
}

func TestReleasedTemplateUndoesAChainOfUpdates(t *testing.T) {
	each(t, withSalesforce(), func(t *testing.T, c template) {
		w := c.start(t)
		equal(t, "differs", w.Agent.Act("first", c.setting(c.people)).Differs, nil)
		w.crm.tick()
		w.Agent.Act("second", c.setting(c.agents))
		w.crm.tick()

		w.undo(task)

		c.wantField(w, c.old)
		w.wantUndone(task)
		w.wantVerified("first", true)
	})
}

func TestReleasedTemplateNoticesAnUndoThatWasIgnored(t *testing.T) {
	each(t, withSalesforce(), func(t *testing.T, c template) {
		w := c.start(t)
		w.Agent.Act("set", c.setting(c.agents))
		w.crm.ignore(c.field)

		w.undo(task)

		c.wantField(w, c.agents)
		equal(t, "unrestored", w.wantHandoff("set", model.StateIncomplete).Intent.Unrestored, []string{c.field})
	})
}

func TestReleasedSalesforceTellsTheAgentOfAnIgnoredAmount(t *testing.T) {
	w := opportunity.start(t)
	w.crm.ignore("Amount")

	action := w.Agent.Act("set", opportunity.setting(opportunity.agents))

	opportunity.wantField(w, opportunity.old)
	equal(t, "differs", action.Differs, []string{"Amount"})
	mentions(t, action.Next, "Amount")
}

func TestReleasedSalesforceLeavesAnEditInTheSameSecond(t *testing.T) {
	w := opportunity.start(t)
	w.Agent.Act("set", opportunity.setting(opportunity.agents))
	w.crm.edit(opportunity.id, opportunity.record(opportunity.people))

	w.undo(task)

	opportunity.wantField(w, opportunity.people)
	w.wantHandoff("set", model.StateConflict)
}

var refundLookups = faults.Match{Method: http.MethodGet, Path: "/refunds"}

func refunded(t *testing.T) *world {
	t.Helper()
	w := startReleased(t, "stripe-refunds", traits{routes: stripe})
	charge := w.Agent.Act("charge", request(task, "stripe.charge", `{"customer":"cus_1","payment_method":"pm_1","amount":100,"currency":"usd"}`))
	equal(t, "differs", charge.Differs, nil)
	w.undo(task)
	w.wantUndone(task)
	return w
}

func TestReleasedStripeRefundThatFailsLaterReopensTheTask(t *testing.T) {
	w := refunded(t)

	w.crm.edit("re_pi_1", `{"status":"failed"}`)

	w.awaitIntent("charge", model.StateIncomplete)
	w.wantHandoff("charge", model.StateIncomplete)
	w.crm.wantSent(faults.Match{Method: http.MethodPost, Path: "/refunds"}, 1)
}

func TestReleasedStripeRefundThatHoldsStaysUndone(t *testing.T) {
	w := refunded(t)
	w.crm.Answer(refundLookups, status(http.StatusServiceUnavailable))

	w.crm.awaitSent(refundLookups, 3)

	w.wantUndone(task)
}
