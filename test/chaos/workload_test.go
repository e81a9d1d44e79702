package chaos_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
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
	running sync.WaitGroup
	closing atomic.Bool
	// writes counts the effects that agents have been told of, so the log has at least as many.
	writes, repeats atomic.Int64

	mu   sync.Mutex
	acks []chaos.Ack
}

// start has each agent do one task after another. A task's choices follow from the seed and its number.
// Unfinished tasks are bounded, or on a slow machine they would queue up in the business system without end.
func (w *workload) start(agents int, seed uint64) {
	var tasks atomic.Uint64
	unfinished := make(chan struct{}, 2*agents)
	for range agents {
		w.running.Go(func() {
			for !w.closing.Load() && w.ctx.Err() == nil {
				unfinished <- struct{}{}
				n := tasks.Add(1)
				a := &agent{workload: w, task: fmt.Sprint("T-", n), random: rand.New(rand.NewPCG(seed, n))}
				a.work()
				w.running.Go(func() {
					w.follow(a.task)
					<-unfinished
				})
			}
		})
	}
}

// follow waits until the task has concluded or is with a person, and counts its writes.
// If that never happens, the check of the history says so.
func (w *workload) follow(id string) {
	for end := time.Now().Add(2 * guardtest.Patience); w.ctx.Err() == nil && time.Now().Before(end); time.Sleep(timeout / 4) {
		var task model.Task
		got, err := w.try(http.MethodGet, request{path: "/v1/tasks/" + id})
		if err != nil || got.Status != http.StatusOK || json.Unmarshal(got.Body, &task) != nil {
			continue
		}
		if task.Handoff == "" && task.State != model.TaskStateCompleted && task.State != model.TaskStateCompensated {
			continue
		}
		for _, item := range task.Items {
			for _, state := range []model.State{item.ActionState, item.IntentState} {
				if state == model.StateSucceeded {
					w.writes.Add(1)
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

func (w *workload) ack(a chaos.Ack) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.acks = append(w.acks, a)
}

// request is one that is safe to repeat.
type request struct {
	path, key string
	body      any
	// wait is how many seconds the guard may take to settle it.
	wait int
	// mayConflict says that 409 is a right answer.
	mayConflict bool
}

// post repeats the request at any replica until one answers. It reports whether that was an acknowledgement.
func post[T any](w *workload, r request) (answer T, acknowledged bool) {
	for end := time.Now().Add(2 * guardtest.Patience); w.ctx.Err() == nil; w.repeats.Add(1) {
		got, err := w.try(http.MethodPost, r)
		switch {
		case err == nil && got.Status < http.StatusMultipleChoices:
			if err := json.Unmarshal(got.Body, &answer); err != nil {
				w.t.Errorf("%s %s: %v", r.path, r.key, err)
			}
			return answer, true
		case err == nil && got.Status == http.StatusConflict && r.mayConflict:
			return answer, false
		case err == nil && !slices.Contains([]int{http.StatusServiceUnavailable, http.StatusTooManyRequests}, got.Status), time.Now().After(end):
			w.t.Errorf("%s %s: %d %s %v", r.path, r.key, got.Status, got.Body, err)
			return answer, false
		}
		time.Sleep(50 * time.Millisecond)
	}
	return answer, false
}

func (w *workload) try(method string, r request) (guardtest.Response, error) {
	process := w.replicas[rand.IntN(len(w.replicas))].process.Load()
	if process == nil {
		return guardtest.Response{}, errors.New("the replica is dead")
	}
	// Hanging up before a paused replica wakes makes it compete with the one that gets the repeat.
	ctx, cancel := context.WithTimeout(w.ctx, time.Duration(r.wait)*time.Second+timeout)
	defer cancel()
	return w.Agent.At(process.URL).Try(ctx, method, r.path, r.body, "Idempotency-Key", r.key, "Prefer", fmt.Sprint("wait=", r.wait))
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
