package cli_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestTaskIsListedShownAndCompleted(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	run(t, s.agent, "task", "list").exits(0, "Nothing to list.")
	const odd = "order/7 ?#%&订单"
	for _, task := range []string{"T-1", "T-2", odd} {
		s.reserve("reserve-"+task[:3], task)
	}
	run(t, s.agent, "task", "show", odd).exits(0, "Task "+odd+" is open: 1 standing", "inventory.reserve RES-73 standing")
	run(t, s.agent, "task", "complete", "T-1").exits(0, "Task T-1 is completed")
	if done := decoded[model.TaskList](run(t, s.agent, "task", "list", "--state=completed", "--json").exits(0)); len(done.Items) != 1 || done.Items[0].ID != "T-1" {
		t.Errorf("the completed tasks are %+v", done.Items)
	}
	first := run(t, s.agent, "task", "list", "--limit=2").exits(0, "T-2 open agent-1")
	run(t, s.agent, "task", "list", find(t, `(--cursor=\S+)`, first.stderr)).exits(0, "T-1 completed")
	if all := decoded[model.TaskList](run(t, s.agent, "task", "--json", "list", "--limit=1", "--all").exits(0)); len(all.Items) != 3 || all.NextCursor != nil {
		t.Errorf("--all gave %+v", all)
	}
	run(t, s.agent, "task", "undo", "T-1", "--reason=Late").exits(1, "403")
	s.wantRecord("RES-71", inventory.Reserved, 2)
}

func TestUndoDoesWhatThePreviewShowed(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	first, second := s.reserve("first", "T-1"), s.reserve("second,part", "T-1")
	subset := run(t, s.agent, "task", "preview", "T-1", "--action=second,part").exits(0, second+" cancel undo")
	s.wantRecord(second, inventory.Reserved, 2)
	run(t, s.agent, subset.suggested()...).exits(0, "Task T-1 is open: 1 standing, 1 undone")
	s.wantRecord(second, inventory.Cancelled, 2)

	stale := run(t, s.agent, "task", "preview", "T-1").exits(0)
	s.edit(first, 3)
	run(t, s.agent, stale.suggested()...).exits(1, "stale_preview", "Remedy Preview again")
	run(t, s.agent, "task", "undo", "T-1", "--reason=x", "--digest=").exits(2, "--digest is empty")
	if task := s.Agent.Task("T-1"); task.State != model.TaskStateOpen {
		t.Fatalf("a refused undo left the task %s", task.State)
	}
	fresh := run(t, s.agent, "task", "preview", "T-1").exits(0, first+" cancel conflict")
	undo := run(t, s.agent, fresh.suggested()...).exits(3, "Task T-1 is partial", first+" attention")
	run(t, s.owner, undo.suggested()...).exits(0, "qty 2 3 changed")
	s.wantRecord(first, inventory.Reserved, 3)

	s.reserve("dashed", "--json")
	run(t, s.agent, run(t, s.agent, "task", "preview", "--", "--json").exits(0).suggested()...).exits(0, "Task --json is compensated")
}

func TestUndoThatWaitsForAnotherActionReturns(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	s.reserve("first", "T-1")
	s.reserve("second", "T-1")
	run(t, s.agent, "task", "undo", "T-1", "--action=first", "--reason=x").exits(3, "Waits for second.")
}

func TestLongUndoShowsProgress(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	first := s.reserve("first", "T-1")
	s.reserve("second", "T-1")
	gate := s.Inventory.HoldBefore(faults.Match{Method: http.MethodPatch, Path: first})
	run(t, s.agent, "task", "undo", "T-1", "--reason=x", "--wait=0s").exits(3, "The guard carries on.")
	interrupted, patient := start(t, s.agent, "task", "undo", "T-1", "--reason=x"), start(t, s.agent, "task", "undo", "T-1", "--reason=x", "--json")
	interrupted.waitForOutput("1 undoing, 1 undone")
	interrupted.stop().exits(3, "The guard carries on.")
	patient.waitForOutput("T-1 is compensating: 1 undoing, 1 undone")
	gate.Release()
	if task := decoded[model.Task](patient.wait().exits(0)); task.State != model.TaskStateCompensated {
		t.Errorf("the task is %s", task.State)
	}
	if n := s.Inventory.Count(faults.Match{Method: http.MethodPatch}); n != 2 {
		t.Errorf("three runs of the command sent %d cancels for two reservations", n)
	}
}

func TestBatchUndoesOneAgentsWindow(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	early := s.reserve("early", "T-0")
	clean := s.Agent.Act("clean", guardtest.Reserve("T-1", 2))
	edited := s.reserve("edited", "T-2")
	other := s.As("agent-2", "agents").Act("other", guardtest.Reserve("T-3", 2)).Evidence.Object
	s.edit(edited, 3)
	window := []string{"--agent=agent-1", "--since=" + clean.CreatedAt.Format(time.RFC3339Nano)}

	run(t, s.agent, append([]string{"batch", "preview"}, window...)...).exits(1, "resolve permission")
	run(t, s.owner, "batch", "preview", "--agent=agent-1", "--since=1h").exits(0, "1 conflict, 2 undo")
	run(t, s.owner, "batch", "preview", "--agent=agent-1", "--since=soon").exits(2, `"soon" is not a time`)
	run(t, s.owner, "batch", "start", "--agent=nobody", "--since=00:00", "--reason=x").exits(1, "wrote nothing")
	run(t, s.owner, append([]string{"batch", "start", "--reason=x"}, window...)...).exits(2, "nothing was done", "--digest=")
	s.wantRecord(clean.Evidence.Object, inventory.Reserved, 2)

	preview := run(t, s.owner, append([]string{"batch", "preview"}, window...)...).exits(0, "1 conflict, 1 undo")
	late := s.reserve("late", "T-4")
	gate := s.Inventory.HoldBefore(faults.Match{Method: http.MethodPatch})
	started := start(t, s.owner, preview.suggested()...)
	id := find(t, `Batch (\S+) is running`, started.waitForOutput("is running"))
	gate.Release()
	started.wait().exits(3, "is partial: 1 attention, 1 undone")
	if batch := decoded[model.Batch](run(t, s.owner, "batch", "show", id, "--json").exits(0)); batch.Total != 2 {
		t.Errorf("the batch is %+v", batch)
	}
	s.wantRecord(clean.Evidence.Object, inventory.Cancelled, 2)
	s.wantRecord(edited, inventory.Reserved, 3)
	for _, untouched := range []string{early, other, late} {
		s.wantRecord(untouched, inventory.Reserved, 2)
	}

	asked, keyboard := startOnTerminal(t, s.owner, "batch", "start", "--agent=agent-2", "--since=1h", "--reason=x")
	if shown := asked.waitForOutput("[y/N]"); !strings.Contains(shown, other) {
		t.Fatalf("the question came without the preview:\n%s", shown)
	}
	fmt.Fprintln(keyboard, "y")
	asked.wait().exits(0, "is done: 1 undone")
	s.wantRecord(other, inventory.Cancelled, 2)
}
