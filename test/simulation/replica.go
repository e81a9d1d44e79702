package simulation

import (
	"errors"
	"strconv"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/task"
)

// replica stands in for package engine: it runs a rule, commits, and only then starts the calls.
type replica struct {
	connectors *connector.Set
	loadedAt   time.Time
	// generation rises with each crash that takes the running calls with it.
	generation int
	pollAt     time.Time
	ids        int
}

// queuedUpdate is an observation or a timer that waits to be committed.
type queuedUpdate struct {
	apply func(*task.Tx)
	// stored, if set, runs once the update is durable.
	stored func()
}

var errCrashed = errors.New("the guard crashed")

func (r *taskRun) task() *task.Task {
	if r.cached == nil {
		r.cached = r.db.load(r.key)
	}
	return r.cached
}

func (r *taskRun) begin(t *task.Task, actor access.Identity) *task.Tx {
	return task.Begin(t, &task.Env{
		Now: r.now, Policy: r.grants.policy, Connectors: r.guard.connectors, ConnectorsReducedAt: r.guard.loadedAt, Settings: &r.settings, Actor: actor, Keys: r.Keys,
		NewID:    func() string { r.guard.ids++; return strconv.Itoa(r.guard.ids) },
		Jitter:   r.rand.Float64,
		Reserve:  func(*connector.System, task.Load) bool { return !r.chance(r.faults.AtLimit) },
		Database: task.Database{RolledBackAt: r.rolledBackAt()},
		Outage:   r.outage,
	})
}

// outage has a system's circuit breaker open for a quarter of the first minutes, in the runs that are often at
// their limit. It draws no random number.
func (r *taskRun) outage(*connector.System) *task.Outage {
	const period, periods = 40 * time.Second, 5
	since := r.now.Sub(epoch)
	if r.faults.AtLimit < 15 || since > periods*period || (since+period/8)%period > period/4 {
		return nil
	}
	r.count("an outage")
	return &task.Outage{Since: r.now, RetryAt: r.now, Reason: "It is down."}
}

// rolledBackAt has some runs believe in a rollback that lost nothing, so that their actions are looked up first.
func (r *taskRun) rolledBackAt() time.Time {
	if !r.lostCommitAt.IsZero() {
		return r.lostCommitAt
	}
	if r.faults.AtLimit%5 != 4 {
		return time.Time{}
	}
	r.count("a rollback of the database")
	return epoch
}

// change runs the rule and commits it. stored is called once its outcome is durable, whether or not anybody hears of it.
func (r *taskRun) change(actor access.Identity, rule func(*task.Tx) error, stored func()) error {
	defer r.setAlarm()
	if r.schedule.Audit {
		r.auditRollback(actor, rule)
	}
	for taken := []task.Claim(nil); ; {
		tx := r.begin(r.task(), actor)
		tx.Env.TakenClaims = taken
		if err := rule(tx); err != nil {
			tx.Rollback()
			return err
		}
		if r.finish(tx); tx.Changes().Empty() {
			stored()
			return nil
		}
		claim := r.claimTaken(tx)
		if claim == "" {
			return r.commit(tx, stored)
		}
		r.count("a write claimed twice")
		if taken = append(taken, claim); len(taken) > len(tx.Task.Actions) {
			r.fail(P7, "the rules keep making a claim that the database refuses")
			return errCrashed
		}
		tx.Rollback()
	}
}

func (r *taskRun) commit(tx *task.Tx, stored func()) error {
	r.result.Commits++
	crashes := r.chance(r.faults.Crash)
	if crashes && r.chance(50) || r.result.Commits == r.schedule.CrashBefore {
		return r.crash("crash before a commit")
	}
	if r.loseAfterSend(tx) {
		_ = r.crash("a commit that is lost after its send")
		return nil // its caller was told that it had worked
	}
	r.recordEvents(tx)
	r.checkHistory(tx)
	r.store(tx)
	stored()
	r.checkCommit(tx)
	r.noteRare(tx)
	r.alertOwners(tx)
	r.nudgeQueued(tx)
	if crashes || r.result.Commits == r.schedule.CrashAfter {
		r.audit()
		return r.crash("crash after a commit")
	}
	for _, call := range tx.Changes().Calls {
		r.start(call)
	}
	if r.chance(r.faults.Reconfigure) {
		if r.chance(70) {
			r.reload(r.edited, "connectors edited")
		} else {
			r.reload(r.reduced, "a connector removed")
		}
	}
	switch {
	case r.chance(r.faults.Reload):
		r.audit()
		r.cached = nil
	case r.schedule.Audit:
		r.audit()
	}
	return nil
}

func (r *taskRun) crash(when string) error {
	r.count(when)
	r.tracef("%s", when)
	r.cached = nil
	if r.chance(50) { // else the calls under way were another replica's
		r.guard.generation++
	}
	return errCrashed
}

// reload loads other connectors, and later the usual ones again.
func (r *run) reload(set *connector.Set, situation string) {
	r.count(situation)
	r.tracef("a reload: %s", situation)
	r.guard.connectors, r.guard.loadedAt = set, r.now
	r.after(r.upTo(pick(r.rand, time.Second, maxDelay)), func() {
		r.tracef("the usual connectors are back")
		r.guard.connectors, r.guard.loadedAt = r.connectors, r.now
	})
}

// recordEvents counts and traces a commit's history.
func (r *taskRun) recordEvents(tx *task.Tx) {
	for _, e := range tx.Changes().Events {
		r.count(string(e.Type))
		if r.trace != nil {
			r.tracef("    %s: %s %s %s %s %s %s", r.key.ID, e.Type, e.Action, e.Intent, e.Handoff, e.Outcome, e.Reason)
		}
	}
}

// enqueue commits an update, at once or together with what comes next.
func (r *taskRun) enqueue(u queuedUpdate) {
	r.queue = append(r.queue, u)
	if r.chance(r.faults.Share) {
		r.after(r.upTo(200*time.Millisecond), r.commitQueued)
		return
	}
	r.commitQueued()
}

func (r *taskRun) commitQueued() {
	updates := r.queue
	if r.queue = nil; len(updates) > 1 {
		r.count("a shared commit")
	}
	_ = r.change(access.Identity{}, func(tx *task.Tx) error { // after a crash the updates are lost
		for _, u := range updates {
			u.apply(tx)
			lifecycle.Advance(tx)
		}
		return nil
	}, func() {
		for _, u := range updates {
			if u.stored != nil {
				u.stored()
			}
		}
	})
}

func (r *run) setAlarm() {
	var due time.Time
	for _, t := range r.tasks {
		due = earlier(due, t.db.nextDue())
	}
	if !due.IsZero() {
		due = r.now.Add(max(due.Sub(r.now), 0) + r.upTo(250*time.Millisecond))
	}
	r.guard.pollAt = due
}

// poll wakes what the database, not memory, says is due.
func (r *run) poll() {
	r.guard.pollAt = time.Time{}
	for _, t := range r.tasks {
		if due := t.db.nextDue(); !due.IsZero() && !due.After(r.now) {
			t.wake()
		}
	}
}

func (r *taskRun) wake() {
	claimed := r.now
	due := func(at time.Time) bool { return !at.IsZero() && !at.After(claimed) }
	r.enqueue(queuedUpdate{apply: func(tx *task.Tx) {
		for _, row := range r.db.writes {
			if due(row.due) {
				lifecycle.WakeWrite(tx, row.id)
			}
		}
		for _, row := range r.db.handoffs {
			if due(row.due) {
				lifecycle.WakeHandoff(tx, row.id)
			}
		}
		lifecycle.WakeTask(tx)
	}})
}
