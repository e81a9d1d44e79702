package erasure

import (
	"fmt"
	"slices"

	"example.com/guard/internal/task"
)

// Obstacle is work that still needs the record's values.
type Obstacle struct {
	// Kind is action, intent, handoff, saga, batch or task.
	Kind, ID, State string
}

func (o Obstacle) String() string { return fmt.Sprintf("%s %q is %s", o.Kind, o.ID, o.State) }

// Obstacles returns what must end before the record can be erased from the task.
func Obstacles(v task.View, r Record) (found []Obstacle) {
	matches := r.In(v)
	for _, m := range matches {
		for _, w := range append([]*task.Write{m.Action}, v.Task.Intents(m.Action)...) {
			switch h := v.Task.OpenHandoff(w); {
			case w.State().Live():
				found = append(found, Obstacle{string(w.Kind()), string(w.ID), string(w.State())})
			case w.Unsettled():
				found = append(found, Obstacle{string(w.Kind()), string(w.ID), "being verified"})
			case h != nil && !m.Action.Erased(): // one that opened after an erasure shows no value
				found = append(found, Obstacle{"handoff", string(h.ID), "open"})
			}
		}
	}
	if v.Task.SagaRunning() && slices.ContainsFunc(matches, func(m Match) bool { return !m.Action.Erased() }) {
		found = append(found, Obstacle{"saga", string(v.Task.ID), "running"})
	}
	for _, h := range v.Task.Handoffs {
		if h.Open() && r.inLetter(h) {
			found = append(found, Obstacle{"handoff", string(h.ID), "open"})
		}
	}
	return found
}
