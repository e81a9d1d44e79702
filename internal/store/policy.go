package store

import (
	"context"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Policy returns the tenant's grants and suspensions as they are now.
func (s *Store) Policy(ctx context.Context, tenant wire.Tenant) (*access.Policy, error) {
	policy := &access.Policy{}
	var body []byte
	err := s.read(ctx, `SELECT revision, body FROM policies WHERE tenant = $1`, []any{string(tenant)}, []any{&policy.Revision, &body}, func() error {
		return decodeAs(policyFormat, body, policy)
	})
	return policy, err
}

const putPolicySQL = `
WITH stored AS (
    INSERT INTO policies AS old (tenant, revision, body) VALUES ($1, $6, $5)
    ON CONFLICT (tenant) DO UPDATE SET revision = excluded.revision, body = excluded.body WHERE old.revision = $4
    RETURNING true)
` + auditSQL

// PutPolicy stores a changed policy with the event that tells of it, or returns ErrStale.
func (s *Store) PutPolicy(ctx context.Context, tenant wire.Tenant, policy *access.Policy, e task.Event) error {
	stored, err := s.audited(ctx, putPolicySQL, tenant, e, policy.Revision, encodeAs(policyFormat, policy), nextRevision(policy.Revision))
	if err == nil && !stored {
		return ErrStale
	}
	return err
}
