package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// checkCreate makes two records before any is changed, to be sure that each create gives one of its own.
func (p *Probe) checkCreate(ctx context.Context) {
	fail := func(c Check) { p.halt = errNoRecord; p.note(p.create.Name, Write, c) }
	w, err := p.creation(ctx)
	if err != nil {
		fail(notRun(err))
		return
	}
	before := p.lookBefore(ctx, w)
	if before.Outcome == wire.Applied {
		fail(found(Failed, "the lookup finds a write that was never sent, so the record may be someone else's; make it check request.uuid, or put %s in the input", Unique))
		return
	}
	answer := p.send(ctx, w)
	if _, err = p.adopt(ctx, w, answer); err == nil {
		_, err = p.newRecord(ctx)
	}
	if err != nil {
		fail(notRun(err))
		return
	}
	p.note(p.create.Name, Write, found(Passed, "it made %s", cmp.Or(answer.Object, "a record with no id")))
	p.checkEvidence(p.create, answer)
	p.account(ctx, p.create.Name, w, before, answer)
}

// checkEdit tries the update once, and gives it up if it does not work.
func (p *Probe) checkEdit(ctx context.Context) {
	if p.edit == nil {
		return
	}
	if err := p.tryEdit(ctx); err != nil {
		p.note(p.edit.Name, Write, notRun(err))
		p.edit, p.noEdit = nil, fmt.Errorf("%s could not edit a record", p.edit.Name)
	}
}

func (p *Probe) tryEdit(ctx context.Context) error {
	if p.halt != nil {
		return p.halt
	}
	r := p.records[0]
	if err := p.settleInputs(r); err != nil {
		return err
	}
	w, err := p.nextEdit(ctx, r, nil)
	if err != nil {
		return err
	}
	before := p.lookBefore(ctx, w)
	answer := p.send(ctx, w)
	if err := r.edited(w, answer); err != nil {
		return err
	}
	p.note(p.edit.Name, Write, found(Passed, "it changed %s", r.id))
	p.checkEvidence(p.edit.Action, answer)
	p.account(ctx, p.edit.Name, w, before, answer)
	return nil
}

func (p *Probe) checkEvidence(action *connector.Action, answer wire.Observation) {
	switch {
	case !slices.ContainsFunc(action.Compensations, func(c *connector.Compensation) bool { return c.UsesVersion }):
	case answer.Version.IsZero():
		p.note(action.Name, VersionGiven, found(Failed, "every undo would wait for an owner. %s", clause(answer.NoVersion)))
	default:
		p.note(action.Name, VersionGiven, found(Passed, "the write's own answer gave %s", answer.Version.Text))
	}
}

func (p *Probe) lookBefore(ctx context.Context, w *write) wire.Observation {
	if w.op.Lookup == nil {
		return wire.Observation{}
	}
	return patiently(ctx, w.op, func(ctx context.Context) wire.Observation { return p.client.Lookup(ctx, w.op, w.op.Lookup, w.vars) },
		func(seen wire.Observation) bool {
			return seen.Outcome != wire.Retry || seen.Receipt == nil && !seen.Throttled
		})
}

// account checks the two ways in which the guard would recover an applied write whose answer was lost.
func (p *Probe) account(ctx context.Context, subject string, w *write, before, answer wire.Observation) {
	p.note(subject, Lookup, p.checkLookup(ctx, w, before, answer))
	p.note(subject, RepeatedKey, p.checkRepeat(ctx, w, answer))
}

func (p *Probe) checkLookup(ctx context.Context, w *write, before, answer wire.Observation) Check {
	if w.op.Lookup == nil {
		return found(NotNeeded, "it has no lookup, so a lost answer may go to a person")
	}
	if definite(before) {
		return found(Failed, "before the write was sent, the lookup already said %s", said(before))
	}
	switch after := p.await(ctx, w); {
	case after.Outcome != wire.Applied && (ctx.Err() != nil || after.Outcome == wire.Retry):
		return notRun(fmt.Errorf("the lookup was %s", said(after)))
	case after.Outcome != wire.Applied:
		return found(Failed, "after the write, the lookup said %s", said(after))
	case after.Object != answer.Object && after.Object != w.vars.Object && answer.Object != "":
		return found(Failed, "the write's answer named %s, but the lookup names %s", answer.Object, after.Object)
	case !after.Version.IsZero() && !answer.Version.IsZero() && after.Version != answer.Version:
		return found(Failed, "the write's answer gave version %s, but the lookup gives %s", answer.Version.Text, after.Version.Text)
	case before.Outcome != wire.Absent:
		return found(Failed, "before the write was sent, the lookup said %s, where `absent` is right", said(before))
	}
	return found(Passed, "absent before the write, and found after it")
}

func (p *Probe) checkRepeat(ctx context.Context, w *write, answer wire.Observation) Check {
	if w.op.DedupeWindow == 0 {
		return found(NotNeeded, "it has no dedupe_window, so the guard never repeats it")
	}
	id, creates := cmp.Or(w.vars.Object, answer.Object), w.op == &p.create.Operation
	before, unread := p.read(ctx, id, false)
	again := p.send(ctx, w)
	if again.Outcome == wire.Applied && again.Object != answer.Object {
		if creates {
			p.keep(w, again)
		}
		return found(Failed, "the same request made %s and then %s; remove dedupe_window, or send the key that the system expects", answer.Object, again.Object)
	}
	after, err := p.read(ctx, id, false)
	switch err = cmp.Or(unread, err); {
	case err == nil && !p.same(before, after):
		return found(Failed, "the same request changed the record a second time; remove dedupe_window, or send the key that the system expects")
	case !definite(again):
		if creates && again.Outcome == wire.Unknown {
			p.leave("", Unknown, fmt.Sprintf("The repeat of request %s may have made a second record.", w.vars.RequestID))
		}
		return notRun(fmt.Errorf("the repeat was %s", said(again)))
	case err != nil && again.Outcome == wire.Applied && (!creates || id == ""):
		return notRun(err)
	}
	return found(Passed, "the repeat was answered as %s, and had no effect", again.Outcome)
}
