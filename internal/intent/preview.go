package intent

import (
	"slices"
	"strconv"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/history"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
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
	WouldRefuse   Outlook = "refused"
	WouldPause    Outlook = "paused"
	Unsettled     Outlook = "unsettled"
	Unchecked     Outlook = "unchecked"
	NotWritten    Outlook = "not_written"
	Done          Outlook = "done"
	HandedOff     Outlook = "handed_off"
)

// GoesThrough reports that the undos which wait for such an undo are expected to go on.
func (o Outlook) GoesThrough() bool { return o == WouldUndo || o == Unchecked }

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
	// Assumes are the actions of the same batch, in other tasks, whose undos are taken to go through first.
	Assumes []wire.WriteID
	// Tolerates is the compensation's `tolerate`, in words.
	Tolerates string
	// Selected is unset for an action that is there only because others may wait for it.
	Selected bool
	// Dropped is set for a held action that the request drops.
	Dropped bool
	// AskedBy is the requester of the action's waiting intent, if it has one that stays.
	AskedBy access.Subject
	// Released is set when such an intent waits behind an undo that the request starts.
	Released bool
	// Waits is set when the undo would not start yet, so that the outlook is what would follow once it does.
	Waits bool
	// First is set when a selected action waits for this one, and nobody has asked to undo it.
	First bool
	// Read is set when the outlook depends on a read of the record that Preview was not given.
	Read *RecordRead

	// releases is set when the undos that wait for this one would go on.
	releases bool
	// starts is set when the request gives the action a new intent, and queues when its intent would wait for those before it.
	starts, queues bool
	// passesOver is set when a review or `tolerate` lets the undo pass over an edit, which breaks the chain.
	passesOver bool
}

// Affected reports that the request selects the action, or sets off its undo.
func (f *Forecast) Affected() bool { return f.Selected || f.Released }

// RecordRead is the read that a forecast asks for.
type RecordRead struct {
	Operation *connector.Operation
	Vars      wire.Vars
}

// Records are the answers to those reads, by action.
type Records map[wire.WriteID]wire.Observation

// Facts are what a preview knows from outside its task.
type Facts struct {
	Histories task.Histories
	Records   Records
	// Batch has the actions that the same batch will undo, each with its outlook once that is known.
	Batch map[wire.WriteID]Outlook
}

// HistoriesFor returns the histories that a preview of the task needs.
func HistoriesFor(v task.View) (queries []task.HistoryQuery) {
	asked := map[task.RecordKey]bool{}
	for _, action := range v.Task.Actions {
		if _, known := history.ObjectOf(action); known && !asked[action.Record()] && !concluded(v, action) {
			asked[action.Record()], queries = true, append(queries, history.ForUndo(v, action))
		}
	}
	return queries
}

// Preview forecasts, in the order of undoing, what Compensate would do with the same arguments. Rules do no I/O, so a
// caller runs it once to learn which records to read, and again with the answers.
func Preview(v task.View, ids []wire.WriteID, undo task.Undo, facts Facts) ([]*Forecast, error) {
	actions, err := Select(v, ids)
	if err != nil {
		return nil, err
	}
	env := *v.Env
	env.Histories = facts.Histories
	v.Env = &env
	p := preview{
		View: v, undo: undo, Facts: facts, forecasts: map[*node]*Forecast{}, dropped: dropsFor(v, actions, undo),
		order: sortedOrder(v.Task.Actions, v.Task.Undo != nil || len(ids) == 0),
	}
	selected := make(map[*task.Write]bool, len(actions))
	for _, a := range actions {
		selected[a] = true
	}
	var forecasts []*Forecast
	halted := map[*node]bool{}
	for _, n := range p.order.sorted {
		a := n.action
		f := &Forecast{Action: a.ID, Step: a.Action.Step, Type: a.Type, System: a.System, Object: a.Target(), Selected: selected[a] || p.dropped[a] != ""}
		for _, first := range n.directlyAfter() {
			f.After = append(f.After, first.ID)
		}
		p.forecast(f, n)
		behind := slices.ContainsFunc(n.after, func(m *node) bool { return halted[m] })
		if halted[n] = behind || !f.releases; behind && f.Outlook.GoesThrough() {
			f.Outlook, f.Reason = WouldPause, "It must wait for an undo that will not go through by itself."
		}
		f.Waits = behind && f.queues || f.Outlook == WouldPause
		if p.forecasts[n] = f; !n.joins {
			forecasts = append(forecasts, f)
		}
	}
	if refused := refusal.As(CheckPartialUndo(v)); refused != nil && len(ids) > 0 {
		return refusedForecasts(forecasts, ids, refused.Detail), nil
	}
	p.markReleased()
	p.markFirst()
	return forecasts, nil
}

