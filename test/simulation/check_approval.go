package simulation

import "example.com/guard/internal/wire"

// checkConsent requires a live approval for a send, and that an update goes to the record as its approver saw it.
func (r *taskRun) checkConsent(c *controlledAction, w write, system wire.SystemName) {
	if !c.needsApproval {
		return
	}
	read, traits := r.observed.lastRead[w.ID], traitsOf[system]
	switch r.count("an approved send"); {
	case c.approved == nil:
		r.fail(Consent, "%s is sent, and nobody has approved that", w.ID)
	case r.now.Sub(c.askedAt) >= approvalExpiry:
		r.fail(Consent, "%s is sent %s after its approval was asked for", w.ID, r.now.Sub(c.askedAt))
	case !w.Op.updates():
	case w.Object != c.approved.object || w.Version != c.approved.version:
		r.fail(Consent, "%s goes to %s at %q, but the approver saw %v", w.ID, w.Object, w.Version, c.approved.pin)
	case (traits.versioning != exact || traits.hasLines) && c.approved.fields.onto(values{}).differences(read.legible())&^linesUnless(traits.hasLines) != 0:
		r.fail(Consent, "%s follows a read of %v, but the approver saw %v", w.ID, read.item, c.approved.fields)
	case read.at.Before(c.approved.at):
		r.fail(Consent, "%s follows no read since it was approved", w.ID)
	}
}

func linesUnless(shown bool) fieldSet {
	if shown {
		return 0
	}
	return 1 << lines
}
