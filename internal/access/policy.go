package access

import (
	"slices"
	"time"

	"example.com/guard/internal/wire"
)

// Suspension takes every permission from a subject.
type Suspension struct {
	Subject Subject   `json:"subject"`
	Reason  string    `json:"reason"`
	By      Subject   `json:"by"`
	At      time.Time `json:"at"`
}

// ByGuard stands for the guard itself, as when a limit suspends a subject.
const ByGuard Subject = "guard"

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

// MayAct reports whether id may make a write of the type in the owner's task.
func (p *Policy) MayAct(id Identity, t wire.ActionType, owner Owner) bool {
	return !p.Suspended(id.Subject) && slices.ContainsFunc(p.Grants, func(g Grant) bool { return g.Allows(id, t) && g.reaches(id.Subject, owner) })
}

// UndoGrace returns for how long id may undo its own completed work in the system.
func (p *Policy) UndoGrace(id Identity, system wire.SystemName) (longest time.Duration) {
	for _, g := range p.Grants {
		if g.gives(id, Compensate) && includes(g.Systems, system) {
			longest = max(longest, g.UndoGrace.Length)
		}
	}
	return longest
}

// Scope returns where id holds the permission. For Act that is where it may make some kind of write: see MayAct.
func (p *Policy) Scope(id Identity, permission Permission) Scope {
	scope := Scope{Subject: id.Subject}
	if p.Suspended(id.Subject) {
		return scope
	}
	for _, g := range p.Grants {
		if !g.gives(id, permission) {
			continue
		}
		switch scope.Own = append(scope.Own, g.Systems...); g.Tasks {
		case AnyTask:
			scope.Any = append(scope.Any, g.Systems...)
		case GroupTasks:
			scope.Groups = append(scope.Groups, GroupScope{g.Group(), g.Systems})
		case OwnTasks:
		}
	}
	return scope
}

// Scope is where one subject holds one permission.
type Scope struct {
	Subject Subject
	// Own lists the systems covered in the subject's own tasks, and Any those covered in everyone's.
	Own, Any []wire.SystemName
	Groups   []GroupScope
}

// GroupScope lists the systems covered in the tasks of a group's members.
type GroupScope struct {
	Group   string
	Systems []wire.SystemName
}

// Covers reports whether the scope includes the system in the owner's task.
func (s Scope) Covers(system wire.SystemName, owner Owner) bool {
	if owner.Subject == s.Subject {
		return s.CoversOwn(system)
	}
	return includes(s.Any, system) || slices.ContainsFunc(s.Groups, func(g GroupScope) bool {
		return includes(g.Systems, system) && slices.Contains(owner.Groups, g.Group)
	})
}

// CoversOwn reports whether the scope includes the system in the subject's own tasks.
func (s Scope) CoversOwn(system wire.SystemName) bool { return includes(s.Own, system) }

// CoversEveryone reports whether the scope includes the system in everybody's tasks.
func (s Scope) CoversEveryone(system wire.SystemName) bool { return includes(s.Any, system) }

// CoversSome reports whether the scope includes at least one of the systems.
func (s Scope) CoversSome(systems []wire.SystemName, owner Owner) bool {
	return slices.ContainsFunc(systems, func(name wire.SystemName) bool { return s.Covers(name, owner) })
}

// CoversAll reports whether the scope includes every one of the systems.
func (s Scope) CoversAll(systems []wire.SystemName, owner Owner) bool {
	return !slices.ContainsFunc(systems, func(name wire.SystemName) bool { return !s.Covers(name, owner) })
}

// On returns the part of the scope that is about one system.
func (s Scope) On(system wire.SystemName) Scope {
	only := func(systems []wire.SystemName) []wire.SystemName {
		if includes(systems, system) {
			return []wire.SystemName{system}
		}
		return nil
	}
	on := Scope{Subject: s.Subject, Own: only(s.Own), Any: only(s.Any)}
	for _, g := range s.Groups {
		on.Groups = append(on.Groups, GroupScope{g.Group, only(g.Systems)})
	}
	return on
}
