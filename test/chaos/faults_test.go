package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
	"time"

	"example.com/guard/test/chaos"
)

const (
	// fewestWritesBetweenFaults keeps any fault from being spent on an idle cluster.
	fewestWritesBetweenFaults = 50
	// mostFaults bounds those of processes and those of the network each, or a long run would mostly wait for them.
	mostFaults = 600
	// mostPromotions is lower, since each one copies the database.
	mostPromotions = 20
)

// fault affects one replica, or all, and is over when it returns.
type fault struct {
	name   string
	inject func(*replica)
	// spacing is how many writes must pass before it is repeated.
	spacing, notBefore int64
	count              atomic.Int64
}

// processFaults never overlap, so no replica is restarted between its lost commits and noticing them.
func (w *workload) processFaults(writes int64) []*fault {
	return []*fault{
		{name: "replica killed with SIGKILL", inject: func(r *replica) {
			r.process.Swap(nil).Kill()
			r.links.Lock()
			defer r.links.Unlock()
			w.spawn(r)
		}},
		{name: "replica paused past its lease", inject: func(r *replica) {
			r.process.Load().Signal(syscall.SIGSTOP)
			time.Sleep(lease + timeout)
			r.process.Load().Signal(syscall.SIGCONT)
		}},
		{name: "PostgreSQL crashed", inject: func(*replica) {
			primary := w.nodes[w.primary()]
			primary.Kill()
			must(w.t, primary.Restart(w.ctx))
		}},
		{name: "lagging standby promoted", inject: func(*replica) { w.failOver(writes) }, spacing: writes / mostPromotions},
	}
}

func (c *cluster) networkFaults() []*fault {
	late := toxic(fmt.Sprintf(`"type": "latency", "stream": "upstream", "attributes": {"latency": %d}`, (2 * timeout).Milliseconds()))
	system, database := func(r *replica) *link { return r.system }, func(r *replica) *link { return r.databases[c.primary()] }
	apply := func(which func(*replica) *link, toxic toxic, span time.Duration) func(*replica) {
		return func(r *replica) {
			r.links.Lock()
			defer r.links.Unlock()
			mend := which(r).apply("fault", toxic)
			time.Sleep(span)
			mend()
		}
	}
	return []*fault{
		{name: "connections to the system cut", inject: apply(system, cut, timeout/2)},
		{name: "the system's replies lost", inject: apply(system, dropReplies, timeout)},
		{name: "requests delayed past their timeout", inject: apply(system, late, 2*timeout)},
		{name: "connections to PostgreSQL cut", inject: apply(database, cut, timeout/2)},
		{name: "PostgreSQL's replies lost", inject: apply(database, dropReplies, timeout)},
	}
}

// injectFaults injects one fault after another, in shuffled rounds, until each has run and the writes are made.
func (w *workload) injectFaults(faults []*fault, random *rand.Rand, writes int64) {
	for round := 0; ; round++ {
		for _, i := range random.Perm(len(faults)) {
			f := faults[i]
			if w.writes.Load() < f.notBefore {
				continue
			}
			if round > 0 && (w.writes.Load() >= writes || w.t.Failed()) || !w.await(max(fewestWritesBetweenFaults, writes/mostFaults)) {
				return
			}
			r, began := w.replicas[random.IntN(len(w.replicas))], time.Now()
			f.notBefore = w.writes.Load() + f.spacing
			f.inject(r)
			f.count.Add(1)
			w.note(func(j *journal) {
				j.faults = append(j.faults, chaos.Fault{Name: f.name, Replica: r.number, Began: began, Ended: time.Now()})
			})
		}
	}
}
