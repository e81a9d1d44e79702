package delivery

import (
	"time"

	"example.com/guard/internal/task"
)

// A database that has gone back in time may have lost the record of a send. An action that then seems unsent could be
// called never made while it stands, or read its own write as the record's earlier state, and an undo
// could conflict with itself. So they are looked up first.

// A new write may be an agent's repeat of one that was lost. Until a replica has noticed a loss, any change of server
// may have caused one.
const (
	afterRollback = 15 * time.Minute
	afterSwitch   = time.Minute
)

func sendMayBeLost(t *transition) (string, bool) {
	w := t.write
	near := func(at time.Time, within time.Duration) bool {
		return w.RecoveredAt.Before(at) && w.CreatedAt.Before(at.Add(within))
	}
	suspect := near(t.Env.RolledBackAt, afterRollback) || near(t.Env.SwitchedAt, afterSwitch)
	if !suspect || t.op == nil || t.op.Lookup == nil || t.op.Lookup.Unmarked() {
		return "", false
	}
	// What a lost comparison passed over cannot be known, and a chain must not go on from it. Such an undo conflicts instead.
	return "", w.Action != nil || t.compensation.Tolerance == nil && !t.compensation.ComparesFields()
}

// AwaitsRecovery reports that the action is yet to be looked up for that reason.
func AwaitsRecovery(v task.View, action *task.Write) bool {
	_, suspect := sendMayBeLost(&transition{View: v, write: action, definition: define(v, action)})
	return suspect
}

func predatesLoss(t *transition) (string, bool) {
	recorded := t.write.CreatedAt
	return "A failover of the database may have lost the record of a send. " + t.reason, recorded.Before(t.Env.RolledBackAt) || recorded.Before(t.Env.SwitchedAt)
}

func recovered(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.RecoveredAt, w.Lookups = t.Env.Now, 0 })
}
