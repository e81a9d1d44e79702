package intent

import (
	"slices"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A held action never blocks an undo. It is dropped with its task, and with the undo of any write that it comes before
// in the undo order, because it may speak of what that undo takes back.

// DropHeld drops the held actions that are in an undo's way.
func DropHeld(tx *task.Tx) {
	switch {
	case tx.Task.Tally.Held == 0:
	case tx.Task.Undo != nil:
		drop(tx, allHeld(tx.Task))
	case tx.Task.Tally.Waiting > 0:
		drop(tx, inTheWay(tx.View, func(action *task.Write) bool { return tx.Task.IntentOf(action).Waiting() }))
	}
}

// drops has the reason for each held action that is to be dropped.
type drops map[*task.Write]string

func drop(tx *task.Tx, reasons drops) {
	for _, action := range tx.Task.HeldActions() {
		if reason := reasons[action]; reason != "" {
			delivery.Drop(tx, action, reason)
		}
	}
}

// dropsFor returns what a request to undo the actions drops, for that request and for its preview. It does not depend on
// how the undos then go, since an owner may carry out one that the guard cannot.
func dropsFor(v task.View, actions []*task.Write, undo task.Undo) drops {
	if v.Task.Tally.Held == 0 {
		return nil
	}
	undone := map[*task.Write]bool{}
	for _, action := range actions {
		if _, forbidden := forbids(v, action, undo); forbidden {
			continue
		}
		if len(actions) == len(v.Task.Actions) {
			return allHeld(v.Task) // that sends nothing, so it takes no permission on their systems
		}
		undone[action] = !action.State().NotWritten() && checkNoIntent(v, action) == nil
	}
	return inTheWay(v, func(action *task.Write) bool { return undone[action] })
}

func allHeld(t *task.Task) drops {
	reasons := drops{}
	for _, action := range t.HeldActions() {
		reasons[action] = "The undo of all of its task's writes was asked for, so it was never sent."
	}
	return reasons
}

func inTheWay(v task.View, undone func(*task.Write) bool) drops {
	awaited, reasons := OrderOf(v).awaited(undone), drops{}
	dropped := func(id wire.WriteID) bool { return reasons[v.Task.Action(id)] != "" }
	first := slices.IndexFunc(v.Task.Actions, undone)
	for _, action := range v.Task.HeldActions() {
		switch {
		case undone(action):
			reasons[action] = "Its undo was asked for, so it was never sent."
		case awaited[action], first >= 0 && follows(action, v.Task.Actions[first]), slices.ContainsFunc(action.Action.DependsOn, dropped):
			reasons[action] = "A write that it follows is being undone, so it was never sent."
		}
	}
	return reasons
}

// follows reports that a held action names no links, and so rests on one that was recorded before it. The undo order
// does not say so once that one has itself been held and then sent, which makes it the newer.
func follows(held, earlier *task.Write) bool {
	a := held.Action
	return earlier.Seq < held.Seq && a.DependsOn == nil && len(a.UndoAfter) == 0 && (a.Bulk == "" || a.Bulk != earlier.Action.Bulk)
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
