package cli_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestAGrantKeepsItsLimitsUnlessTheyAreDroppedInSight(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	put := func(flags ...string) outcome {
		t.Helper()
		return run(t, s.admin, append([]string{"grant", "put", "agents", "--principal=group:agents", "--permissions=read,act,compensate", "--systems=*"}, flags...)...)
	}
	for _, bad := range []string{"--limit=100", "--limit=", "--limit=1.5/1h", "--limit=-1/1h", "--limit==5/1h", "--actions=", "--on-exceed=", "--on-exceed=stop"} {
		put(bad).exits(2, strings.Split(bad, "=")[0])
	}
	put("--limit=5/soon").exits(1, "limits")
	const row = "group inventory.re*, inventory.nope 1/1h, input.qty == 2 ? 1 : input.qty/2=20.5/7d suspend 15m"
	put("--tasks=group", "--actions=inventory.re*,inventory.nope", "--limit=1/1h", "--limit=input.qty == 2 ? 1 : input.qty/2=20.5/7d", "--on-exceed=suspend", "--undo-grace=15m").
		exits(0, row, "Warning for grant agents")
	put().exits(2, "--actions='inventory.re*'", "--limit=1/1h", "--limit='input.qty == 2 ? 1 : input.qty/2=20.5/7d'", "--on-exceed=suspend", "--undo-grace=15m", "nothing was done")
	run(t, s.admin, "grant", "list").exits(0, row)

	s.reserve("first", "T-1")
	s.Agent.Post("/v1/actions", "second", guardtest.Reserve("T-1", 2)).Problem(http.StatusTooManyRequests, "limit_exceeded")
	run(t, s.admin, "suspension", "list").exits(0, "agent-1", `guard Grant "agents" limits`)
	run(t, variables(s.Env), "export", "--config", filepath.Join(s.Dir, "guard.yaml"), "--tenant", string(inventory.Tenant)).
		exits(0, `{"per":"1h","writes":1}`, `"undo_grace":"15m"`, `"by":"guard"`)

	if said := put("--limit=9/1h", "--drop-omitted").exits(0, "--undo-grace=15m", "own 9/1h").stderr; strings.Contains(said, "/1h") {
		t.Errorf("a raised limit is called dropped:\n%s", said)
	}
}

func TestAnApprovalCoversOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	s := newFixture(t, "    target: input.reservation", "    approval: { when: input.qty > 10, by: finance, expires: 4h }\n    target: input.reservation")
	approver := variables{"GUARD_URL": s.URL, "GUARD_TOKEN": s.As("cfo", "owners", "finance").Token}
	object := s.reserve("reserve", "T-0")
	ask := func(task string, qty int) string {
		r := guardtest.Amend(task, object, qty)
		r.Metadata, r.OnBehalfOf = map[string]string{"run": task + ",\u202e"}, "ada-"+task
		id := guardtest.Read[model.Action](s.Agent.Post("/v1/actions", "amend-"+task, r), http.StatusAccepted).Handoff
		run(t, approver, "handoff", "refresh", id).exits(0)
		return id
	}
	first, second := ask("T-1", 50), ask("T-2", 60)
	for _, what := range []string{"task", "action", "handoff"} {
		for _, filter := range []string{"--metadata=run=T-1,\u202e", "--on-behalf-of=ada-T-1"} {
			if said := run(t, s.owner, what, "list", filter).exits(0, "T-1").stdout; strings.Contains(said, "T-2") {
				t.Errorf("%s list %q:\n%s", what, filter, said)
			}
		}
	}
	const origin = `On behalf of ada-T-1 Metadata run=T-1,\u202e`
	run(t, s.owner, "task", "show", "T-1").exits(0, "1 held", origin, "See handoff "+first)
	run(t, s.owner, "action", "show", "amend-T-1").exits(0, "is held", "Held for approval", origin, "team finance Expires")
	run(t, s.owner, "handoff", "show", first).exits(0, "a member of team finance other than")
	run(t, approver, "handoff", "approve", first, "--reason=Fine.").exits(2, `"qty":50`, "qty 2 50 changes", origin, "nothing was done")
	run(t, approver, "handoff", "redrive", first, "--reason=All of them.").exits(1, "does not apply")

	approve := run(t, approver, "handoff", "show", first).exits(0).suggested()
	s.edit(object, 3)
	run(t, approver, approve...).exits(1, "qty 3 50 changes", "nothing was done")
	s.wantRecord(object, inventory.Reserved, 3)
	run(t, approver, run(t, approver, "handoff", "show", first).exits(0).suggested()...).exits(0, "1 standing")
	s.wantRecord(object, inventory.Reserved, 50)
	run(t, s.owner, "action", "show", "amend-T-1").exits(0, "is succeeded", "Approved By cfo of team finance")

	etag := find(t, `(--etag=\S+)`, run(t, approver, "handoff", "refresh", second).exits(0).stderr)
	run(t, approver, "handoff", "reject", second, etag, "--reason=Too many.").exits(0, "not_written", "rejected it: Too many.")
	s.wantRecord(object, inventory.Reserved, 50)

	third := ask("T-3", 70)
	s.Inventory.Answer(faults.Match{Key: "amend-T-3"}, faults.Response{Status: http.StatusUnprocessableEntity})
	run(t, approver, "handoff", "resolve", third, "--decision=approve", "--reason=Fine.", "--etag="+s.Owner.Handoff(third).Etag).exits(1, "approved, but not made")
}

