package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"example.com/guard/internal/task"
)

// The ways in which a commit is refused. Nothing of it was stored.
var (
	// ErrStale means that the task, the tenant's policy or the server has changed since it was read.
	ErrStale = errors.New("the task or policy has changed")
	// ErrLocked means that another transaction holds one of the task's rows. It is also an ErrUnavailable.
	ErrLocked = fmt.Errorf("%w: another transaction has locked the task", ErrUnavailable)
	// ErrKeyTaken means that another task holds one of the commit's ids.
	ErrKeyTaken = errors.New("the key belongs to another request")
)

// ClaimTakenError means that another action already accounts for one of the commit's writes.
type ClaimTakenError struct {
	Claim task.Claim
	// Source is that of the evidence which was refused.
	Source task.Source
}

func (e *ClaimTakenError) Error() string { return "another action claims write " + string(e.Claim) }

const (
	// stallTimeout is how long a group that waits for a lock or a dead connection may hold up the next.
	stallTimeout = 100 * time.Millisecond
	// secondGroupSize is how many changes must wait before they are sent while another group waits for the disk.
	secondGroupSize = 16
	// groupRows bounds a group, and is the size from which a change commits by itself and holds nobody up.
	groupRows = 512
	// groupBytes does the same for the text of their documents.
	groupBytes = 1 << 20

	// lockTimeout is how long a commit waits for a row. Waiting would hold up its group, and take a connection.
	lockTimeout = "25ms"
	// A task that was locked commits by itself for a while.
	aloneFor        = time.Minute
	rememberedLocks = 4096
)

type pending struct {
	rows *rows
	done chan error
}

// Commit stores what the transaction changed, if its task and policy are still the ones it began with.
// Changes that arrive while others are being committed share the next statement. There is no batching delay.
// The caller cannot cancel it, because a commit that was abandoned may still happen.
func (s *Store) Commit(tx *task.Tx) error {
	s.transitions.Add(1)
	d, _ := documentPool.Get().(*documents)
	defer d.release()
	p := &pending{rows: s.encode(tx, d), done: make(chan error, 1)}
	if err := s.storeDefinitions(context.Background(), p.rows); err != nil {
		return err
	}
	switch lockedAt, locked := s.locked.Peek(p.rows.key); {
	case locked && time.Since(lockedAt) < aloneFor:
		s.lockedSlots <- struct{}{}
		s.flush([]*pending{p})
		<-s.lockedSlots
	case len(tx.Changes().Charges) > 0:
		s.flushCharged(p)
	case p.rows.size() >= groupRows:
		s.flush([]*pending{p})
	default:
		s.enqueue(p)
	}
	err := refusal(tx, <-p.done)
	switch {
	case err == nil:
		s.locked.Remove(p.rows.key)
		s.stored(p.rows)
	case errors.Is(err, ErrLocked):
		s.locked.Add(p.rows.key, time.Now())
	}
	return err
}

// enqueue commits p at once if no group is under way, and else leaves it for the next.
func (s *Store) enqueue(p *pending) {
	s.mu.Lock()
	s.queue = append(s.queue, p)
	group := s.nextGroup()
	s.mu.Unlock()
	if group == nil {
		return
	}
	if next := s.lead(group); next != nil {
		go s.drain(next)
	}
}

func (s *Store) drain(group []*pending) {
	for group != nil {
		group = s.lead(group)
	}
}

// lead commits a group and returns the next, unless it took so long that the queue has gone on without it.
func (s *Store) lead(group []*pending) []*pending {
	overtake := time.AfterFunc(stallTimeout, func() { s.drain(s.take()) })
	s.flush(group)
	if !overtake.Stop() {
		return nil
	}
	return s.take()
}

// take notes that a group is no longer being committed, and returns the next group or nil.
func (s *Store) take() []*pending {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flushing--
	return s.nextGroup()
}

// nextGroup takes the next group from the queue, if one should start now. The caller holds the lock.
func (s *Store) nextGroup() []*pending {
	if len(s.queue) == 0 || s.flushing == 1 && len(s.queue) < secondGroupSize || s.flushing > 1 {
		return nil
	}
	n := 0
	for size := 0; n < len(s.queue) && size < groupRows; n++ {
		size += s.queue[n].rows.size()
	}
	group := s.queue[:n:n]
	s.queue, s.flushing = s.queue[n:], s.flushing+1
	return group
}

// flush commits a group in one statement. If the database refuses it, the group is halved until the one bad
// change fails alone.
func (s *Store) flush(group []*pending) {
	// Replicas lock tasks in one order, so their groups cannot deadlock on them.
	slices.SortFunc(group, func(a, b *pending) int { return a.rows.compare(b.rows) })
	stored, err := s.execute(group)
	if err != nil && len(group) > 1 && !errors.Is(err, ErrUnavailable) {
		var halves sync.WaitGroup
		halves.Go(func() { s.flush(group[:len(group)/2]) })
		s.flush(group[len(group)/2:])
		halves.Wait()
		return
	}
	for _, p := range group {
		if err == nil && !stored[p.rows.key] {
			p.done <- ErrStale
		} else {
			p.done <- err
		}
	}
}

// execute runs a group's statement, and returns the tasks that it stored.
func (s *Store) execute(group []*pending) (map[task.Key]bool, error) {
	s.commits.Add(1)
	sql, args := statement(group)
	stored := make(map[task.Key]bool, len(group))
	var tenant, id string
	var position int64
	err := s.addingEvents(context.Background(), func() error {
		return s.query(context.Background(), sql, args, []any{&tenant, &id, &position}, func() error {
			stored[keyOf(tenant, id)] = true
			return nil
		})
	})
	if i := slices.IndexFunc(group, func(p *pending) bool { return stored[p.rows.key] && p.rows.hasEvents() }); err == nil && i >= 0 {
		s.rollbacks.committed(witness{tenant: group[i].rows.key.Tenant, position: position, at: group[i].rows.tx.Env.Now})
	}
	return stored, err
}

const (
	deadlockDetected = "40P01"
	notNullViolation = "23502"
	lockNotAvailable = "55P03"
)

// refusal names the constraint violations that rules can answer.
func refusal(tx *task.Tx, err error) error {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
	case pg.Code == lockNotAvailable:
		return ErrLocked
	case pg.Code == deadlockDetected, pg.ConstraintName == "task_starts_whole", pg.ConstraintName == "charges_pkey":
		return ErrStale
	case pg.ConstraintName == "within_limit":
		return excess(tx, pg.Detail)
	case pg.Code == notNullViolation && pg.ColumnName == "revision", pg.ConstraintName == "requests_pkey":
		return ErrKeyTaken
	case pg.ConstraintName == "one_action_per_write":
		for w := range tx.Changes().NewEvidence {
			if claim := w.Action.Claim; claim != "" && strings.Contains(pg.Detail, string(claim)) {
				return &ClaimTakenError{Claim: claim, Source: w.Evidence.Source}
			}
		}
	}
	return err
}
