package store

import (
	"context"
	"fmt"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// One statement, so that the policy and every row come from one snapshot.
const loadSQL = `
WITH task AS (SELECT revision, body FROM tasks WHERE tenant = $1 AND id = $2),
     newer AS (SELECT FROM task WHERE revision > $3)
SELECT 'policy', revision, CASE WHEN revision <> $4 THEN body END, NULL::json FROM policies WHERE tenant = $1
UNION ALL SELECT 'task', revision, CASE WHEN EXISTS (TABLE newer) THEN body END, NULL FROM task
UNION ALL SELECT 'write', revision, body, evidence FROM writes
    WHERE EXISTS (TABLE newer) AND tenant = $1 AND task = $2 AND revision > $3 AND state <> 'retired'
UNION ALL SELECT 'handoff', revision, body, NULL FROM handoffs
    WHERE EXISTS (TABLE newer) AND tenant = $1 AND task = $2 AND revision > $3`

// Refresh brings t up to date, reading only the rows that are newer than it, and returns the tenant's policy:
// known itself if that is still current. After an error, t is not to be used.
func (s *Store) Refresh(ctx context.Context, t *task.Task, known *access.Policy) (*access.Policy, error) {
	var kind string
	var revision, stored int64
	var body, evidence []byte
	policy := &access.Policy{}
	if known.Revision == 0 {
		policy = known
	}
	err := s.read(ctx, loadSQL, []any{string(t.Tenant), string(t.ID), t.Revision, known.Revision}, []any{&kind, &revision, &body, &evidence}, func() error {
		switch {
		case kind == "policy" && body == nil:
			policy = known
		case kind == "policy":
			policy = &access.Policy{Revision: revision}
			return decodeAs(policyFormat, body, policy)
		case kind == "task" && body == nil:
			stored = revision
		case kind == "task":
			stored = revision
			return loadRow(t, kind, body, evidence)
		default:
			return loadRow(t, kind, body, evidence)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("load task: %w", err)
	case stored < t.Revision: // the database was restored to an earlier time
		*t = *task.New(t.Key)
		return s.Refresh(ctx, t, known)
	case stored > t.Revision:
		if t.Revision = stored; t.Retired {
			clear(t.Writes)
			clear(t.Handoffs)
		}
		t.Reindex()
	}
	return policy, nil
}

// loadRow puts a row of the tasks, writes or handoffs table into t.
func loadRow(t *task.Task, kind string, body, evidence []byte) error {
	switch kind {
	case "task":
		t.Header = task.Header{}
		return decodeAs(taskFormat, body, &t.Header)
	case "handoff":
		h := &task.Handoff{}
		err := decodeAs(taskFormat, body, h)
		t.Handoffs[h.ID] = h
		return err
	}
	w, err := decodeWrite(body, evidence)
	t.Writes[w.ID] = w
	return err
}

func decodeWrite(body, evidence []byte) (*task.Write, error) {
	w := &task.Write{}
	err := decodeAs(taskFormat, body, w, decodeWriteFormat1)
	if err == nil && evidence != nil {
		w.Evidence = &task.Evidence{}
		err = decodeAs(taskFormat, evidence, w.Evidence, decodeEvidenceFormat1)
	}
	return w, err
}

// TaskOfWrite returns the task that holds the action or intent, or "".
func (s *Store) TaskOfWrite(ctx context.Context, tenant wire.Tenant, id wire.WriteID) (task wire.TaskID, err error) {
	err = s.read(ctx, `SELECT task FROM writes WHERE tenant = $1 AND id = $2`, []any{string(tenant), string(id)}, []any{&task}, nil)
	return task, err
}

// TaskOfHandoff returns the task that holds the handoff, or "".
func (s *Store) TaskOfHandoff(ctx context.Context, tenant wire.Tenant, id task.HandoffID) (task wire.TaskID, err error) {
	err = s.read(ctx, `SELECT task FROM handoffs WHERE tenant = $1 AND id = $2`, []any{string(tenant), string(id)}, []any{&task}, nil)
	return task, err
}
