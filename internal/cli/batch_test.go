package cli_test

import (
	"net/http"
	"testing"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
)

func TestABatchIsPausedResumedAndStopped(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	object := s.reserve("first", "T-1")
	preview := run(t, s.owner, "batch", "preview", "--agent=agent-1", "--since=1h").exits(0, "1 undo")
	gate := s.Inventory.HoldBefore(faults.Match{Method: http.MethodPatch})
	started := start(t, s.owner, preview.suggested()...)
	id := find(t, `Batch (\S+) is running`, started.waitForOutput("is running"))

	run(t, s.agent, "batch", "pause", id).exits(1, "resolve permission")
	run(t, s.owner, "batch", "pause", id).exits(0, "is paused")
	started.wait().exits(3, "is paused")
	resumed := start(t, s.owner, "batch", "resume", id)
	resumed.waitForOutput("is running")
	run(t, s.owner, "batch", "stop", id).exits(0, "is stopping")
	gate.Release()

	resumed.wait().exits(0, "is done: 1 undone")
	s.wantRecord(object, inventory.Cancelled, 2)
	run(t, s.owner, "batch", "resume", id).exits(1, "batch_stopped")
}
