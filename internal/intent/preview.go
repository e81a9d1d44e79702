package intent

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Outlook is the expected result of an undo.
type Outlook string

// The outlooks.
const (
	WouldUndo     Outlook = "undo"
	WouldConflict Outlook = "conflict"
	Irreversible  Outlook = "irreversible"
	NeedsOwner    Outlook = "manual"
	WouldDeny     Outlook = "denied"
	WouldPause    Outlook = "paused"
	Unsettled     Outlook = "unsettled"
	Unchecked     Outlook = "unchecked"
	NotWritten    Outlook = "not_written"
	Done          Outlook = "done"
	HandedOff     Outlook = "handed_off"
)

// Forecast is the expected course of one action's undo. It is a copy, for use outside the task's lock.
type Forecast struct {
	Action       wire.WriteID
	Step         string
	Type         wire.ActionType
	System       wire.SystemName
	Object       wire.ObjectID
	Compensation string
	Outlook      Outlook
	Reason       string
	Expected     wire.Version
	Current      wire.Version
	After        []wire.WriteID
	// Selected is unset for an action that is there only because others may wait for it.
	Selected bool
	// Read is set when the outlook depends on a read of the record that Preview was not given.
	Read *RecordRead

	// releases is set when the undos that wait for this one would go on.
	releases bool
	// restores and reviewed describe the undo, for the chain of an earlier write to its object.
	restores, reviewed bool
}

// RecordRead is the read that a forecast asks for.
type RecordRead struct {
	Operation *connector.Operation
	Vars      wire.Vars
}

// Records are the answers to those reads, by action.
type Records map[wire.WriteID]wire.Observation

// Preview forecasts, in the order of undoing, what compensating the actions would do. Rules do no I/O, so a caller
// runs it once to learn which records to read, and again with the answers.
func Preview(v task.View, actions []*task.Write, undo task.Undo, records Records) []*Forecast {
	p := preview{View: v, undo: undo, records: records, forecasts: map[*node]*Forecast{}}
	selected := make(map[*task.Write]bool, len(actions))
	for _, a := range actions {
		selected[a] = true
	}
	var forecasts []*Forecast
	halted := map[*node]bool{}
	for _, n := range OrderOf(v).sorted {
		a := n.action
		f := &Forecast{Action: a.ID, Step: a.Action.Step, Type: a.Type, System: a.System, Object: a.Target(), Selected: selected[a]}
		for _, m := range n.after {
			f.After = append(f.After, m.action.ID)
		}
		p.forecast(f, n)
		behind := slices.ContainsFunc(n.after, func(m *node) bool { return halted[m] })
		if halted[n] = behind || !f.releases; behind && (f.Outlook == WouldUndo || f.Outlook == Unchecked) {
			f.Outlook, f.Reason = WouldPause, "It must wait for an undo that will not go through by itself."
		}
		forecasts, p.forecasts[n] = append(forecasts, f), f
	}
	return forecasts
}

type preview struct {
	task.View
	undo      task.Undo
	records   Records
	forecasts map[*node]*Forecast
}

// forecast finds the intent that the request would leave the action with, as Compensate does.
func (p preview) forecast(f *Forecast, n *node) {
	action, intent := n.action, p.Task.IntentOf(n.action)
	replaced, _ := unauthorizedWaiting(p.View, action)
	getsIntent := checkNoIntent(p.View, action) == nil || f.Selected && replaced != nil
	switch disposition := p.Task.Disposition(action); {
	case action.Unsettled() || intent != nil && intent.State().Live() && !intent.Waiting():
		f.Outlook, f.Reason, f.releases = Unsettled, "It has not settled yet.", f.Selected || intent != nil
	case disposition == task.NeverWritten:
		f.Outlook, f.releases = NotWritten, true
	case disposition.Concluded():
		f.Outlook, f.releases = Done, keptBy(p.View, n) == nil
	case getsIntent && !f.Selected:
		f.Outlook = HandedOff
	case getsIntent:
		intent = defaultIntent(p.View, action, p.undo)
		if reason, forbidden := delivery.Forbidden(p.View, intent); forbidden {
			f.Compensation, f.Outlook, f.Reason = intent.Intent.Compensation, WouldDeny, reason
			return
		}
		p.predict(f, n, intent)
	case intent.Waiting():
		p.predict(f, n, intent)
	default:
		f.Outlook, f.Reason = HandedOff, "It is with an owner."
	}
}

