package delivery

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// While a system's circuit breaker is open, a write that would call it is parked instead, and spends nothing. The engine
// lets one through at a time as a probe, and wakes the rest when the system answers.

const (
	// parkedRecheck is how often a parked write is checked for what else may end it, such as a withdrawn grant.
	parkedRecheck = time.Minute
	// probeGrace is how long any write waits for a probe, also after a system's Retry-After.
	probeGrace = 2 * time.Second
)

// Probe lets a parked write make its call.
func Probe(tx *task.Tx, w *task.Write) {
	if w.Parked {
		fire(tx, w, transition{trigger: due, probe: true})
	}
}

func (t *transition) outage() *task.Outage {
	if t.op == nil || t.probe {
		return nil
	}
	return t.Env.Outage(t.op.System)
}

// parkedUntil bounds the wait. A saga step that has its own retries or an alternative waits as long as its tries would take.
func (t *transition) parkedUntil(o *task.Outage) time.Time {
	since := cmp.Or(t.write.ParkedSince, t.Env.Now)
	longest := since.Add(t.Env.Settings.TaskDeadline)
	if !t.write.Impatient {
		return longest
	}
	until := since
	for n := 1; n < t.op.Retry.Attempts && until.Before(longest); n++ {
		until = until.Add(t.delay(n))
	}
	until = slices.MaxFunc([]time.Time{until, since.Add(probeGrace), o.RetryAt.Add(probeGrace)}, time.Time.Compare)
	return slices.MinFunc([]time.Time{until, longest}, time.Time.Compare)
}

func systemDown(t *transition) (string, bool) {
	o := t.outage()
	if o == nil || !t.Env.Now.Before(t.parkedUntil(o)) {
		return "", false
	}
	return fmt.Sprintf("Calls to %s are paused, and resume when it answers again. %s", t.write.System, o.Reason), true
}

// outageOutlasted follows systemDown.
func outageOutlasted(t *transition) (string, bool) {
	o := t.outage()
	if o == nil {
		return "", false
	}
	return fmt.Sprintf("%s has been unavailable since %s. %s", t.write.System, o.Since.UTC().Format(time.RFC3339), o.Reason), true
}

// failedInOutage holds for a call whose failure is the system's, and so is not held against the write.
func failedInOutage(t *transition) (string, bool) {
	if t.answer.Health() != wire.Down || t.write.Impatient {
		return "", false
	}
	return systemDown(t)
}

func park(tx *task.Tx, t *transition) {
	at := t.Env.Now.Add(t.jitter(parkedRecheck))
	for _, limit := range []time.Time{t.parkedUntil(cmp.Or(t.outage(), &task.Outage{})), t.write.NotAfter} {
		if limit.After(t.Env.Now) && limit.Before(at) {
			at = limit
		}
	}
	tx.UpdateWrite(t.write, func(w *task.Write) {
		if w.Parked, w.ParkedSince, w.Due = true, cmp.Or(w.ParkedSince, t.Env.Now), at; w.Phase == phase.Scheduled || w.Phase == phase.LookupScheduled {
			w.Reason = t.reason
		}
	})
}

func refundLookup(tx *task.Tx, t *transition) {
	tx.UpdateWrite(t.write, func(w *task.Write) { w.Lookups = max(w.Lookups-1, 0) })
}
