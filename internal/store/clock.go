package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"example.com/guard/internal/task"
)

// clockReading is the guard's time at one instant of this process's monotonic clock.
type clockReading struct {
	// database was read up to latency before local.
	database, local time.Time
	latency         time.Duration
	ahead           time.Duration
	state           task.Database
	erasures        int64
}

func (r *clockReading) at(local time.Time) time.Time { return r.database.Add(local.Sub(r.local)) }

const (
	// A slow answer says little about when the clock was read, so it is used only if there has been no better for long.
	maxClockLatency = 25 * time.Millisecond
	staleReading    = 30 * time.Second
	// Two clocks may drift apart by minStep and one part in maxDrift. More is a step.
	minStep  = 250 * time.Millisecond
	maxDrift = 1000
)

// Now returns the guard's time, without asking the database: replicas agree on it whatever their own clocks say. It is
// the database's, except that it does not follow a step back.
func (s *Store) Now() time.Time {
	return s.clock.Load().at(time.Now()).UTC().Truncate(time.Microsecond)
}

// ClockAhead returns how far Now is ahead of the database's clock.
func (s *Store) ClockAhead() time.Duration { return s.clock.Load().ahead }

// Database returns what the rules must know of the database's past.
func (s *Store) Database() task.Database { return s.clock.Load().state }

func (s *Store) readClock(ctx context.Context) (*clockReading, error) {
	r, asked := &clockReading{}, time.Now()
	const sql = `SELECT clock_timestamp() + ahead, ahead, gap_at, rolled_back_at, switched_at, server_started_at, erasures FROM clock, feed`
	var gap, rolledBack, switched, started pgtype.Timestamptz
	err := s.query(ctx, sql, nil, []any{&r.database, &r.ahead, &gap, &rolledBack, &switched, &started, &r.erasures}, nil)
	r.local, r.state = time.Now(), task.Database{ClockGap: gap.Time, RolledBackAt: rolledBack.Time, SwitchedAt: switched.Time, ServerStartedAt: started.Time}
	r.latency = r.local.Sub(asked)
	return r, err
}

// moveClock changes every replica's time, unless another has just done so, and reads it again.
func (s *Store) moveClock(ctx context.Context, r *clockReading, by time.Duration, gapAt time.Time) (*clockReading, error) {
	const sql = `UPDATE clock SET ahead = $2, gap_at = coalesce($3, gap_at) WHERE ahead = $1`
	if err := s.query(ctx, sql, []any{r.ahead, max(r.ahead+by, 0), nullable(gapAt)}, nil, nil); err != nil {
		return nil, err
	}
	return s.readClock(ctx)
}

// startClock takes the first reading. Only the stored events can tell it of a step back.
func (s *Store) startClock(ctx context.Context) error {
	newest, err := s.newestEvent(ctx, time.Time{})
	if err != nil {
		return err
	}
	r, err := s.readClock(ctx)
	if err == nil && newest.Sub(r.database) > minStep {
		r, err = s.moveClock(ctx, r, newest.Sub(r.database), newest)
	}
	s.clock.Store(r)
	return err
}

// SyncClock reads the database's clock. It makes up for a step back, and takes that back after a step forward.
func (s *Store) SyncClock(ctx context.Context) error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	old := s.clock.Load()
	r, err := s.readClock(ctx)
	if err != nil {
		return err
	}
	if step := stepBetween(old, r); step < 0 || step > 0 && r.ahead > 0 {
		if r, err = s.moveClock(ctx, r, -step, time.Time{}); err != nil || stepBetween(old, r) < 0 {
			return err
		}
	}
	if r.latency >= maxClockLatency && r.local.Sub(old.local) <= staleReading && !r.database.After(old.at(r.local)) {
		r.database, r.local, r.latency = old.database, old.local, old.latency
	}
	s.clock.Store(r)
	return nil
}

// stepBetween returns how far the clock has surely stepped between two readings. Back is negative.
func stepBetween(old, r *clockReading) time.Duration {
	drift := minStep + r.local.Sub(old.local)/maxDrift
	switch step := r.database.Sub(old.at(r.local)); {
	case step+r.latency < -drift:
		return step + r.latency
	case step-old.latency > drift:
		return step - old.latency
	}
	return 0
}

// knownServer is zero for a snapshot's reader, which has no clock.
func (s *Store) knownServer() time.Time {
	if r := s.clock.Load(); r != nil {
		return r.state.ServerStartedAt
	}
	return time.Time{}
}
