package simulation

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"example.com/guard/internal/intent"
	"example.com/guard/internal/task"
)

// startBatch stands in for a batch of package service. It starts the undo of each task in turn, and the one that
// began last comes first.
func (r *run) startBatch() {
	parts := slices.DeleteFunc(slices.Clone(r.tasks), func(t *taskRun) bool { return !t.task().Exists() })
	slices.SortFunc(parts, func(a, b *taskRun) int {
		return cmp.Compare(b.task().CreatedAt.UnixNano(), a.task().CreatedAt.UnixNano())
	})
	r.count("a batch")
	r.batchesStarting++
	r.startParts(parts, task.Undo{Requester: lead.Stored(r.now), Why: "a runaway agent", NeedsResolve: true, ByBatch: true})
}

func (r *run) startParts(parts []*taskRun, undo task.Undo) {
	if len(parts) == 0 {
		r.batchesStarting--
		return
	}
	t, denied := parts[0], ""
	r.tracef("a batch reaches %s", t.key.ID)
	var previewed heldPreview
	err := t.change(lead, func(tx *task.Tx) (err error) {
		previewed = t.previewHeld(tx.View, nil, undo)
		denied, err = intent.Compensate(tx, nil, undo)
		return err
	}, func() {
		t.checkPreview(previewed)
		t.told.withdrawn, t.told.deniedAll = t.told.withdrawn || denied == "", t.told.deniedAll || denied != ""
	})
	if !errors.Is(err, errCrashed) {
		parts = parts[1:]
	}
	r.after(r.upTo(pick(r.rand, maxLatency, 3*time.Second)), func() { r.startParts(parts, undo) })
}
