package evidence

import (
	"cmp"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
)

// claimOf fingerprints the write that the evidence describes, or returns "" if nothing tells it from others.
func claimOf(action *task.Write, e task.Evidence) task.Claim {
	if e.Object == "" || e.Doubt != nil || e.Version.IsZero() && action.Object != "" {
		return ""
	}
	if e.BeforeSource == task.Observed && e.Version.Same(e.BeforeVersion) {
		return "" // it changed nothing, so the version is still the earlier write's
	}
	kind := cmp.Or(action.Action.ObjectKind, string(action.Type))
	return task.Claim(jsonvalue.Digest([]string{string(action.System), kind, string(e.Object), e.Version.Text}))
}
