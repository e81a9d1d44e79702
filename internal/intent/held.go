package intent

import (
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
)

// A held action never blocks an undo. It is dropped with its task, and as soon as an undo would have to wait for it,
// because it may speak of what that undo takes back.

// DropHeld drops the held actions that are in an undo's way.
func DropHeld(tx *task.Tx) {
	switch {
	case tx.Task.Tally.Held == 0:
	case tx.Task.Undo != nil:
		dropAll(tx)
	case tx.Task.Tally.Waiting > 0:
		wanted := OrderOf(tx.View).awaited(func(action *task.Write) bool { return tx.Task.IntentOf(action).Waiting() })
		for _, action := range tx.Task.HeldActions() {
			switch {
			case tx.Task.IntentOf(action).Waiting():
				delivery.Drop(tx, action, "Its undo was asked for, so it was never sent.")
			case wanted[action]:
				delivery.Drop(tx, action, "A write that it follows is being undone, so it was never sent.")
			}
		}
	}
}

func dropAll(tx *task.Tx) {
	for _, action := range tx.Task.HeldActions() {
		delivery.Drop(tx, action, "Its task was undone, so it was never sent.")
	}
}

// awaited returns the actions that are to be undone, and all that must be undone before those.
func (o *Order) awaited(undone func(*task.Write) bool) map[*task.Write]bool {
	awaited := map[*task.Write]bool{}
	for i := len(o.sorted) - 1; i >= 0; i-- {
		if n := o.sorted[i]; awaited[n.action] || undone(n.action) {
			awaited[n.action] = true
			for _, first := range n.after {
				awaited[first.action] = true
			}
		}
	}
	return awaited
}
