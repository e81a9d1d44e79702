package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// recordsPerRecreation counts the record that is deleted, and the two that its undo can make under new ids.
const recordsPerRecreation = 3

// recreations are the undos of the actions that delete the probe's kind of record.
func (p *Probe) recreations() (all []undo) {
	for _, action := range p.system.Actions {
		if !action.Deletes || action.Object != p.create.Object {
			continue
		}
		for _, c := range action.Compensations {
			all = append(all, undo{action, c})
		}
	}
	return all
}

// checkRecreation deletes a record and undoes that. It then sends a second undo, which the system must refuse because
// the record is there. A delete whose input needs more than the record's id gets no verdict.
func (p *Probe) checkRecreation(ctx context.Context, u undo) {
	input, err := p.inputOf(u.Compensation)
	var r *scratch
	if err == nil {
		r, err = p.newDeletedRecord(ctx, u.action)
	}
	if err != nil {
		p.addCheck(u.name(), RightVersion, notRun(err))
		return
	}
	vars := p.vars(r.id)
	vars.Input, vars.Forward, vars.Version = input, r.last.forward(u.Compensation), r.last.Version
	switch w, answer, err := p.recreate(ctx, u, r, vars); {
	case err != nil:
		p.addUndoCheck(u, RightVersion, newCheck(Failed, "%v", err))
	case !definite(answer):
		p.addUndoCheck(u, RightVersion, notRun(fmt.Errorf("the undo was %s", describe(answer))))
	case answer.Outcome != wire.Applied:
		p.addUndoCheck(u, RightVersion, newCheck(Failed, "the undo of a deleted record was %s", describe(answer)))
	default:
		p.addUndoCheck(u, RightVersion, newCheck(Passed, "the undo of a deleted record was applied"))
		p.checkResult(ctx, u, r.last, w, answer)
		p.addUndoCheck(u, StaleVersion, p.checkSecondRecreation(ctx, u, r, vars))
	}
	p.report.Verdicts = append(p.report.Verdicts, verdictFor(u, p.report.Checks, p.versionsName()))
}

func (p *Probe) checkSecondRecreation(ctx context.Context, u undo, r *scratch, vars wire.Vars) Check {
	switch _, answer, err := p.recreate(ctx, u, r, vars); {
	case err != nil:
		return notRun(err)
	case answer.Outcome == wire.Applied:
		return weakness(connector.GuaranteeNone, "with the record back, a second undo was applied: the system does not check that it is absent")
	case !refused(answer):
		return notRun(fmt.Errorf("with the record back, a second undo was %s", describe(answer)))
	default:
		return newCheck(Passed, "with the record back, a second undo was refused as %s", answer.Outcome)
	}
}

func (p *Probe) newDeletedRecord(ctx context.Context, action *connector.Action) (*scratch, error) {
	r, err := p.newRecord(ctx)
	if err != nil {
		return nil, err
	}
	now, err := p.read(ctx, r.id, action.UsesVersion)
	if err != nil {
		return nil, err
	}
	vars := p.vars(r.id)
	vars.Version, vars.Current = now.Version, now.Fields
	if vars.Input, err = p.withTarget(action, input{}, r.id); err != nil {
		return nil, err
	}
	w, err := p.render(&action.Operation, vars)
	if err != nil {
		return nil, err
	}
	answer := p.send(ctx, w)
	if answer.Outcome != wire.Applied {
		return nil, fmt.Errorf("%s was %s", action.Name, describe(answer))
	}
	w.parts = now.Parts
	r.last = p.evidenceOf(ctx, action, w, answer)
	if now, err = p.readUntil(ctx, r.id, func(now wire.Observation) bool { return now.Outcome == wire.Absent }); now.Outcome != wire.Absent {
		return nil, cmp.Or(err, errors.New("the delete was applied, but the record can still be read"))
	}
	return r, nil
}

// recreate sends the undo of a delete, and tracks a record that comes back under a new id.
func (p *Probe) recreate(ctx context.Context, u undo, r *scratch, vars wire.Vars) (*write, wire.Observation, error) {
	w, err := p.render(&u.Operation, vars)
	if err != nil {
		return nil, wire.Observation{}, err
	}
	answer := p.send(ctx, w)
	switch {
	case answer.Outcome == wire.Unknown:
		p.reportLeftover("", Unknown, fmt.Sprintf("Request %s may have made %s again.", w.vars.RequestID, r.id))
	case answer.Outcome == wire.Applied && answer.Object != "" && answer.Object != r.id:
		made := r.made
		made.Object, made.Version = answer.Object, answer.Version
		p.records = append(p.records, &scratch{id: answer.Object, made: made, last: made})
		p.report.Records++
	}
	return w, answer, nil
}
