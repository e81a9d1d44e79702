package cli_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestEraseShowsWhatWillGoAndAsks(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	env := variables{"GUARD_CONFIG": filepath.Join(s.Dir, "guard.yaml")}
	maps.Copy(env, s.Env)
	erase := func(object string, more ...string) []string {
		return append([]string{"erase", "--tenant=tenant-demo", "--system=inventory", "--object", object, "--reason=Request 4711"}, more...)
	}
	h, object := s.conflict("open"), s.reserve("reserve", "T")

	run(t, env, erase(h.Object, "--yes")...).exits(1, "not settled", h.ID)
	run(t, env, erase("RES-none", "--yes")...).exits(1, "holds nothing of record")
	run(t, env, erase(object, "--reason= ")...).exits(1, "needs a reason")
	run(t, env, "erase", "--tenant=tenant-demo", "--system=inventory", "--reason=x").exits(2, "--object")
	run(t, env, erase(object)...).exits(2, "Would remove", "loses its undo", "--yes")
	for _, answer := range []string{"n", "y"} {
		if s.Agent.Action("reserve").Evidence.Written == nil {
			t.Fatal("it was erased before anybody agreed")
		}
		asked, keyboard := startOnTerminal(t, env, erase(object, "--by=privacy-office")...)
		if shown := asked.waitForOutput("[y/N]"); !strings.Contains(shown, "can no longer be undone") {
			t.Fatalf("the question came without the warning:\n%s", shown)
		}
		fmt.Fprintln(keyboard, answer)
		asked.wait()
	}

	events := guardtest.Get[model.EventList](s.Owner, "/v1/events?task=T").Items
	if last := events[len(events)-1]; s.Agent.Action("reserve").Evidence.Written != nil || last.Actor != "operator:privacy-office" || last.Reason != "Request 4711" {
		t.Errorf("the last event is %+v", last)
	}
	s.wantRecord(object, inventory.Reserved, 2)
	run(t, env, erase(object)...).exits(0, "erased before")
}
