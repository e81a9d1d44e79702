package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
	"time"
)

// fault affects one replica, or all, and is over when it returns.
type fault struct {
	name   string
	inject func(*replica)
	count  atomic.Int64
}

func (c *cluster) processFaults() []*fault {
	return []*fault{
		{name: "replica killed with SIGKILL", inject: func(r *replica) {
			r.process.Swap(nil).Kill()
			r.links.Lock()
			defer r.links.Unlock()
			c.spawn(r)
		}},
		{name: "replica paused past its lease", inject: func(r *replica) {
			r.process.Load().Signal(syscall.SIGSTOP)
			time.Sleep(lease + timeout)
			r.process.Load().Signal(syscall.SIGCONT)
		}},
		{name: "PostgreSQL crashed", inject: func(*replica) {
			must(c.t, c.database.Crash())
			must(c.t, c.database.Restart(c.t.Context()))
		}},
	}
}

func networkFaults() []*fault {
	const (
		cut = `{"type": "reset_peer", "stream": "upstream"}`
		// The request gets through, its answer is dropped, and the connection is closed in the end.
		dropReplies = `{"type": "timeout", "stream": "downstream"}`
	)
	late := fmt.Sprintf(`{"type": "latency", "stream": "upstream", "attributes": {"latency": %d}}`, (2 * timeout).Milliseconds())
	system, database := func(r *replica) *link { return r.system }, func(r *replica) *link { return r.database }
	applyToxic := func(which func(*replica) *link, toxic string, span time.Duration) func(*replica) {
		return func(r *replica) {
			r.links.Lock()
			defer r.links.Unlock()
			which(r).applyToxic(toxic, span)
		}
	}
	return []*fault{
		{name: "connections to the system cut", inject: applyToxic(system, cut, timeout/2)},
		{name: "the system's replies lost", inject: applyToxic(system, dropReplies, timeout)},
		{name: "requests delayed past their timeout", inject: applyToxic(system, late, 2*timeout)},
		{name: "connections to PostgreSQL cut", inject: applyToxic(database, cut, timeout/2)},
		{name: "PostgreSQL's replies lost", inject: applyToxic(database, dropReplies, timeout)},
	}
}

// injectFaults injects one fault after another, in shuffled rounds, until each has run and enough returns true.
// Before each it waits for some writes, so that no fault is spent on an idle cluster.
func (c *cluster) injectFaults(faults []*fault, random *rand.Rand, w *workload, enough func() bool) {
	for round := 0; ; round++ {
		for _, i := range random.Perm(len(faults)) {
			if !w.await(writesBetweenFaults) || round > 0 && enough() {
				return
			}
			faults[i].inject(c.replicas[random.IntN(len(c.replicas))])
			faults[i].count.Add(1)
		}
	}
}

const writesBetweenFaults = 50
