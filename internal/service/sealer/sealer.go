// Package sealer keeps each tenant's hash chain up to date, apart from the commits that it seals. Every replica runs a
// [Sealer], and they take turns by a lock. It also turns stored records into those that package seal digests and checks.
package sealer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/wire"
)

const (
	sealEvery = time.Second
	// sendEvery is the least time between two of a tenant's checkpoints on their way to the webhooks.
	sendEvery = time.Minute
	// finishTimeout is the most that sealing adds to a shutdown.
	finishTimeout = 2 * time.Second
)

// Sealer is one replica's. Its methods are for one goroutine at a time.
type Sealer struct {
	store    *store.Store
	webhooks []config.Webhook
	log      *slog.Logger
	// heads has the last block that this replica added or first saw, by tenant, so that it can tell when a chain has been cut short.
	heads map[wire.Tenant]seal.Checkpoint
	// idleAt is the server's activity when there was last nothing to do.
	idleAt string
}

// New returns a sealer that signs with the store's keys.
func New(s *store.Store, webhooks []config.Webhook, log *slog.Logger) *Sealer {
	return &Sealer{store: s, webhooks: webhooks, log: log, heads: map[wire.Tenant]seal.Checkpoint{}}
}

// Run seals until ctx ends.
func (s *Sealer) Run(ctx context.Context) {
	var reported string
	for pause := sealEvery; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		began := time.Now()
		more, err := s.Round(ctx)
		if pause = sealEvery; more {
			pause = min(time.Since(began), sealEvery) // a backlog leaves half of the time to other work
		}
		if err == nil {
			reported = ""
		} else if ctx.Err() == nil && reported != err.Error() && !errors.Is(err, store.ErrUnavailable) {
			reported = err.Error()
			s.log.WarnContext(ctx, "history cannot be sealed for now", "error", err)
		}
	}
}

// Finish seals what a replica that is stopping has left. If it cannot, the next one to run does.
func (s *Sealer) Finish(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, finishTimeout)
	defer cancel()
	for more := true; more; {
		more, _ = s.Round(ctx)
	}
}

var errNoKey = errors.New("its chain is signed, and this replica has no data key")

// Round adds at most one block to each chain, and reports whether more can be sealed at once.
func (s *Sealer) Round(ctx context.Context) (more bool, err error) {
	activity, err := s.store.Activity(ctx)
	if err != nil || activity == s.idleAt {
		return false, err
	}
	chains, err := s.store.Chains(ctx, sendEvery)
	if err != nil {
		return false, err
	}
	var below int64
	var failures []error
	idle := true
	for _, c := range chains {
		if s.heads[c.Head.Tenant].Number == 0 {
			s.heads[c.Head.Tenant] = c.Head
		}
		var err error
		if c.Unsent && slices.ContainsFunc(s.webhooks, func(w config.Webhook) bool { return w.Wants(c.Head.Tenant, config.CheckpointEvent) }) {
			if idle = false; c.Quiet && c.Head.Number > 0 {
				err = s.send(ctx, c.Head)
			}
		}
		switch {
		case !c.Behind && !s.awaitsSignature(c.Head):
		case c.Head.Signed() && !s.store.Keys().HasKey():
			err = errNoKey
		default:
			if idle = false; below == 0 {
				var horizonErr error
				if below, horizonErr = s.store.SealableBelow(ctx); horizonErr != nil {
					return false, horizonErr
				}
			}
			full, sealErr := s.extend(ctx, c.Head.Tenant, below)
			if more = more || full; !errors.Is(sealErr, store.ErrHistoryBusy) {
				err = errors.Join(err, sealErr)
			}
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("tenant %q: %w", c.Head.Tenant, err))
		}
	}
	if idle && failures == nil {
		s.idleAt = activity
	}
	return more, errors.Join(failures...)
}

// Notice is the webhook's payload.
type Notice struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		seal.Checkpoint
		Summary string `json:"summary"`
	} `json:"data"`
}

func (s *Sealer) send(ctx context.Context, head seal.Checkpoint) error {
	n := Notice{Type: config.CheckpointEvent, Timestamp: head.SealedAt}
	n.Data.Checkpoint, n.Data.Summary = head, fmt.Sprintf("The history of tenant %s is sealed through block %d, whose hash is %s.", head.Tenant, head.Number, head.Hash)
	return s.store.SendCheckpoint(ctx, head, sendEvery, n.Type, jsonvalue.Must(n))
}
