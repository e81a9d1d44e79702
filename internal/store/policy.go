package store

import (
	"context"
	"slices"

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
    RETURNING true),
noticed AS (INSERT INTO notices (tenant, type, teams, body) SELECT $1, $7, $8, $9 FROM stored WHERE $7 <> '')
` + auditSQL

// PutPolicy stores a changed policy with the event that tells of it, or returns ErrStale. The notice may be zero.
func (s *Store) PutPolicy(ctx context.Context, tenant wire.Tenant, policy *access.Policy, e task.Event, notice task.Notice) error {
	f := policyFormat
	if !slices.ContainsFunc(policy.Grants, func(g access.Grant) bool { return !g.Plain() }) {
		f = 1
	}
	stored, err := s.audited(ctx, putPolicySQL, tenant, e, policy.Revision, encodeAs(f, policy), nextRevision(policy.Revision),
		string(notice.Type), strs(notice.Teams), text(notice))
	if err == nil && !stored {
		return ErrStale
	}
	return err
}
