package chaos_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/test/chaos"
)

var (
	writes = flag.Int64("writes", 300, "how many of the guard's writes must take effect in TestChaos")
	agents = flag.Int("agents", 12, "how many agents work at once")
	seed   = flag.Uint64("seed", 1, "chooses the tasks and the order of the faults; timing still differs between runs")
)

// Of breaches that differ only in their ids, so many are named, and so many of those explained.
const breachesNamed, breachesExplained = 5, 2

// identifiers matches the words that hold a digit.
var identifiers = regexp.MustCompile(`\S*\d\S*`)

func TestMain(m *testing.M) { guardtest.Main(m) }

func TestChaos(t *testing.T) {
	began := time.Now()
	c := startCluster(t)
	ctx, cancel := context.WithCancel(t.Context())
	w := &workload{cluster: c, ctx: ctx, seed: *seed, follower: follower{byType: map[string]int{}}}
	var network, watchers sync.WaitGroup
	defer func() { // a run that fails early leaves nothing running
		cancel()
		network.Wait()
		watchers.Wait()
		w.finish()
	}()
	watchers.Go(w.followFeed)
	watchers.Go(func() { w.showProgress(began) })

	// Faults of the processes and of the network overlap. Then they stop, and all work must settle.
	w.start(*agents)
	ofProcesses, ofNetwork := w.processFaults(*writes), c.networkFaults()
	network.Go(func() { w.injectFaults(ofNetwork, rand.New(rand.NewPCG(^*seed, 1)), *writes) })
	w.injectFaults(ofProcesses, rand.New(rand.NewPCG(^*seed, 2)), *writes)
	network.Wait()
	w.finish()
	worked := time.Since(began)

	rules := chaos.Rules
	h, err := w.finalHistory()
	if err != nil {
		rules = []chaos.Rule{chaos.Overwritten, chaos.Refused, chaos.FeedWrong, chaos.Misreported}
		t.Errorf("only %q are checked, which need no records: %v", rules, err)
	}
	verdict := chaos.Check(h, rules...)
	w.reportBreaches(h, verdict)
	n := w.tally(h, verdict, slices.Concat(ofProcesses, ofNetwork))
	if gaps := n.gaps(*writes); len(gaps) > 0 {
		t.Errorf("the run proves too little: it lacks %q", gaps)
	}
	t.Logf("seed %d, %s, of which %s under faults\n%s", *seed, time.Since(began).Round(time.Second), worked.Round(time.Second), n)
}

func (w *workload) reportBreaches(h chaos.History, v chaos.Verdict) {
	for _, rule := range chaos.Rules {
		alike := map[string]int{}
		for _, f := range v.Breaches[rule] {
			shape := identifiers.ReplaceAllString(f.Text, "")
			if rule == chaos.FeedWrong { // the event itself makes no difference
				shape, _, _ = strings.Cut(shape, "  ")
			}
			switch alike[shape]++; {
			case alike[shape] <= breachesExplained && f.About != "":
				w.t.Errorf("%s: %s\n%s", rule, f.Text, chaos.Explain(h, f, w.journal.faults))
			case alike[shape] <= breachesNamed:
				w.t.Errorf("%s: %s", rule, f.Text)
			}
		}
	}
}

func (w *workload) showProgress(began time.Time) {
	for minutes := time.Tick(time.Minute); ; {
		select {
		case <-w.ctx.Done():
			return
		case <-minutes:
		}
		w.note(func(j *journal) {
			h := chaos.History{Promotions: j.promotions}
			w.t.Logf("%s: %d of %d writes, %d faults, %d promotions, %d of them unnoticed", time.Since(began).Round(time.Second),
				w.writes.Load(), *writes, len(j.faults), len(j.promotions), len(chaos.Check(h, chaos.Misreported).Breaches[chaos.Misreported]))
		})
	}
}
