package store

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// A failover to a standby that lags, or a restore, loses the newest commits. So a replica looks for the events of its
// own latest ones, and whenever it reads a task it checks that what it had in memory is still there.

// Rollback is a span of time whose commits the database may have lost. Since is zero if it has kept none.
type Rollback struct{ Since, Until time.Time }

// String tells a person of it.
func (r Rollback) String() string {
	since := "the start"
	if !r.Since.IsZero() {
		since = r.Since.Format(time.RFC3339Nano)
	}
	return fmt.Sprintf("The database has gone back in time. Writes, decisions and grant changes between %s and %s may be unrecorded.", since, r.Until.Format(time.RFC3339Nano))
}

// witness is an event that the database has acknowledged.
type witness struct {
	tenant   wire.Tenant
	position int64
	at       time.Time
}

const (
	// keptWitnesses are looked for again and again. Commits are not acknowledged quite in the order of the log.
	keptWitnesses = 4
	maxWitnesses  = 4096
)

type rollbackWatch struct {
	looking sync.Mutex

	mu        sync.Mutex
	witnesses []witness
	// lostAt is the time of a commit that is gone, until that has been reported.
	lostAt time.Time
	count  int64
	last   Rollback
}

func (w *rollbackWatch) committed(e witness) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.witnesses) == maxWitnesses {
		w.witnesses = w.witnesses[:maxWitnesses-1]
	}
	w.witnesses = append(w.witnesses, e)
}

func (w *rollbackWatch) lost(at time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if at.After(w.last.Until) && (w.lostAt.IsZero() || at.Before(w.lostAt)) {
		w.lostAt = at
	}
}

// Rollbacks returns how many this process has noticed, and the last of them.
func (s *Store) Rollbacks() (count int64, last Rollback) {
	s.rollbacks.mu.Lock()
	defer s.rollbacks.mu.Unlock()
	return s.rollbacks.count, s.rollbacks.last
}

// NoticeRollback returns a rollback that it has not returned before, or nil, and tells every tenant's feed of it.
func (s *Store) NoticeRollback(ctx context.Context) (*Rollback, error) {
	w := &s.rollbacks
	w.looking.Lock()
	defer w.looking.Unlock()
	if err := s.checkWitnesses(ctx); err != nil {
		return nil, err
	}
	w.mu.Lock()
	lostAt := w.lostAt
	w.mu.Unlock()
	if lostAt.IsZero() {
		return nil, nil
	}
	since, err := s.newestEvent(ctx, lostAt)
	if err != nil {
		return nil, err
	}
	r := Rollback{Since: since, Until: s.Now()}
	if err := s.query(ctx, `UPDATE clock SET rolled_back_at = greatest(rolled_back_at, $1)`, []any{r.Until}, nil, nil); err != nil {
		return nil, err
	}
	_ = s.SyncClock(ctx) // else the next does
	tell := func(tenant string) error {
		return s.Audit(ctx, wire.Tenant(tenant), task.Event{Type: task.EventRollback, Reason: r.String()})
	}
	if err := s.eachTenant(ctx, "policies", tell); err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lostAt, w.last, w.count = time.Time{}, r, w.count+1
	return &r, nil
}

const missingSQL = `
SELECT min(w.at) FROM unnest((SELECT $1::text[]), $2::bigint[], $3::timestamptz[]) w (tenant, position, at)
WHERE w.at >= (SELECT retained_since FROM feed) AND NOT EXISTS (SELECT FROM events WHERE tenant = w.tenant AND position = w.position OFFSET 0)`

func (s *Store) checkWitnesses(ctx context.Context) error {
	w := &s.rollbacks
	var tenants []string
	var positions []int64
	var times []time.Time
	w.mu.Lock()
	for _, e := range w.witnesses {
		tenants, positions, times = append(tenants, string(e.tenant)), append(positions, e.position), append(times, e.at)
	}
	w.mu.Unlock()
	if len(tenants) == 0 {
		return nil
	}
	var lostAt *time.Time
	if err := s.query(ctx, missingSQL, []any{tenants, positions, times}, []any{&lostAt}, nil); err != nil {
		return err
	}
	done := max(len(tenants)-keptWitnesses, 0)
	if lostAt != nil {
		w.lost(*lostAt)
		done = len(tenants)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.witnesses = slices.Delete(w.witnesses, 0, done)
	return nil
}
