package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"example.com/guard/internal/wire"
)

// JobKind is the table of previews or that of batches. A row of either is worked on by the one replica that has its lease.
type JobKind string

// The kinds.
const (
	PreviewJob JobKind = "previews"
	BatchJob   JobKind = "batches"
)

// Job is the lease on a preview or a batch.
type Job struct {
	Kind   JobKind
	Tenant wire.Tenant
	ID     string
	lease  string
}

// ErrLeaseLost means that the job is another replica's now, or gone.
var ErrLeaseLost = errors.New("the job's lease has been lost")

const (
	batchHasWork   = `(` + someTaken + ` OR control <> 'paused' AND ` + someWaiting + ` OR tally IS NULL)`
	previewHasWork = `true` // finishing it ends the lease
)

// ClaimJob leases the job that has been due longest, or returns nil.
func (s *Store) ClaimJob(ctx context.Context, kind JobKind, lease time.Duration) (claimed *Job, err error) {
	job, now := Job{Kind: kind, lease: rand.Text()}, s.Now()
	sql := `UPDATE ` + string(kind) + ` SET due = $2, lease = $3
WHERE (tenant, id) = (SELECT tenant, id FROM ` + string(kind) + ` WHERE due <= $1 ORDER BY due LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED) RETURNING tenant, id`
	err = s.query(ctx, sql, []any{now, now.Add(lease), job.lease}, []any{&job.Tenant, &job.ID}, func() error {
		claimed = &job
		return nil
	})
	return claimed, err
}

// leased runs a statement that gives a row if the job's lease holds. args are those from $4 on.
func (s *Store) leased(ctx context.Context, job *Job, sql string, args ...any) error {
	var held bool
	err := s.query(ctx, sql, append([]any{string(job.Tenant), job.ID, job.lease}, args...), []any{&held}, nil)
	if err == nil && !held {
		return ErrLeaseLost
	}
	return err
}

// RenewJob extends a lease.
func (s *Store) RenewJob(ctx context.Context, job *Job, lease time.Duration) error {
	return s.leased(ctx, job, `UPDATE `+string(job.Kind)+` SET due = $4 WHERE tenant = $1 AND id = $2 AND lease = $3 RETURNING true`, s.Now().Add(lease))
}

// ReleaseJob ends a lease. If the job has work left, it is due again after the pause.
func (s *Store) ReleaseJob(ctx context.Context, job *Job, pause time.Duration) error {
	hasWork := previewHasWork
	if job.Kind == BatchJob {
		hasWork = batchHasWork
	}
	sql := `UPDATE ` + string(job.Kind) + ` b SET lease = NULL, due = CASE WHEN ` + hasWork + ` THEN $4::timestamptz END WHERE tenant = $1 AND id = $2 AND lease = $3 RETURNING true`
	return s.leased(ctx, job, sql, s.Now().Add(pause))
}

// PartCursor is a place among the parts of a preview or a batch: after that troubled part, and after that other one.
type PartCursor struct{ Troubled, Other int }

// PartPage selects some parts, the newest task first.
type PartPage struct {
	After PartCursor
	// TroubledFirst puts those first that need a person.
	TroubledFirst bool
	// The page ends at Limit parts, or with the part that brings it to Actions.
	Limit, Actions int
}

// partPager collects a page from rows that were asked for with args.
type partPager struct {
	PartPage
	parts, actions int
	more           bool
}

// args are $3 to $6 of a statement that has one branch for the troubled parts and one for the others.
func (p *partPager) args(tenant wire.Tenant, id string) []any {
	return []any{string(tenant), id, p.TroubledFirst, p.After.Troubled, p.After.Other, p.Limit + 1}
}

// takes reports whether the page has room for the part.
func (p *partPager) takes(n int, troubled bool, actions int) bool {
	if p.more = p.parts == p.Limit || p.actions >= p.Actions; p.more {
		return false
	}
	if p.parts, p.actions = p.parts+1, p.actions+actions; troubled && p.TroubledFirst {
		p.After.Troubled = n
	} else {
		p.After.Other = n
	}
	return true
}

func (p *partPager) next() *PartCursor {
	if !p.more {
		return nil
	}
	return &p.After
}

// The conditions of those two branches.
const (
	troubledParts = ` AND $3 AND troubled AND n > $4 ORDER BY n LIMIT $6)`
	otherParts    = ` AND NOT ($3 AND troubled) AND n > $5 ORDER BY n LIMIT $6) LIMIT $6`
)
