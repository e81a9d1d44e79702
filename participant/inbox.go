package participant

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// claimID waits for any open transaction that has claimed the same id, so duplicates get the first answer.
	claimID = `INSERT INTO guard_inbox (system, tenant, id, digest, status) VALUES ($1, $2, $3, $4, 0) ON CONFLICT DO NOTHING`

	storeAnswer = `UPDATE guard_inbox SET status = $4, headers = $5, body = $6 WHERE system = $1 AND tenant = $2 AND id = $3`
	findAnswer  = `SELECT digest, status, headers, body FROM guard_inbox WHERE system = $1 AND tenant = $2 AND id = $3`
)

// write runs the handler unless the id has an answer already. Claim, effect, answer and result commit together.
func (s *Service) write(ctx context.Context, r *Request, handle Handler) (reply, error) {
	delivered := deliveryOf(ctx)
	if delivered != nil && delivered.query {
		return reply{}, Refuse(http.StatusMethodNotAllowed, "not_a_query", "Send a write as a command, not as a query.")
	}
	if err := checkID(r.ID); err != nil {
		return reply{}, err
	}
	tx, claimed, err := s.claim(ctx, r.Tenant, r.ID, r.digest())
	if err != nil {
		return reply{}, err
	}
	defer rollBack(ctx, tx)

	var answer reply
	if claimed {
		answer, err = s.apply(ctx, tx, r, handle)
	} else {
		answer, err = s.replay(ctx, tx, r)
	}
	if err != nil || !answer.remembered() {
		return answer, err
	}
	var result *outgoing
	if delivered != nil {
		if result, err = s.enqueue(ctx, tx, delivered.command, answer); err != nil {
			return reply{}, err
		}
	}
	if err := tx.Commit(ctx); err != nil {
		return reply{}, fmt.Errorf("commit: %w", err)
	}
	if delivered != nil {
		delivered.result.Store(result)
	}
	return answer, nil
}

// claim opens a transaction, and reports whether it is the first for the id.
func (s *Service) claim(ctx context.Context, tenant, id string, digest []byte) (pgx.Tx, bool, error) {
	// Set explicitly, because a transaction that waited for the claim must then see the committed row.
	tx, err := s.pool.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return nil, false, errors.Join(errUnavailable, err)
	}
	tag, err := tx.Exec(ctx, claimID, s.options.System, tenant, id, digest)
	if err != nil {
		rollBack(ctx, tx)
		return nil, false, errors.Join(errUnavailable, err)
	}
	return tx, tag.RowsAffected() == 1, nil
}

// apply runs the handler behind a savepoint, so that a refusal rolls back its writes but not the claim.
func (s *Service) apply(ctx context.Context, tx pgx.Tx, r *Request, handle Handler) (reply, error) {
	business, err := tx.Begin(ctx)
	if err != nil {
		return reply{}, errors.Join(errUnavailable, err)
	}
	answer, err := encode(handle(ctx, business, r))
	if err != nil || !answer.remembered() {
		return answer, err
	}
	if answer.refused() {
		if err := business.Rollback(ctx); err != nil {
			return reply{}, fmt.Errorf("take back a refused write: %w", err)
		}
	}
	return answer, s.store(ctx, tx, r.Tenant, r.ID, answer)
}

func (s *Service) store(ctx context.Context, tx pgx.Tx, tenant, id string, answer reply) error {
	if _, err := tx.Exec(ctx, storeAnswer, s.options.System, tenant, id, answer.status, answer.headers, answer.body); err != nil {
		return fmt.Errorf("store the answer: %w", err)
	}
	return nil
}

func (s *Service) replay(ctx context.Context, tx pgx.Tx, r *Request) (reply, error) {
	digest, first, err := scanAnswer(tx.QueryRow(ctx, findAnswer, s.options.System, r.Tenant, r.ID))
	if err != nil {
		return reply{}, err
	}
	if digest != nil && !bytes.Equal(digest, r.digest()) {
		return reply{}, Refuse(http.StatusUnprocessableEntity, "id_reused", "This id was used for another request. Use a new one.")
	}
	first.headers["idempotent-replayed"] = "true"
	return first, nil
}

func scanAnswer(row pgx.Row) (digest []byte, answer reply, err error) {
	answer.headers = map[string]string{}
	if err := row.Scan(&digest, &answer.status, &answer.headers, &answer.body); err != nil {
		return nil, reply{}, fmt.Errorf("read the first answer: %w", err)
	}
	return digest, answer, nil
}

// Forget deletes the answers and fences older than age, and returns how many. A forgotten id runs as new and
// looks up as unseen, so age must outlast the connector's dedupe window, natswire.MaxAge and any open handoff.
func (s *Service) Forget(ctx context.Context, age time.Duration) (int64, error) {
	tag, err := s.pool.Exec(ctx, `DELETE FROM guard_inbox WHERE system = $1 AND at < now() - $2::interval`, s.options.System, age)
	if err != nil {
		return 0, fmt.Errorf("forget old answers: %w", err)
	}
	return tag.RowsAffected(), nil
}
