package simulation

import (
	"slices"
	"sort"
	"time"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// clock is simulated time, with what is yet to happen.
type clock struct {
	now time.Time
	// timers has the soonest last.
	timers []timer
	ticks  int
}

type timer struct {
	at time.Time
	do func()
}

func (c *clock) after(d time.Duration, do func()) {
	at := c.now.Add(d)
	i := sort.Search(len(c.timers), func(i int) bool { return !c.timers[i].at.After(at) })
	c.timers = slices.Insert(c.timers, i, timer{at, do})
}

// moveTo always moves, so that no two things happen at once.
func (c *clock) moveTo(at time.Time) {
	if c.now = c.now.Add(time.Microsecond); at.After(c.now) {
		c.now = at
	}
}

// maxTicks is far more than any schedule needs, unless something loops.
const maxTicks = 8000

// tick lets the next thing happen, unless that lies beyond end. It reports whether something did.
func (r *run) tick(end time.Time) bool {
	next, last := timer{r.guard.pollAt, r.poll}, len(r.timers)-1
	planned := last >= 0 && (next.at.IsZero() || !r.timers[last].at.After(next.at))
	if planned {
		next = r.timers[last]
	}
	if !r.ok() || next.at.IsZero() || next.at.After(end) {
		return false
	}
	if planned {
		r.timers = r.timers[:last]
	}
	if r.ticks++; r.ticks > maxTicks {
		r.fail(P7, "the work never ends")
	}
	r.moveTo(next.at)
	next.do()
	return true
}

// wait lets the time pass.
func (r *run) wait(d time.Duration) {
	end := r.now.Add(d)
	for r.tick(end) {
		continue
	}
	r.moveTo(end)
}
