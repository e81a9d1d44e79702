package intent

import (
	"fmt"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/history"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// predict asks the state machine what would become of the intent, and then guesses what only the system decides.
func (p preview) predict(f *Forecast, n *node, intent *task.Write) {
	plan := planFor(p.View, n, intent, func(e task.Entry) bool {
		_, covered := p.Batch[e.Action.ID]
		return covered
	})
	later := p.undoneFirst(n, &plan)
	if later != nil && !later.own && (later.outlook == "" || later.outlook.GoesThrough()) {
		f.Assumes = append(f.Assumes, later.action.ID)
	}
	var found, definite *wire.Observation
	if read, ok := p.Records[f.Action]; ok && later == nil {
		found, f.Current = new(p.withItemsUndone(f, n.action, read)), read.Version
	}
	if found != nil && found.Outcome != wire.Retry { // else the undo would read again
		definite = found
	}
	got := delivery.Predict(p.View, *intent, plan, definite)
	c := got.Compensation
	f.Compensation, f.Expected, f.Reason, f.passesOver = intent.Intent.Compensation, got.Vars.Version, got.Reason, intent.Intent.Reviewed() || got.Compared
	if c != nil && c.Tolerance != nil {
		f.Tolerates = c.Tolerance.String()
	}
	switch {
	case got.Phase == phase.Denied:
		f.Outlook = WouldDeny
	case got.Phase == phase.Conflict:
		if f.Outlook = WouldConflict; plan.Standing != nil {
			f.Reason += NameLaterWrite(p.View, f.System, &task.LaterWrite{Task: plan.Standing.Task, Owner: plan.Standing.Owner, Action: plan.Standing.Action.ID})
		}
	case got.Phase == phase.Deferred || got.Phase == phase.Scheduled || got.Phase == phase.Queued:
		f.Outlook = Unchecked
	case got.Phase != phase.Reading && got.Phase != phase.Sending:
		f.Outlook = NeedsOwner
		if def, ok := p.Env.Connectors.Action(p.Task.Tenant, f.Type); ok && len(def.Compensations) == 0 {
			f.Outlook = Irreversible
		}
	case later != nil:
		f.Outlook, f.Reason = p.afterLaterUndo(f, n.action, c, later)
	case !c.Object.Readable():
		f.Outlook, f.Reason = WouldUndo, "The record cannot be read, so only the system's own check will tell."
	case found == nil:
		f.Outlook, f.Reason, f.Read = Unchecked, "The record was not read.", &RecordRead{Operation: &c.Operation, Vars: got.Vars}
	case got.Phase == phase.Sending && c.Reads():
		f.Outlook = WouldUndo
	case plan.Past.AgeOf(*found, p.Env.Now) == record.Stale:
		f.Outlook, f.Reason = Unchecked, "The system still shows the record as it was before the guard's last write."
	default:
		f.Outlook, f.Reason = expectedAnswer(f, c, *found)
	}
	f.releases, f.queues = f.Outlook.GoesThrough(), !got.Early
}

// NameLaterWrite returns a sentence that names another task's write, or "" if the caller may not read it.
func NameLaterWrite(v task.View, system wire.SystemName, later *task.LaterWrite) string {
	if later == nil || !v.Env.Policy.Scope(v.Env.Actor, access.Read).Covers(system, access.Owner{Subject: later.Owner}) {
		return ""
	}
	return fmt.Sprintf(" It is action %s of task %s.", later.Action, later.Task)
}

// laterUndo is the expected undo of a later write to the same record.
type laterUndo struct {
	action               *task.Write
	outlook              Outlook
	own                  bool
	restores, passesOver bool
}

// undoneFirst returns the next write to the record that is still to be undone, or nil. It takes the wait for it out of the plan.
func (p preview) undoneFirst(n *node, plan *delivery.Plan) *laterUndo {
	var later *laterUndo
	m := n.next
	for m != nil && (p.forecasts[m].Outlook == NotWritten || p.forecasts[m].Outlook == Done) {
		m = m.next
	}
	var compensation string
	switch e := plan.Behind; {
	case m != nil && (e == nil || m.action.SentAt().Before(e.Action.SentAt())):
		next := p.forecasts[m]
		later, compensation = &laterUndo{action: m.action, outlook: next.Outlook, own: true, passesOver: next.passesOver}, next.Compensation
	case e == nil:
		return nil
	case slices.Contains([]Outlook{WouldConflict, NeedsOwner, Irreversible}, p.Batch[e.Action.ID]):
		plan.Behind, plan.Standing = nil, e
		return nil
	default:
		if later = (&laterUndo{action: e.Action, outlook: p.Batch[e.Action.ID]}); e.Undo() != nil {
			compensation, later.passesOver = e.Undo().Intent.Compensation, e.Undo().Intent.Reviewed()
		}
	}
	plan.Behind = nil
	if def, ok := p.Env.Connectors.Action(p.Task.Tenant, later.action.Type); ok {
		c, found := def.Compensation(compensation)
		later.restores = found && (c.Restores || c.Recreates())
	}
	return later
}

// changedItems returns the records in the parts of the action's record that a read shows otherwise than the action left them.
func changedItems(v task.View, action *task.Write, read wire.Observation) (items []task.RecordKey) {
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type)
	if !ok || read.Parts == nil || action.Evidence == nil || action.Evidence.Whole().Parts == nil {
		return nil
	}
	for _, id := range record.ChangedItems(action.Evidence.Whole().Parts, read.Parts, def.Object.Stamps()) {
		items = append(items, task.RecordKey{System: action.System, Object: id})
	}
	return items
}

