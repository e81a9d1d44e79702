// Package engine runs the rules against the database and the business systems: it loads a task, lets rules
// change it, commits, and only then makes the remote calls that the commit recorded.
//
// A caller opens a Handle on a task, and gives it a Rule to commit or a Query to read. Each call's result comes back as
// a further change. Run adds what no request waits for: the poll for due work, and answers that arrive separately.
package engine

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"example.com/guard/internal/access"
	"example.com/guard/internal/conditional"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Options configure an Engine.
type Options struct {
	Store      *store.Store
	Client     *conditional.Client
	Connectors *connector.Set
	Settings   task.Settings
	// CallsPerSystem is how many remote calls this process has in flight to one system before it leaves work due.
	CallsPerSystem int
	Log            *slog.Logger
	// Committed, if set, sees every transaction that was stored, while its task is still locked.
	Committed func(context.Context, *task.Tx)
	// Exceeded, if set, sees every write that a limit refuses, and whether that suspended its subject.
	Exceeded func(excess task.Excess, suspended bool)
	// Finished, if set, sees every remote call.
	Finished func(call task.Call, answer wire.Observation, took time.Duration)
}

// Engine is one replica's workers. Any number of engines share a database.
type Engine struct {
	opts       Options
	process    string
	store      *store.Store
	client     *conditional.Client
	connectors atomic.Pointer[loadedConnectors]

	tasks       cache
	policies    *lru.Cache[wire.Tenant, *access.Policy]
	taskOfWrite *lru.Cache[writeKey, wire.TaskID]
	// keptClaims are those that their holders would not yield, and handedOff the outages that have had their handoff.
	keptClaims *lru.Cache[store.Claimant, struct{}]
	handedOff  *lru.Cache[task.Key, struct{}]
	calls      callCounter
	circuits   circuits
	waiters    waiters
	waking     waking
	alarm      alarm
	reloaded   chan struct{}

	// workers runs remote calls and their commits; abort ends hardStop, and with it the calls,
	// when a shutdown has waited long enough.
	workers  workerPool
	hardStop context.Context
	abort    context.CancelFunc
}

type loadedConnectors struct {
	set       *connector.Set
	reducedAt time.Time
}

type writeKey struct {
	tenant wire.Tenant
	id     wire.WriteID
}

const (
	cachedPolicies = 4096
	cachedWriteIDs = 16384
	remembered     = 4096
)

// New returns an engine. It serves requests at once; Run adds the work that nobody waits for.
func New(opts Options) *Engine {
	e := &Engine{opts: opts, process: newID(), store: opts.Store, client: opts.Client, reloaded: make(chan struct{}, 1)}
	e.connectors.Store(&loadedConnectors{opts.Connectors, e.store.Now()})
	e.policies, _ = lru.New[wire.Tenant, *access.Policy](cachedPolicies) // it fails only for a size below 1
	e.taskOfWrite, _ = lru.New[writeKey, wire.TaskID](cachedWriteIDs)
	e.keptClaims, _ = lru.New[store.Claimant, struct{}](remembered)
	e.handedOff, _ = lru.New[task.Key, struct{}](remembered)
	e.tasks.entries, e.waking.tasks, e.waiters.all = map[task.Key]*Handle{}, map[task.Key]bool{}, map[*waiter]bool{}
	e.circuits = circuits{open: map[task.SystemKey]store.Outage{}, changed: map[task.SystemKey]time.Time{}, failing: map[streak][]wire.WriteID{}}
	e.calls = callCounter{limit: opts.CallsPerSystem, running: map[task.SystemKey]*calls{}}
	e.alarm.ring, e.workers.idle = make(chan struct{}, 1), make(chan func())
	e.hardStop, e.abort = context.WithCancel(context.Background())
	return e
}

// Run takes up due work and the answers to queued sends until ctx ends. From then on the engine starts no new try.
func (e *Engine) Run(ctx context.Context) {
	var wg sync.WaitGroup
	wg.Go(func() { e.consume(ctx) })
	wg.Go(func() { e.watchDatabase(ctx) })
	e.tendOutages(ctx)
	wg.Go(func() {
		for sleep(ctx, pollEvery) {
			e.tendOutages(ctx)
		}
	})
	e.poll(ctx)
	e.calls.drain()
	wg.Wait()
}

// Close waits until the calls in flight have been recorded, or ctx ends. It follows Run and the last request.
func (e *Engine) Close(ctx context.Context) {
	e.calls.drain()
	defer context.AfterFunc(ctx, e.abort)()
	e.workers.running.Wait()
	e.abort()
}

// Connectors returns the set in use.
func (e *Engine) Connectors() *connector.Set { return e.connectors.Load().set }

// Reload replaces the connectors. Work in flight keeps its request and its contract.
func (e *Engine) Reload(set *connector.Set) {
	old := e.connectors.Load()
	loaded := loadedConnectors{set, old.reducedAt}
	if removed := set.Lacks(old.set); len(removed) > 0 {
		loaded.reducedAt = e.store.Now()
		e.opts.Log.Warn("the reload removed actions or compensations; work under way waits for them, and is then given up",
			"removed", removed, "missing_connector_timeout", e.opts.Settings.MissingConnectorTimeout.String())
	}
	e.connectors.Store(&loaded)
	e.client.Retain(set)
	select {
	case e.reloaded <- struct{}{}:
	default:
	}
}

// Client returns the client of the business systems, for reads that change nothing.
func (e *Engine) Client() *conditional.Client { return e.client }

// WithTaskOf calls use with the task that holds an action or intent, or with "". It first trusts what it remembers,
// which a failover can make wrong, so it may call use again if that has not found the write.
func (e *Engine) WithTaskOf(ctx context.Context, tenant wire.Tenant, id wire.WriteID, use func(wire.TaskID) (found bool)) error {
	cached, ok := e.taskOfWrite.Get(writeKey{tenant, id})
	if ok && use(cached) {
		return nil
	}
	stored, err := e.store.TaskOfWrite(ctx, tenant, id)
	if err == nil && (!ok || stored != cached) {
		e.taskOfWrite.Remove(writeKey{tenant, id})
		use(stored)
	}
	return err
}

var noPolicy = &access.Policy{}

// policy returns the tenant's policy as last seen. It may be stale; commits and refreshes find that out.
func (e *Engine) policy(tenant wire.Tenant) *access.Policy {
	if p, ok := e.policies.Get(tenant); ok {
		return p
	}
	return noPolicy
}

func newID() string { return uuid.Must(uuid.NewV7()).String() }

func (e *Engine) env(ctx context.Context, actor access.Identity, policy *access.Policy) *task.Env {
	connectors := e.connectors.Load()
	return &task.Env{
		Now: e.store.Now(), Database: e.store.Database(), Policy: policy, Connectors: connectors.set, ConnectorsReducedAt: connectors.reducedAt, Settings: &e.opts.Settings,
		Keys: e.store.Keys(), Process: e.process, NewID: newID, Jitter: rand.Float64, Outage: e.circuits.outage, Actor: actor, Trace: traceOf(ctx),
	}
}
