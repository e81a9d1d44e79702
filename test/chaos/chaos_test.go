package chaos_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
	"example.com/guard/test/chaos"
)

var (
	writes = flag.Int64("writes", 300, "how many of the guard's writes must take effect in TestChaos")
	agents = flag.Int("agents", 12, "how many agents work at once")
	seed   = flag.Uint64("seed", 1, "chooses the tasks and the order of the faults; timing still differs between runs")
)

func TestMain(m *testing.M) { guardtest.Main(m) }

func TestChaos(t *testing.T) {
	began := time.Now()
	c := startCluster(t)
	ctx, cancel := context.WithCancel(t.Context())
	w := &workload{cluster: c, ctx: ctx}
	var network sync.WaitGroup
	defer func() { // a run that fails early leaves nothing running
		cancel()
		network.Wait()
		w.finish()
	}()

	// Faults of the processes and of the network overlap. Then they stop, and all work must settle.
	w.start(*agents, *seed)
	ofProcesses, ofNetwork := c.processFaults(), networkFaults()
	enough := func() bool { return w.writes.Load() >= *writes || t.Failed() }
	network.Go(func() { c.injectFaults(ofNetwork, rand.New(rand.NewPCG(^*seed, 1)), w, enough) })
	c.injectFaults(ofProcesses, rand.New(rand.NewPCG(^*seed, 2)), w, enough)
	network.Wait()
	w.finish()
	owner := c.Owner.At(c.replicas[0].process.Load().URL)
	h := w.finalHistory(owner)

	found := chaos.Check(h)
	for _, rule := range chaos.Rules {
		for _, violation := range found[rule][:min(len(found[rule]), 10)] {
			t.Errorf("%s: %s", rule, violation)
		}
	}
	n := tallyOf(h, owner)
	if n.writes < *writes || n.edits == 0 || n.undos == 0 || n.unknown == 0 || n.intents[model.StateConflict] == 0 {
		t.Error("the run proves too little: it needs its writes, with edits, undos, conflicts and unknown results among them")
	}
	t.Logf("seed %d, %s\n%s", *seed, time.Since(began).Round(time.Second), n.summary(h, w, slices.Concat(ofProcesses, ofNetwork), found))
}

// tally is what a run exercised.
type tally struct {
	writes, undos, edits, unknown int64
	actions, intents              map[model.State]int
	tasks                         map[model.TaskState]int
}

func tallyOf(h chaos.History, owner *guardtest.Caller) tally {
	n := tally{actions: map[model.State]int{}, intents: map[model.State]int{}, tasks: map[model.TaskState]int{}}
	for _, e := range h.Log {
		switch {
		case e.Who == inventory.Person:
			n.edits++
		case e.ForwardID != "":
			n.writes, n.undos = n.writes+1, n.undos+1
		default:
			n.writes++
		}
	}
	for _, action := range h.Actions {
		n.actions[action.State]++
	}
	for _, intent := range h.Intents {
		n.intents[intent.State]++
	}
	for _, state := range h.Tasks {
		n.tasks[state]++
	}
	for _, kind := range []string{"action.unknown", "intent.unknown"} {
		each(owner, "/v1/events?type="+kind+"&", func(model.Event) { n.unknown++ })
	}
	return n
}

func (n tally) summary(h chaos.History, w *workload, faults []*fault, found map[chaos.Rule][]string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(name, value any) {
		fmt.Fprintf(table, "  %v\t%s\n", name, strings.Trim(strings.TrimPrefix(fmt.Sprint(value), "map"), "[]"))
	}
	fmt.Fprintln(table, "Work")
	row("writes in the system's log", n.writes)
	row("undos among them", n.undos)
	row("edits by people", n.edits)
	row("requests acknowledged", len(h.Acks))
	row("requests repeated after no answer", w.repeats.Load())
	row("writes that were unknown for a time", n.unknown)
	row("actions", n.actions)
	row("intents", n.intents)
	row("tasks", n.tasks)
	row("open handoffs", len(h.Handoffs))
	fmt.Fprintln(table, "Faults")
	for _, f := range faults {
		row(f.name, f.count.Load())
	}
	fmt.Fprintln(table, "Violations")
	for _, rule := range chaos.Rules {
		row(rule, len(found[rule]))
	}
	_ = table.Flush() // into memory
	return text.String()
}
