package chaos_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

// figure is one line of a run's summary. A run in which a needed one is zero proves too little.
type figure struct {
	section, name string
	count         int
	needed        bool
}

// tally is what a run exercised and found.
type tally struct {
	figures []figure
	writes  int
}

func (w *workload) tally(h chaos.History, v chaos.Verdict, faults []*fault) (n tally) {
	section := "Work"
	show := func(name string, count int) { n.figures = append(n.figures, figure{section, name, count, false}) }
	need := func(name string, count int) { n.figures = append(n.figures, figure{section, name, count, true}) }

	log := countLog(h)
	n.writes = log.writes
	need("writes in the system's log", log.writes)
	need("undos among them", log.undos)
	need("edits by people", log.edits)
	need("records that several tasks wrote", log.shared)
	need("undos across another task's undone write", log.chained)
	show("requests acknowledged", len(h.Acks))
	show("requests repeated after no answer", int(w.repeats.Load()))
	need("writes that were unknown for a time", w.follower.count("action.unknown")+w.follower.count("intent.unknown"))
	need("undos that met a conflict", w.follower.count("intent.conflict"))
	need("events followed", len(h.Feed.Followed))
	show("open handoffs", len(h.Handoffs))

	section = "Writes by the route that acknowledged them"
	for _, route := range chaos.Routes {
		need(string(route), log.byRoute[route])
	}
	show("steps of sagas, undos of tasks, or lost", log.byRoute[""])

	section = "States"
	states := countStates(h.Records)
	for _, name := range slices.Sorted(maps.Keys(states)) {
		show(name, states[name])
	}

	section = "Faults"
	for _, f := range faults {
		need(f.name, int(f.count.Load()))
	}

	section = "Promotions"
	lossy, noticed, events := 0, 0, 0
	for _, p := range h.Promotions {
		lossy, events = lossy+min(1, len(p.Lost)), events+len(p.Lost)
		if p.Noticed.Complete() {
			noticed++
		}
	}
	records, sends := chaos.LostWrites(h.Promotions)
	need("that lost commits", lossy)
	show("that were noticed", noticed)
	show("events lost", events)
	need("writes whose record was lost", records)
	show("writes whose send alone was lost", sends)
	need("tasks written again after a loss", countStraddlers(h))

	section = "Findings excused"
	excused := map[chaos.Excuse]int{}
	for _, f := range v.Excused {
		excused[f.Excuse]++
	}
	for _, excuse := range chaos.Excuses {
		show(string(excuse), excused[excuse])
	}

	section = "Errors in the replicas' logs"
	messages, _ := w.logs.counts()
	for _, message := range slices.Sorted(maps.Keys(messages)) {
		show(fmt.Sprintf("%.60s", message), messages[message])
	}

	section = "Breaches"
	for _, rule := range chaos.Rules {
		show(string(rule), len(v.Breaches[rule]))
	}
	return n
}

// gaps names what the run should have exercised, and did not.
func (n tally) gaps(writes int64) (gaps []string) {
	if int64(n.writes) < writes {
		gaps = append(gaps, fmt.Sprint(writes, " writes"))
	}
	for _, f := range n.figures {
		if f.needed && f.count == 0 {
			gaps = append(gaps, f.section+": "+f.name)
		}
	}
	return gaps
}

func (n tally) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i, f := range n.figures {
		if i == 0 || f.section != n.figures[i-1].section {
			fmt.Fprintln(table, f.section)
		}
		fmt.Fprintf(table, "  %s\t%d\n", f.name, f.count)
	}
	_ = table.Flush() // into memory
	return text.String()
}

type logCounts struct {
	writes, undos, edits, shared, chained int
	byRoute                               map[chaos.Route]int
}

func countLog(h chaos.History) logCounts {
	routeOf := map[string]chaos.Route{}
	for _, ack := range slices.Backward(h.Acks) {
		routeOf[ack.ID] = ack.Route
	}
	n := logCounts{byRoute: map[chaos.Route]int{}}
	shared, lastUndoneIn := map[string]bool{}, map[string]string{}
	for _, e := range h.Log {
		if e.Who == inventory.Person {
			n.edits++
			continue
		}
		n.writes++
		n.byRoute[routeOf[e.RequestID]]++
		if action, recorded := h.Actions[e.RequestID]; recorded && action.Task != e.After.Task {
			shared[e.Object] = true
		}
		if e.ForwardID == "" {
			continue
		}
		n.undos++
		task := h.Actions[e.ForwardID].Task
		if last := lastUndoneIn[e.Object]; last != "" && task != "" && last != task {
			n.chained++
		}
		lastUndoneIn[e.Object] = task
	}
	n.shared = len(shared)
	return n
}

func countStates(r chaos.Records) map[string]int {
	states := map[string]int{}
	for _, action := range r.Actions {
		states["actions "+string(action.State)]++
	}
	for _, intent := range r.Intents {
		states["intents "+string(intent.State)]++
	}
	for _, state := range r.Tasks {
		states["tasks "+string(state)]++
	}
	return states
}

// countStraddlers counts the tasks that lost events in a promotion, and had a write succeed after it.
func countStraddlers(h chaos.History) int {
	lostIn, straddlers := map[string]chaos.Epoch{}, map[string]bool{}
	for i, p := range slices.Backward(h.Promotions) {
		for _, e := range p.Lost {
			lostIn[e.Task] = chaos.Epoch(i)
		}
	}
	for _, ack := range h.Acks {
		if epoch, lost := lostIn[ack.Task]; lost && ack.Epoch > epoch && ack.State == model.StateSucceeded {
			straddlers[ack.Task] = true
		}
	}
	return len(straddlers)
}
