package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

func (s *Service) showGrant(tenant wire.Tenant, g access.Grant) model.Grant {
	out := view.Grant(g)
	out.Warnings = s.grantWarnings(tenant, g)
	return out
}

// ListGrants returns all of the tenant's grants.
func (s *Service) ListGrants(ctx context.Context, caller access.Identity) (model.GrantList, error) {
	out := model.GrantList{Items: []model.Grant{}}
	policy, err := s.adminPolicy(ctx, caller)
	if err != nil {
		return out, err
	}
	for _, g := range policy.Grants {
		out.Items = append(out.Items, s.showGrant(caller.Tenant, g))
	}
	return out, nil
}

func grantIndex(policy *access.Policy, id string) int {
	return slices.IndexFunc(policy.Grants, func(g access.Grant) bool { return string(g.ID) == id })
}

// GetGrant returns a grant.
func (s *Service) GetGrant(ctx context.Context, caller access.Identity, id string) (model.Grant, error) {
	policy, err := s.adminPolicy(ctx, caller)
	if err != nil {
		return model.Grant{}, err
	}
	i := grantIndex(policy, id)
	if i < 0 {
		return model.Grant{}, refusal.Missing("grant", id)
	}
	return s.showGrant(caller.Tenant, policy.Grants[i]), nil
}

// PutGrant creates or replaces a grant.
func (s *Service) PutGrant(ctx context.Context, caller access.Identity, id string, r model.Grant) (model.Grant, error) {
	if err := firstError(s.checkID("id", id), checkName("principal", r.Principal), checkName("systems", r.Systems...)); err != nil {
		return r, err
	}
	if r.ID != "" && r.ID != id {
		return r, refusal.Field("id", "The body's id differs from the path's.")
	}
	g, err := grantOf(access.GrantID(id), r)
	if err != nil {
		return r, err
	}
	return s.showGrant(caller.Tenant, g), s.editPolicy(ctx, caller, func(policy *access.Policy) (task.Event, error) {
		if i := grantIndex(policy, id); i >= 0 {
			policy.Grants[i] = g
		} else {
			policy.Grants = append(policy.Grants, g)
		}
		return task.Event{Type: task.EventGrantPut, Reason: describeGrant(g)}, nil
	})
}

func describeGrant(g access.Grant) string {
	text := fmt.Sprintf("Grant %q gives %s %s on %s in %s tasks.", g.ID, g.Principal, g.Permissions, g.Systems, g.Tasks)
	if len(g.Actions) > 0 {
		text += fmt.Sprintf(" It may act only as %s.", g.Actions)
	}
	for _, l := range g.Limits {
		text += fmt.Sprintf(" It limits %s to %s in %s.", cmp.Or(l.Sum, "writes"), l.Max, l.Per.Text)
	}
	if g.OnExceed == access.Suspend {
		text += " Going over a limit suspends."
	}
	if g.UndoGrace.Length > 0 {
		text += fmt.Sprintf(" A completed task may be undone for %s.", g.UndoGrace.Text)
	}
	return text
}

// DeleteGrant withdraws a grant. An unknown id is an error, so that a typo is not mistaken for a withdrawal.
func (s *Service) DeleteGrant(ctx context.Context, caller access.Identity, id string) error {
	if err := checkName("id", id); err != nil {
		return err
	}
	return s.editPolicy(ctx, caller, func(policy *access.Policy) (task.Event, error) {
		i := grantIndex(policy, id)
		if i < 0 {
			return task.Event{}, refusal.Missing("grant", id)
		}
		policy.Grants = slices.Delete(policy.Grants, i, i+1)
		return task.Event{Type: task.EventGrantDeleted, Reason: fmt.Sprintf("Grant %q was withdrawn.", id)}, nil
	})
}
