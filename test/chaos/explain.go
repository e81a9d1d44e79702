package chaos

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// clock is the form in which a report gives times.
const clock = "15:04:05.000"

// Fault is one that was injected, for explaining a finding. No rule looks at it.
type Fault struct {
	Name         string
	Replica      int
	Began, Ended time.Time
}

func (e Event) String() string { return time.UnixMicro(e.At).UTC().Format(clock) + " " + e.text() }

func (e Event) text() string {
	return strings.Join(strings.Fields(strings.Join([]string{e.Type, cmp.Or(e.write(), e.Task), e.Outcome, e.Reason}, " ")), " ")
}

// moment is one line of an explanation.
type moment struct {
	at   time.Time
	text string
}

// Explain tells all that is known of the task behind a finding, and of the tasks that share its records: the guard's
// last word, and then each answer, effect, event and fault in order of time.
func Explain(h History, f Finding, faults []Fault) string {
	x := indexOf(h)
	tasks, objects := x.around(f.About)
	var text strings.Builder
	for _, task := range slices.Sorted(maps.Keys(tasks)) {
		fmt.Fprintf(&text, "task %s is %q\n", task, x.Tasks[task])
	}
	for _, writes := range []map[string]Write{x.Actions, x.Intents} {
		var lines []string
		for id, w := range writes {
			if tasks[w.Task] {
				lines = append(lines, fmt.Sprintf("%s %+v\n", id, w))
			}
		}
		slices.Sort(lines)
		text.WriteString(strings.Join(lines, ""))
	}
	for _, m := range x.withFaults(x.moments(tasks, objects), faults) {
		fmt.Fprintln(&text, m.at.UTC().Format(clock), m.text)
	}
	return text.String()
}

// around returns the task of an id, the records that it wrote, and the other tasks that wrote those.
func (x index) around(id string) (tasks, objects map[string]bool) {
	taskOf := map[string]string{}
	for _, p := range x.Promotions {
		for _, e := range p.Lost {
			taskOf[e.write()] = e.Task
		}
	}
	for _, e := range x.Feed.Stored {
		taskOf[e.write()] = e.Task
	}
	for _, ack := range x.Acks {
		taskOf[ack.ID] = ack.Task
	}
	for _, r := range x.Refusals {
		taskOf[r.ID] = r.Task
	}
	delete(taskOf, "")
	owner := func(id string) string { return cmp.Or(x.Actions[id].Task, x.Intents[id].Task, taskOf[id], id) }
	task := owner(id)
	tasks, objects = map[string]bool{task: true}, map[string]bool{}
	for request, effects := range x.written {
		if owner(request) != task {
			continue
		}
		objects[effects[0].Object] = true
		for _, update := range x.updates[effects[0].Object] {
			tasks[owner(update)] = true
		}
		for _, e := range x.byObject[effects[0].Object] {
			if len(x.written[e.RequestID]) > 0 {
				tasks[owner(e.RequestID)] = true
			}
		}
	}
	delete(tasks, "")
	return tasks, objects
}

func (x index) moments(tasks, objects map[string]bool) (all []moment) {
	add := func(wanted bool, at time.Time, text func() string) {
		if wanted {
			all = append(all, moment{at, text()})
		}
	}
	for _, a := range x.Acks {
		add(tasks[a.Task], a.Answered, func() string {
			return fmt.Sprintf("replica %d acknowledges %s %s by %s: %s %s", a.Replica, a.Kind, a.ID, a.Route, a.State, a.Version)
		})
	}
	for _, r := range x.Refusals {
		add(tasks[r.Task], r.Answered, func() string {
			return fmt.Sprintf("replica %d refuses %s %s by %s: %s", r.Replica, r.Kind, r.ID, r.Route, r.Code)
		})
	}
	for _, e := range x.Log {
		add(objects[e.Object], e.At, func() string {
			return fmt.Sprintf("EFFECT %s %s by %s (%s): %s qty %d to %s qty %d", e.Kind, e.Object, e.Who, e.RequestID, e.Before.ETag, e.Before.Qty, e.After.ETag, e.After.Qty)
		})
	}
	for i, p := range x.Promotions {
		for _, e := range p.Lost {
			add(tasks[e.Task], time.UnixMicro(e.At), func() string { return fmt.Sprintf("  LOST in promotion %d: %s", i+1, e.text()) })
		}
	}
	for _, e := range x.Feed.Stored {
		add(tasks[e.Task], time.UnixMicro(e.At), func() string { return "  " + e.text() })
	}
	return all
}

// withFaults sorts the moments, and adds the faults that came close to one.
func (x index) withFaults(moments []moment, faults []Fault) []moment {
	all := slices.Clone(moments)
	near := func(from, to time.Time) bool {
		return slices.ContainsFunc(moments, func(m moment) bool { return m.at.After(from.Add(-time.Second)) && m.at.Before(to.Add(time.Second)) })
	}
	for _, f := range faults {
		if near(f.Began, f.Ended) {
			all = append(all, moment{f.Began, fmt.Sprintf("FAULT until %s, aimed at replica %d: %s", f.Ended.UTC().Format(clock), f.Replica, f.Name)})
		}
	}
	for i, p := range x.Promotions {
		if near(p.Lagged, p.Killed) {
			all = append(all, moment{p.Lagged, "THE STANDBY LAGS"}, moment{p.Killed, fmt.Sprint("PROMOTION ", i+1)})
		}
	}
	slices.SortStableFunc(all, func(a, b moment) int { return a.at.Compare(b.at) })
	return all
}
