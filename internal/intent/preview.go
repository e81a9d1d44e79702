package intent

import (
	"fmt"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Outlook is what an undo is expected to come to.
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

	// Check is set when the outlook depends on a read of the record, to be given to Judge.
	Check *connector.Compensation `json:"-"`
	Vars  wire.Vars               `json:"-"`
	// passes is set when the action will not hold back what waits on it, and through when it is void.
	passes, through bool
}

// Preview forecasts, in the order of undoing, what compensating the actions would do. It changes nothing.
func Preview(v task.View, actions []*task.Write, undo task.Undo) []*Forecast {
	selected := make(map[*task.Write]bool, len(actions))
	for _, a := range actions {
		selected[a] = true
	}
	var forecasts []*Forecast
	byNode := map[*node]*Forecast{}
	for _, n := range OrderOf(v).sorted {
		a := n.action
		f := &Forecast{Action: a.ID, Step: a.Action.Step, Type: a.Type, System: a.System, Object: a.Target(), Selected: selected[a]}
		for _, m := range n.after {
			f.After = append(f.After, m.action.ID)
		}
		f.foresee(v, n, undo)
		if f.Outlook == WouldUndo {
			f.followChain(v, n, byNode)
		}
		forecasts, byNode[n] = append(forecasts, f), f
	}
	return forecasts
}

func (f *Forecast) foresee(v task.View, n *node, undo task.Undo) {
	action, intent := n.action, v.Task.IntentOf(n.action)
	replaced, _ := unauthorizedWaiting(v, action)
	fresh := checkNoIntent(v, action) == nil || f.Selected && replaced != nil
	switch fate := v.Task.Disposition(action); {
	case action.Unsettled() || intent != nil && intent.State.Live() && !intent.Waiting():
		f.Outlook, f.Reason, f.passes = Unsettled, "It has not settled yet.", f.Selected || intent != nil
		return
	case fate == task.NeverWritten:
		f.Outlook, f.passes, f.through = NotWritten, true, true
		return
	case fate.Concluded():
		f.Outlook, f.passes, f.through = Done, keptBy(v, n) == nil, true
		return
	case fresh && !f.Selected:
		f.Outlook = HandedOff
		return
	case fresh:
		intent = defaultIntent(v, action, undo)
	case intent == nil || !intent.Waiting():
		f.Outlook, f.Reason = HandedOff, "It is with an owner."
		return
	}
	f.Compensation = intent.Intent.Compensation
	def, defined := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	state, why := assess(v, action, intent)
	switch denied := delivery.Forbidden(v, intent); {
	case denied != "":
		f.Outlook, f.Reason = WouldDeny, denied
	case defined && len(def.Compensations) == 0:
		f.Outlook, f.Reason = Irreversible, why
	case state != task.Pending:
		f.Outlook, f.Reason = NeedsOwner, why
	case n.blockedByKept() != nil && !intent.Intent.Reviewed():
		f.Outlook, f.Reason = NeedsOwner, blockedReason
	default:
		f.Outlook, f.passes, f.Vars = WouldUndo, true, delivery.Vars(v, intent)
		f.Check, _ = compensationOf(v, intent)
		f.Expected = intent.Expected
		if !intent.Intent.Reviewed() {
			f.Expected, _ = expected(v, n)
		}
		f.Vars.Object, f.Vars.Version = f.Object, f.Expected
	}
}

// followChain judges an undo that comes after the undo of a later write to its object, where a read tells nothing.
func (f *Forecast) followChain(v task.View, n *node, forecasts map[*node]*Forecast) {
	later := n.next
	for later != nil && forecasts[later].through {
		later = later.next
	}
	if later == nil {
		if !f.Check.Object.Readable() {
			f.Check = nil
			f.Reason = "The record cannot be read, so only the system's own check will tell."
		}
		return
	}
	usesVersion := f.Check.UsesVersion
	f.Check = nil
	c, ok := compensationOf(v, &task.Write{Type: later.action.Type, Intent: &task.Intent{Compensation: forecasts[later].Compensation}})
	switch {
	case !usesVersion || forecasts[later].Outlook == Unsettled:
	case ok && c.Restores && builtOn(later.action, f.Expected):
		f.Expected, f.Reason = wire.Version{}, "It will expect the version that the undo before it leaves."
	default:
		f.Outlook, f.passes = WouldConflict, false
		f.Reason = "The chain to the task's next write to this record has a gap."
	}
}

// Judge completes a forecast with the read that it asked for.
func (f *Forecast) Judge(read wire.Observation) {
	f.Current, f.Vars.Current = read.Version, read.Fields
	conflict := func(why string) { f.Outlook, f.Reason, f.passes = WouldConflict, why, false }
	switch {
	case read.Outcome == wire.Absent:
		conflict(fmt.Sprintf("%s was not found in %s.", f.Object, f.System))
	case read.Outcome != wire.Applied:
		f.Outlook, f.Reason = Unchecked, read.Reason
	case f.Check.UsesVersion && read.Version.IsZero():
		f.Outlook, f.Reason = Unchecked, read.NoVersion
	case f.Check.UsesVersion && !f.Expected.Same(read.Version):
		conflict(fmt.Sprintf("%s has changed since the agent wrote it.", f.Object))
	case f.Check.HasRequire():
		if holds, err := f.Check.Require(f.Vars); err != nil || !holds {
			conflict(fmt.Sprintf("%s no longer meets the connector's `require`.", f.Object))
		}
	}
}

// Pause marks, once all are judged, the undos that would wait behind one that does not go through.
func Pause(forecasts []*Forecast) {
	halted := map[wire.WriteID]bool{}
	for _, f := range forecasts {
		behind := false
		for _, id := range f.After {
			behind = behind || halted[id]
		}
		halted[f.Action] = behind || !f.passes
		if behind && (f.Outlook == WouldUndo || f.Outlook == Unchecked) {
			f.Outlook, f.Reason = WouldPause, "It must wait for an undo that will not go through by itself."
		}
	}
}

// Digest fingerprints forecasts. Before they are judged it covers the task; after, its records too.
func Digest(forecasts []*Forecast) string {
	facts := make([][]string, len(forecasts))
	for i, f := range forecasts {
		facts[i] = []string{string(f.Action), string(f.Outlook), f.Compensation, f.Expected.Text, f.Current.Text, fmt.Sprint(f.Selected)}
	}
	return jsonvalue.Digest(facts)[:16]
}
