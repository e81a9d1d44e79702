// Package service implements the guard's use cases once, so that REST, MCP and the console behave alike.
//
// A [Service] method validates a request, runs the domain rules on the engine, waits for the result, and returns it as
// the API's model. Pass the caller's identity, or a [RequestMeta] if the method starts work. Errors that a caller can
// act on are *refusal.Error values.
package service

import (
	"context"
	"errors"
	"strings"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/engine"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Service is the guard's use cases.
type Service struct {
	engine *engine.Engine
	store  *store.Store
	cfg    *config.Config
	sagas  func() *sagafile.Set
	// jobAdded wakes RunBatches.
	jobAdded chan struct{}
}

// New returns the service. sagas gives the definitions in use, which a reload may replace.
func New(e *engine.Engine, s *store.Store, cfg *config.Config, sagas func() *sagafile.Set) *Service {
	return &Service{engine: e, store: s, cfg: cfg, sagas: sagas, jobAdded: make(chan struct{}, 1)}
}

// DefaultWait is how long a request that starts work waits for the result, unless its caller says otherwise.
const DefaultWait = 10 * time.Second

// RequestMeta accompanies a request that starts work: the caller, the idempotency key, and how long to wait for the
// result.
type RequestMeta struct {
	Caller access.Identity
	Key    string
	Wait   time.Duration
	// unkeyed are the ids that an earlier release would have derived for the request.
	unkeyed []string
}

// Started is the result of a request that starts work.
type Started[T any] struct {
	Value T
	// Settled is unset while anything is pending or unknown.
	Settled  bool
	Replayed bool
}

// taskHandle is an open task, on which rules and queries run as one caller.
type taskHandle struct {
	*engine.Handle
	service *Service
	key     task.Key
	caller  access.Identity
}

func (s *Service) open(caller access.Identity, id wire.TaskID) taskHandle {
	key := task.Key{Tenant: caller.Tenant, ID: id}
	return taskHandle{Handle: s.engine.Open(key), service: s, key: key, caller: caller}
}

func suspended(policy *access.Policy, caller access.Identity) error {
	if policy.Suspended(caller.Subject) {
		return refusal.New(refusal.Forbidden, "suspended", "%s is suspended.", caller.Subject).Try("Stop, and tell the user. An administrator can lift it.")
	}
	return checkOverage(policy, caller)
}

func unlessSuspended(query engine.Query) engine.Query {
	return func(v task.View) error {
		if err := suspended(v.Env.Policy, v.Env.Actor); err != nil {
			return err
		}
		return query(v)
	}
}

// change runs a rule. A denial in a task that the caller can read goes into that task's history.
func (t taskHandle) change(ctx context.Context, rule engine.Rule) error {
	var denied error
	err := t.Change(ctx, t.caller, func(tx *task.Tx) error {
		err := suspended(tx.Env.Policy, t.caller)
		if err == nil {
			err = rule(tx)
		}
		if denied = nil; refusal.Is(err, refusal.Forbidden) && tx.Changes().Empty() && tx.Task.Exists() && !tx.Task.Retired && tx.MayAll(access.Read) {
			denied, err = err, nil
			tx.Log(nil, denial(t.caller, denied))
		}
		return err
	})
	if err == nil {
		return withOverage(t.caller, denied)
	}
	return t.service.toRefusal(ctx, t.caller, err)
}

func (t taskHandle) view(ctx context.Context, query engine.Query) error {
	return t.service.toRefusal(ctx, t.caller, t.View(ctx, t.caller, unlessSuspended(query)))
}

func (t taskHandle) await(ctx context.Context, wait time.Duration, ready func(task.View) bool, query engine.Query) error {
	return t.service.toRefusal(ctx, t.caller, t.Await(ctx, t.caller, wait, ready, unlessSuspended(query)))
}

// awaitWork is await for a request whose change has been committed.
func (t taskHandle) awaitWork(ctx context.Context, wait time.Duration, ready func(task.View) bool, query engine.Query) error {
	return wasAccepted(t.await(ctx, wait, ready, query))
}

// wasAccepted keeps a caller who is suspended while it waits from taking that for a refusal of its request.
func wasAccepted(err error) error {
	const accepted = " This request was accepted before that, so what it asked for may have been done."
	if r := refusal.As(err); r != nil && r.Code == "suspended" && !strings.HasSuffix(r.Detail, accepted) {
		r.Detail += accepted
	}
	return err
}

// unlessLost refuses to answer for work that was committed, and that the database no longer has.
func unlessLost(stored func(*task.Task) bool, query engine.Query) engine.Query {
	return func(v task.View) error {
		if !v.Task.Retired && !stored(v.Task) {
			return refusal.New(refusal.Unavailable, "database_rolled_back", "The guard's database has gone back in time, and lost this request. Its write may have been made.").
				Try("Repeat the request with the same key. Do not make the write another way.")
		}
		return query(v)
	}
}

func hasWrite(id wire.WriteID) func(*task.Task) bool {
	return func(t *task.Task) bool { return t.Writes[id] != nil }
}

func hasRequest(key string) func(*task.Task) bool {
	return func(t *task.Task) bool { return t.Requests[task.RequestKey(key)] != "" }
}

func denial(caller access.Identity, err error) task.Event {
	e := task.Event{Type: task.EventAccessDenied, Actor: caller.Subject}
	if r, ok := errors.AsType[*refusal.Error](err); ok {
		e.Outcome, e.Reason = r.Code, r.Detail
	}
	return e
}

// toRefusal converts the store's errors to refusals, and audits a denial in the caller's own tenant. A record that the
// caller may not read is reported as not found, so both NotFound and Forbidden are audited.
func (s *Service) toRefusal(ctx context.Context, caller access.Identity, err error) error {
	if err == nil {
		return nil
	}
	if unreadable, ok := store.AsDamaged(err); ok {
		err = s.refuseUnreadable(ctx, caller, unreadable)
	}
	if refusal.Is(err, refusal.NotFound) || refusal.Is(err, refusal.Forbidden) {
		if auditErr := s.store.Audit(context.WithoutCancel(ctx), caller.Tenant, denial(caller, err)); auditErr != nil {
			err = auditErr
		}
	}
	switch {
	case errors.Is(err, store.ErrLocked):
		return refusal.New(refusal.Unavailable, "task_locked", "Another transaction in the guard's database has locked the task. Nothing was done.").
			Try("Repeat the request later with the same key. Do not make the write another way.")
	case errors.Is(err, store.ErrUnavailable):
		return refusal.New(refusal.Unavailable, "database_unavailable", "The guard cannot reach its database, or cannot write to it.").
			Try("Repeat the request later with the same key. Do not make the write another way.")
	case errors.Is(err, store.ErrNewerFormat):
		return refusal.New(refusal.Unavailable, newerFormat, "A newer release of the guard has written this record, so this replica cannot use it.").
			Try("Repeat the request with the same key. An upgraded replica will answer it.")
	case errors.Is(err, store.ErrKeyTaken):
		return refusal.KeyTaken()
	}
	return withOverage(caller, err)
}

// Scope returns where the caller holds a permission now.
func (s *Service) Scope(ctx context.Context, caller access.Identity, p access.Permission) (access.Scope, error) {
	policy, err := s.policy(ctx, caller)
	if err != nil {
		return access.Scope{}, err
	}
	return policy.Scope(caller, p), nil
}

// policy returns the tenant's current policy, for a caller who is not suspended.
func (s *Service) policy(ctx context.Context, caller access.Identity) (*access.Policy, error) {
	policy, err := s.store.Policy(ctx, caller.Tenant)
	if err == nil {
		err = suspended(policy, caller)
	}
	return policy, s.toRefusal(ctx, caller, err)
}
