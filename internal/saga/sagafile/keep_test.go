package sagafile

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"example.com/guard/internal/connector"
)

func TestAStepCannotUseAValueThatIsNotKept(t *testing.T) {
	connectors := must(connector.Load([]string{write(t, `
system: crm
tenants: [acme]
owner: sales-ops
base_url: https://crm.example
entities:
  contact: { path: /contacts, fields: [name, email, tier, country], keep: [country] }
`)}, env))
	load := func(value string) (*Set, error) {
		return Load([]string{write(t, `
saga: promote
steps:
  - { name: set, type: crm.update_contact, input: { id: "7", fields: { tier: gold } } }
  - { name: copy, type: crm.create_contact, input: { fields: { name: "{{ `+value+` }}" } } }
`)}, env, connectors)
	}
	for _, value := range []string{"steps.set.written.email", "steps.set.receipt.body.email"} {
		if _, err := load(value); err == nil || !strings.Contains(err.Error(), "does not keep") {
			t.Errorf("%s: %v", value, err)
		}
	}

	steps := map[string]json.RawMessage{"set": []byte(`{"written":{"tier":"gold","country":"NO","email":"[not kept:k12]"}}`)}
	step := must(load("steps.set.written.tier + steps.set.written.country + steps.set.written[input.field]")).All()[0].Steps[1]
	if got := must(step.Input([]byte(`{"field":"tier"}`), steps)); string(got) != `{"fields":{"name":"goldNOgold"}}` {
		t.Errorf("kept values give %s", got)
	}
	if got, err := step.Input([]byte(`{"field":"email"}`), steps); !errors.Is(err, connector.ErrNotKept) {
		t.Errorf("a hash gives %s, %v", got, err)
	}
}
