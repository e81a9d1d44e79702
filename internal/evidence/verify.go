package evidence

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// verify compares reported evidence with the system's `applied` answer. It replaces the evidence if the answer
// confirms it, and else returns why not.
func verify(tx *task.Tx, action *task.Write, answer wire.Observation) (reason string) {
	reported := *action.Evidence.Whole()
	contradict := func(code task.CauseCode, text string) string {
		doubt(tx, action, task.Cause{Code: code, Text: text})
		return text
	}
	switch {
	case answer.Object != "" && reported.Object != "" && answer.Object != reported.Object:
		return contradict(task.WrongObject, fmt.Sprintf("The agent reported object %s, but the system says that this request wrote %s.", reported.Object, answer.Object))
	case differ(answer.Version, reported.Version):
		return contradict(task.WrongVersion, fmt.Sprintf("The agent reported version %s, but the system says that this request left %s.", reported.Version.Text, answer.Version.Text))
	case answer.Object == "" && action.Object == "" && reported.Object != "":
		return "The lookup confirms the write but not its object."
	case answer.Version.IsZero() && !reported.Version.IsZero():
		return "The lookup confirms the write but not its version. " + answer.NoVersion
	}
	e := observed(tx.View, action, answer)
	e.Before, e.OutOfScopeBefore, e.BeforeVersion, e.BeforeSource = reported.Before, reported.OutOfScopeBefore, reported.BeforeVersion, reported.BeforeSource
	e.Receipt = cmp.Or(e.Receipt, reported.Receipt)
	if !e.BeforeVersion.IsZero() && strings.HasPrefix(e.Version.Text, `"`) && !strings.Contains(e.BeforeVersion.Text, `"`) {
		e.BeforeVersion.Text = `"` + e.BeforeVersion.Text + `"` // as the system spells it
	}
	storeObserved(tx, action, described(tx.View, action, e))
	return ""
}

// CheckAgainstLookup doubts the reported evidence of an action that is being verified, if an answer other than
// `applied` contradicts it. Absent does not: the agent may have written under another key.
func CheckAgainstLookup(tx *task.Tx, action *task.Write, answer wire.Observation) {
	switch {
	case answer.Foreign:
		doubt(tx, action, task.Cause{Code: task.ForeignID, Text: "The system knows this id as another write. " + answer.Reason})
	case answer.Outcome == wire.Conflict || answer.Outcome == wire.Rejected:
		doubt(tx, action, task.Cause{Code: task.RefusedAfterAll, Text: "The system says that it refused this request. " + answer.Reason})
	}
}
