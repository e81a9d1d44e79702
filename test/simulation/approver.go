package simulation

import (
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/task"
)

// What the connectors say of every approval.
const (
	approvers      = "finance"
	approvalExpiry = 20 * time.Second
	largeQty       = 5
)

// Only the first may approve. The second is the requester, with every group that it would otherwise take.
var (
	approver     = access.Identity{Tenant: tenant, Subject: "approver", Groups: []string{"staff", approvers}}
	selfApprover = access.Identity{Tenant: tenant, Subject: agent.Subject, Groups: approver.Groups}
)

// alertApprovers has people come to a request for approval: some who may not decide it, and some too late.
func (r *taskRun) alertApprovers(id task.HandoffID) {
	if r.schedule.Calm {
		return
	}
	if r.chance(25) {
		r.after(r.upTo(time.Second), func() { r.review(id, pick(r.rand, owner, selfApprover)) })
	}
	for again := r.chance(90); again; again = r.chance(30) {
		r.after(r.upTo(pick(r.rand, time.Second, time.Second, 4*time.Second, approvalExpiry+5*time.Second)), func() { r.review(id, approver) })
	}
}

// review reads a request for approval, and decides it a little later. Its record may change before that and after.
func (r *taskRun) review(id task.HandoffID, by access.Identity) {
	h := r.task().Handoffs[id]
	etag, object, shown := handoff.ETag(h), h.Object, review{pin: pin{object: h.Object}}
	if h.Current != nil {
		shown.version, shown.fields = h.Current.Version.Text, r.shownBy(h.Current)
	}
	if object != "" && r.chance(25) {
		r.after(r.upTo(time.Second), func() {
			r.count("an edit after an approver's review")
			if r.edit(object, pick(r.rand, racingEdits...)); r.chance(50) {
				r.refresh(id)
			}
		})
	}
	d := handoff.Request{Decision: task.Approve, Reason: "checked", Input: delivery.NoInput}
	if r.chance(15) {
		d.Decision = task.Reject
	}
	r.after(r.upTo(time.Second), func() {
		r.call(request{
			by: by, what: fmt.Sprintf("decides %s on %s: %v", d.Decision, id, shown.pin),
			rule: func(tx *task.Tx) (bool, error) {
				found, err := handoff.Find(tx.View, id)
				if err != nil {
					return false, err
				}
				if err := handoff.Check(tx.View, found, etag, d); err != nil {
					return false, err
				}
				return false, handoff.Decide(tx, found, d)
			},
			stored: func() { r.noteApproval(r.observed.controlled[h.Write], by, d.Decision, shown) },
		})
	})
}

func (r *taskRun) noteApproval(c *controlledAction, by access.Identity, d task.Decision, shown review) {
	switch r.count("decision " + string(d)); {
	case by.Subject == agent.Subject:
		r.fail(Consent, "its requester decides on %s", c.id)
	case !slices.Contains(by.Groups, approvers):
		r.fail(Consent, "%s, who is not in team %s, decides on %s", by.Subject, approvers, c.id)
	case c.approved != nil || c.rejected:
		r.fail(Consent, "one request for the approval of %s is decided twice", c.id)
	case d == task.Reject:
		c.rejected = true
	default:
		shown.at = r.now
		c.approved = &shown
	}
}
