package sagafile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/connector"
)

func env(name string) (string, bool) {
	value, ok := map[string]string{"INVENTORY_URL": "http://inventory.example", "INVENTORY_TOKEN": "token", "SHOP": "${NOT_AGAIN}"}[name]
	return value, ok
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// connectors are the sample inventory, and a copy named depot that only another tenant has.
func connectors(t *testing.T) *connector.Set {
	t.Helper()
	depot := strings.NewReplacer("system: inventory", "system: depot", "tenant-demo", "other").Replace(string(must(os.ReadFile("testdata/inventory.yaml"))))
	return must(connector.Load([]string{"testdata/inventory.yaml", write(t, depot)}, env))
}

func TestFixture(t *testing.T) {
	const path = "testdata/reserve-pair.yaml"
	set := must(Load([]string{path}, env, connectors(t)))
	d, ok := set.Get("reserve-pair")
	if !ok || len(set.All()) != 1 || d.OnFailure != Compensate || len(d.Steps) != 2 || d.Steps[1].UsesSteps || d.Steps[1].Retry != nil {
		t.Fatalf("got %+v", d)
	}
	input := json.RawMessage(`{"first": 1, "second": 9007199254740993}`)
	if got := must(d.Steps[1].Input(input, nil)); string(got) != `{"qty":9007199254740993}` {
		t.Errorf("input = %s", got)
	}
	if good, bad := d.ValidateInput(input), d.ValidateInput([]byte(`{"first": 1}`)); good != nil || bad == nil {
		t.Errorf("validation: %v, %v", good, bad)
	}
	if _, err := Load([]string{path, path}, env, connectors(t)); err == nil || !strings.Contains(err.Error(), ":3: saga: "+path+" already defines") {
		t.Errorf("loaded twice: %v", err)
	}
}

func TestRestoredDefinitionBehavesAsLoaded(t *testing.T) {
	loaded := must(Load([]string{write(t, `
saga: amend
deadline: 2d
on_failure: handoff
steps:
  - { name: hold-stock, type: inventory.reserve, input: "{{ input }}" }
  - name: amend
    type: inventory.amend
    timeout: 3s
    retry: { attempts: 2 }
    input: { reservation: "{{ steps['hold-stock'].object }}", qty: "{{ steps['hold-stock'].written.qty + 1 }}" }
    otherwise:
      type: inventory.reserve
      input: { qty: 1 }
      otherwise:
        name: apologise
        type: inventory.notify
        input: { text: "${SHOP} (${{ input.qty }})", note: "{{ input.?note }}", more: [1.10, true, null, "2", {}] }
`)}, env, connectors(t))).All()[0]
	restored := must(Restore(loaded.Snapshot))
	if restored != must(Restore(loaded.Snapshot)) {
		t.Error("the definition was compiled again")
	}
	steps := map[string]json.RawMessage{"hold-stock": []byte(`{"object": "RES-71", "written": {"qty": 2}}`)}
	for _, d := range []*Definition{loaded, restored} {
		amend := d.Steps[1]
		last := amend.Otherwise.Otherwise
		if d.Name != "amend" || d.Deadline != 48*time.Hour || d.OnFailure != Handoff || amend.Timeout != 3*time.Second || !amend.UsesSteps ||
			*amend.Retry != (connector.Retry{Attempts: 2, FirstDelay: 200 * time.Millisecond, MaxDelay: 2 * time.Second}) ||
			amend.Otherwise.Name != "amend" || last.Name != "apologise" || last.Type != "inventory.notify" {
			t.Errorf("got %+v with %+v", d, amend)
		}
		for step, want := range map[*Step]string{
			d.Steps[0]: `{"qty":2}`,
			amend:      `{"reservation":"RES-71","qty":3}`,
			last:       `{"text":"${NOT_AGAIN} ($2)","more":[1.10,true,null,"2",{}]}`,
		} {
			if got := must(step.Input([]byte(`{"qty":2}`), steps)); string(got) != want {
				t.Errorf("%s: got %s, want %s", step.Name, got, want)
			}
		}
		if _, err := amend.Input(nil, nil); err == nil || !strings.Contains(err.Error(), "step amend") {
			t.Errorf("without evidence: %v", err)
		}
	}
	for _, broken := range []string{``, `{}`, `{"steps":[null]}`, `{"steps":[{}]}`, `{"steps":[{"input":"{{ ( }}"}]}`} {
		if _, err := Restore([]byte(broken)); err == nil {
			t.Errorf("restored %s", broken)
		}
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	const first = "saga: s\nsteps:\n- { name: first, type: inventory.reserve, input: { qty: 1 } }\n"
	second := func(rest string) string { return first + "- name: second\n  type: inventory.notify\n" + rest }
	text := func(expression string) string { return second("  input:\n    text: \"{{ " + expression + " }}\"\n") }
	set := connectors(t)
	for file, want := range map[string]string{
		"steps: []":                 ":1: name the saga",
		"saga: s":                   ":1: a saga needs steps",
		first + "on_failure: undo":  ":4: on_failure: use compensate or handoff",
		first + "on_fail: handoff":  `:4: on_fail: unknown key`,
		first + "- { type: x }":     ":4: steps[1]: give the step a name",
		first + "- { name: first }": ":4: steps[1].name: another step is named first",
		first + "- { name: b, type: inventory.reserv }":                     `:4: steps[1].type: no connector defines the action type "inventory.reserv"; did you mean "inventory.reserve"?`,
		first + "- { name: b, type: depot.notify }":                         ":4: steps[1].type: no tenant may use both",
		first + "- { name: b, type: inventory.reserve, input: { qyt: 1 } }": `:4: steps[1].input.qyt: inventory.reserve takes no "qyt"`,
		second(""):                                       `:4: steps[1]: inventory.notify needs "text"`,
		second("  timeout: 0s"):                          ":6: steps[1].timeout: a timeout must",
		second("  retry: { attempts: 0 }"):               ":6: steps[1].retry.attempts: there must be",
		second("  retry: { first_delay: 1h }"):           ":6: steps[1].retry: first_delay",
		text("steps.second.object"):                      ":7: steps[1].input.text: step second has not finished",
		text("steps.third.object") + "- { name: third }": ":7: steps[1].input.text: step third has not finished",
		text("steps.frist.object"):                       `:7: steps[1].input.text: there is no earlier step "frist"; did you mean "first"?`,
		text("steps.first.qty"):                          `:7: steps[1].input.text: a step's evidence has no "qty"`,
		text("1 +"):                                      ":7: steps[1].input.text:",
		text("input.txt") + "input_schema: { additionalProperties: false, properties: { text: {} } }": `:7: steps[1].input.text: the saga's input_schema allows no field "txt"`,
		text("1") + "  otherwise: { type: nothing }":                                                  ":8: steps[1].otherwise.type: no connector defines",
		text("1") + "  otherwise: { name: first }":                                                    ":8: steps[1].otherwise.name: another step",
	} {
		path := write(t, file)
		if _, err := Load([]string{path}, env, set); err == nil || !strings.Contains(err.Error(), path+want) {
			t.Errorf("%s\ngot %v\nwant %s", file, err, want)
		}
	}
}

func TestNoStepUsesTheEvidenceOfAHeldOne(t *testing.T) {
	held := strings.Replace(string(must(os.ReadFile("testdata/inventory.yaml"))), "\n  reserve:\n", "\n  reserve:\n    hold: until_complete\n", 1)
	set := must(connector.Load([]string{write(t, held)}, env))
	path := write(t, `saga: s
steps:
- { name: first, type: inventory.reserve, input: { qty: 1 } }
- { name: second, type: inventory.notify, input: { text: "{{ steps.first.object }}" } }`)

	if _, err := Load([]string{path}, env, set); err == nil || !strings.Contains(err.Error(), ":4: steps[1].input.text: step first is held") {
		t.Errorf("got %v", err)
	}
}
