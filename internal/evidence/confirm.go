package evidence

import (
	"fmt"
	"slices"
	"strings"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/history"
	"example.com/guard/internal/record"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Inquiry is what the guard has found out about the record that an owner's evidence names.
type Inquiry struct {
	// Read is nil if the connector cannot read the record.
	Read    *wire.Observation
	History task.History
}

// Confirm takes an owner's statement that an unresolved action was applied. r may be nil. An undo may follow from the
// evidence, so it is refused where the system or the record's history contradicts it.
func Confirm(tx *task.Tx, action *task.Write, r *Report, found Inquiry, reason string) error {
	e := task.Evidence{Object: action.Object, Source: task.FromOwner, NoVersion: "The owner who confirmed it gave no version."}
	def, defined := tx.Env.Connectors.Action(tx.Task.Tenant, action.Type)
	if r != nil {
		if !defined { // the evidence could not be redacted
			return refusal.TypeGone(action.Type).In("evidence")
		}
		if err := checkReport(tx.View, def, action, r); err != nil {
			return err
		}
		e = r.evidence(tx.View, def, action, task.FromOwner)
	}
	if e = described(tx.View, action, withRead(action, e)); r != nil {
		if err := checkAgainstHistory(tx.View, action, e, found.History); err != nil {
			return err
		}
		var err error
		if e, err = checkAgainstRead(tx.View, def, action, e, found.Read); err != nil {
			return err
		}
	}
	tx.SetEvidence(action, e, claimOf(action, e))
	delivery.ConfirmApplied(tx, action, reason)
	return nil
}

func checkAgainstHistory(v task.View, action *task.Write, e task.Evidence, h task.History) error {
	named := history.Object{System: action.System, Kind: action.Action.ObjectKind, ID: e.Object}
	entries := slices.Clone(h.Entries)
	for _, other := range v.Task.ActionsOn(task.RecordKey{System: action.System, Object: e.Object}) {
		entries = append(entries, v.Task.EntryOf(other))
	}
	for _, entry := range entries {
		other := entry.Action
		if object, _ := history.ObjectOf(other); object != named || other == action || other.State() != task.Succeeded || other.Evidence.Doubt != nil {
			continue
		}
		// Without a kind, only the type tells two objects with one id apart.
		if named.Kind == "" && other.Type != action.Type {
			continue
		}
		if action.Object == "" && (other.Object == "" || other.SettledAt.Before(action.SentAt())) {
			return refusal.Field("evidence.object", "The guard's history shows that another write made %s, so this one did not.", e.Object).
				Try("Name the record that this action created.")
		}
		theirs := slices.ContainsFunc(entry.Intents, func(undo *task.Write) bool { return undo.Intent.VersionAfterUndo.Names(e.Version.Text) })
		if (theirs || other.Evidence.Version.Names(e.Version.Text)) && !action.Action.VersionsRepeat {
			return refusal.Field("evidence.version", "The guard's history shows that another write left %s at version %s.", e.Object, e.Version.Text).
				Try("Give the version that this action left, or none.")
		}
	}
	return nil
}

// checkAgainstRead returns the evidence with the version as the system spells it, or without one if it cannot be checked.
func checkAgainstRead(v task.View, def *connector.Action, action *task.Write, e task.Evidence, read *wire.Observation) (task.Evidence, error) {
	switch {
	case read == nil, read.Outcome == wire.Absent && def.Removes:
		return e, nil
	case read.Outcome == wire.Absent:
		return e, refusal.Field("evidence.object", "%s was not found in %s.", e.Object, action.System).Try("Check the id. If the record has been deleted since, confirm without `evidence`.")
	case read.Outcome != wire.Applied:
		e.Doubt = &task.Cause{Code: task.Unchecked, Text: fmt.Sprintf("An owner named %s, and the record could not be read to check that. %s", e.Object, read.Reason)}
		return e, nil
	}
	vars := delivery.Vars(v, action)
	if vars.Object = e.Object; action.Object == "" && def.Disowns(vars, read.Unreduced()) {
		return e, refusal.Field("evidence.object", "The connector's `matches` does not tie %s to this write.", e.Object).Try("Name the record that this action created.")
	}
	if !read.Version.Names(e.Version.Text) {
		return e, nil // it has been edited since, so its undo will conflict
	}
	// The undo would go through on this version, so the record must be as the write alone would have left it.
	p := delivery.Picture{Footprint: delivery.Describe(v, action, e.Earlier(), nil), Before: e.Earlier(), Stamped: def.Object.Stamps()}
	p.Left = p.Footprint.Left(p.Before, nil)
	changes := p.Changes(read.Fields)
	unwritten := changes.Where(func(c record.Change) bool {
		return p.Asked[c.Key()] != nil && c.Was != nil && (c.Is != nil || read.Version.Same(e.BeforeVersion))
	})
	if len(unwritten) > 0 {
		return e, refusal.Field("evidence.version", "At version %s, %s does not hold what this action wrote: %s.", read.Version.Text, e.Object, strings.Join(unwritten.Fields(), ", ")).
			Try("Check the record. If it has been edited since, leave the version out, and review its undo.")
	}
	// A time since the send may be a stamp that the connector does not list.
	others := changes.Where(func(c record.Change) bool {
		return p.Before != nil && p.Asked[c.Key()] == nil && !p.Owns(c.Field) && !record.IsTimeBetween(c.Is, action.SentAt(), v.Env.Now)
	})
	if e.Version = read.Version; len(others) > 0 {
		e.Version, e.NoVersion = wire.Version{}, fmt.Sprintf("At the version that the owner gave, the record also differs in: %s.", strings.Join(others.Fields(), ", "))
	}
	return e, nil
}
