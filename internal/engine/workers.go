package engine

import (
	"sync"
	"time"
)

// workerIdle is how long a worker waits for more work before it ends.
const workerIdle = 5 * time.Second

// workerPool runs each function at once, on a goroutine that has run one before if there is one, since a new one
// must grow its stack again for every call.
type workerPool struct {
	idle    chan func()
	running sync.WaitGroup
}

func (w *workerPool) run(work func()) {
	w.running.Add(1)
	select {
	case w.idle <- work:
	default:
		go w.serve(work)
	}
}

func (w *workerPool) serve(work func()) {
	for timer := time.NewTimer(workerIdle); ; {
		work()
		w.running.Done()
		timer.Reset(workerIdle)
		select {
		case work = <-w.idle:
		case <-timer.C:
			return
		}
	}
}
