package privacy

import (
	"net/http"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestAFieldThatHasARedactedValueByChanceIsRestored(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "redact: [iban, pin]", "redact: [iban, pin, holder]")
	w.start()
	for id, name := range map[string]string{"holder": "Acme Trading", "part": "Acme Trading North", "pin": "Branch 4821"} {
		w.bank.add(id, map[string]string{"name": name, "holder": "Acme Trading"})
		w.Agent.Act(id, request(id, "rename", map[string]string{"id": id, "name": "Other", "pin": "4821"}))
		if undo := guardtest.Read[model.Intent](w.Agent.Undo("undo-"+id, id), http.StatusCreated); undo.State != model.StateSucceeded || w.bank.field(id, "name") != name {
			t.Errorf("the undo of %s is %s: %s", id, undo.State, undo.Reason)
		}
	}
}

func TestAValueThatTheRecordOnceHadStaysHidden(t *testing.T) {
	t.Parallel()
	const iban = "NO9386011117947"
	w := prepare(t, "")
	w.start()
	w.bank.add("P", map[string]string{"name": "Acme", "iban": iban})
	w.Agent.Act("a", request("T", "rename", map[string]string{"id": "P", "name": "Other", "pin": "4821"}))
	w.bank.edit("P", "iban", "NL91ABNA0417164300")
	w.bank.edit("P", "note", "The old account was "+iban)

	w.Agent.Undo("u", "a")

	guardtest.Eventually(t, "the handoff has read the note", func() bool {
		return w.count(`SELECT count(*) FROM handoffs WHERE strpos(body::text, 'The old account was') > 0`) > 0
	})
	expectNone(t, map[string]string{"dump": w.dump()}, []string{iban})
}
