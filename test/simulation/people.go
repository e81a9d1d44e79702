package simulation

import (
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// The agent has grants of its own. A lead asks for undos and an owner decides handoffs, both through a group.
var (
	agent = access.Identity{Tenant: tenant, Subject: "agent"}
	lead  = access.Identity{Tenant: tenant, Subject: "lead", Groups: []string{"staff"}}
	owner = access.Identity{Tenant: tenant, Subject: "owner", Groups: []string{"staff"}}

	agentsPermissions = []access.Permission{access.Read, access.Act, access.Compensate}
	fullPolicy        = policyWithout(nil)
)

// revocation takes one permission on one system from the agent, or with neither suspends the subject.
type revocation struct {
	subject    access.Subject
	permission access.Permission
	system     wire.SystemName
}

// grants are the revocations in force, which the checkers read, and the policy made of them, which the rules read.
type grants struct {
	revoked []revocation
	policy  *access.Policy
}

func policyWithout(revoked []revocation) *access.Policy {
	p := &access.Policy{Grants: []access.Grant{{
		Principal: "group:staff", Systems: []wire.SystemName{access.AllSystems}, Tasks: access.AnyTask,
		Permissions: []access.Permission{access.Read, access.Compensate, access.Resolve},
	}}}
	for _, permission := range agentsPermissions {
		left := slices.DeleteFunc(slices.Clone(systems), func(system wire.SystemName) bool {
			return slices.Contains(revoked, revocation{agent.Subject, permission, system})
		})
		p.Grants = append(p.Grants, access.Grant{Principal: "sub:agent", Permissions: []access.Permission{permission}, Systems: left, Tasks: access.OwnTasks})
	}
	for _, x := range revoked {
		if x.system == "" {
			p.Suspensions = append(p.Suspensions, access.Suspension{Subject: x.subject})
		}
	}
	return p
}

func (g *grants) set(revoked []revocation) { g.revoked, g.policy = revoked, policyWithout(revoked) }

func (g *grants) allow(subject access.Subject, p access.Permission, system wire.SystemName) bool {
	return !slices.Contains(g.revoked, revocation{subject: subject}) && !slices.Contains(g.revoked, revocation{subject, p, system}) &&
		(subject != agent.Subject || p != access.Resolve)
}

// revoke withdraws something for a while.
func (r *run) revoke() {
	x := revocation{agent.Subject, pick(r.rand, access.Read, access.Act, access.Compensate, access.Compensate), pick(r.rand, r.schedule.systems()...)}
	if r.chance(30) {
		x = revocation{subject: pick(r.rand, agent, agent, lead, owner).Subject}
	}
	r.tracef("revoked: %v", x)
	r.grants.set(append(r.grants.revoked, x))
	r.after(r.upTo(time.Minute), func() {
		r.tracef("restored: %v", x)
		r.grants.set(slices.DeleteFunc(r.grants.revoked, func(y revocation) bool { return y == x }))
	})
}
