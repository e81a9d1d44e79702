package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

func (p *Probe) versionsName() string {
	if p.create.Object == nil {
		return "versions"
	}
	return p.create.Object.Name + " versions"
}

// checkVersions finds out whether a version can stand for more than one write.
func (p *Probe) checkVersions(ctx context.Context, undos []undo) {
	undos = slices.DeleteFunc(slices.Clone(undos), func(u undo) bool { return !u.dependsOnVersion() })
	if len(undos) == 0 {
		return
	}
	quick := p.checkQuickWrites(ctx)
	p.coarseVersion = quick.atMost != "" || slices.ContainsFunc(undos, func(u undo) bool { return u.Guarantee == connector.GuaranteeCoarse })
	p.addCheck(p.versionsName(), QuickWrites, quick, undos...)
	p.addCheck(p.versionsName(), EditAndRevert, p.checkRevert(ctx), undos...)
}

const quickWrites = 4

func (p *Probe) checkQuickWrites(ctx context.Context) Check {
	if p.stopErr != nil {
		return notRun(p.stopErr)
	}
	if first, second := p.records[0].made.Version, p.records[1].made.Version; wholeSeconds(first) && wholeSeconds(second) {
		return weakness(connector.GuaranteeCoarse, "the version is a time in whole seconds, such as %s", first.Text)
	}
	if p.edit == nil {
		return notRun(p.noEdit)
	}
	r, err := p.newRecord(ctx)
	if err != nil {
		return notRun(err)
	}
	var previous wire.Version
	closest, last := time.Hour, time.Now()
	for i := 0; ; i++ {
		now, err := p.read(ctx, r.id, true)
		switch {
		case err != nil:
			return notRun(err)
		case now.Version.Same(previous):
			return weakness(connector.GuaranteeCoarse, "two writes in a row gave the same version, %s", previous.Text)
		case i < quickWrites:
		case closest >= time.Second:
			return notRun(errors.New("no two writes came within a second of each other"))
		default:
			return newCheck(Passed, "%d writes, as little as %s apart, each gave a new version", quickWrites+1, closest.Round(100*time.Microsecond))
		}
		w, err := p.buildEdit(r, now, nil)
		if err == nil {
			err = p.edited(ctx, r, w, p.send(ctx, w))
		}
		if err != nil {
			return notRun(err)
		}
		previous, closest, last = now.Version, min(closest, time.Since(last)), time.Now()
	}
}

func (p *Probe) checkRevert(ctx context.Context) Check {
	if p.edit == nil {
		return p.checkRecreate(ctx)
	}
	first, last, err := p.editAndRevert(ctx)
	switch {
	case err != nil:
		return notRun(err)
	case first.Same(last):
		return weakness(connector.GuaranteeContent, "an edit that was reverted brought back version %s", first.Text)
	}
	return newCheck(Passed, "an edit that was reverted left a new version")
}

// editAndRevert writes one value, another, and the first again, and returns the versions of the first and the last.
func (p *Probe) editAndRevert(ctx context.Context) (first, last wire.Version, err error) {
	r, err := p.newRecord(ctx)
	if err != nil {
		return first, last, err
	}
	var writes [2]*write
	for i := range writes {
		if writes[i], err = p.nextEdit(ctx, r, nil); err == nil {
			err = p.edited(ctx, r, writes[i], p.send(ctx, writes[i]))
		}
		if err != nil {
			return first, last, err
		}
	}
	first = writes[1].vars.Version
	// The first edit's id goes with it again, or a marker made from a new id would change a hash. A system that
	// remembers ids does nothing then, and gets a new one.
	for _, original := range []*write{writes[0], nil} {
		before, err := p.read(ctx, r.id, true)
		if err != nil {
			return first, last, err
		}
		w, err := p.buildEdit(r, before, original)
		if err != nil {
			return first, last, err
		}
		p.send(ctx, w)
		if after, err := p.read(ctx, r.id, true); err != nil || !p.same(before, after) {
			return first, after.Version, err
		}
	}
	return first, last, fmt.Errorf("%s did not revert the edit", p.edit.Name)
}

// checkRecreate is all that a connector with no update allows: delete a record and make it again, byte for byte.
// It can show a hash, but cannot rule one out.
func (p *Probe) checkRecreate(ctx context.Context) Check {
	if p.stopErr != nil {
		return notRun(p.stopErr)
	}
	if p.coarseVersion || p.records[0].made.Version == p.records[1].made.Version { // a clock or a counter would come back too
		return notRun(p.noEdit)
	}
	w, err := p.buildCreate(ctx)
	if err != nil {
		return notRun(err)
	}
	r, err := p.acceptCreate(ctx, w, p.send(ctx, w))
	if err != nil {
		return notRun(err)
	}
	now, _ := p.read(ctx, r.id, false)
	r.undone = p.undoCreate(ctx, r, now) == nil
	if now, _ = p.read(ctx, r.id, false); now.Outcome != wire.Absent {
		return notRun(p.noEdit)
	}
	switch again := p.send(ctx, w); {
	case again.Outcome == wire.Unknown:
		p.recoverLostCreate(ctx, w, again)
	case again.Outcome != wire.Applied:
	case again.Object != r.id:
		p.track(ctx, w, again)
	default:
		r.undone = false
		if now, _ = p.read(ctx, r.id, false); now.Version.Same(r.made.Version) {
			return weakness(connector.GuaranteeContent, "a record that was deleted and made again got its old version, %s", now.Version.Text)
		}
	}
	return notRun(p.noEdit)
}
