package sagas

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

var (
	orderCount = flag.Int("orders", 100, "how many orders TestOrdersAddUpUnderFaults places")
	seed       = flag.Uint64("seed", 1, "chooses the orders and the order of the faults")
)

// chaos is the shop and three replicas, each in its own process so that it can be killed.
type chaos struct {
	*fixture
	services map[shop.Name]*shop.Process
	replicas [3]atomic.Pointer[guardtest.Process]
}

var writesOf = map[shop.Name][]faults.Match{
	shop.Payment: {shop.Charges, shop.Refunds}, shop.Stock: {shop.Reserves, shop.Releases}, shop.Delivery: {shop.Schedules},
}

// restart kills the service if it runs, and starts one that will lose some requests and some results.
func (s *chaos) restart(name shop.Name) {
	if p := s.services[name]; p != nil {
		p.Kill()
	}
	s.options.Rules = nil
	for _, m := range writesOf[name] {
		m.Skip, m.Times = 2, 2
		s.options.Rules = append(s.options.Rules, shop.LoseResult(m), faults.Rule{Fault: faults.DropBefore, Match: m})
	}
	s.services[name] = s.spawn(name)
}

// placeOrder starts the order, repeating the request at the next replica until one acknowledges it.
func (s *chaos) placeOrder(ctx context.Context, n int, input shop.Input) {
	task := fmt.Sprint("O-", n)
	for try := n; ctx.Err() == nil; try++ {
		replica := s.replicas[try%len(s.replicas)].Load()
		if replica == nil {
			continue
		}
		got, err := s.Agent.At(replica.URL).Try(ctx, http.MethodPost, "/v1/sagas", sagaRequest("order", task, input), "Idempotency-Key", "start-"+task, "Prefer", "wait=1")
		if err != nil || got.Status == http.StatusServiceUnavailable {
			time.Sleep(50 * time.Millisecond)
			continue
		}
		if got.Status != http.StatusCreated && got.Status != http.StatusAccepted {
			s.t.Errorf("start %s: %d %s", task, got.Status, got.Body)
		}
		return
	}
}

// outages returns the faults by name. Each is over when it returns.
func (s *chaos) outages(random *rand.Rand) map[string]func() {
	return map[string]func(){
		"guard killed": func() {
			slot := &s.replicas[random.IntN(len(s.replicas))]
			slot.Swap(nil).Kill()
			slot.Store(s.spawnGuard())
		},
		"payment killed":  func() { s.restart(shop.Payment) },
		"stock killed":    func() { s.restart(shop.Stock) },
		"delivery killed": func() { s.restart(shop.Delivery) },
		"broker restarted": func() {
			s.broker.Stop()
			time.Sleep(shortTimeout / 2)
			must(s.t, s.broker.Restart())
		},
	}
}

func TestOrdersAddUpUnderFaults(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*seed, 0))
	inputs := make([]shop.Input, *orderCount)
	for i := range inputs {
		in := []shop.Input{good, good, good, good, good, undeliverable, outOfStock, declined}[random.IntN(8)]
		in.Customer, in.Amount, in.Qty = fmt.Sprint("c-", i%(len(inputs)/20+1)), in.Amount+random.Int64N(500), in.Qty+random.Int64N(3)
		inputs[i] = in
	}
	// There are too few widgets for the last orders, so they compete for what failed orders give back.
	s := &chaos{fixture: prepare(t, setup{timeout: shortTimeout, widgets: int64(len(inputs)) * 3 / 2}), services: map[shop.Name]*shop.Process{}}
	for name := range writesOf {
		s.restart(name)
	}
	for i := range s.replicas {
		s.replicas[i].Store(s.spawnGuard())
	}

	// Each fault strikes with a wave of orders in flight, and each round has every fault.
	const wave = 20
	outages, struck := s.outages(random), map[string]int{}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	var placing sync.WaitGroup
	defer placing.Wait()
	defer cancel()
	var round []string
	for first := 0; first < len(inputs); first += wave {
		for n := first; n < min(first+wave, len(inputs)); n++ {
			placing.Go(func() { s.placeOrder(ctx, n, inputs[n]) })
		}
		if len(round) == 0 {
			round = shuffledNames(outages, random)
		}
		time.Sleep(time.Duration(random.Int64N(int64(150 * time.Millisecond))))
		outages[round[0]]()
		struck[round[0]]++
		round = round[1:]
		placing.Wait()
		s.books()
	}

	states := make([]model.TaskState, len(inputs))
	for n := range inputs {
		states[n] = s.awaitTask(fmt.Sprint("O-", n), "concluded", concluded).State
	}
	s.awaitDrained(shop.Payment, shop.Stock)
	s.reconcile(inputs, states)
	t.Logf("faults: %v", struck)
}

func shuffledNames(outages map[string]func(), random *rand.Rand) []string {
	names := slices.Sorted(maps.Keys(outages))
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names
}

// reconcile checks the shop's books against what was ordered and what the guard says became of it.
func (s *chaos) reconcile(inputs []shop.Input, states []model.TaskState) {
	t, books := s.t, s.books()
	var cents, units int64
	endings := map[string]int{}
	for n, in := range inputs {
		task := fmt.Sprint("O-", n)
		effects := books.Orders[task].Kinds()
		allowed := [][]shop.Kind{fulfilled, refunded} // the widgets may have run out
		switch {
		case in.Amount >= declined.Amount:
			allowed = [][]shop.Kind{nil}
		case in.Qty >= outOfStock.Qty:
			allowed = [][]shop.Kind{refunded}
		case in.Address == shop.Nowhere:
			allowed = [][]shop.Kind{unwound, refunded}
		}
		want := model.TaskStateCompensated
		if slices.Equal(effects, fulfilled) {
			want, cents, units = model.TaskStateCompleted, cents+in.Amount, units+in.Qty
		}
		if states[n] != want || !slices.ContainsFunc(allowed, func(kinds []shop.Kind) bool { return slices.Equal(kinds, effects) }) {
			t.Errorf("%s for %+v is %s, with the effects %v", task, in, states[n], effects)
		}
		endings[fmt.Sprint(effects)]++
	}
	if books.Money.Till != cents || books.Units.Reserved != units || units == 0 {
		t.Errorf("completed orders come to %d cents and %d units, but the shop has %+v and %+v", cents, units, books.Money, books.Units)
	}
	if left := s.openHandoffs(); len(left) > 0 {
		t.Errorf("%d handoffs are open, such as %+v", len(left), left[0])
	}
	t.Logf("%d orders: %v", len(inputs), endings)
	t.Logf("cents %+v, units %+v", books.Money, books.Units)
}
