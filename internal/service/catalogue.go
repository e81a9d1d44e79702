package service

import (
	"context"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/wire"
)

// Catalogue is a snapshot of a tenant's systems and sagas and of the caller's permissions on them. It only decides what
// to offer: every request is authorized again.
type Catalogue struct {
	// Systems are all of the tenant's, whatever the caller may read.
	Systems []*connector.System
	// Sagas are those that the caller may start.
	Sagas []*sagafile.Definition

	scopes map[access.Permission]access.Scope
	policy *access.Policy
	caller access.Identity
}

// Catalogue returns the caller's catalogue under the current grants, connectors and sagas.
func (s *Service) Catalogue(ctx context.Context, caller access.Identity) (Catalogue, error) {
	policy, err := s.policy(ctx, caller)
	if err != nil {
		return Catalogue{}, err
	}
	connectors := s.engine.Connectors()
	c := Catalogue{
		Systems: slices.DeleteFunc(connectors.Systems(), func(system *connector.System) bool { return !system.Serves(caller.Tenant) }),
		scopes:  map[access.Permission]access.Scope{}, policy: policy, caller: caller,
	}
	for _, p := range []access.Permission{access.Read, access.Act, access.Compensate, access.Resolve} {
		c.scopes[p] = policy.Scope(caller, p)
	}
	unavailable := func(step *sagafile.Step) bool {
		for ; step != nil; step = step.Otherwise {
			if action, ok := connectors.Action(caller.Tenant, step.Type); !ok || !c.MayAct(action) {
				return true
			}
		}
		return false
	}
	for _, saga := range s.sagas().All() {
		if !slices.ContainsFunc(saga.Steps, unavailable) {
			c.Sagas = append(c.Sagas, saga)
		}
	}
	return c, nil
}

// May reports whether the caller has the permission on the system, and also `read`, which every permission requires.
func (c Catalogue) May(p access.Permission, system wire.SystemName) bool {
	return c.scopes[p].CoversOwn(system) && c.scopes[access.Read].CoversOwn(system)
}

// MayAct reports whether the caller may execute the action.
func (c Catalogue) MayAct(a *connector.Action) bool {
	return c.May(access.Act, a.System.Name) && c.policy.MayAct(c.caller, a.Type, c.caller.AsOwner())
}

// MaySome reports whether May holds for any of the tenant's systems.
func (c Catalogue) MaySome(p access.Permission) bool {
	return slices.ContainsFunc(c.Systems, func(system *connector.System) bool { return c.May(p, system.Name) })
}

// Deny records that the caller asked for something that it may not have or that is not there, and returns the refusal.
func (s *Service) Deny(ctx context.Context, caller access.Identity, refused *refusal.Error) error {
	return s.toRefusal(ctx, caller, refused)
}
