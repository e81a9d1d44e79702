package migrations_test

import (
	"net/http"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// No answer shows these flags, and the work would finish without them. Each takes a further request to matter.
func TestSchema3HiddenFlagsStillCount(t *testing.T) {
	t.Parallel()
	d, _ := restorePaused(t, 3)
	d.Use(d.Replica())

	if late := d.Agent.Act("refused.late", reportedNotice("refused")); late.Intent != "" {
		t.Errorf("a late report got intent %s, though the only request to undo was refused", late.Intent)
	}

	escalated := d.Owner.Task("covered-edit").Handoff
	guardtest.Read[model.Task](d.Owner.UndoTask("covered-edit.again", "covered-edit"), http.StatusCreated)
	if h := d.Owner.Handoff(escalated); h.State != model.HandoffStateOpen {
		t.Errorf("a further undo closed the handoff of an escalation: %s", h.ClosedReason)
	}
}
