// Package access decides who may do what. Identity comes from a token; permission comes from a tenant's [Policy],
// which lives in the database so that it can be withdrawn while work waits. The package does no I/O: get a [Scope]
// from [Policy.Scope], and ask whether it covers a system in a task.
package access

import (
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/wire"
)

// Subject names a caller, by a claim of their token.
type Subject string

// Identity is a verified caller.
type Identity struct {
	Tenant  wire.Tenant
	Subject Subject
	Groups  []string
	// GroupsOmitted is set if the identity provider left the groups out of the token, because they are too many.
	GroupsOmitted bool
	// Claims are those of the token that the config opens to connectors.
	Claims wire.Fields
}

// Requester is an identity as stored with the work that it asked for.
type Requester struct {
	Subject Subject     `json:"subject"`
	Groups  []string    `json:"groups,omitempty"`
	Claims  wire.Fields `json:"claims,omitempty"`
	At      time.Time   `json:"at"`
}

// Stored returns the identity as it is stored with work requested at now.
func (id Identity) Stored(now time.Time) Requester {
	return Requester{Subject: id.Subject, Groups: id.Groups, Claims: id.Claims, At: now}
}

// Identity returns who the requester counts as at now. Groups older than maxAge no longer count,
// because the guard does not learn when somebody leaves one.
func (r Requester) Identity(tenant wire.Tenant, now time.Time, maxAge time.Duration) Identity {
	id := Identity{Tenant: tenant, Subject: r.Subject}
	if now.Sub(r.At) <= maxAge {
		id.Groups = r.Groups
	}
	return id
}

// Permission is one thing that a grant allows.
type Permission string

// The permissions.
const (
	Read       Permission = "read"
	Act        Permission = "act"
	Compensate Permission = "compensate"
	Resolve    Permission = "resolve"
)

// Reach says whose tasks a grant covers.
type Reach string

// The values of a grant's `tasks`.
const (
	OwnTasks Reach = "own"
	AnyTask  Reach = "any"
)

// AllSystems in a grant covers every system.
const AllSystems wire.SystemName = "*"

// GrantID names a grant in its tenant.
type GrantID string

// Grant gives permissions to `sub:NAME` or `group:NAME`.
type Grant struct {
	ID          GrantID           `json:"id"`
	Principal   string            `json:"principal"`
	Permissions []Permission      `json:"permissions"`
	Systems     []wire.SystemName `json:"systems"`
	Tasks       Reach             `json:"tasks"`
}

func (g Grant) gives(id Identity, p Permission) bool {
	if !slices.Contains(g.Permissions, p) {
		return false
	}
	kind, name, _ := strings.Cut(g.Principal, ":")
	return kind == "sub" && Subject(name) == id.Subject || kind == "group" && slices.Contains(id.Groups, name)
}

// Suspension takes every permission from a subject.
type Suspension struct {
	Subject Subject   `json:"subject"`
	Reason  string    `json:"reason"`
	By      Subject   `json:"by"`
	At      time.Time `json:"at"`
}

// Policy is a tenant's grants and suspensions at one revision. A commit that depends on it checks that
// the revision is still current.
type Policy struct {
	Revision    int64        `json:"-"`
	Grants      []Grant      `json:"grants"`
	Suspensions []Suspension `json:"suspensions"`
}

// Suspended reports whether the subject is suspended.
func (p *Policy) Suspended(s Subject) bool {
	return slices.ContainsFunc(p.Suspensions, func(x Suspension) bool { return x.Subject == s })
}

// Names reports whether a grant is to the subject itself.
func (p *Policy) Names(s Subject) bool {
	return slices.ContainsFunc(p.Grants, func(g Grant) bool { return g.Principal == "sub:"+string(s) })
}

// Scope returns where id holds the permission.
func (p *Policy) Scope(id Identity, permission Permission) Scope {
	scope := Scope{Subject: id.Subject}
	if p.Suspended(id.Subject) {
		return scope
	}
	for _, g := range p.Grants {
		if !g.gives(id, permission) {
			continue
		}
		scope.Own = append(scope.Own, g.Systems...)
		if g.Tasks == AnyTask {
			scope.Any = append(scope.Any, g.Systems...)
		}
	}
	return scope
}

// Scope is where one subject holds one permission.
type Scope struct {
	Subject Subject
	// Own lists the systems covered in the subject's own tasks, and Any those covered in everyone's.
	Own, Any []wire.SystemName
}

// Covers reports whether the scope includes the system in a task that taskOwner created.
func (s Scope) Covers(system wire.SystemName, taskOwner Subject) bool {
	systems := s.Any
	if taskOwner == s.Subject {
		systems = s.Own
	}
	return slices.Contains(systems, AllSystems) || slices.Contains(systems, system)
}

// CoversSome reports whether the scope includes at least one of the systems.
func (s Scope) CoversSome(systems []wire.SystemName, taskOwner Subject) bool {
	return slices.ContainsFunc(systems, func(name wire.SystemName) bool { return s.Covers(name, taskOwner) })
}

// CoversAll reports whether the scope includes every one of the systems.
func (s Scope) CoversAll(systems []wire.SystemName, taskOwner Subject) bool {
	return !slices.ContainsFunc(systems, func(name wire.SystemName) bool { return !s.Covers(name, taskOwner) })
}
