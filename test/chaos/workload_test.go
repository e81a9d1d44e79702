package chaos_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/participant"
	"example.com/guard/test/chaos"
)

// workload is agents that work through any replica, and people who edit their reservations meanwhile.
type workload struct {
	*cluster
	ctx     context.Context
	seed    uint64
	running sync.WaitGroup
	closing atomic.Bool
	tasks   atomic.Uint64
	// agents holds each task's.
	agents   sync.Map
	follower follower
	// writes counts the effects that agents have been told of, so the log has at least as many.
	writes, repeats atomic.Int64

	mu      sync.Mutex
	journal journal
}

// journal is what has happened so far.
type journal struct {
	acks       []chaos.Ack
	refusals   []chaos.Refusal
	promotions []chaos.Promotion
	faults     []chaos.Fault
}

func (w *workload) note(use func(*journal)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	use(&w.journal)
}

// start has so many agents work at once, on one task after another.
// Unfinished tasks are bounded, or on a slow machine they would queue up in the business system without end.
func (w *workload) start(agents int) {
	unfinished := make(chan struct{}, 2*agents)
	for range agents {
		w.running.Go(func() {
			for !w.closing.Load() && w.ctx.Err() == nil {
				unfinished <- struct{}{}
				ended := w.newAgent().work()
				w.running.Go(func() {
					together(ended, func(a *agent) {
						a.leave()
						a.follow()
					})
					<-unfinished
				})
			}
		})
	}
}

// follow waits until the task has concluded or waits for a person, and counts its writes.
// If that never happens, the check of the history says so.
func (a *agent) follow() {
	for end := time.Now().Add(2 * guardtest.Patience); time.Now().Before(end); time.Sleep(timeout / 2) {
		said, exists := a.read()
		if !exists {
			return
		}
		task := said.task
		if task.Handoff == "" && len(task.Paused) == 0 && task.State != model.TaskStateCompleted && task.State != model.TaskStateCompensated {
			continue
		}
		for _, item := range task.Items {
			for _, state := range []model.State{item.ActionState, item.IntentState} {
				if state == model.StateSucceeded {
					a.writes.Add(1)
				}
			}
		}
		return
	}
}

// finish lets each agent end the task that it has.
func (w *workload) finish() {
	w.closing.Store(true)
	w.running.Wait()
}

// await waits for so many further writes. If they do not come, the run has failed.
func (w *workload) await(writes int64) bool {
	goal := w.writes.Load() + writes
	for end := time.Now().Add(2 * guardtest.Patience); w.writes.Load() < goal && w.ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			w.t.Error("the cluster has stopped making writes")
			return false
		}
	}
	return w.ctx.Err() == nil
}

// edit has a person change the reservation after a while, whatever the guard is doing to it by then.
func (w *workload) edit(object string, random *rand.Rand) {
	delay, qty, note := time.Duration(random.ExpFloat64()*float64(50*time.Millisecond)), 1+random.IntN(3), random.IntN(3) == 0
	w.running.Go(func() {
		time.Sleep(delay)
		var err error
		if note {
			_, err = w.Inventory.EditNote(w.ctx, object, "Checked by hand.")
		} else {
			_, err = w.Inventory.EditQty(w.ctx, object, qty) // it may be the quantity that was there
		}
		if refusal, ok := errors.AsType[*participant.RefusalError](err); err != nil && w.ctx.Err() == nil && (!ok || refusal.Status != http.StatusConflict) {
			w.t.Errorf("edit %s: %v", object, err)
		}
	})
}
