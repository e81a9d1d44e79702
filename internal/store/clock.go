package store

import (
	"context"
	"time"
)

// clockReading is the database's clock at one instant of this process's monotonic clock.
type clockReading struct {
	database, local time.Time
}

// A slow answer says little about when the clock was read, so it is used only if there has been no better for long.
const (
	maxClockLatency = 25 * time.Millisecond
	staleReading    = 30 * time.Second
)

// Now returns the database's time, without asking it: replicas agree on it whatever their own clocks say.
func (s *Store) Now() time.Time {
	r := s.clock.Load()
	return r.database.Add(time.Since(r.local)).UTC().Truncate(time.Microsecond)
}

// Ping checks that the database answers, and reads its clock.
func (s *Store) Ping(ctx context.Context) error {
	asked := time.Now()
	var now time.Time
	if err := s.query(ctx, `SELECT clock_timestamp()`, nil, []any{&now}, nil); err != nil {
		return err
	}
	r, old := &clockReading{database: now, local: time.Now()}, s.clock.Load()
	if old == nil || r.local.Sub(asked) < maxClockLatency || r.local.Sub(old.local) > staleReading || now.After(s.Now()) {
		s.clock.Store(r)
	}
	return nil
}