func TestCompletingSendsHeldWritesAndNamesOneThatFails(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	sent := 0
	for task, c := range map[string]struct {
		remaining string
		sends     int
	}{"T-1": {"continue", 1}, "T-2": {"keep", 0}} {
		for _, step := range []string{"a", "b"} {
			r := model.ActionRequest{Task: task, Step: step, Type: "inventory.email", Input: fmt.Appendf(nil, `{"message":%q}`, step)}
			guardtest.Read[model.Action](s.Agent.Post("/v1/actions", step+"-"+task, r), http.StatusAccepted)
		}
		run(t, s.agent, "action", "list", "--state=held").exits(0, "b-"+task+" "+task+" inventory.email held completion")
		s.Inventory.Answer(faults.Match{Key: "a-" + task}, faults.Response{Status: http.StatusUnprocessableEntity})
		show := run(t, s.agent, "task", "complete", task).exits(3, "is partial (completing)").suggested()
		run(t, s.owner, show...).exits(0, "Held ACTION", "b-"+task, "continue sends them, and keep drops them")
		run(t, s.owner, "handoff", "resolve", show[2], s.etag(show[2]), "--decision=keep", "--remaining="+c.remaining, "--reason=Phoned.").exits(0, "is resolved")
		sent += c.sends
		if notices, err := s.Inventory.Notices(t.Context()); err != nil || len(notices) != sent {
			t.Errorf("after %s: %v, %v", c.remaining, notices, err)
		}
	}
	s.Agent.Post("/v1/actions", "c", model.ActionRequest{Task: "T-3", Step: "c", Type: "inventory.email", Input: []byte(`{"message":"c"}`)})
	run(t, s.agent, "task", "complete", "T-3").exits(0, "is completed: 1 standing")
}

func TestATokenTakesFurtherClaims(t *testing.T) {
	t.Parallel()
	w := guardtest.Prepare(t, guardtest.Options{})
	token := func(claims ...string) outcome {
		return run(t, variables(w.Env), append([]string{"token", "--config", filepath.Join(w.Dir, "guard.yaml"), "--sub=a", "--tenant=t"}, claims...)...)
	}
	claims := jwt.MapClaims{}
	if _, _, err := jwt.NewParser().ParseUnverified(strings.TrimSpace(token("--claim=dn=cn=Ada,o=x", "--claim=n=7").exits(0).stdout), claims); err != nil || claims["dn"] != "cn=Ada,o=x" || claims["n"] != "7" {
		t.Errorf("got %v, %v", claims, err)
	}
	token("--claim=email").exits(1, "NAME=VALUE")
	token("--claim=sub=b").exits(1, `cannot set "sub"`)
	token("--claim=a=1", "--claim=a=2").exits(1, `cannot set "a"`)
}