// predict asks the state machine what would become of the intent, and then guesses what only the system decides.
func (p preview) predict(f *Forecast, n *node, intent *task.Write) {
	later := p.laterStanding(n)
	var record *wire.Observation
	if read, ok := p.records[f.Action]; ok && later == nil {
		record, f.Current = &read, read.Version
	}
	definite := record
	if record != nil && record.Outcome == wire.Retry {
		definite = nil // the undo would read again
	}
	got := delivery.Predict(p.View, *intent, planFor(p.View, n, intent), definite)
	c := got.Compensation
	f.Compensation, f.Expected, f.Reason, f.reviewed = intent.Intent.Compensation, got.Vars.Version, got.Reason, intent.Intent.Reviewed()
	f.restores = c != nil && c.Restores
	switch {
	case got.Phase == phase.Denied:
		f.Outlook = WouldDeny
	case got.Phase == phase.Conflict:
		f.Outlook = WouldConflict
	case got.Phase == phase.Deferred || got.Phase == phase.Scheduled:
		f.Outlook = Unchecked
	case got.Phase != phase.Reading && got.Phase != phase.Sending:
		f.Outlook = NeedsOwner
		if def, ok := p.Env.Connectors.Action(p.Task.Tenant, f.Type); ok && len(def.Compensations) == 0 {
			f.Outlook = Irreversible
		}
	case later != nil:
		f.Outlook, f.Reason = p.afterLaterUndo(f, c, later)
	case !c.Object.Readable():
		f.Outlook, f.Reason = WouldUndo, "The record cannot be read, so only the system's own check will tell."
	case record == nil:
		f.Outlook, f.Reason, f.Read = Unchecked, "The record was not read.", &RecordRead{Operation: &c.Operation, Vars: got.Vars}
	default:
		f.Outlook, f.Reason = expectedAnswer(f, c, *record)
	}
	f.releases = f.Outlook == WouldUndo || f.Outlook == Unchecked
}

// laterStanding returns the task's next write to the same object that is still to be undone, or nil.
func (p preview) laterStanding(n *node) *node {
	later := n.next
	for later != nil && (p.forecasts[later].Outlook == NotWritten || p.forecasts[later].Outlook == Done) {
		later = later.next
	}
	return later
}

// afterLaterUndo judges an undo whose record another undo will change first, so that a read now tells nothing.
func (p preview) afterLaterUndo(f *Forecast, c *connector.Compensation, later *node) (Outlook, string) {
	next := p.forecasts[later]
	restores := next.restores
	if next.Compensation == "" { // it has no intent in view, so assume its default
		if def, ok := p.Env.Connectors.Action(p.Task.Tenant, next.Type); ok {
			usual, found := def.Compensation("")
			restores = found && usual.Restores
		}
	}
	switch {
	case !delivery.ComparesVersion(c, f.Expected) || next.Outlook == Unsettled:
		return WouldUndo, ""
	case !f.reviewed && continuesChain(later.action, f.Expected, restores, next.reviewed):
		f.Expected = wire.Version{}
		return WouldUndo, "It will expect the version that the undo before it leaves."
	default:
		return WouldConflict, "The task wrote to this record again, and undoing that write will not bring back the version that this undo needs."
	}
}

// expectedAnswer guesses from the record how the system would answer an undo that the guard would send.
func expectedAnswer(f *Forecast, c *connector.Compensation, record wire.Observation) (Outlook, string) {
	switch {
	case record.Outcome == wire.Absent:
		return WouldConflict, fmt.Sprintf("%s was not found in %s.", f.Object, f.System)
	case record.Outcome != wire.Applied:
		return Unchecked, record.Reason
	case c.UsesVersion && record.Version.IsZero():
		return Unchecked, record.NoVersion
	case c.UsesVersion && !f.Expected.Same(record.Version):
		return WouldConflict, fmt.Sprintf("%s has changed since the agent wrote it.", f.Object)
	}
	return WouldUndo, ""
}

// Digest fingerprints forecasts, so that a confirmation can be tied to the preview that it followed.
func Digest(forecasts []*Forecast) string {
	facts := make([][]string, len(forecasts))
	for i, f := range forecasts {
		facts[i] = []string{string(f.Action), string(f.Outlook), f.Compensation, f.Expected.Text, f.Current.Text, strconv.FormatBool(f.Selected)}
	}
	return jsonvalue.Digest(facts)[:16]
}
