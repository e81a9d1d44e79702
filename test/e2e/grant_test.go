package e2e

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestAGrantReadsBackAsItWasPut(t *testing.T) {
	w := start(t)
	const grant = `{"principal": "group:agents", "permissions": ["read", "act", "compensate"], "systems": ["inventory"], "tasks": "group",
		"actions": ["inventory.reserve", "inventory.am*"], "limits": [{"writes": 100, "per": "1h"}, {"sum": "input.qty", "max": 20000.10, "per": "24h"}],
		"on_exceed": "suspend", "undo_grace": "15m", "id": "agents"}`
	var want model.Grant
	must(t, json.Unmarshal([]byte(grant), &want))

	guardtest.Read[model.Grant](w.Admin.Do(http.MethodPut, "/v1/grants/agents", grant), http.StatusOK)

	equal(t, "the grant", guardtest.Get[model.Grant](w.Admin, "/v1/grants/agents"), want)
	equal(t, "policies that an earlier release must refuse", w.session().count(`policies WHERE body::text LIKE '[2,%'`), 1)
	w.Grant()
	equal(t, "those, once no grant has a newer key", w.session().count(`policies WHERE body::text LIKE '[%'`), 0)
	typos := w.grant(func(g *model.Grant) {
		g.Actions, g.Limits = []string{"inventory.reserve", "inventory.amnd"}, []model.WriteLimit{{Sum: "input.qtty", Max: "1", Per: "1h"}}
	})
	mentions(t, strings.Join(typos.Warnings, "\n"), "inventory.amend", "input.qtty")
}

func TestAGrantWithAPartThatCouldHaveNoEffectIsRefused(t *testing.T) {
	w := start(t)
	for part, field := range map[string]string{
		`"actions": ["reserve"]`:          "actions",
		`"actions": ["inventory.[a-z]*"]`: "actions",
		`"actions": []`:                   "actions",
		`"limits": [{"per": "1h"}]`:       "limits[0]",
		`"limits": [{"writes": 1, "sum": "input.qty", "max": 1, "per": "1h"}]`: "limits[0]",
		`"limits": [{"sum": "input.qty", "per": "1h"}]`:                        "limits[0]",
		`"limits": [{"sum": "qty", "max": 1, "per": "1h"}]`:                    "limits[0].sum",
		`"limits": [{"sum": "input.qty", "max": 1e200, "per": "1h"}]`:          "limits[0].max",
		`"limits": [{"writes": 1, "per": "60"}]`:                               "limits[0].per",
		`"limits": [{"writes": 1, "per": "0s"}]`:                               "limits[0].per",
		`"limits": [{"writes": 1, "per": "1h"}, {"writes": 2, "per": "60m"}]`:  "limits[1]",
		`"on_exceed": "suspend"`:                                               "on_exceed",
		`"undo_grace": "15m"`:                                                  "undo_grace",
	} {
		body := `{"principal": "sub:agent-1", "permissions": ["read", "act"], "systems": ["*"], "tasks": "own", ` + part + `}`
		equal(t, part, w.Admin.Do(http.MethodPut, "/v1/grants/bad", body).Problem(http.StatusUnprocessableEntity, "invalid_field").Field, field)
	}
	subject := agentsGrant(func(g *model.Grant) { g.Principal, g.Tasks = "sub:agent-1", model.ReachGroup })
	equal(t, "a subject's group", w.Admin.Do(http.MethodPut, "/v1/grants/bad", subject).Problem(http.StatusUnprocessableEntity, "invalid_field").Field, "tasks")
}

func TestActionsNarrowWritesAndNotTheirUndo(t *testing.T) {
	w := start(t, sagaOf("  - { name: a, type: inventory.amend, input: { reservation: RES-71, qty: 1 } }"))
	w.reserve()
	w.grant(func(g *model.Grant) { g.Actions = []string{"inventory.no*"} })

	w.Agent.Post("/v1/actions", "amend", amendment(5)).Problem(http.StatusForbidden, "forbidden")
	w.Agent.Post("/v1/actions", "announced", announced(amendment(5))).Problem(http.StatusForbidden, "forbidden")
	w.Agent.Post("/v1/sagas", "s", model.SagaRequest{Saga: "drill", Task: "T-72"}).Problem(http.StatusForbidden, "forbidden")

	w.undo("reserve", model.StateSucceeded)
	w.Agent.Act("notify", notice())
}

