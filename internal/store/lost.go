package store

import (
	"context"
	"time"
)

// mayHaveLostSQL asks the server itself, because a replica learns of a failover only a moment after it can read there.
const mayHaveLostSQL = `
SELECT server_started_at IS DISTINCT FROM pg_postmaster_start_time() OR coalesce(switched_at > $1, false) OR coalesce(rolled_back_at > $2, false)
FROM feed, clock`

// untilLossIsNoticed is how long after a change of server some replica may yet find that commits are missing.
const untilLossIsNoticed = time.Minute

// MayHaveLost reports that a failover within that long has lost commits, or that one is too recent to tell.
func (s *Store) MayHaveLost(ctx context.Context, within time.Duration) (lost bool, err error) {
	now := s.Now()
	err = s.read(ctx, mayHaveLostSQL, []any{now.Add(-untilLossIsNoticed), now.Add(-within)}, []any{&lost}, nil)
	return lost, err
}
