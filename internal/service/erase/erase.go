// Package erase removes one record's values from all of a tenant's tasks. It needs only the database, so the API and
// the command line share it.
//
// Each task is erased in a transaction of its own, and what is left can always be found again, so a repeat finishes an
// erasure that was cut short.
package erase

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/erasure"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Eraser erases records for one caller.
type Eraser struct {
	Store      *store.Store
	Connectors *connector.Set
	Caller     access.Identity
	// Permit, if set, sees the policy that each task's commit rests on, and may refuse.
	Permit func(*access.Policy) error
}

// Preview says what Erase would remove, and changes nothing.
func (e Eraser) Preview(ctx context.Context, r model.ErasureRequest) (model.Erasure, error) {
	p, err := e.plan(ctx, r)
	if err != nil {
		return model.Erasure{}, err
	}
	return p.report, nil
}

// Erase removes the record's values, unless some work still needs them.
func (e Eraser) Erase(ctx context.Context, r model.ErasureRequest) (model.Erasure, error) {
	if err := CheckReason(r.Reason); err != nil {
		return model.Erasure{}, err
	}
	p, err := e.plan(ctx, r)
	if err != nil {
		return model.Erasure{}, err
	}
	if err := Unsettled(p.report); err != nil {
		return model.Erasure{}, err
	}
	done, told := newReport(r, p.record), store.Erasure{System: p.record.System, Actor: e.Caller.Subject, Reason: r.Reason}
	// Only a batch has the reason that tells its copies, so it goes after the tasks.
	for _, id := range p.tasks {
		if err := e.eraseTask(ctx, id, p.record, told, &done); err != nil {
			return model.Erasure{}, err
		}
	}
	for _, b := range p.batches {
		if err := e.Store.EraseBatch(ctx, new(erasure.Batch(*b, e.Store.Keys())), told); err != nil {
			return model.Erasure{}, err
		}
		done.Batches = append(done.Batches, string(b.ID))
	}
	if err := e.Store.ErasePreviews(ctx, e.Caller.Tenant, p.tasks); err != nil {
		return model.Erasure{}, err
	}
	e.Store.DropCaches()
	done.Erased = true
	return worded(done), nil
}

// maxRuns bounds how often a task is read again because others keep changing it.
const maxRuns = 100

func (e Eraser) eraseTask(ctx context.Context, id wire.TaskID, record erasure.Record, told store.Erasure, done *model.Erasure) error {
	for range maxRuns {
		var own model.Erasure
		err := e.withTask(ctx, id, func(tx *task.Tx) error {
			result, places, err := e.rehearse(ctx, tx, record, &own)
			if err != nil || len(own.Unsettled) > 0 || tx.Changes().Empty() {
				return err
			}
			told.Erased, told.Quoting, told.Events = result.Erased, result.Quoting, places
			return e.Store.Erase(ctx, tx, told)
		})
		switch {
		case errors.Is(err, store.ErrStale), errors.Is(err, store.ErrLocked):
			continue
		case err != nil:
			return err
		case len(own.Unsettled) > 0:
			return refusal.As(Unsettled(own)).Try("That work began meanwhile, and other tasks may be erased already. Repeat the request once it has ended.")
		}
		merge(done, own)
		return nil
	}
	return fmt.Errorf("%w: task %q is changing too fast", store.ErrUnavailable, id)
}

// withTask reads a task afresh. Nothing is kept of it, so use need not roll back.
func (e Eraser) withTask(ctx context.Context, id wire.TaskID, use func(*task.Tx) error) error {
	t := task.New(task.Key{Tenant: e.Caller.Tenant, ID: id})
	policy, err := e.Store.Refresh(ctx, t, &access.Policy{})
	if err == nil && e.Permit != nil {
		err = e.Permit(policy)
	}
	if err != nil {
		return err
	}
	env := &task.Env{Now: e.Store.Now(), Policy: policy, Connectors: e.Connectors, Keys: e.Store.Keys(), Actor: e.Caller}
	return store.Guarded(func() error { return use(task.Begin(t, env)) })
}

// rehearse runs the rules on a task and adds what they find to the report. It returns the places of the events that they name.
func (e Eraser) rehearse(ctx context.Context, tx *task.Tx, record erasure.Record, report *model.Erasure) (result erasure.Result, places []store.Position, err error) {
	var events []task.Event
	var all []store.Position
	err = e.Store.Events(ctx, store.Feed{Tenant: tx.Task.Tenant, Task: tx.Task.ID}, func(entry store.Entry) bool {
		events, all = append(events, entry.Event), append(all, entry.Position)
		return true
	})
	if err != nil {
		return result, nil, err
	}
	own := describe(tx.View, record)
	result = erasure.Apply(tx, record, events)
	for _, i := range result.Events {
		places = append(places, all[i])
	}
	own.Removes = model.ErasedValues{
		Inputs: result.Inputs, Evidence: result.Evidence, Receipts: result.Receipts, Snapshots: result.Snapshots, Notes: result.Notes, Reasons: result.Reasons,
	}
	merge(report, own)
	return result, places, nil
}

// maxNamed bounds the work that a refusal names.
const maxNamed = 10

// Unsettled returns the refusal for a preview that lists unsettled work, or nil.
func Unsettled(report model.Erasure) error {
	if len(report.Unsettled) == 0 {
		return nil
	}
	var names []string
	for _, u := range report.Unsettled[:min(len(report.Unsettled), maxNamed)] {
		names = append(names, erasure.Obstacle{Kind: u.Kind, ID: u.ID, State: u.State}.String())
	}
	if more := len(report.Unsettled) - maxNamed; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return refusal.New(refusal.Conflict, "record_unsettled", "Work on the record is not settled: %s.", strings.Join(names, "; ")).
		Try("Nothing was erased. Let that work end or have its owner decide it, then repeat the request.")
}
