package simulation_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/guard/internal/platform/datakey"
	"example.com/guard/test/simulation"
)

var (
	schedules = flag.Uint64("schedules", 1000, "how many schedules TestSchedules runs")
	first     = flag.Uint64("first", 1, "the seed that TestSchedules begins with")
	until     = flag.String("until", "", "a promise; TestSchedules stops once it is broken")
	private   = flag.Bool("private", false, "whether TestSchedules and TestReplay run with a data key, and keep no field")
	seed      = flag.Uint64("seed", 1, "the schedule that TestReplay prints")
)

func load(t testing.TB) *simulation.Simulator {
	t.Helper()
	if *private {
		return loadPrivate(t)
	}
	return must(simulation.Load("testdata"))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// loadPrivate gives the guard a data key, and each connector `keep: []`.
func loadPrivate(t testing.TB) *simulation.Simulator {
	t.Helper()
	dir := t.TempDir()
	for _, path := range must(filepath.Glob("testdata/*.yaml")) {
		text := strings.Replace(string(must(os.ReadFile(path))), "\n  record:\n", "\n  record:\n    keep: []\n", 1)
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(path)), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := must(simulation.Load(dir))
	var err error
	if s.Keys, _, err = datakey.Unlock([]datakey.Key{must(datakey.Parse("the data key of the simulated guard"))}, nil); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestSchedulesWithADataKeyAndNoFieldKept(t *testing.T) {
	coverage, _, failures := sweep(loadPrivate(t), 1, 400)
	for _, f := range failures {
		t.Errorf("%v; add -private to TestReplay with -seed=%d", f.Violation, f.seed)
	}
	if coverage["hashed evidence"] == 0 || coverage["encrypted input"] == 0 {
		t.Errorf("nothing was hashed, or nothing encrypted: %v", coverage)
	}
}

func traceOf(s *simulation.Simulator, schedule simulation.Schedule) string {
	var trace strings.Builder
	s.Run(schedule, simulation.Coverage{}, &trace)
	return trace.String()
}

type failure struct {
	seed uint64
	simulation.Result
}

// sweep runs the seeds on every core. examples has a seed for each situation.
func sweep(s *simulation.Simulator, from, count uint64) (total simulation.Coverage, examples map[string]uint64, failures []failure) {
	total, examples = simulation.Coverage{}, map[string]uint64{}
	var next atomic.Uint64
	var stop atomic.Bool
	var mu sync.Mutex
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			coverage, failed := simulation.Coverage{}, []failure(nil)
			for n := next.Add(1); n <= count && !stop.Load(); n = next.Add(1) {
				known := len(coverage)
				result := s.Run(simulation.Random(from+n-1), coverage, nil)
				if len(coverage) > known {
					mu.Lock()
					for situation := range coverage {
						examples[situation] = cmp.Or(examples[situation], from+n-1)
					}
					mu.Unlock()
				}
				coverage["schedules"]++
				if coverage["commits"] += result.Commits; result.Violation != nil {
					failed = append(failed, failure{from + n - 1, result})
					stop.CompareAndSwap(false, string(result.Violation.Promise) == *until)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			failures = append(failures, failed...)
			for situation, n := range coverage {
				total[situation] += n
			}
		})
	}
	wg.Wait()
	return total, examples, failures
}

func TestSchedules(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // almost nothing outlives a schedule
	s := load(t)
	coverage, examples, failures := sweep(s, *first, *schedules)

	// The shortest failure of each promise is the one to read.
	slices.SortFunc(failures, func(a, b failure) int { return cmp.Or(a.Commits-b.Commits, cmp.Compare(a.seed, b.seed)) })
	broken := map[simulation.Promise][]failure{}
	for _, f := range failures {
		broken[f.Violation.Promise] = append(broken[f.Violation.Promise], f)
	}
	for _, promise := range slices.Sorted(maps.Keys(broken)) {
		f := broken[promise][0]
		t.Errorf("%s broken in %d of %d schedules, as in `make replay SEED=%d`:\n%s", promise, len(broken[promise]), coverage["schedules"], f.seed, traceOf(s, simulation.Random(f.seed)))
		for _, other := range broken[promise][1:min(len(broken[promise]), 10)] {
			t.Logf("also in seed %d: %s", other.seed, other.Violation.Detail)
		}
	}
	if t.Failed() {
		return
	}
	for _, situation := range situations {
		if coverage[situation] == 0 {
			t.Errorf("no schedule had %q", situation)
		}
	}
	var counts strings.Builder
	for _, situation := range slices.Sorted(maps.Keys(coverage)) {
		fmt.Fprintf(&counts, "%10d  %s, as in seed %d\n", coverage[situation], situation, examples[situation])
	}
	t.Logf("%d schedules kept every promise. They had:\n%s", *schedules, counts.String())
}

// situations must all occur, or the schedules prove less than they seem to.
var situations = []string{
	"mode execute", "mode announce", "mode report", "a saga", "a connector removed", "connectors edited", "refused: key_reused", "a subset undone", "a withdrawn undo", "a denied plan", "a replay", "an idle task",
	"a lost request", "a lost reply", "a duplicated request", "a failed lookup", "a failed read", "a broker reply", "a fence",
	"a stalled read comes back", "a stalled send comes back", "a stalled lookup comes back",
	"crash before a commit", "crash after a commit", "a shared commit", "a rollback", "a write claimed twice", "a key that somebody else used",
	"edit", "edit the note", "edit and revert", "an edit just before a write",
	"a resend inside the window", "a window that ended", "an undo on a chain", "a reviewed undo", "a wrong confirmation",
	"a write that is applied after its undo was asked for", "a write that is applied after a person's statement", "the system's answer after a person's statement",
	"an undo after another: undo_after", "an undo after another: same object",
	"an undo after another: depends_on", "an undo after another: depends_on omitted",
	"refused: intent_exists", "refused: decided", "refused: cycle", "refused: forbidden", "refused: not_found",
	"refused: handoff_changed", "refused: task_compensating", "refused: dependency_unsettled",
	"action.unknown", "action.conflict", "action.denied", "action.failed",
	"intent.unknown", "intent.conflict", "intent.denied", "intent.failed", "intent.manual", "intent.skipped", "task.reopened",
	"handoff conflict", "handoff unknown", "handoff denied", "handoff failed", "handoff manual", "handoff partial",
	"decision keep", "decision handled_outside", "decision new_intent", "decision redrive",
	"decision confirm_applied", "decision confirm_not_applied", "ends compensated", "ends resolved", "ends completed",

	"an outage", "a rollback of the database", "a calm schedule", "a batch", "a queued undo is woken", "a stale read", "a write that is stored in part", "an accepted job",
	"edit a nested or absent field", "edit a line", "an edit just after a write", "the background job scores",
	"the job runs between an undo's read and its write", "a tolerated change", "a version that is read back",
	"an undo on a version that was read", "a reviewed undo that the system cannot check", "an action that differs from its request",
	"an undo that follows a new id", "a verified undo", "an undo that could not be verified", "an undo that did not restore", "a reversal that is noticed",
	"intent.incomplete", "handoff incomplete", "a failed check", "a stalled check comes back",

	"action.held", "task.completion_requested", "a send at completion", "a held action after another", "a held action after one that failed",
	"a held action is dropped", "a drop that was previewed", "a held action outlasts an undo", "an action that depends on a held one",
	"a failed held write: keep", "a failed held write: handled_outside", "a failed held write, remaining: continue", "a failed held write, remaining: keep",
	"an owner drops a held action", "a held write is redriven", "a commit that is lost after its send", "a dropped action turns out to have been sent",
	"handoff approval", "decision approve", "decision reject", "an approved send", "an approval that nobody gave in time",
	"an approval that lapsed before the send", "an edit after an approver's review", "a record that changed after its approval",
	"refused: self_resolve", "refused: must_execute", "a report of a write that had to wait",
}

// TestRareSchedules runs seeds whose situations are too rare for the short sweep. When the rules or the generator
// change, a seed may lose its situation; a long sweep's log then gives another.
func TestRareSchedules(t *testing.T) {
	s := load(t)
	for situation, seed := range map[string]uint64{
		simulation.IntentAfterKeptDenial:   6061,
		simulation.TaskUndoAfterKeptDenial: 1698,
		simulation.HandoffGainsRecord:      1748,
	} {
		coverage, schedule := simulation.Coverage{}, simulation.Random(seed)
		if s.Run(schedule, coverage, nil).Violation != nil || coverage[situation] == 0 {
			t.Errorf("seed %d must keep every promise and have %q:\n%s", seed, situation, traceOf(s, schedule))
		}
	}
}

// In this schedule an undo is lost, and its lookup lags to before an edit that preceded the action.
func TestLookupOlderThanAnyKnownVersionConfirmsNothing(t *testing.T) {
	if s, schedule := load(t), simulation.Random(38702); s.Run(schedule, simulation.Coverage{}, nil).Violation != nil {
		t.Error(traceOf(s, schedule))
	}
}

// TestCrashAtEveryCommit loses each commit of a schedule in turn, and then the calls of each.
func TestCrashAtEveryCommit(t *testing.T) {
	t.Parallel()
	s, coverage := load(t), simulation.Coverage{}
	for seed := range uint64(36) {
		plain := simulation.Random(seed)
		plain.Faults.Crash, plain.Calm = 0, false
		if s.Run(plain, simulation.Coverage{}, nil).Commits > 25 {
			continue // the work grows with the square of that
		}
		for commit := 1; ; commit++ {
			crashes := coverage["crash after a commit"]
			before, after := plain, plain
			before.CrashBefore, after.CrashAfter = commit, commit
			for _, schedule := range []simulation.Schedule{before, after} {
				if s.Run(schedule, coverage, nil).Violation != nil {
					t.Fatalf("seed %d, commit %d:\n%s", seed, commit, traceOf(s, schedule))
				}
			}
			if coverage["crash after a commit"] == crashes {
				break // that commit comes after the faults have ended
			}
		}
	}
	if n := coverage["crash before a commit"]; n < 200 || n != coverage["crash after a commit"] {
		t.Errorf("%d commits were lost, and the calls of %d", n, coverage["crash after a commit"])
	}
}

func TestASeedAlwaysGivesTheSameTrace(t *testing.T) {
	t.Parallel()
	s := load(t)
	for seed := range uint64(40) {
		schedule := simulation.Random(seed)
		silent, told := simulation.Coverage{}, simulation.Coverage{}
		var trace strings.Builder
		s.Run(schedule, silent, nil)
		s.Run(schedule, told, &trace)
		if !maps.Equal(silent, told) || trace.String() != traceOf(s, schedule) {
			t.Fatalf("seed %d ran in two ways", seed)
		}
	}
}

func TestReplay(t *testing.T) {
	var trace strings.Builder
	result := load(t).Run(simulation.Random(*seed), simulation.Coverage{}, &trace)
	if t.Logf("seed %d:\n%s", *seed, trace.String()); result.Violation != nil {
		t.Error(result.Violation)
	}
}

func BenchmarkSchedule(b *testing.B) {
	s, coverage := load(b), simulation.Coverage{}
	for seed := uint64(0); b.Loop(); seed++ {
		s.Run(simulation.Random(seed), coverage, nil)
	}
}
