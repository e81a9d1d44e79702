package intent

import (
	"fmt"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
)

const neverWritten = "The action was never written, so there is nothing to undo."

func compensationOf(v task.View, intent *task.Write) (*connector.Compensation, bool) {
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, intent.Type)
	if !ok {
		return nil, false
	}
	return def.Compensation(intent.Intent.Compensation)
}

// assess says whether the undo of a settled action may be sent. It returns Pending if it may.
func assess(v task.View, action, intent *task.Write) (task.State, string) {
	if action.State.NotWritten() {
		return task.Skipped, neverWritten
	}
	def, defined := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	if !defined {
		return task.Manual, fmt.Sprintf("The connectors no longer define %s.", action.Type)
	}
	c, ok := def.Compensation(intent.Intent.Compensation)
	switch {
	case !ok && len(def.Compensations) == 0:
		return task.Manual, fmt.Sprintf("%s cannot be taken back: its connector has no compensation for it.", action.Type)
	case !ok:
		return task.Manual, fmt.Sprintf("%s has no compensation that may run without an owner.", action.Type)
	case intent.Intent.Reviewed():
		return task.Pending, "" // the owner's review stands in for all that follows
	}
	if automatic, why := c.Automatic(); !automatic {
		return task.Manual, why
	}
	if why := distrust(def, c, action.Evidence); why != "" {
		return task.Manual, why
	}
	if !intent.Redacted && c.ValidateInput(delivery.Vars(v, intent).Input) != nil {
		return task.Manual, fmt.Sprintf("Compensation %s needs an input that nobody has given.", c.Name)
	}
	return task.Pending, ""
}

// distrust says why the evidence is not enough to run the compensation on, or returns "".
func distrust(def *connector.Action, c *connector.Compensation, e *task.Evidence) string {
	switch {
	case e.Doubt != "":
		return "Its evidence cannot be relied on. " + e.Doubt
	case e.Source == task.Reported && !def.TrustReported:
		return "Its evidence is only the agent's report, which the system's lookup did not confirm."
	case e.Object == "" && (def.Object != nil || e.Source == task.FromOwner):
		return "Its evidence names no object."
	case c.UsesVersion && e.Version.IsZero():
		return "Its evidence has no version to make the undo conditional on. " + e.NoVersion
	case c.UsesVersion && def.System.CheckVersion(e.Version) != nil:
		return fmt.Sprintf("Its evidence has no usable version: %v.", def.System.CheckVersion(e.Version))
	case !c.UsesBefore:
		return ""
	case e.Before == nil:
		return "The undo needs the values from before the write, and the evidence has none."
	case e.BeforeSource == task.Reported && !def.TrustReported:
		return "The undo needs the values from before the write, and those are only the agent's report."
	case e.BeforeSource == task.Unpinned:
		return "The undo needs the values from before the write, and the write was not conditional on their read."
	}
	return ""
}
