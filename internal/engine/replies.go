package engine

import (
	"context"
	"fmt"
	"sync"

	"example.com/guard/internal/access"
	"example.com/guard/internal/conditional"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// consume takes the answers to queued sends from every system, and starts over when the connectors change.
func (e *Engine) consume(ctx context.Context) {
	for ctx.Err() == nil {
		round, stop := context.WithCancel(ctx)
		var wg sync.WaitGroup
		for _, system := range e.Connectors().Systems() {
			wg.Go(func() {
				e.client.Receive(round, system, func(ctx context.Context, data []byte) error { return e.receive(ctx, system, data) })
			})
		}
		select {
		case <-e.reloaded:
		case <-ctx.Done():
		}
		stop()
		wg.Wait()
	}
}

// maxDeadLetter is how much of an unusable message is stored.
const maxDeadLetter = 256 << 10

// receive commits a reply, or else a dead letter. Only then is the message acknowledged.
func (e *Engine) receive(ctx context.Context, system *connector.System, data []byte) error {
	unusable, err := e.Reply(ctx, system, data)
	if err != nil || unusable == "" {
		return err
	}
	tenant, dead := system.Tenants[0], task.DeadLetter{Data: data[:min(len(data), maxDeadLetter)], Size: len(data), Private: len(system.Tenants) > 1}
	if reply, err := conditional.ParseReply(data); err == nil && system.Serves(reply.Tenant) {
		tenant, dead.Private = reply.Tenant, false
	}
	digest := e.store.Keys().Digest(jsonvalue.Digest([][]byte{[]byte(system.Name), data}))
	if system.HasRedactions() || e.client.HoldsSecret(system, data) {
		dead.Data = nil // what cannot be read cannot be redacted
	}
	t := e.Open(task.Key{Tenant: tenant, ID: wire.TaskID("dead-letter-" + digest)})
	defer t.Release()
	return t.Change(ctx, access.Identity{}, func(tx *task.Tx) error {
		handoff.OpenDeadLetter(tx, system.Name, dead, unusable)
		return nil
	})
}

// Reply commits a message that Client.Receive passed on, with all that follows from it.
// If the message is of no use, it says why.
func (e *Engine) Reply(ctx context.Context, system *connector.System, data []byte) (unusable string, err error) {
	reply, parseErr := conditional.ParseReply(data)
	if parseErr != nil {
		return fmt.Sprintf("A message from %s could not be read: %v.", system.Name, parseErr), nil
	}
	stray := fmt.Sprintf("A reply from %s names no attempt of that system's own operations.", system.Name)
	if !system.Serves(reply.Tenant) {
		return stray, nil
	}
	id, err := e.store.TaskOfWrite(ctx, reply.Tenant, reply.ID)
	if err != nil || id == "" {
		return stray, err
	}
	t := e.Open(task.Key{Tenant: reply.Tenant, ID: id})
	defer t.Release()
	var answer wire.Observation
	defer func() { e.noteHealth(ctx, system, store.Probe{Task: t.key, Write: reply.ID}, true, answer) }()
	err = t.Change(ctx, access.Identity{}, func(tx *task.Tx) error {
		w := tx.Task.Writes[reply.ID]
		if unusable = stray; w == nil || w.System != system.Name || reply.Attempt < 1 || reply.Attempt > len(w.Attempts) {
			return nil
		}
		switch op := delivery.Interpreter(tx.View, w, system); {
		case op != nil:
			answer = e.client.Classify(op, delivery.Vars(tx.View, w), reply.Response)
			lifecycle.Reply(tx, w, reply.Attempt, answer)
		case w.Phase != phase.Succeeded: // else it is a duplicate
			unusable = fmt.Sprintf("A reply from %s is for an operation that the connectors no longer define.", system.Name)
			return nil
		}
		unusable = ""
		return nil
	})
	if _, damaged := store.AsDamaged(err); damaged {
		return fmt.Sprintf("A reply from %s is for a task that cannot be read.", system.Name), nil
	}
	return unusable, err
}
