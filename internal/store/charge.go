package store

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// ExcessError means that one of the commit's charges is over its limit. Nothing of the commit was stored.
type ExcessError struct{ task.Excess }

func (e *ExcessError) Error() string { return e.Describe() }

// excess reads the detail that the database's function charge gives its refusal.
func excess(tx *task.Tx, detail string) error {
	meter, wait, _ := strings.Cut(detail, " ")
	seconds, err := strconv.ParseFloat(wait, 64)
	charges := tx.Changes().Charges
	i := slices.IndexFunc(charges, func(c task.Charge) bool { return c.Meter == task.Meter(meter) && !c.Forced })
	if err != nil || i < 0 {
		return fmt.Errorf("the database refused a charge that the commit does not have: %s", detail)
	}
	return &ExcessError{task.Excess{Charge: charges[i], RetryAfter: time.Duration(seconds * float64(time.Second))}}
}

// chargeTurns keeps a subject's commits waiting in this process, where that takes no connection.
type chargeTurns [64]sync.Mutex

var turnSeed = maphash.MakeSeed()

// flushCharged commits a change by itself, so that neither its wait for its subject's turn nor its refusal touches others.
func (s *Store) flushCharged(p *pending) {
	subject := [2]string{string(p.rows.key.Tenant), string(p.rows.tx.Changes().Charges[0].Subject)}
	turn := &s.turns[maphash.Comparable(turnSeed, subject)%uint64(len(s.turns))]
	turn.Lock()
	defer turn.Unlock()
	s.flush([]*pending{p})
}

// Used returns what counts against one of a subject's meters now. It reads the running total as the database's function
// charge does.
func (s *Store) Used(ctx context.Context, tenant wire.Tenant, subject access.Subject, meter task.Meter) (json.Number, error) {
	const sql = `
SELECT trim_scale(newest.total - oldest.total + oldest.amount)::text
FROM (SELECT total FROM charges WHERE (tenant, subject, meter) = ($1, $2, $3) ORDER BY n DESC LIMIT 1) newest,
    (SELECT total, amount FROM charges WHERE (tenant, subject, meter) = ($1, $2, $3) AND expires_at > $4 ORDER BY n LIMIT 1) oldest`
	used := "0"
	err := s.read(ctx, sql, []any{string(tenant), string(subject), string(meter), s.Now()}, []any{&used}, nil)
	return json.Number(used), err
}

// dropCharges removes the lapsed charges of meters that no later write has tidied.
func (s *Store) dropCharges(ctx context.Context, cutoff time.Time) error {
	return s.query(ctx, `DELETE FROM charges WHERE ctid = ANY (ARRAY(SELECT ctid FROM charges WHERE expires_at < $1 FOR UPDATE SKIP LOCKED))`, []any{cutoff}, nil, nil)
}
