package connector_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

func TestAContractOutlivesItsConnector(t *testing.T) {
	sent := actions(t, inventory(t))[0]
	now := actions(t, inventory(t, "dedupe_window: 24h", "dedupe_window: 48h", "timeout: 1s", "timeout: 7s",
		"response.status == 422, is: rejected", "response.status == 500, is: rejected", "/teaching/requests/", "/v2/requests/"))[0]
	vars := wire.Vars{Task: "T", RequestID: "a"}

	under, err := now.Under(sent.Contract)
	if err != nil {
		t.Fatal(err)
	}

	if lookup, err := under.Lookup.Render(vars); err != nil || lookup.Path != "/teaching/requests/a" || under.DedupeWindow != 24*time.Hour {
		t.Errorf("the lookup is %s (%v) and the window %s; want those of the contract", lookup.Path, err, under.DedupeWindow)
	}
	for status, want := range map[int]wire.Outcome{422: wire.Rejected, 500: wire.Unknown} {
		if got := under.Interpret(vars, answer(status, "", "")).Outcome; got != want {
			t.Errorf("%d is %s, want %s", status, got, want)
		}
	}
	if !under.Interpret(vars, answer(201, `"v1"`, `{"id":"R","task":"other"}`)).Foreign {
		t.Error("`matches` was lost")
	}
	if under.Timeout != 7*time.Second || under.System != now.System {
		t.Errorf("the timeout is %s; it and the system must be the current ones", under.Timeout)
	}
}

func TestAContractKeepsTheMatchThatTheCompilerImplies(t *testing.T) {
	cancel := actions(t, inventory(t))[0].Compensations[0]
	restored, err := cancel.System.Answers(cancel.Contract)
	if err != nil {
		t.Fatal(err)
	}
	if !restored.Interpret(wire.Vars{Object: "R"}, answer(200, `"v2"`, `{"id":"another"}`)).Foreign {
		t.Error("an answer about another record was accepted")
	}
}

func TestAContractHoldsNoVariablesValue(t *testing.T) {
	action := actions(t, inventory(t, `/teaching/requests/{{ request.id }}" }`, `/r/{{ request.id }}", query: { key: "${INVENTORY_TOKEN}", as: "$${IS}" } }`))[0]
	if stored := string(action.Contract.Answers); strings.Contains(stored, "s3cret-token") {
		t.Errorf("the contract holds the secret: %s", stored)
	}

	restored, err := action.System.Answers(action.Contract)
	if err != nil {
		t.Fatal(err)
	}
	if lookup, err := restored.Lookup.Render(wire.Vars{RequestID: "a"}); err != nil || lookup.Path != "/r/a?key=s3cret-token&as=%24%7BIS%7D" {
		t.Errorf("the lookup is %s; %v", lookup.Path, err)
	}
	unset := action.Contract
	unset.Answers = []byte(strings.ReplaceAll(string(unset.Answers), "INVENTORY_TOKEN", "GONE"))
	if _, err := action.Under(unset); err == nil || !strings.Contains(err.Error(), "GONE is not set") {
		t.Errorf("with an unset variable, got %v", err)
	}
}

func TestEveryTemplatesContractsCompile(t *testing.T) {
	paths, _ := filepath.Glob("templates/connectors/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no templates were found")
	}
	for _, path := range paths {
		set, err := connector.Load([]string{path}, func(name string) (string, bool) {
			switch {
			case strings.HasSuffix(name, "_SAS"):
				return "sig=x", true
			case strings.HasSuffix(name, "_URL"):
				return "https://system.test", true
			}
			return "x", true
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, action := range set.Systems()[0].Actions {
			operations := []*connector.Operation{&action.Operation}
			for _, c := range action.Compensations {
				operations = append(operations, &c.Operation)
			}
			for _, op := range operations {
				restored, err := op.System.Answers(op.Contract)
				if err != nil || (restored.Lookup == nil) != (op.Lookup == nil) || (restored.Fence == nil) != (op.Fence == nil) {
					t.Errorf("%s, %s: %v", path, op.Name, err)
				}
			}
		}
	}
}

func TestASetNamesTheCompensationThatItLacks(t *testing.T) {
	usual, err1 := load(t, inventory(t))
	renamed, err2 := load(t, inventory(t, "      cancel:", "      release:"))
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}

	if got := renamed.Lacks(usual); !slices.Equal(got, []string{"tenant-demo/inventory.reserve/cancel"}) {
		t.Errorf("it lacks %q", got)
	}
}