func TestAGroupSharesItsMembersTasksAndNoOthers(t *testing.T) {
	w := start(t, twoSystems)
	w.grant(func(g *model.Grant) { g.Tasks, g.Systems = model.ReachGroup, []string{"inventory"} })
	w.Admin.PutGrant("own", "sub:agent-1", model.ReachOwn, "read act", "warehouse")
	w.Admin.PutGrant("others", "group:others", model.ReachGroup, "read act compensate", "*")
	colleague, outsider := w.As("agent-2", "agents"), w.As("other-1", "others")
	w.conflict()
	w.Agent.Act("elsewhere", dependingOn(inWarehouse(reservation(1))))
	outsider.Act("theirs", guardtest.Reserve("T-72", 1))

	colleague.Act("shared", reservation(1))

	seen := func(c *guardtest.Caller) (ids []string) {
		for _, path := range []string{"tasks", "tasks?system=inventory", "tasks?system=warehouse", "actions", "intents"} {
			for _, item := range guardtest.Get[struct{ Items []struct{ ID string } }](c, "/v1/"+path).Items {
				ids = append(ids, path+" "+item.ID)
			}
		}
		return ids
	}
	equal(t, "the colleague's lists", seen(colleague), []string{"tasks T-71", "tasks?system=inventory T-71", "actions shared", "actions reserve", "intents undo-reserve"})
	equal(t, "the outsider's lists", seen(outsider), []string{"tasks T-72", "tasks?system=inventory T-72", "actions theirs"})
	equal(t, "the colleague's handoffs", len(guardtest.Get[model.HandoffList](colleague, "/v1/handoffs").Items), 1)
	equal(t, "the outsider's handoffs", len(guardtest.Get[model.HandoffList](outsider, "/v1/handoffs").Items), 0)
	events, _ := feed(colleague, "type=action.recorded&task="+task, "")
	equal(t, "the colleague's events", each(events, func(e model.Event) string { return e.Action }), []string{"reserve", "shared"})
	events, _ = feed(outsider, "task="+task, "")
	equal(t, "the outsider's events", events, nil)
	outsider.Post("/v1/actions", "intruding", reservation(1)).Problem(http.StatusNotFound, "not_found")
	colleague.UndoTask("theirs-undone", "T-72").Problem(http.StatusNotFound, "not_found")
	w.undo("shared", model.StateSucceeded)
}

func TestAnAgentUndoesItsCompletedTaskOnlyWithinItsGrace(t *testing.T) {
	w, set := startWithClock(t)
	w.grant(func(g *model.Grant) { g.Tasks, g.UndoGrace = model.ReachGroup, "15m" })
	completion := func(id string) {
		guardtest.Read[model.Task](w.Agent.Do(http.MethodPost, "/v1/tasks/"+id+"/completion", nil), http.StatusOK)
	}
	w.reserve()
	w.Agent.Act("late", guardtest.Reserve("T-72", 1))
	completion(task)
	completion("T-72")

	w.As("agent-2", "agents").UndoTask("not-its-own", task).Problem(http.StatusForbidden, "forbidden")
	w.undoTask(model.TaskStateCompensated)

	w.pass(set, 17*time.Minute)
	completion("T-72") // a repeat does not restart the grace
	w.Agent.UndoTask("too-late", "T-72").Problem(http.StatusForbidden, "forbidden")
	w.Agent.Undo("too-late-alone", "late").Problem(http.StatusForbidden, "forbidden")
	w.inventory.wantEffects("reserve RES-71", "reserve RES-72", "cancel RES-71")
}

func TestAnEmptyTaskIsToldFromOneWhoseGrantIsGone(t *testing.T) {
	w := start(t)
	w.reserve()
	empty := func(r guardtest.Response) bool { return r.Problem(http.StatusNotFound, "not_found").Empty }

	w.Admin.PutGrant("agents", "group:agents", model.ReachOwn, "read act compensate", "elsewhere")

	equal(t, "the undo and completion of a task with a write", []bool{empty(w.Agent.UndoTask("undo", task)), empty(w.complete())}, []bool{false, false})
	equal(t, "a task that never was", empty(w.Agent.UndoTask("never", "T-72")), true)
	equal(t, "somebody else's, which must look the same", empty(w.As("agent-2", "agents").UndoTask("theirs", task)), true)
}
