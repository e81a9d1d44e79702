package service

import (
	"context"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service/erase"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// PreviewErasure says what erasing a record would remove.
func (s *Service) PreviewErasure(ctx context.Context, caller access.Identity, p model.PreviewErasureParams) (model.Erasure, error) {
	return s.erasing(ctx, caller, model.ErasureRequest{System: p.System, Object: p.Object, Kinds: p.Kinds, Actions: p.Actions}, erase.Eraser.Preview)
}

// EraseRecord removes a record's values from every task of the caller's tenant.
func (s *Service) EraseRecord(ctx context.Context, caller access.Identity, r model.ErasureRequest) (model.Erasure, error) {
	return s.erasing(ctx, caller, r, erase.Eraser.Erase)
}

func (s *Service) erasing(ctx context.Context, caller access.Identity, r model.ErasureRequest, run func(erase.Eraser, context.Context, model.ErasureRequest) (model.Erasure, error)) (out model.Erasure, err error) {
	permit := func(policy *access.Policy) error {
		if policy.Scope(caller, access.Erase).CoversEveryone(wire.SystemName(r.System)) {
			return nil
		}
		return refusal.New(refusal.Forbidden, "forbidden", "You have no erase permission on %q.", r.System).Try("Ask an administrator for a grant. No other permission includes it.")
	}
	policy, err := s.policy(ctx, caller)
	if err != nil {
		return out, err
	}
	if err = permit(policy); err == nil {
		out, err = run(erase.Eraser{Store: s.store, Connectors: s.engine.Connectors(), Caller: caller, Permit: permit}, ctx, r)
	}
	if refusal.Is(err, refusal.NotFound) { // it hides nothing from this caller, so it is no denial to audit
		return out, err
	}
	return out, s.toRefusal(ctx, caller, err)
}
