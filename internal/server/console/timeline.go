package console

import (
	"cmp"
	"slices"
	"strings"

	"example.com/guard/model"
)

// moment is an event with the name of its step.
type moment struct {
	model.Event
	Step string
}

// OwnWords reports that the event's reason is a caller's, not the guard's.
func (m moment) OwnWords() bool {
	return m.Type == "task.compensation_requested" || m.Type == "intent.recorded"
}

// Explains reports that the event's type says little without its reason.
func (m moment) Explains() bool {
	return slices.Contains([]string{"handoff.updated", "handoff.closed", "access.denied", "task.reopened", "action.failed"}, m.Type)
}

// Tone returns the event's class in the style sheet: the state that it tells of, if any.
func (m moment) Tone() string {
	subject, what, _ := strings.Cut(m.Type, ".")
	if subject == "task" {
		return "task-" + what
	}
	return what
}

// OutcomeGroup says among which words the event's outcome is found. It is empty if that is not to be shown.
func (m moment) OutcomeGroup() string {
	switch {
	case m.Outcome == "":
		return ""
	case m.Type == "handoff.opened":
		return "kind"
	case m.Type == "handoff.closed" && model.Decision(m.Outcome).Valid():
		return "decided"
	case strings.HasSuffix(m.Type, ".finished"):
		return "outcome"
	}
	return ""
}

// mechanics are the events that tell how the guard worked, not what came of it.
var mechanics = []string{
	"action.recorded", "action.pending", "intent.pending", "intent.released", "attempt.started", "attempt.finished", "read.finished", "lookup.finished",
	"evidence.checked", "task.open", "task.compensating", "task.concluded",
}

func (v *visit) addTimeline(p *taskPage) error {
	filter := model.ListEventsParams{Task: p.ID, Cursor: v.query.Get("after"), Limit: v.pageSize(eventsPageSize)}
	events, err := v.service.ListEvents(v.ctx(), v.caller(), filter)
	if err != nil {
		return err
	}
	if len(events.Items) < filter.Limit {
		events.NextCursor = nil
	}
	p.TimelinePaging, p.Detailed, p.OtherDetail = v.paging("after", events.NextCursor), v.query.Has("detail"), v.here("detail", "all")
	if p.Detailed {
		p.OtherDetail = v.here("detail", "")
	}
	steps := make(map[string]string, len(p.Items))
	for _, item := range p.Items {
		steps[item.Action] = cmp.Or(item.Step, item.Type)
	}
	var plan model.Event
	for _, e := range events.Items {
		if e.Type == "task.compensation_requested" {
			plan = e
		}
		planned := e.Type == "intent.recorded" && e.At.Equal(plan.At) // the task's request has said it
		if p.Detailed || !planned && !slices.Contains(mechanics, e.Type) {
			p.Timeline = append(p.Timeline, moment{e, steps[e.Action]})
		}
	}
	return nil
}
