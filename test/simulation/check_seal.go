package simulation

import (
	"bytes"
	"slices"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
)

// toldOfEvidence reports that the commit has an event under which verify accepts the change from the earlier evidence.
func toldOfEvidence(tx *task.Tx, action *task.Write, earlier []byte) bool {
	amended := earlier == nil || action.Evidence.Source.FromSystem()
	if !amended {
		was := decode[task.Evidence](earlier)
		was.Doubt = action.Evidence.Doubt
		amended = was.Doubt != nil && bytes.Equal(jsonvalue.Must(was), jsonvalue.Must(action.Evidence))
	}
	return slices.ContainsFunc(tx.Changes().Events, func(e task.Event) bool {
		return e.Action == action.ID && (e.GivesEvidence() || amended && e.AmendsEvidence())
	})
}
