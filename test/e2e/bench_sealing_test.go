package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/server"
	"example.com/guard/internal/service/sealer"
	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
)

const (
	// sealingSlice ends between two of the sealer's rounds.
	sealingSlice = 2500 * time.Millisecond
	// A sealer that keeps up is behind by its pause of a second, and by one round.
	mostLag = 2 * time.Second
)

// sealingBench is a guard whose sealer runs only when the benchmark says so.
type sealingBench struct {
	w      *guardtest.World
	db     *pgxpool.Pool
	sealer *sealer.Sealer
	cycles atomic.Int64
	// ticks has the processor time of each process, when it was last seen.
	ticks map[int]float64
}

// slice is one stretch of load.
type slice struct {
	cycles, seconds float64
	// lag is set with sealing, and the others without.
	lag, loadTicks, sealTicks float64
}

func (s slice) rate() float64 { return s.cycles / s.seconds }

func (s *sealingBench) load(b *testing.B, clients int) (cycles float64) {
	before, end := s.cycles.Load(), time.Now().Add(sealingSlice)
	share(b, clients, clients, func(int) (err error) {
		for err == nil && time.Now().Before(end) {
			err = cycle(b, s.w, int(s.cycles.Add(1)))
		}
		return err
	})
	return float64(s.cycles.Load() - before)
}

func (s *sealingBench) catchUp(b *testing.B) {
	for behind := true; behind; {
		_, err := s.sealer.Round(b.Context())
		must(b, err)
		chains, err := s.w.App.Store().Chains(b.Context(), time.Minute)
		must(b, err)
		behind = chains[0].Behind
	}
}

func (s *sealingBench) sealed(b *testing.B, clients int) (result slice) {
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	var running sync.WaitGroup
	began := time.Now()
	running.Go(func() { s.sealer.Run(ctx) })
	result.cycles = s.load(b, clients)
	stop()
	running.Wait()
	must(b, s.db.QueryRow(b.Context(), `
SELECT coalesce((SELECT extract(epoch FROM now() - e.at) FROM events e WHERE tenant = $1 AND (position, seq) > (through_position, through_seq) ORDER BY position, seq LIMIT 1), 0)
FROM seals WHERE tenant = $1 ORDER BY number DESC LIMIT 1`, string(inventory.Tenant)).Scan(&result.lag))
	s.catchUp(b)
	result.seconds = time.Since(began).Seconds()
	return result
}

func (s *sealingBench) unsealed(b *testing.B, clients int) (result slice) {
	s.ticksSince(b)
	began := time.Now()
	result.cycles = s.load(b, clients)
	result.seconds = time.Since(began).Seconds()
	result.loadTicks = s.ticksSince(b)
	s.catchUp(b)
	result.sealTicks = s.ticksSince(b)
	return result
}

// ticksSince returns the processor time of this process and of PostgreSQL's since the last call. Only Linux tells it.
func (s *sealingBench) ticksSince(b *testing.B) (sum float64) {
	var pids []int
	must(b, s.db.QueryRow(b.Context(), `SELECT ARRAY(SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid())`).Scan(&pids))
	for _, pid := range append(pids, os.Getpid()) {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if err != nil {
			continue
		}
		var user, system float64
		afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		_, err = fmt.Sscan(afterName[11]+" "+afterName[12], &user, &system)
		must(b, err)
		sum, s.ticks[pid] = sum+user+system-s.ticks[pid], user+system
	}
	return sum
}

func (s *sealingBench) storedBytes(b *testing.B) (bytes float64) {
	must(b, s.db.QueryRow(b.Context(), `SELECT pg_total_relation_size('seals')`).Scan(&bytes))
	return bytes
}

func (s *sealingBench) wantAllSealed(b *testing.B) {
	must(b, store.ReadSnapshot(b.Context(), s.db, inventory.Tenant, func(snapshot *store.Snapshot) error {
		report, err := seal.Verify(sealer.Source(b.Context(), snapshot), seal.Trust{Tenant: inventory.Tenant, Keys: s.w.App.Store().Keys().PublicKeys()})
		if report.Problem != nil || report.Unsealed > 0 || !report.Head.Signed() || report.Present[seal.Evidence] != int(s.cycles.Load()) {
			b.Errorf("after %d cycles: %v in %+v", s.cycles.Load(), report.Problem, report)
		}
		return err
	}))
}

func (s *sealingBench) compare(b *testing.B, clients int) {
	s.sealed(b, clients) // opens the connections
	var with, without slice
	var costs []float64
	bytes := s.storedBytes(b)
	for b.Loop() {
		var on, off slice
		if len(costs)%2 == 0 {
			on, off = s.sealed(b, clients), s.unsealed(b, clients)
		} else {
			off, on = s.unsealed(b, clients), s.sealed(b, clients)
		}
		costs = append(costs, 100*(1-on.rate()/off.rate()))
		with.add(on)
		without.add(off)
	}
	mean, stderr := meanAndError(costs)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(mean, "cost-%")
	b.ReportMetric(stderr, "cost-stderr-%")
	b.ReportMetric(with.rate(), "sealed-cycles/s")
	b.ReportMetric(without.rate(), "unsealed-cycles/s")
	b.ReportMetric(with.lag, "lag-s")
	b.ReportMetric((s.storedBytes(b)-bytes)/(with.cycles+without.cycles), "seal-B/cycle")
	if without.loadTicks > 0 {
		b.ReportMetric(100*without.sealTicks/without.loadTicks, "sealer-cpu-%")
	}
	if with.lag > mostLag.Seconds() {
		b.Errorf("the sealer was %.1f s behind, so it did not keep up", with.lag)
	}
}

func (s *slice) add(other slice) {
	*s = slice{s.cycles + other.cycles, s.seconds + other.seconds, max(s.lag, other.lag), s.loadTicks + other.loadTicks, s.sealTicks + other.sealTicks}
}

// meanAndError returns NaN as the standard error of a single value.
func meanAndError(values []float64) (mean, stderr float64) {
	n, squares := float64(len(values)), 0.0
	for _, value := range values {
		mean += value / n
	}
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return mean, math.Sqrt(squares / (n - 1) / n)
}

// BenchmarkSealing is the load of BenchmarkCycle, in slices with and without sealing that take turns. An op is one of
// each, so run it with a count, such as -benchtime 40x. docs/testing.md explains its metrics.
func BenchmarkSealing(b *testing.B) {
	w, system := bench(b)
	w.Config.DataKey = "a data key of at least thirty-two bytes"
	w.Use(w.Replica(func(opts *server.Options) { opts.CallerSeals = true }))
	w.Grant()
	db, err := store.Connect(b.Context(), w.Config.DatabaseURL, 1)
	must(b, err)
	defer db.Close()
	s := &sealingBench{w: w, db: db, ticks: map[int]float64{}, sealer: sealer.New(w.App.Store(), nil, slog.New(slog.NewTextHandler(b.Output(), nil)))}
	s.catchUp(b)
	for _, clients := range []int{1, 64} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) {
			s.compare(b, clients)
			system.wantCancelled(b, int(s.cycles.Load()))
		})
	}
	s.wantAllSealed(b)
}
