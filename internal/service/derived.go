package service

import (
	"context"
	"strings"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Call is a request over MCP or the proxy, whose callers need not give an id.
type Call struct {
	RequestMeta
	// Derived is set if Key was made from the request, as PREFIX-DIGEST. It then stands for one subject's request,
	// whatever its metadata.
	Derived bool
	// Former is another id that the request may have been given. It counts only if it stands for this very request.
	Former string
}

// Content returns the parts of a derived id that tell two writes of one step apart.
func Content(system *connector.System, r model.ActionRequest) []string {
	// An earlier release left redacted values out, and its ids must still be found.
	input, _ := system.Redact(jsonvalue.Canonical(r.Input))
	return []string{string(input), r.ExpectedVersion}
}

// Keyed returns a call whose derived id stands for values, under an id from which they cannot be guessed once they are erased.
func (s *Service) Keyed(c Call) Call {
	if c.Derived {
		prefix, _, _ := strings.Cut(c.Key, "-")
		c.unkeyed = []string{c.Key, c.ownKey()}
		c.Key = prefix + "-" + jsonvalue.Digest(s.store.Keys().Digest(c.Key))
	}
	return c
}

// KeyedUndo is Keyed for a request to undo. One that an earlier release has taken keeps its id.
func (s *Service) KeyedUndo(ctx context.Context, c Call) (RequestMeta, error) {
	if !c.Derived {
		return c.RequestMeta, nil
	}
	if used, err := s.store.KeyUsed(ctx, c.Caller.Tenant, c.Key); used || err != nil {
		return c.RequestMeta, s.toRefusal(ctx, c.Caller, err)
	}
	return s.Keyed(c).RequestMeta, nil
}

// unkeyedAction returns the caller's action that an earlier release has recorded for the request, or nil.
func (m RequestMeta) unkeyedAction(t *task.Task) *task.Write {
	for _, id := range m.unkeyed {
		if w := t.Action(wire.WriteID(id)); w != nil && w.Requester.Subject == m.Caller.Subject {
			return w
		}
	}
	return nil
}

// ownKey is the derived id for a subject who finds that another one has taken it.
func (c Call) ownKey() string {
	prefix, _, _ := strings.Cut(c.Key, "-")
	return prefix + "-" + jsonvalue.Digest([]string{c.Key, string(c.Caller.Subject)})
}

// Acted is the action that answers a Call.
type Acted struct {
	model.Action
	Replayed bool
	Repeat
}

// Act executes an action. If the error is `key_reused`, the result has the id that was taken.
func (s *Service) Act(ctx context.Context, c Call, r model.ActionRequest) (Acted, error) {
	return s.act(ctx, c, r, func(*task.Write) {})
}

// act also lets read see the stored action.
func (s *Service) act(ctx context.Context, c Call, r model.ActionRequest, read func(*task.Write)) (out Acted, err error) {
	if err := s.checkID("task", r.Task); err != nil {
		return out, err
	}
	t := s.open(c.Caller, wire.TaskID(r.Task))
	defer t.Release()
	out.ID, out.Replayed, err = t.send(ctx, c, func(v task.View) (string, *task.Write) { return c.actionKey(v, r) },
		func(meta RequestMeta, first origin) (bool, error) {
			request := r
			first.keep(&request.Metadata, &request.OnBehalfOf)
			started, err := s.CreateAction(ctx, meta, request)
			return started.Replayed, err
		})
	if err != nil {
		return out, foreignTask(err, r.Task)
	}
	var stored task.Write
	var query *task.HistoryQuery
	err = t.view(ctx, func(v task.View) error {
		w, err := findWrite(v, task.KindAction, wire.WriteID(out.ID))
		if err != nil {
			return err
		}
		if out.Action = view.Of(v).Action(w); out.Replayed {
			out.Repeat, query = t.repeatOf(v, w)
			stored = *w
		}
		read(w)
		return nil
	})
	if err == nil && query != nil {
		err = t.addOtherTasks(ctx, &out.Repeat, wire.TaskID(r.Task), &stored, *query)
	}
	return out, wasAccepted(err)
}

// actionKey returns the id that the request has in the task, and the caller's action of that id if there is one.
func (c Call) actionKey(v task.View, r model.ActionRequest) (string, *task.Write) {
	own := func(w *task.Write) bool { return w.Requester.Subject == c.Caller.Subject }
	if w := v.Task.Action(wire.WriteID(c.Former)); w != nil && own(w) {
		originOf(v, w).keep(&r.Metadata, &r.OnBehalfOf)
		if v.Env.Keys.Matches(w.Digest, jsonvalue.Digest(actionRequest(c.Former, r))) {
			return c.Former, w
		}
	}
	if w := c.unkeyedAction(v.Task); w != nil {
		return string(w.ID), w
	}
	if w := v.Task.Action(wire.WriteID(c.Key)); w == nil || own(w) {
		return c.Key, w
	}
	return c.ownKey(), v.Task.Action(wire.WriteID(c.ownKey()))
}

// RunSaga starts a saga as a new task.
func (s *Service) RunSaga(ctx context.Context, c Call, r model.SagaRequest) (out Started[model.Task], err error) {
	if err := s.checkID("task", r.Task); err != nil {
		return out, err
	}
	t := s.open(c.Caller, wire.TaskID(r.Task))
	defer t.Release()
	_, _, err = t.send(ctx, c, c.sagaKey, func(meta RequestMeta, first origin) (_ bool, err error) {
		request := r
		first.keep(&request.Metadata, &request.OnBehalfOf)
		out, err = s.StartSaga(ctx, meta, request)
		return out.Replayed, err
	})
	return out, foreignTask(err, r.Task)
}

// sagaKey is actionKey for a saga, whose first action stands for it. Under its own key, a second subject is refused.
func (c Call) sagaKey(v task.View) (string, *task.Write) {
	switch t := v.Task; {
	case t.Saga == nil || len(t.Actions) == 0:
		return c.Key, nil
	case t.Saga.Starter.Subject != c.Caller.Subject:
		return c.ownKey(), nil
	}
	return c.Key, v.Task.Actions[0]
}

// origin is what the first request under a key said of itself.
type origin struct {
	known bool
	// erased is set when that is no longer stored, so that a retry must say it all again.
	erased     bool
	metadata   model.Metadata
	onBehalfOf string
}

func originOf(v task.View, w *task.Write) origin {
	if w == nil {
		return origin{}
	}
	a := view.Of(v).Action(w)
	return origin{known: true, erased: w.Erased() || v.Task.Saga != nil && v.Task.Saga.Erased, metadata: a.Metadata, onBehalfOf: a.OnBehalfOf}
}

// keep makes a retry read as the first request did. A request for another person stays another request.
func (o origin) keep(metadata *model.Metadata, onBehalfOf *string) {
	if !o.known || o.erased {
		return
	}
	if *metadata = o.metadata; o.onBehalfOf == "" || *onBehalfOf == "" {
		*onBehalfOf = o.onBehalfOf
	}
}

// send runs a request under the key that choose finds for it. If another request takes that key in between, it chooses
// again. A key never changes hands, so that ends soon.
func (t taskHandle) send(ctx context.Context, c Call, choose func(task.View) (string, *task.Write), run func(RequestMeta, origin) (replayed bool, err error)) (key string, replayed bool, err error) {
	if !c.Derived {
		replayed, err = run(c.RequestMeta, origin{})
		return c.Key, replayed, err
	}
	for {
		meta, first := c.RequestMeta, origin{}
		if err := t.view(ctx, func(v task.View) error {
			var w *task.Write
			meta.Key, w = choose(v)
			first = originOf(v, w)
			return nil
		}); err != nil && replayed {
			return "", false, wasAccepted(err)
		} else if err != nil {
			return "", false, err
		}
		if meta.Key == key && (!first.known || replayed) {
			return key, replayed, err
		}
		key = meta.Key
		replayed, err = run(meta, first)
		if r := refusal.As(err); first.known || !replayed && (r == nil || r.Code != "key_reused") {
			return key, replayed, err
		}
	}
}

// foreignTask tells the caller who cannot read a task what to do about it. A new task would have been made.
func foreignTask(err error, id string) error {
	if r := refusal.As(err); r != nil && *r == *refusal.Missing("task", id) {
		return refusal.New(r.Kind, r.Code, "The task id %q is not available to you.", id).In("task").Try("Choose another id, unlike any earlier one.")
	}
	return err
}

// Standing is where a task id stands for a caller.
type Standing struct {
	// Empty is set if nothing is recorded under it for the caller. Somebody else's task, which the caller cannot read,
	// looks the same. It is never set while a failover may have lost the task.
	Empty bool
	// Ended is zero while the task goes on.
	Ended time.Time
}

// StandingOf returns where a task id stands.
func (s *Service) StandingOf(ctx context.Context, caller access.Identity, id string) (out Standing, err error) {
	if err := checkName("task", id); err != nil {
		return out, err
	}
	t := s.open(caller, wire.TaskID(id))
	defer t.Release()
	err = t.view(ctx, func(v task.View) error {
		if out = (Standing{}); !refusal.Is(lifecycle.Readable(v), refusal.NotFound) {
			out.Ended = endedAt(v)
			return nil
		}
		out.Empty = v.Task.Owner != caller.Subject
		for _, w := range v.Task.Actions { // the caller may have lost the grant under which it wrote
			out.Empty = out.Empty && w.Requester.Subject != caller.Subject
		}
		return nil
	})
	if err != nil || !out.Empty {
		return out, err
	}
	lost, err := s.store.MayHaveLost(ctx, s.cfg.TaskDeadline) // its writes would stand, and the guard would not know
	return Standing{Empty: err == nil && !lost}, s.toRefusal(ctx, caller, err)
}
