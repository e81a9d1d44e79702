package store

import (
	"context"
	"errors"
	"fmt"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
)

// UnreadableError means that a task's rows cannot be decoded, or do not make a whole task.
type UnreadableError struct {
	Task  task.Key
	Cause error
}

func (e *UnreadableError) Error() string {
	return fmt.Sprintf("task %q cannot be read: %v", e.Task.ID, e.Cause)
}

func (e *UnreadableError) Unwrap() error { return e.Cause }

// AsDamaged returns the UnreadableError in err, unless it only means that a newer release has written the task.
func AsDamaged(err error) (*UnreadableError, bool) {
	if errors.Is(err, ErrNewerFormat) {
		return nil, false
	}
	return errors.AsType[*UnreadableError](err)
}

// checksumMask keeps the sum of a task's row revisions from overflowing.
const checksumMask = 1<<40 - 1

// evidenceColumns gives the evidence if it is small, and else its outline.
const evidenceColumns = `CASE WHEN evidence_outline IS NULL THEN evidence END, evidence_outline`

// loadSQL is one statement, so that the policy and every row come from one snapshot. The checksum covers the rows that
// it leaves out too.
const loadSQL = `
WITH task AS (SELECT revision, body FROM tasks WHERE tenant = $1 AND id = $2),
     newer AS (SELECT FROM task WHERE revision > $3)
SELECT 'policy', revision, CASE WHEN revision <> $4 THEN body END, NULL::json, NULL::json FROM policies WHERE tenant = $1
UNION ALL SELECT 'task', revision, CASE WHEN EXISTS (TABLE newer) THEN body END, NULL, NULL FROM task
UNION ALL SELECT 'write', revision, body, ` + evidenceColumns + ` FROM writes
    WHERE EXISTS (TABLE newer) AND tenant = $1 AND task = $2 AND revision > $3 AND state <> 'retired'
UNION ALL SELECT 'handoff', revision, body, NULL, NULL FROM handoffs
    WHERE EXISTS (TABLE newer) AND tenant = $1 AND task = $2 AND revision > $3
UNION ALL SELECT 'checksum', (
    SELECT coalesce(sum(revision & $5), 0)::bigint FROM (
        SELECT revision FROM writes WHERE tenant = $1 AND task = $2 AND state <> 'retired'
        UNION ALL SELECT revision FROM handoffs WHERE tenant = $1 AND task = $2) every), NULL, NULL, NULL FROM newer WHERE $3 > 0
UNION ALL SELECT 'server', 0, NULL, NULL, NULL WHERE pg_postmaster_start_time() <> $6`

// Refresh brings t up to date, reading only the rows that are newer than it, and returns the tenant's policy:
// known itself if that is still current. After an error, t is not to be used.
func (s *Store) Refresh(ctx context.Context, t *task.Task, known *access.Policy) (*access.Policy, error) {
	var kind string
	var revision, stored, checksum int64
	var body, evidence, outline []byte
	policy := &access.Policy{}
	if known.Revision == 0 {
		policy = known
	}
	args := []any{string(t.Tenant), string(t.ID), t.Revision, known.Revision, checksumMask, nullable(s.knownServer())}
	switched := false
	err := s.read(ctx, loadSQL, args, []any{&kind, &revision, &body, &evidence, &outline}, func() error {
		switch {
		case kind == "policy" && body == nil:
			policy = known
		case kind == "policy":
			policy = &access.Policy{Revision: revision}
			return decodeAs(policyFormat, body, policy)
		case kind == "server":
			switched = true
		case kind == "checksum":
			checksum = revision
		case kind == "task" && body == nil:
			stored = revision
		case kind == "task":
			stored = revision
			fallthrough
		default:
			return s.loadRow(t, kind, revision, body, evidence, outline)
		}
		return nil
	})
	if err == nil && switched {
		err = s.adoptServer(ctx, s.Now())
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("load task: %w", err)
	case stored == t.Revision:
		return policy, nil
	case stored < t.Revision:
		s.rollbacks.lost(t.UpdatedAt)
		fallthrough
	case t.Revision > 0 && checksum != checksumOf(t): // what was in memory is not how the task came to be as it is
		*t = *task.New(t.Key)
		return s.Refresh(ctx, t, known)
	}
	t.Revision = stored
	if err := s.resolveAll(ctx, t); err != nil {
		return nil, fmt.Errorf("load task: %w", err)
	}
	return policy, index(t)
}

func (s *Store) resolveAll(ctx context.Context, t *task.Task) error {
	for _, w := range t.Writes {
		if err := s.resolve(ctx, t.Key, &w.Contract.Answers); err != nil {
			return err
		}
	}
	if t.Saga == nil {
		return nil
	}
	return s.resolve(ctx, t.Key, &t.Saga.Definition)
}

func checksumOf(t *task.Task) (sum int64) {
	for _, w := range t.Writes {
		sum += w.Row.Revision & checksumMask
	}
	for _, h := range t.Handoffs {
		sum += h.Row.Revision & checksumMask
	}
	return sum
}

// index makes a task of the rows that were loaded.
func index(t *task.Task) error {
	if err := t.Check(); err != nil {
		return &UnreadableError{Task: t.Key, Cause: err}
	}
	t.Bytes = t.HeaderBytes
	for _, w := range t.Writes {
		t.Bytes += w.Row.Size()
	}
	for _, h := range t.Handoffs {
		t.Bytes += h.Row.Size()
	}
	t.Reindex()
	return nil
}

// loadRow puts a row of the tasks, writes or handoffs table into t.
func (s *Store) loadRow(t *task.Task, kind string, revision int64, body, evidence, outline []byte) (err error) {
	row := task.Row{Revision: revision, Bytes: len(body)}
	switch kind {
	case "task":
		t.Header, t.HeaderBytes = task.Header{}, row.Bytes
		err = decodeAs(taskFormat, body, &t.Header)
	case "handoff":
		h := &task.Handoff{Row: row}
		err = decodeAs(taskFormat, body, h)
		t.Handoffs[h.ID] = h
	default:
		var w *task.Write
		w, err = s.loadWrite(t.Key, revision, body, evidence, outline)
		t.Writes[w.ID] = w
	}
	if err != nil {
		return &UnreadableError{Task: t.Key, Cause: fmt.Errorf("a row of its %ss does not decode: %w", kind, err)}
	}
	return nil
}

// loadWrite decodes a write with evidenceColumns.
func (s *Store) loadWrite(key task.Key, revision int64, body, evidence, outline []byte) (*task.Write, error) {
	evidenceBytes := len(evidence)
	if outline != nil {
		evidence, evidenceBytes = outline, outlined
	}
	w, err := decodeWrite(body, evidence)
	if w.Row.Revision = revision; err == nil {
		s.outline(key, w, len(body), evidenceBytes)
	}
	return w, err
}

func decodeWrite(body, evidence []byte) (*task.Write, error) {
	w := &task.Write{}
	err := decodeAs(taskFormat, body, w, decodeWriteFormat1)
	if err == nil && evidence != nil {
		w.Evidence, err = decodeEvidence(evidence)
	}
	return w, err
}
