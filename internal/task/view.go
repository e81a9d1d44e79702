package task

import (
	"strconv"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// View is what a rule reads: one task, and the environment at one instant. It has no method that changes the task,
// so a function that takes a View can neither commit nor start a call.
type View struct {
	Task *Task
	Env  *Env
}

// May reports whether the caller holds the permission on the system in this task.
func (v View) May(p access.Permission, system wire.SystemName) bool {
	return v.Env.Policy.Scope(v.Env.Actor, p).Covers(system, v.OwnedBy())
}

// MaySome reports whether the caller holds the permission on any of the task's systems.
func (v View) MaySome(p access.Permission) bool {
	return v.Env.Policy.Scope(v.Env.Actor, p).CoversSome(v.Task.Systems, v.Task.OwnedBy())
}

// MayAll reports whether the caller holds the permission on all of the task's systems.
func (v View) MayAll(p access.Permission) bool {
	return v.Env.Policy.Scope(v.Env.Actor, p).CoversAll(v.Task.Systems, v.Task.OwnedBy())
}

// MayAct reports whether the caller may make a write of the type in this task.
func (v View) MayAct(t wire.ActionType) bool { return v.Env.Policy.MayAct(v.Env.Actor, t, v.OwnedBy()) }

// OwnedBy returns the task's owner, or the caller if the task is yet to be made.
func (v View) OwnedBy() access.Owner {
	if v.Task.Exists() {
		return v.Task.OwnedBy()
	}
	return v.Env.Actor.AsOwner()
}

// Requester returns who a stored requester counts as now.
func (v View) Requester(r access.Requester) access.Identity {
	return r.Identity(v.Task.Tenant, v.Env.Now, v.Env.Settings.GroupsMaxAge)
}

// Team returns who owns the system's handoffs.
func (v View) Team(system wire.SystemName) wire.Team {
	if s, ok := v.Env.Connectors.System(v.Task.Tenant, system); ok {
		return s.Owner
	}
	for _, action := range v.Task.Actions {
		if action.System == system && action.Contract.Owner != "" {
			return action.Contract.Owner
		}
	}
	return wire.Team(system) // its connector is gone, and a handoff still needs an owner
}

// DeriveID returns the id of a write that the guard issues. No caller can guess it, and a database that is restored
// to an earlier time gives the same write the same id again, so that the system can dedupe it.
func (v View) DeriveID(prefix string, which ...string) wire.WriteID {
	const digits = 20
	digest := jsonvalue.Digest(append([]string{v.Task.Seed, prefix}, which...))[:digits]
	return wire.WriteID(prefix + "-" + strconv.FormatInt(v.Task.CreatedAt.UnixMilli(), 16) + "-" + digest) // the time keeps neighbours together in an index
}