// refusedForecasts are those of a request that is refused as a whole, and so changes nothing.
func refusedForecasts(forecasts []*Forecast, ids []wire.WriteID, reason string) []*Forecast {
	for i, f := range forecasts {
		forecasts[i] = &Forecast{Action: f.Action, Step: f.Step, Type: f.Type, System: f.System, Object: f.Object, Selected: slices.Contains(ids, f.Action), Outlook: WouldRefuse, Reason: reason}
	}
	return forecasts
}

type preview struct {
	task.View
	Facts
	undo task.Undo
	// order is the preview's own, in which it notes what would be kept.
	order     *Order
	forecasts map[*node]*Forecast
	dropped   drops
}

// forecast finds the intent that the request would leave the action with, as Compensate does.
func (p preview) forecast(f *Forecast, n *node) {
	action, intent := n.action, p.Task.IntentOf(n.action)
	reason, forbidden := forbids(p.View, action, p.undo)
	asked := f.Selected && takesIntent(p.View, action)
	if f.starts = asked && !forbidden && !concluded(p.View, action); intent.Waiting() && !f.starts {
		f.AskedBy = intent.Requester.Subject
	}
	switch disposition := p.Task.Disposition(action); {
	case p.dropped[action] != "":
		f.Outlook, f.Reason, f.Dropped, f.releases = NotWritten, "It is held, and would be dropped unsent.", true, true
	case action.State() == task.Held:
		f.Outlook, f.Reason = WouldDeny, reason // or it is not selected, and nothing waits for it
	case action.Unsettled() || intent != nil && intent.State().Live() && !intent.Waiting():
		f.Outlook, f.Reason, f.releases = Unsettled, "It has not settled yet.", f.Selected || intent != nil
		f.queues = f.starts || intent.Waiting()
	case disposition == task.NeverWritten:
		f.Outlook, f.releases = NotWritten, true
	case disposition.Concluded():
		f.Outlook, f.releases = Done, true
	case f.starts:
		p.predict(f, n, defaultIntent(p.View, action, p.undo))
	case intent.Waiting():
		p.predict(f, n, intent)
	case asked:
		f.Compensation, f.Outlook, f.Reason = defaultIntent(p.View, action, p.undo).Intent.Compensation, WouldDeny, reason
	default:
		f.Outlook, f.Reason = HandedOff, "It is with an owner."
	}
	if f.Outlook == Done || f.Outlook == NotWritten {
		n.keptBy = keptBy(p.View, n)
	}
}

// unasked reports that the action stands in the way of those behind it only because nobody has asked to undo it.
func (p preview) unasked(n *node) bool {
	intent := p.Task.IntentOf(n.action)
	return !p.forecasts[n].Selected && !concluded(p.View, n.action) && (intent == nil || wasRefused(intent))
}

// markReleased marks the waiting intents that come after an undo which the request starts, unless they would still wait
// for one that nobody has asked for.
func (p preview) markReleased() {
	started, stuck := map[*node]bool{}, map[*node]bool{}
	for _, n := range p.order.sorted {
		f := p.forecasts[n]
		started[n], stuck[n] = f.starts, p.unasked(n)
		for _, m := range n.after {
			started[n], stuck[n] = started[n] || started[m], stuck[n] || stuck[m]
		}
		f.Released = f.AskedBy != "" && started[n] && !stuck[n]
	}
}

func (p preview) markFirst() {
	needed := p.order.awaited(func(action *task.Write) bool {
		f := p.forecasts[p.order.nodes[action.ID]]
		return f.Selected && f.queues
	})
	for n, f := range p.forecasts {
		f.First = needed[n.action] && p.unasked(n)
	}
}

// Digest fingerprints forecasts, so that a confirmation can be tied to the preview that it followed.
func Digest(forecasts []*Forecast) string {
	facts := make([][]string, len(forecasts))
	for i, f := range forecasts {
		current := f.Current.Text
		if f.Tolerates != "" {
			current = "" // a job that is tolerated would make every preview stale at once
		}
		facts[i] = []string{string(f.Action), string(f.Outlook), f.Compensation, f.Expected.Text, current, strconv.FormatBool(f.Selected)}
	}
	return jsonvalue.Digest(facts)[:16]
}
