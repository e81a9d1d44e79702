package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/task"
)

// An earlier release stored plain hashes of requests, from which a short redacted value can be guessed. The migration lists
// the tasks that may have one in `unkeyed_tasks`.

// unkeyedWrites is also in that migration.
const unkeyedWrites = `tenant = $1 AND task = $2 AND NOT digest ^@ 'k'
    AND (strpos(body::text, '"redacted":true') > 0 OR strpos(body::text, '"mode":"report"') > 0 AND strpos(evidence::text, '[redacted]') > 0)`

// KeyDigests replaces those hashes by their keyed forms, and returns how many tasks must wait for another pass.
func (s *Store) KeyDigests(ctx context.Context) (left int, err error) {
	for after := (task.Key{}); ; {
		var key task.Key
		err := s.query(ctx, `SELECT tenant, task FROM unkeyed_tasks WHERE (tenant, task) > ($1, $2) ORDER BY tenant, task LIMIT 1`,
			[]any{string(after.Tenant), string(after.ID)}, []any{&key.Tenant, &key.ID}, nil)
		if err != nil || key.ID == "" {
			return left, err
		}
		if err := s.keyDigestsOf(ctx, key); errors.Is(err, errTaskBusy) {
			left++
		} else if err != nil {
			return left, classify(err)
		}
		after = key
	}
}

var errTaskBusy = errors.New("the task is in use")

// keyDigestsOf waits for no lock, so that it cannot deadlock with a group commit.
func (s *Store) keyDigestsOf(ctx context.Context, key task.Key) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	tenant, id := string(key.Tenant), string(key.ID)
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		var body []byte
		var header task.Header
		err := tx.QueryRow(ctx, `SELECT body FROM tasks WHERE tenant = $1 AND id = $2 FOR UPDATE SKIP LOCKED`, tenant, id).Scan(&body)
		if errors.Is(err, pgx.ErrNoRows) || err == nil && decodeAs(taskFormat, body, &header) != nil {
			return errTaskBusy
		} else if err != nil {
			return err
		}
		var ids, digests []string
		var write, digest string
		var due *time.Time
		rows, _ := tx.Query(ctx, `SELECT id, digest, due FROM writes WHERE `+unkeyedWrites, tenant, id) // ForEachRow reports the error
		_, err = pgx.ForEachRow(rows, []any{&write, &digest, &due}, func() error {
			if ids, digests = append(ids, write), append(digests, s.keys.Digest(digest)); due != nil {
				return errTaskBusy // a call in flight knows its write by the digest
			}
			return nil
		})
		if err != nil {
			return err
		}
		for request, digest := range header.Requests {
			if !datakey.Keyed(digest) {
				header.Requests[request] = s.keys.Digest(digest)
			}
		}
		// The header's new format keeps an earlier release from taking a replay for a reused key.
		_, err = tx.Exec(ctx, `
WITH t AS (UPDATE tasks SET previous = revision, revision = revision + 1, body = $3 WHERE tenant = $1 AND id = $2 AND state <> 'retired' RETURNING revision),
w AS (
    UPDATE writes w SET revision = t.revision, digest = n.digest, body = replace(w.body::text, '"' || w.digest || '"', '"' || n.digest || '"')::json
    FROM t, unnest($4::text[], $5::text[]) AS n (id, digest) WHERE w.tenant = $1 AND w.id = n.id)
DELETE FROM unkeyed_tasks WHERE tenant = $1 AND task = $2`, tenant, id, encodeAs(taskFormat, header), ids, digests)
		return err
	})
}
