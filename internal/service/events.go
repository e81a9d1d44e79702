package service

import (
	"context"
	"fmt"

	"example.com/guard/internal/access"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

const positionFormat = "%d-%d-%d"

func positionText(p store.Position) string {
	return fmt.Sprintf(positionFormat, p.Commit, p.Row, p.Index)
}

// ParsePosition reads a cursor, which is an event's id.
func ParsePosition(cursor string) (p store.Position, err error) {
	if cursor == "" {
		return p, nil
	}
	const maxRow = 1 << 30
	if _, err := fmt.Sscanf(cursor, positionFormat, &p.Commit, &p.Row, &p.Index); err != nil || positionText(p) != cursor || p.Row < 0 || p.Row > maxRow {
		return p, badCursor()
	}
	return p, nil
}

// ListEvents follows the history, oldest first. Its cursor is always set.
func (s *Service) ListEvents(ctx context.Context, caller access.Identity, p model.ListEventsParams) (model.EventList, error) {
	size, sizeErr := s.pageSize(p.Limit)
	at, cursorErr := ParsePosition(p.Cursor)
	if err := firstError(sizeErr, cursorErr, checkName("task", p.Task), checkName("type", p.Type)); err != nil {
		return model.EventList{}, err
	}
	scope, err := s.Scope(ctx, caller, access.Read)
	if err != nil {
		return model.EventList{}, err
	}
	items := []model.Event{}
	feed := store.Feed{Tenant: caller.Tenant, Task: wire.TaskID(p.Task), Type: task.EventType(p.Type), After: at, OwnerGroups: len(scope.Groups) > 0}
	err = s.store.Events(ctx, feed, func(e store.Entry) bool {
		if at = e.Position; s.readsEvent(caller, scope, e) {
			items = append(items, Event(e))
		}
		return len(items) < size
	})
	return model.EventList{Items: items, NextCursor: new(positionText(at))}, s.toRefusal(ctx, caller, err)
}

func (s *Service) readsEvent(caller access.Identity, scope access.Scope, e store.Entry) bool {
	switch {
	case e.Task == "":
		return s.IsAdmin(caller) || e.Actor == caller.Subject
	case e.System == "":
		return scope.CoversSome(e.Systems, e.TaskOwner)
	default:
		return scope.Covers(e.System, e.TaskOwner)
	}
}

// Event converts one entry of the feed to the API's model.
func Event(e store.Entry) model.Event {
	var tasks []string
	for _, id := range e.Tasks {
		tasks = append(tasks, string(id))
	}
	return model.Event{
		ID: positionText(e.Position), Type: string(e.Type), At: e.At, Task: string(e.Task), System: string(e.System),
		Action: string(e.Action), Intent: string(e.Intent), Handoff: string(e.Handoff), Actor: string(e.Actor),
		Attempt: e.Attempt, Outcome: e.Outcome, Reason: e.Reason, Tasks: tasks,
	}
}
