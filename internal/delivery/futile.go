package delivery

import (
	"bytes"
	"errors"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// What a record that an owner is looking at says about an undo that is not yet asked for.

// trial returns the promise of an owner's undo of the action, reviewed on the record.
func trial(v task.View, action *task.Write, c *connector.Compensation, seen *task.Snapshot) promise {
	w := &task.Write{
		ID: "trial", System: action.System, Type: action.Type, Input: NoInput, Object: action.Target(),
		Delivery: task.Delivery{Contract: c.Contract},
		Intent:   &task.Intent{Action: action.ID, Compensation: c.Name, Basis: task.FromReview, Seen: seen},
	}
	t := &transition{View: v, write: w, definition: define(v, w)}
	return t.fullPromise()
}

// AlreadyUndone reports that the record is as the compensation would leave it.
func AlreadyUndone(v task.View, action *task.Write, c *connector.Compensation, seen *task.Snapshot) bool {
	p := trial(v, action, c, seen)
	if p.restores || p.ensures {
		failure, _ := p.ensured(seen.Fields)
		wrote := len(p.unrestored(p.Left)) > 0 || !p.restores
		return wrote && failure == "" && len(p.unrestored(seen.Fields)) == 0 && len(p.partsGoal()) == 0
	}
	asked := record.Only(p.asked, func(key string) bool { return seen.Fields[key] != nil && !p.Stamped.Covers(key) })
	if len(record.NotStored(asked, p.Left)) > 0 && len(record.NotStored(asked, seen.Fields)) == 0 {
		return true
	}
	// A command such as {action: cancel} names no field, but a state that has become "cancelled" tells.
	return slices.ContainsFunc(record.Diff(p.Left, seen.Fields), func(change record.Change) bool {
		return change.Was != nil && slices.ContainsFunc([]string{"d", "ed", "led"}, func(ending string) bool {
			return bytes.EqualFold(change.Is, jsonvalue.Must(c.Name+ending))
		})
	})
}

// LacksValue reports that the compensation cannot write back all that it must: a value is unknown, redacted or damaged,
// or its request leaves it out.
func LacksValue(v task.View, action *task.Write, c *connector.Compensation, seen *task.Snapshot) bool {
	p := trial(v, action, c, seen)
	if p.Wrapped && c.SendsBefore {
		return true
	}
	vars := Vars(v, p.write)
	if vars.Version = (wire.Version{Text: "1"}); seen != nil {
		vars.Current, vars.Version = seen.Fields, seen.Version
		p.trigger, p.answer = readFound, wire.Observation{Fields: seen.Fields, Version: seen.Version}
	}
	if _, drops := dropsFields(p.transition); drops {
		return true
	}
	vars.Current = record.Unhashed(vars.Current) // the request will be built on a whole read
	_, err := c.Render(vars)
	return errors.Is(err, connector.ErrDamaged) || errors.Is(err, connector.ErrRedacted) || errors.Is(err, connector.ErrNotKept)
}
