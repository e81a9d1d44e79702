// Package simulation runs the real rules and connectors in memory, on a simulated clock, against a model of the
// business systems, the network and the database. It checks the promises while faults run, then ends the faults
// and requires that everything converges. A schedule is a pure function of its seed, so a failure replays.
//
// The checkers, in the check_ files, judge by the model's own log and by what people really said, never by the guard's account.
package simulation

import (
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"runtime/debug"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Promise names what a violation breaks.
type Promise string

// The promises of the design, and what else the simulation holds the rules to.
const (
	P1 Promise = "P1" // an undo touches only what its action wrote
	P2 Promise = "P2" // an undo is conditional on a version that is proven or reviewed
	P3 Promise = "P3" // one id, one effect
	P4 Promise = "P4" // silence is unknown
	P5 Promise = "P5" // permission is checked again
	P6 Promise = "P6" // what is acknowledged or sent is committed
	P7 Promise = "P7" // all work ends settled or with a person
	P8 Promise = "P8" // compensated means compensated
	P9 Promise = "P9" // succeeded means that the record is as promised

	Order   Promise = "order"   // dependents are undone first, and a task does not conflict with itself
	Hold    Promise = "hold"    // held actions are sent in order once their task completes, and never stand in an undo's way
	Consent Promise = "consent" // what needs approval is sent only as it was approved
	Calm    Promise = "calm"    // where nothing goes wrong and nobody edits, no person is needed
	Derived Promise = "derived" // what is kept up to date equals what is worked out afresh
	Panic   Promise = "panic"
)

// Violation is a broken promise.
type Violation struct {
	Promise Promise
	Detail  string
}

func (v *Violation) String() string { return fmt.Sprintf("%s broken: %s", v.Promise, v.Detail) }

// Coverage counts how often each situation occurred.
type Coverage map[string]int

// Result is how a schedule went.
type Result struct {
	// Violation is the first one, or nil.
	Violation *Violation
	Commits   int
}

// Simulator holds the connectors and sagas. It is safe for concurrent use.
type Simulator struct {
	connectors *connector.Set
	// reduced lack the stock system. In edited, stock's cancel has no condition, and crm has a key and a dedupe window.
	reduced, edited *connector.Set
	sagas           *sagafile.Set
	// Keys is nil for a guard with no data key.
	Keys *datakey.Ring
}

// Load reads the simulation's connector and saga files from dir.
func Load(dir string) (*Simulator, error) {
	paths := func(names ...wire.SystemName) (all []string) {
		for _, name := range names {
			all = append(all, filepath.Join(dir, string(name)+".yaml"))
		}
		return all
	}
	env := func(values map[string]string) yamlfile.Env {
		return func(name string) (string, bool) { return values[name], true }
	}
	usual := env(map[string]string{"CANCEL_GUARANTEE": "version", "CANCEL_CONDITION": "{{ version }}", "CRM_WINDOW": "0s"})
	connectors, err := connector.Load(paths(systems...), usual)
	if err != nil {
		return nil, err
	}
	reduced, err := connector.Load(paths(systems[1:]...), usual)
	if err != nil {
		return nil, err
	}
	edited, err := connector.Load(paths(systems...), env(map[string]string{"CANCEL_GUARANTEE": "none", "CRM_WINDOW": "24h", "CRM_KEY": "{{ request.id }}"}))
	if err != nil {
		return nil, err
	}
	sagas, err := sagafile.Load(paths("order", "booking", "quote", "renewal"), usual, connectors)
	return &Simulator{connectors: connectors, reduced: reduced, edited: edited, sagas: sagas}, err
}

const tenant wire.Tenant = "acme"

var settings = task.Settings{
	Lease: 3 * time.Second, AnnounceTimeout: 10 * time.Second, WatchUnknown: 30 * time.Second, GroupsMaxAge: 45 * time.Second,
	TaskDeadline: 5 * time.Minute, CheckAfter: 2 * time.Minute, RemindEvery: time.Hour, ActionsPerTask: 100, Notify: true,
	MissingConnectorTimeout: 15 * time.Second,
}

// run is one schedule under way.
type run struct {
	*Simulator
	clock
	schedule Schedule
	settings task.Settings
	faults   Faults
	// faultsEnded is zero while they run.
	faultsEnded time.Time
	rand        *rand.Rand
	coverage    Coverage
	trace       io.Writer
	result      Result

	business business
	tasks    []*taskRun
	guard    replica
	grants   grants
	observed observations
	// batchesStarting counts the batches that have yet to reach some of their tasks.
	batchesStarting int
	// lostCommitAt is when the database last lost a commit whose send had left.
	lostCommitAt time.Time
	// keys counts the ids that callers made up.
	keys int
}

// taskRun is one task's share of a run.
type taskRun struct {
	*run
	key task.Key
	db  database
	// cached is nil when the task must be read from the database.
	cached *task.Task
	queue  []queuedUpdate
	// asked holds the caller's side of every request so far, to be repeated.
	asked []request
	told  taskObservations
}

// taskAt returns the nth task of the schedule.
func (r *run) taskAt(n int) *taskRun {
	for len(r.tasks) <= n {
		r.tasks = append(r.tasks, &taskRun{run: r, key: task.Key{Tenant: tenant, ID: wire.TaskID(fmt.Sprint("T", len(r.tasks)+1))}})
	}
	return r.tasks[n]
}

// taskOf returns the task that has stored the write, or nil.
func (r *run) taskOf(id wire.WriteID) *taskRun {
	for _, t := range r.tasks {
		if t.db.write(id) != nil {
			return t
		}
	}
	return nil
}

// Run plays the schedule and adds what occurred to coverage. If trace is not nil, it gets a line for everything that happens.
func (s *Simulator) Run(schedule Schedule, coverage Coverage, trace io.Writer) (result Result) {
	r := &run{
		Simulator: s, schedule: schedule, settings: settings, faults: schedule.Faults, coverage: coverage, trace: trace,
		rand:  rand.New(rand.NewPCG(schedule.Seed, 1)), //nolint:gosec // it must replay
		clock: clock{now: epoch}, business: newBusiness(schedule.firstValues()), guard: replica{connectors: s.connectors, loadedAt: epoch}, grants: grants{policy: fullPolicy}, observed: newObservations(),
	}
	if schedule.Calm {
		r.settings.GroupsMaxAge = time.Hour // so that no undo outlasts its requester's groups
	}
	defer func() {
		if p := recover(); p != nil {
			r.fail(Panic, "%v\n%s", p, debug.Stack())
		}
		result = r.result
	}()
	r.tracef("faults: %+v", r.faults)
	r.playSchedule()
	r.converge()
	return r.result
}

func (r *run) fail(promise Promise, format string, args ...any) {
	if r.ok() {
		r.result.Violation = &Violation{promise, fmt.Sprintf(format, args...)}
		r.tracef("%v", r.result.Violation)
	}
}

func (r *run) ok() bool { return r.result.Violation == nil }

func (r *run) tracef(format string, args ...any) {
	if r.trace != nil {
		fmt.Fprintf(r.trace, "%8.3f  %s\n", r.now.Sub(epoch).Seconds(), fmt.Sprintf(format, args...))
	}
}

func (r *run) count(situation string) { r.coverage[situation]++ }

// chance is true that many times in a hundred.
func (r *run) chance(percent int) bool { return percent > 0 && r.rand.IntN(100) < percent }

// upTo returns a delay of at most limit.
func (r *run) upTo(limit time.Duration) time.Duration {
	return time.Duration(1+r.rand.Int64N(limit.Milliseconds())) * time.Millisecond
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }
