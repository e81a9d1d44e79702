package service

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/engine"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

const defaultPageSize = 50

func (s *Service) pageSize(limit int) (int, error) {
	maxItems := s.cfg.Limits.PageSize
	if limit < 0 || limit > maxItems {
		return 0, refusal.New(refusal.Malformed, "invalid_limit", "A page holds 1 to %d items.", maxItems).In("limit").Try("Ask for fewer, and follow `next_cursor`.")
	}
	return cmp.Or(limit, min(defaultPageSize, maxItems)), nil
}

func badCursor() error {
	return refusal.New(refusal.Malformed, "invalid_cursor", "The cursor is not one that this list gave.").In("cursor").Try("Pass the previous page's `next_cursor` unchanged.")
}

func cursorOf(h store.Hit) *string {
	return new(base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(h.CreatedAt.UnixMicro(), 10) + " " + h.ID)))
}

func parseCursor(cursor string) (store.Hit, error) {
	if cursor == "" {
		return store.Hit{}, nil
	}
	raw, decodeErr := base64.RawURLEncoding.DecodeString(cursor)
	number, id, _ := strings.Cut(string(raw), " ")
	micros, parseErr := strconv.ParseUint(number, 10, 56)
	if decodeErr != nil || parseErr != nil || id == "" || !isPlainText(id) {
		return store.Hit{}, badCursor()
	}
	return store.Hit{ID: id, CreatedAt: time.UnixMicro(int64(micros))}, nil
}

// listParams are the parameters that all lists share.
type listParams struct {
	task, state, cursor string
	limit               int
	system, object      string
	metadata            []string
	onBehalfOf          string
}

// page is one page of a list.
type page[T any] struct {
	items      []T
	next       *string
	unreadable []string
}

// maxPageBytes is how much input and evidence ends a page early.
const maxPageBytes = 8 << 20

// lister says how to make one kind of list.
type lister[T any] struct {
	find func(store.Page) ([]store.Hit, error)
	// show also returns the size of what the item holds of its writes.
	show func(task.View, string) (item T, bytes int, err error)
	// fromHeader is set if show needs no more of a task than a header with a summary.
	fromHeader bool
}

// list finds a page of ids, then renders each record through its task, so that it gets the same access checks as a
// single read.
func list[T any](ctx context.Context, s *Service, caller access.Identity, p listParams, l lister[T]) (out page[T], err error) {
	size, sizeErr := s.pageSize(p.limit)
	after, cursorErr := parseCursor(p.cursor)
	origin, originErr := originFilter(p.metadata, p.onBehalfOf)
	if err := firstError(sizeErr, cursorErr, originErr, checkName("task", p.task), checkName("state", p.state), checkName("system", p.system), checkName("object", p.object)); err != nil {
		return out, err
	}
	out.items = []T{}
	policy, err := s.policy(ctx, caller)
	if err != nil {
		return out, err
	}
	scope := policy.Scope(caller, access.Read)
	if len(scope.Own) == 0 {
		return out, nil
	}
	hits, err := l.find(store.Page{
		Tenant: caller.Tenant, Scope: scope, Task: wire.TaskID(p.task), State: p.state, After: after, Limit: size + 1, Origin: origin,
		Record: task.RecordKey{System: wire.SystemName(p.system), Object: wire.ObjectID(p.object)},
	})
	if err != nil {
		return out, s.toRefusal(ctx, caller, err)
	}
	if len(hits) > size {
		hits, out.next = hits[:size], cursorOf(hits[size-1])
	}
	tasks := pageTasks{service: s, caller: caller, policy: policy, left: countByTask(hits), open: map[wire.TaskID]taskHandle{}}
	defer tasks.release()
	if l.fromHeader {
		if tasks.headers, err = s.store.Headers(ctx, caller.Tenant, slices.Collect(maps.Keys(tasks.left))); err != nil {
			return page[T]{}, s.toRefusal(ctx, caller, err)
		}
	}
	bytes := 0
	for i, hit := range hits {
		if bytes > maxPageBytes {
			out.next = cursorOf(hits[i-1])
			break
		}
		if slices.Contains(out.unreadable, string(hit.Task)) {
			continue
		}
		err := tasks.view(ctx, hit.Task, func(v task.View) error {
			if item, n, err := l.show(v, hit.ID); err == nil { // else it was retired, or a grant withdrawn, meanwhile
				out.items, bytes = append(out.items, item), bytes+n
			}
			return nil
		})
		if isUnreadable(err) {
			out.unreadable = append(out.unreadable, string(hit.Task))
		} else if err != nil {
			return page[T]{}, err
		}
	}
	return out, nil
}

// pageTasks gives a page its tasks. It reads each once, and holds it until its last item.
type pageTasks struct {
	service *Service
	caller  access.Identity
	policy  *access.Policy
	headers map[wire.TaskID]task.Header
	left    map[wire.TaskID]int
	open    map[wire.TaskID]taskHandle
}

func (p pageTasks) view(ctx context.Context, id wire.TaskID, query engine.Query) (err error) {
	if header, ok := p.headers[id]; ok {
		return query(task.View{Task: &task.Task{Key: task.Key{Tenant: p.caller.Tenant, ID: id}, Header: header}, Env: &task.Env{Policy: p.policy, Actor: p.caller}})
	}
	t, open := p.open[id]
	if open {
		err = t.await(ctx, 0, nil, query)
	} else {
		t = p.service.open(p.caller, id)
		p.open[id], err = t, t.view(ctx, query)
	}
	if p.left[id]--; p.left[id] == 0 {
		delete(p.open, id)
		t.Release()
	}
	return err
}

func (p pageTasks) release() {
	for _, t := range p.open {
		t.Release()
	}
}

func actionBytes(a *model.Action) int {
	if a == nil {
		return 0
	}
	n := len(a.Input) + receiptBytes(a.Receipt)
	if e := a.Evidence; e != nil {
		n += receiptBytes(e.Receipt)
		for _, fields := range []map[string]json.RawMessage{e.Written, e.Before, e.Parts} {
			for _, value := range fields {
				n += len(value)
			}
		}
	}
	return n
}

func receiptBytes(r *model.Receipt) int {
	if r == nil {
		return 0
	}
	return len(r.Body)
}

func countByTask(hits []store.Hit) map[wire.TaskID]int {
	counts := map[wire.TaskID]int{}
	for _, h := range hits {
		counts[h.Task]++
	}
	return counts
}
