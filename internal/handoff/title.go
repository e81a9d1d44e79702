package handoff

import (
	"fmt"

	"example.com/guard/internal/task"
)

// title names the handoff at the start of a notification's sentence.
func title(v task.View, h *task.Handoff) string {
	if h.Kind != task.KindApproval {
		return fmt.Sprintf("The %s handoff of task %s", h.Kind, v.Task.ID)
	}
	action := v.Task.Writes[h.Write]
	return fmt.Sprintf("The request of %s to approve %s in task %s", action.Requester.Subject, action.Type, v.Task.ID)
}
