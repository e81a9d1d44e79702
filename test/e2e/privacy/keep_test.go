package privacy

import (
	"net/http"
	"strings"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// keepingLess adds `keep`, and two actions that set a tier: alone, or in the whole record.
var keepingLess = []string{"    fields: response.body\ndefaults:", "    fields: response.body\n    keep: [state]\ndefaults:", "  rename:\n", `  set_tier: &set
    object: payee
    target: input.id
    request: &patch
      method: PATCH
      path: "/payees/{{ object }}"
      headers: { If-Match: "{{ version }}", Idempotency-Key: "{{ request.id }}", Task: "{{ task }}" }
      body: { tier: "{{ input.tier }}" }
    compensations:
      restore: { guarantee: version, restores: true, request: { <<: *patch, body: "{{ restore }}" } }
  put_tier:
    <<: *set
    compensations:
      restore: { guarantee: version, restores: true, require: "true", request: { <<: *patch, body: "{{ merge(current, restore) }}" } }
  rename:
`}

const privateName, privateEmail, newEmail = "Quillon Vexmoor", "quillon@private.example", "vexmoor@private.example"

func keepingWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := prepare(t, `data_key: `+firstKey, keepingLess...)
	w.bank.payees["P-1"] = &payee{1, map[string]string{"name": privateName, "email": privateEmail, "tier": "silver-tier", "state": "open"}}
	w.start()
	return w
}

// undoUntilHandoff returns the handoff once its record has been read.
func (w *world) undoUntilHandoff(action string, state model.State) (h model.Handoff) {
	w.t.Helper()
	intent := guardtest.Read[model.Intent](w.Agent.Undo("undo-"+action, action), http.StatusCreated)
	if intent.State != state {
		w.t.Fatalf("the undo is %s, not %s: %s", intent.State, state, intent.StateReason)
	}
	guardtest.Eventually(w.t, "the record is read", func() bool {
		h = w.Owner.Handoff(intent.Handoff)
		return !h.CurrentReadAt.IsZero()
	})
	return h
}

func TestAWriteOfOneFieldStoresNoOther(t *testing.T) {
	w := keepingWorld(t)
	w.Agent.Act("set", request("T", "set_tier", map[string]string{"id": "P-1", "tier": "gold-tier"}))
	w.bank.edit("P-1", "email", newEmail)
	h := w.undoUntilHandoff("set", model.StateConflict) // the bank's refusal quotes the name

	for language, words := range map[string][]string{"en": {">not kept<", "changed (value not kept)"}, "zh-Hans": {">未保存<", "已更改（值未保存）"}} {
		pages := w.pagesIn(language)
		for _, word := range words {
			if !strings.Contains(pages, word) {
				t.Errorf("no page in %s says %q", language, word)
			}
		}
	}
	guardtest.Read[model.Handoff](w.Owner.Resolve(h, model.ResolutionRequest{Decision: model.DecisionNewIntent, ReviewedVersion: h.CurrentVersion}), http.StatusOK)
	guardtest.Eventually(t, "the task is undone", func() bool { return w.Owner.Task("T").State == model.TaskStateCompensated })

	if tier, email := w.bank.field("P-1", "tier"), w.bank.field("P-1", "email"); tier != "silver-tier" || email != newEmail {
		t.Errorf("the bank has %s and %s", tier, email)
	}
	places := w.stored()
	expectEach(t, map[string]string{"dump": places["dump"], "export": places["export"], "API": places["API"], "console": places["console"]}, "gold-tier")
	places["log"], places["webhook"] = w.log.String(), w.hooks.String()
	expectNone(t, places, []string{privateName, privateEmail, newEmail})
	const hash = "[not kept:"
	expectEach(t, map[string]string{"dump": places["dump"]}, hash)
	delete(places, "dump")
	expectNone(t, places, []string{hash})

	w.verify()
	w.guard("erase", "--system", "bank", "--object", "P-1", "--reason", "Asked to.", "--yes")
	expectNone(t, map[string]string{"dump": w.dump()}, []string{hash, "gold-tier"})
	w.verify()
}

func TestAWholeRecordIsHeldEncryptedForAnyReplica(t *testing.T) {
	w := keepingWorld(t)
	w.Agent.Act("set", request("T", "put_tier", map[string]string{"id": "P-1", "tier": "gold-tier"}))
	w.bank.answer("T", http.StatusForbidden)
	h := w.undoUntilHandoff("set", model.StateDenied)
	expectNone(t, w.stored(), []string{privateName, privateEmail})
	if len(strings.Fields(w.holding())) != 1 {
		t.Fatal("the request is not held")
	}
	w.App.Stop()
	w.start()

	guardtest.Read[model.Handoff](w.Owner.Resolve(h, model.ResolutionRequest{Decision: model.DecisionRedrive}), http.StatusOK)
	guardtest.Eventually(t, "the task is undone", func() bool { return w.Owner.Task("T").State == model.TaskStateCompensated })

	if sent := w.bank.bodies("undo-set"); len(sent) != 2 || sent[0] != sent[1] || !strings.Contains(sent[1], privateEmail) {
		t.Errorf("the bank got %q", sent)
	}
	if tier := w.bank.field("P-1", "tier"); tier != "silver-tier" || w.holding() != "" {
		t.Errorf("the tier is %s, and %q are held", tier, w.holding())
	}
}
