package participant

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go"

	"example.com/guard/participant/natswire"
)

const (
	// outboxLease is how long only the replica that committed or claimed a result may publish it.
	outboxLease = 3 * time.Second
	sweepEvery  = time.Second
	sweepBatch  = 100

	addResult    = `INSERT INTO guard_outbox (system, message, due) VALUES ($1, $2, clock_timestamp() + $3::interval) RETURNING seq`
	claimResults = `
		UPDATE guard_outbox SET due = now() + $2::interval
		WHERE seq IN (SELECT seq FROM guard_outbox WHERE system = $1 AND due <= now() ORDER BY due LIMIT $3 FOR UPDATE SKIP LOCKED)
		RETURNING seq, message`
)

// outgoing is a row of the outbox.
type outgoing struct {
	Seq     int64
	Message []byte
}

func (s *Service) enqueue(ctx context.Context, tx pgx.Tx, command natswire.Request, answer reply) (*outgoing, error) {
	result := &outgoing{Message: resultOf(command, answer)}
	if err := tx.QueryRow(ctx, addResult, s.options.System, result.Message, outboxLease).Scan(&result.Seq); err != nil {
		return nil, fmt.Errorf("add the result to the outbox: %w", err)
	}
	return result, nil
}

// flush publishes a result and then deletes it, so it goes out at least once. It reports whether it is done.
func (n *natsServer) flush(ctx context.Context, result outgoing) bool {
	ctx, cancel := context.WithTimeout(ctx, outboxLease)
	defer cancel()
	err := n.publish(ctx, result.Message)
	if errors.Is(err, nats.ErrMaxPayload) {
		n.options.Log.ErrorContext(ctx, "dropped a result that is too large for the broker; the inbox keeps the answer", "bytes", len(result.Message))
		err = nil
	}
	if err == nil {
		_, err = n.pool.Exec(ctx, `DELETE FROM guard_outbox WHERE seq = $1`, result.Seq)
	}
	if err != nil {
		n.options.Log.WarnContext(ctx, "a result stays in the outbox", "error", err)
	}
	return err == nil
}

func (n *natsServer) publish(ctx context.Context, message []byte) error {
	_, err := natswire.Results(n.options.System).Publish(ctx, n.js, message)
	return err
}

// sweep publishes the results that a crash or a broker outage left behind.
func (n *natsServer) sweep(ctx context.Context) {
	for {
		for n.js.Conn().IsConnected() && n.sweepOnce(ctx) {
			n.options.Log.DebugContext(ctx, "the outbox has a backlog")
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(sweepEvery):
		}
	}
}

// sweepOnce reports whether more results may be due.
func (n *natsServer) sweepOnce(ctx context.Context) bool {
	rows, _ := n.pool.Query(ctx, claimResults, n.options.System, outboxLease, sweepBatch) // CollectRows reports the error
	results, err := pgx.CollectRows(rows, pgx.RowToStructByPos[outgoing])
	if err != nil && ctx.Err() == nil {
		n.options.Log.WarnContext(ctx, "the outbox could not be read", "error", err)
	}
	for _, result := range results {
		if !n.flush(ctx, result) {
			return false
		}
	}
	return len(results) == sweepBatch
}
