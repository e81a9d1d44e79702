package service

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/service/view"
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
}

// list finds a page of ids, then renders each record through its task, so that it gets the same access checks as a
// single read.
func list[T any](ctx context.Context, s *Service, caller access.Identity, l listParams,
	find func(store.Page) ([]store.Hit, error), show func(task.View, string) (T, error),
) (items []T, next *string, err error) {
	size, sizeErr := s.pageSize(l.limit)
	after, cursorErr := parseCursor(l.cursor)
	if err := firstError(sizeErr, cursorErr, checkName("task", l.task), checkName("state", l.state), checkName("system", l.system), checkName("object", l.object)); err != nil {
		return nil, nil, err
	}
	scope, err := s.Scope(ctx, caller, access.Read)
	if err != nil || len(scope.Own) == 0 {
		return []T{}, nil, err
	}
	hits, err := find(store.Page{
		Tenant: caller.Tenant, Scope: scope, Task: wire.TaskID(l.task), State: l.state, After: after, Limit: size + 1,
		Record: task.RecordKey{System: wire.SystemName(l.system), Object: wire.ObjectID(l.object)},
	})
	if err != nil {
		return nil, nil, s.toRefusal(ctx, caller, err)
	}
	if len(hits) > size {
		hits, next = hits[:size], cursorOf(hits[size-1])
	}
	shown := make([]*T, len(hits))
	for id, indexes := range byTask(hits) {
		t := s.open(caller, id)
		err := t.view(ctx, func(v task.View) error {
			for _, i := range indexes {
				if item, err := show(v, hits[i].ID); err == nil { // else it was retired, or a grant withdrawn, meanwhile
					shown[i] = &item
				}
			}
			return nil
		})
		if t.Release(); err != nil {
			return nil, nil, err
		}
	}
	items = make([]T, 0, len(hits))
	for _, item := range shown {
		if item != nil {
			items = append(items, *item)
		}
	}
	return items, next, nil
}

func byTask(hits []store.Hit) map[wire.TaskID][]int {
	indexes := map[wire.TaskID][]int{}
	for i, h := range hits {
		indexes[h.Task] = append(indexes[h.Task], i)
	}
	return indexes
}

// errStateChanged drops a record from a list if its state has changed since the query found it.
var errStateChanged = errors.New("the state has changed")

func checkState[S ~string](wanted, now S) error {
	if wanted != "" && wanted != now {
		return errStateChanged
	}
	return nil
}

// ListActions lists actions, newest first.
func (s *Service) ListActions(ctx context.Context, caller access.Identity, p model.ListActionsParams) (out model.ActionList, err error) {
	out.Items, out.NextCursor, err = list(ctx, s, caller, listParams{task: p.Task, state: string(p.State), cursor: p.Cursor, limit: p.Limit, system: p.System, object: p.Object},
		func(page store.Page) ([]store.Hit, error) { return s.store.Writes(ctx, task.KindAction, page) },
		func(v task.View, id string) (a model.Action, err error) {
			err = showAction(wire.WriteID(id), &a)(v)
			return a, firstError(err, checkState(p.State, a.State))
		})
	return out, err
}

// ListIntents lists intents, newest first.
func (s *Service) ListIntents(ctx context.Context, caller access.Identity, p model.ListIntentsParams) (out model.IntentList, err error) {
	out.Items, out.NextCursor, err = list(ctx, s, caller, listParams{task: p.Task, state: string(p.State), cursor: p.Cursor, limit: p.Limit},
		func(page store.Page) ([]store.Hit, error) { return s.store.Writes(ctx, task.KindIntent, page) },
		func(v task.View, id string) (i model.Intent, err error) {
			err = showIntent(wire.WriteID(id), &i)(v)
			return i, firstError(err, checkState(p.State, i.State))
		})
	return out, err
}

// ListTasks lists tasks, newest first, without their items.
func (s *Service) ListTasks(ctx context.Context, caller access.Identity, p model.ListTasksParams) (out model.TaskList, err error) {
	out.Items, out.NextCursor, err = list(ctx, s, caller, listParams{task: p.Task, state: string(p.State), cursor: p.Cursor, limit: p.Limit, system: p.System, object: p.Object},
		func(page store.Page) ([]store.Hit, error) { return s.store.Tasks(ctx, page) },
		func(v task.View, _ string) (t model.Task, err error) {
			if err = lifecycle.Readable(v); err == nil {
				t = view.Of(v).Task()
				t.Items, t.Paused = nil, nil
			}
			return t, firstError(err, checkState(p.State, t.State))
		})
	return out, err
}

func handoffFilter(p model.ListHandoffsParams) (store.HandoffFilter, error) {
	return store.HandoffFilter{
			Kind: task.HandoffKind(p.Kind), Owners: convert[wire.Team](p.Owner), Assignee: access.Subject(p.Assignee),
			Teams: convert[wire.Team](p.Team), System: wire.SystemName(p.System), Search: p.Search, Overdue: p.Overdue,
		}, firstError(checkName("kind", string(p.Kind)), checkName("owner", p.Owner...), checkName("assignee", p.Assignee),
			checkName("team", p.Team...), checkName("system", p.System), checkName("search", p.Search))
}

// ListHandoffs lists handoffs, newest first, without their tasks' items.
func (s *Service) ListHandoffs(ctx context.Context, caller access.Identity, p model.ListHandoffsParams) (out model.HandoffList, err error) {
	filter, err := handoffFilter(p)
	if err != nil {
		return out, err
	}
	out.Items, out.NextCursor, err = list(ctx, s, caller, listParams{task: p.Task, state: string(p.State), cursor: p.Cursor, limit: p.Limit},
		func(page store.Page) ([]store.Hit, error) { return s.store.Handoffs(ctx, filter, page) },
		func(v task.View, id string) (shown model.Handoff, err error) {
			h, err := handoff.Find(v, task.HandoffID(id))
			if err == nil {
				shown = view.Of(v).ListedHandoff(h)
			}
			return shown, firstError(err, checkState(p.State, shown.State))
		})
	return out, err
}
