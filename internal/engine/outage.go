package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// tendOutages learns which circuits are open, probes their systems, resumes the writes of the others, and keeps the
// outages' handoffs in step. Whatever fails here is done again a moment later.
func (e *Engine) tendOutages(ctx context.Context) {
	asked := time.Now()
	all, err := e.store.Outages(ctx)
	if err != nil {
		return
	}
	probesDue := map[task.SystemKey]time.Time{}
	for key, o := range all.Open {
		probesDue[key] = o.ProbeAt
	}
	e.circuits.adopt(all.Open, asked)
	rand.Shuffle(len(all.Parked), func(i, j int) { all.Parked[i], all.Parked[j] = all.Parked[j], all.Parked[i] }) // tenants take turns to probe
	waitedFor := map[task.SystemKey]bool{}
	for _, parked := range all.Parked {
		switch system, known := e.Connectors().System(parked.Tenant, parked.Name); {
		case !known:
		case e.circuits.outage(system) == nil:
			_ = e.store.Resume(ctx, parked)
			e.alarm.set(0)
		default:
			waitedFor[connectorKey(system)] = true
			o, _ := e.circuits.get(connectorKey(system))
			if !e.store.Now().Before(o.ProbeAt) {
				e.probe(ctx, system, parked.Tenant)
			}
			e.handOffOutage(system, parked.Tenant, o.Outage)
		}
	}
	for key, name := range all.HandedOff {
		if system, known := e.Connectors().System(key.Tenant, name); known && e.circuits.outage(system) == nil {
			e.changeAside(key, handoff.CloseOutage, func() {})
		}
	}
	for key, probeAt := range probesDue {
		if _, known := e.Connectors().System(key.Tenant, key.Name); known && !waitedFor[key] && e.store.Now().Sub(probeAt) > unprobed {
			_ = e.store.DropOutage(ctx, key, probeAt)
		}
	}
}

// unprobed is how long a circuit stays open past its time with no write to probe with. Nothing then says that the system
// is still down.
const unprobed = 2 * time.Second

// changeAside changes a task without waiting for it, unless a change to it is under way. It then calls done.
func (e *Engine) changeAside(key task.Key, change func(*task.Tx), done func()) {
	if !e.waking.begin(key) {
		return
	}
	e.workers.run(func() {
		defer e.waking.end(key)
		if e.changeOwn(e.hardStop, key, change) == nil {
			done()
		}
	})
}

func (e *Engine) probe(ctx context.Context, system *connector.System, tenant wire.Tenant) {
	key, lease := connectorKey(system), max(e.opts.Settings.Lease, 2*system.Timeout)
	probe, err := e.store.ClaimProbe(ctx, key, tenant, lease)
	if err != nil || probe.Write == "" {
		return
	}
	e.workers.run(func() {
		t := e.Open(probe.Task)
		defer t.Release()
		var over func(task.View) bool
		if t.enqueue(e.hardStop, func(tx *task.Tx) { over = lifecycle.Probe(tx, probe.Write) }) == nil {
			_ = t.Await(ctx, access.Identity{}, lease, over, func(task.View) error { return nil })
		}
		_ = e.store.ReleaseProbe(e.hardStop, key, probe, e.store.Now()) // unless its answer has done more
	})
}

// handOffOutage gives a long outage to the system's owners, once.
func (e *Engine) handOffOutage(system *connector.System, tenant wire.Tenant, o task.Outage) {
	key := task.Key{Tenant: tenant, ID: wire.TaskID(fmt.Sprintf("outage-%s-%d", system.Name, o.Since.UnixMicro()))}
	if e.store.Now().Sub(o.Since) < system.Breaker.HandoffAfter || e.handedOff.Contains(key) {
		return
	}
	e.changeAside(key, func(tx *task.Tx) { handoff.OpenOutage(tx, system.Name, o) }, func() { e.handedOff.Add(key, struct{}{}) })
}

// changeOwn commits a change that no caller asked for.
func (e *Engine) changeOwn(ctx context.Context, key task.Key, change func(*task.Tx)) error {
	t := e.Open(key)
	defer t.Release()
	return t.enqueue(ctx, change)
}