// ItemHistoriesFor returns the further histories that a batch's preview needs, once it has read the records.
func ItemHistoriesFor(v task.View, facts Facts) (queries []task.HistoryQuery) {
	for id, read := range facts.Records {
		if v.Task.Action(id) == nil { // the database has gone back in time
			continue
		}
		for _, key := range changedItems(v, v.Task.Action(id), read) {
			if _, known := facts.Histories[key]; !known {
				q := history.ForUndo(v, v.Task.Action(id))
				q.RecordKey = key
				queries = append(queries, q)
			}
		}
	}
	return queries
}

// withItemsUndone returns a read with its parts as the action left them, if they differ only in records whose own undos
// are expected to go through first.
func (p preview) withItemsUndone(f *Forecast, action *task.Write, read wire.Observation) wire.Observation {
	own := func(item *task.Write) bool {
		f := p.forecasts[p.order.nodes[item.ID]]
		return f != nil && (f.Selected || f.AskedBy != "") && f.releases
	}
	elsewhere := func(e task.Entry) bool {
		outlook, covered := p.Batch[e.Action.ID]
		if covered && (outlook == "" || outlook.GoesThrough()) {
			f.Assumes = append(f.Assumes, e.Action.ID)
			return true
		}
		return outlook == Unsettled
	}
	items := changedItems(p.View, action, read)
	if len(items) > 0 && !slices.ContainsFunc(items, func(key task.RecordKey) bool {
		return !slices.ContainsFunc(p.Task.ActionsOn(key), own) && !slices.ContainsFunc(p.Histories[key].Entries, elsewhere)
	}) {
		read.Parts = action.Evidence.Whole().Parts
	}
	return read
}

// afterLaterUndo judges an undo whose record another undo will change first, so that a read now tells nothing.
func (p preview) afterLaterUndo(f *Forecast, action *task.Write, c *connector.Compensation, later *laterUndo) (Outlook, string) {
	switch {
	case !later.own && (later.outlook == WouldPause || later.outlook == WouldDeny || later.outlook == HandedOff):
		return WouldPause, "It must wait for an undo in another task that will not go through by itself."
	case !delivery.ComparesVersion(c, f.Expected) || later.outlook == Unsettled || later.action.Unsettled():
		return WouldUndo, ""
	case c.Tolerance != nil && !f.passesOver:
		if found := later.action.Evidence; found != nil && found.Whole().Before != nil { // that undo brings back the record as its write found it
			left := delivery.PictureOf(p.View, action)
			earlier := delivery.AdoptFields(p.View, action, found.Earlier())
			if slices.ContainsFunc(left.Changes(earlier), func(change record.Change) bool { return left.Owns(change.Field) || !c.Tolerance.Covers(change.Field) }) {
				return WouldConflict, fmt.Sprintf("%s changed between this write and the next.", f.Object)
			}
		}
		f.Expected = wire.Version{}
		return WouldUndo, "It will compare the record once the undo before it is done."
	case !f.passesOver && continuesChain(later.action, f.Expected, later.restores, later.passesOver):
		f.Expected = wire.Version{}
		return WouldUndo, "It will expect the version that the undo before it leaves."
	default:
		return WouldConflict, "The record was written again, and undoing that write will not bring back the version that this undo needs."
	}
}

// expectedAnswer guesses from the record how the system would answer an undo that the guard would send.
func expectedAnswer(f *Forecast, c *connector.Compensation, read wire.Observation) (Outlook, string) {
	switch {
	case read.Outcome == wire.Absent && c.Action().Removes:
		return WouldUndo, ""
	case read.Outcome == wire.Absent:
		return WouldConflict, fmt.Sprintf("%s was not found in %s.", f.Object, f.System)
	case read.Outcome != wire.Applied:
		return Unchecked, read.Reason
	case c.UsesVersion && read.Version.IsZero():
		return Unchecked, read.NoVersion
	case c.UsesVersion && !read.Version.Names(f.Expected.Text):
		return WouldConflict, fmt.Sprintf("%s has changed since the agent wrote it.", f.Object)
	}
	return WouldUndo, ""
}
