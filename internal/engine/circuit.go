package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Each connector has a circuit breaker. A replica counts its own failed calls, and opens the circuit for all of them in
// the database. outage.go probes and resumes.

const (
	// The pause before a probe is this part of the outage so far, up to maxProbePause or the connector's max_delay.
	probePauseDivisor = 8
	maxProbePause     = 30 * time.Second
)

// connectorKey names a connector alike on every replica.
func connectorKey(system *connector.System) task.SystemKey {
	return task.SystemKey{Tenant: system.FirstTenant, Name: system.Name}
}

// circuits is what this replica knows of the circuit breakers.
type circuits struct {
	mu   sync.Mutex
	open map[task.SystemKey]store.Outage
	// changed is when this replica last opened or closed each, which a read that began earlier must not undo.
	changed map[task.SystemKey]time.Time
	failing map[streak][]wire.WriteID
}

// streak is a run of failed calls, which any answer ends. Sends that the system turns away have their own, which only a
// send ends, because a system in maintenance may still answer reads.
type streak struct {
	task.SystemKey
	turnedAway bool
}

func (c *circuits) get(key task.SystemKey) (store.Outage, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o, open := c.open[key]
	return o, open
}

func (c *circuits) outage(system *connector.System) *task.Outage {
	if o, open := c.get(connectorKey(system)); open && system.Breaker.Failures > 0 {
		return &o.Outage
	}
	return nil
}

// set takes nil to close the circuit.
func (c *circuits) set(key task.SystemKey, o *store.Outage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed[key] = time.Now()
	if delete(c.open, key); o != nil {
		c.open[key] = *o
	}
	delete(c.failing, streak{key, true})
	delete(c.failing, streak{key, false})
}

// adopt takes the circuits as a read of the database found them.
func (c *circuits) adopt(open map[task.SystemKey]store.Outage, asked time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, at := range c.changed {
		if at.Before(asked) {
			delete(c.changed, key)
		} else if o, isOpen := c.open[key]; isOpen {
			open[key] = o
		} else {
			delete(open, key)
		}
	}
	c.open = open
}

// count returns how many different writes have failed in a row. One that always fails says nothing of the system.
func (c *circuits) count(s streak, id wire.WriteID, health wire.Health) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if health == wire.Up {
		delete(c.failing, s)
		delete(c.failing, streak{s.SystemKey, false})
	} else if !slices.Contains(c.failing[s], id) {
		c.failing[s] = append(c.failing[s], id)
	}
	return len(c.failing[s])
}

// noteHealth tells the circuit breaker of an answer, before the rules see it.
func (e *Engine) noteHealth(ctx context.Context, system *connector.System, call store.Probe, isSend bool, answer wire.Observation) {
	key, health := connectorKey(system), answer.Health()
	if health == wire.Untold || system.Breaker.Failures == 0 {
		return
	}
	failures := e.circuits.count(streak{key, isSend && (answer.Outcome != wire.Unknown || answer.Receipt != nil)}, call.Write, health)
	switch o, open := e.circuits.get(key); {
	case health == wire.Down && (open || failures >= system.Breaker.Failures || answer.AsksForPause()):
		now := e.store.Now()
		if !open {
			o.Since = now
			e.opts.Log.WarnContext(ctx, "calls to a system are paused", "system", system.Name, "tenants", system.Tenants, "reason", system.Gist(answer))
		}
		if o.Reason, o.OfSends = system.Gist(answer), o.OfSends || isSend; answer.AsksForPause() {
			o.RetryAt = now.Add(answer.Pause())
		} else if !open {
			o.RetryAt = now
		}
		o.ProbeAt = now.Add(min(max(now.Sub(o.Since)/probePauseDivisor, system.Retry.FirstDelay), max(maxProbePause, system.Retry.MaxDelay)))
		if o.RetryAt.After(o.ProbeAt) {
			o.ProbeAt = o.RetryAt
		}
		e.circuits.set(key, &o)
		_ = e.store.NoteOutage(ctx, key, o, call) // without it the circuit closes, and the next failures open it again
		e.circuits.set(key, &o)                   // a read may have missed the row meanwhile
	case health == wire.Up && open && (isSend || !o.OfSends):
		if ended, _ := e.store.EndOutage(ctx, key, call); ended { // else the next probe ends it
			e.circuits.set(key, nil)
			e.opts.Log.WarnContext(ctx, "calls to a system resume", "system", system.Name, "tenants", system.Tenants, "after", e.store.Now().Sub(o.Since).String())
		}
	}
}

// PausedSystems counts the open circuit breakers by the name of their system. Every loaded system is there.
func (e *Engine) PausedSystems() map[wire.SystemName]int {
	paused := map[wire.SystemName]int{}
	for _, system := range e.Connectors().Systems() {
		if paused[system.Name] += 0; e.circuits.outage(system) != nil {
			paused[system.Name]++
		}
	}
	return paused
}
