package chaos_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// call is a request in the form of one route. It is safe to repeat.
type call struct {
	route             chaos.Route
	method, path, key string
	body              any
	headers           []string
	// wait is how many seconds the guard may take to settle it.
	wait int
	read func(guardtest.Response) (answer, error)
	// fallback is the same request by REST, for an MCP call that waits longer than the agent.
	fallback *call
}

// answer is what any route says, in one form.
type answer struct {
	// repeat says that the guard asks for the same request again. code is a refusal's.
	repeat       bool
	code, detail string

	id              string
	state           model.State
	object, version string
	task            model.Task
}

// request is a call, with what the checker must know of it.
type request struct {
	call
	kind chaos.AckKind
	// id is the write's or the task's, and undoes an intent's action.
	id, undoes string
	expected   string
	// allowed is the code of a refusal that is a right answer.
	allowed string
	// at is the replica that must get it, if it matters.
	at *replica
}

// send repeats the request until a replica answers, and notes the answer. It reports whether that was an acknowledgement.
func (a *agent) send(r request) (answer, bool) {
	asked := time.Now()
	for ; a.ctx.Err() == nil; a.repeats.Add(1) {
		at, epoch := r.at, a.epoch()
		if at == nil {
			at = a.choose()
		}
		got, err := a.try(a.Agent, at, r.call)
		if err == nil {
			said, err := r.read(got)
			if err != nil {
				a.t.Errorf("%s %s %s: %d %s: %v", r.method, r.path, r.id, got.Status, got.Body, err)
				return said, false
			}
			if !said.repeat {
				a.noteAnswer(r, said, epoch, chaos.Exchange{Task: a.task, Route: r.route, Replica: at.number, Asked: asked, Answered: time.Now()})
				return said, said.code == ""
			}
		}
		if time.Since(asked) > 2*guardtest.Patience {
			a.t.Errorf("%s %s %s never got an answer: %d %s %v", r.method, r.path, r.id, got.Status, got.Body, err)
			break
		}
		if errors.Is(err, context.DeadlineExceeded) && r.fallback != nil {
			r.call = *r.fallback
		}
		time.Sleep(100 * time.Millisecond)
	}
	return answer{}, false
}

func (a *agent) noteAnswer(r request, said answer, sentIn chaos.Epoch, exchange chaos.Exchange) {
	a.note(func(j *journal) {
		switch {
		case said.code == "" && r.kind != chaos.TaskRead:
			j.acks = append(j.acks, chaos.Ack{
				Kind: r.kind, ID: cmp.Or(said.id, r.id), State: said.state, Version: said.version, Expected: r.expected, Epoch: sentIn, Exchange: exchange,
			})
		case said.code != "" && said.code != r.allowed:
			j.refusals = append(j.refusals, chaos.Refusal{
				Kind: r.kind, ID: r.id, Action: r.undoes, Code: said.code, Detail: said.detail, Epoch: a.epoch(), Exchange: exchange,
			})
		}
	})
}

func (w *workload) try(caller *guardtest.Caller, r *replica, c call) (guardtest.Response, error) {
	process := r.process.Load()
	if process == nil {
		return guardtest.Response{}, errors.New("the replica is dead")
	}
	r.inFlight.Add(1)
	defer r.inFlight.Add(-1)
	// Hanging up before a paused replica wakes makes it compete with the one that gets the repeat.
	ctx, cancel := context.WithTimeout(w.ctx, time.Duration(c.wait)*time.Second+timeout)
	defer cancel()
	headers := append([]string{"Idempotency-Key", c.key, "Prefer", fmt.Sprint("wait=", c.wait)}, c.headers...)
	return caller.At(process.URL).Try(ctx, c.method, c.path, c.body, headers...)
}

func repeatable(status int) bool {
	return status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests
}
