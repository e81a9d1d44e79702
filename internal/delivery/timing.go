package delivery

import (
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
)

const (
	// leaseSlack is the time that a lease allows, beyond two exchanges, for the commits around them.
	leaseSlack = 500 * time.Millisecond
	// maxWatchInterval is the longest gap between slow lookups.
	maxWatchInterval = 15 * time.Minute
)

// Lease returns how long a call for the operation may run before it counts as lost.
func Lease(v task.View, op *connector.Operation) time.Duration {
	return max(v.Env.Settings.Lease, 2*op.Timeout+leaseSlack)
}

// retry is zero without the connector: the work is then due at once, for a replica that has it.
func (t *transition) retry() connector.Retry {
	if t.op == nil {
		return connector.Retry{}
	}
	return t.op.Retry
}

// backoff returns when to try again after n tries.
func (t *transition) backoff(n int) time.Time { return t.after(t.delay(n)) }

// delay doubles with each try.
func (t *transition) delay(n int) time.Duration {
	retry := t.retry()
	delay := retry.FirstDelay
	for i := 1; i < n && delay < retry.MaxDelay; i++ {
		delay *= 2
	}
	return min(delay, retry.MaxDelay)
}

// nextSlowLookup spaces lookups further apart as the watch goes on.
func (t *transition) nextSlowLookup() time.Time {
	return t.after(max(t.retry().MaxDelay, min(t.Env.Now.Sub(t.write.WatchFrom)/4, maxWatchInterval)))
}

// after adds jitter to a delay, and waits at least as long as the system asked.
func (t *transition) after(delay time.Duration) time.Time {
	return t.Env.Now.Add(max(t.jitter(delay), t.answer.Pause()))
}

func (t *transition) jitter(d time.Duration) time.Duration {
	return d/2 + time.Duration(t.Env.Jitter()*float64(d/2))
}
