package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"
)

// benchCase gathers the measurements of one workload on one server at one number of clients.
type benchCase struct {
	server   *server
	workload workload
	clients  int

	elapsed      time.Duration
	latencies    []time.Duration
	commits, wal int64
	peak         int64
}

// Row is a benchCase's result.
type Row struct {
	Server   string  `json:"server"`
	Workload string  `json:"workload"`
	Clients  int     `json:"clients"`
	Rate     float64 `json:"ops_per_second"`
	P50      float64 `json:"p50_ms"`
	P99      float64 `json:"p99_ms"`
	Commits  float64 `json:"commits_per_op"`
	WAL      float64 `json:"wal_bytes_per_op"`
	Peak     float64 `json:"peak_memory_mb"`
}

func (c *benchCase) row() Row {
	ops := float64(len(c.latencies))
	return Row{
		Server: c.server.name, Workload: c.workload.name, Clients: c.clients, Rate: round(ops / c.elapsed.Seconds()),
		P50: percentile(c.latencies, 50), P99: percentile(c.latencies, 99),
		Commits: round(float64(c.commits) / ops), WAL: round(float64(c.wal) / ops), Peak: round(float64(c.peak) / 1e6),
	}
}

// percentile is in milliseconds, by nearest rank.
func percentile(samples []time.Duration, p int) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return round(sorted[(len(sorted)*p+99)/100-1].Seconds() * 1000)
}

// interleave warms the cases up and then alternates between them, so that changes in the machine's load affect all
// equally.
func (r *harness) interleave(ctx context.Context, cases []*benchCase, rounds int, interval time.Duration) error {
	for _, c := range cases {
		if err := r.measure(ctx, &benchCase{server: c.server, workload: c.workload, clients: c.clients}, interval/2); err != nil {
			return err
		}
	}
	order := slices.Clone(cases)
	for range rounds {
		for _, c := range order {
			if err := r.measure(ctx, c, interval); err != nil {
				return err
			}
		}
		slices.Reverse(order)
	}
	return nil
}

// measure runs the case for one more interval. Each client starts an operation as soon as its last has ended.
func (r *harness) measure(ctx context.Context, c *benchCase, interval time.Duration) error {
	before, err := r.totals(ctx)
	if err != nil {
		return err
	}
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", c.server.pid), []byte("5"), 0o600) // restarts the peak; else it is the whole run's
	latencies, errs := make([][]time.Duration, c.clients), make([]error, c.clients)
	var clients sync.WaitGroup
	began := time.Now()
	for i := range c.clients {
		clients.Go(func() {
			errs[i] = c.server.withConn(ctx, func(conn *conn) error {
				for len(latencies[i]) == 0 || time.Since(began) < interval {
					start := time.Now()
					if err := c.workload.run(conn, newTask()); err != nil {
						return err
					}
					latencies[i] = append(latencies[i], time.Since(start))
				}
				return nil
			})
		})
	}
	clients.Wait()
	c.elapsed += time.Since(began)
	after, err := r.totals(ctx)
	if err = errors.Join(errors.Join(errs...), err); err != nil {
		return fmt.Errorf("%s, %s: %w", c.server.name, c.workload.name, err)
	}
	done := slices.Concat(latencies...)
	ops := int64(len(done))
	if reserved, cancelled := after.reserved-before.reserved, after.cancelled-before.cancelled; reserved != ops*c.workload.reserved || cancelled != ops*c.workload.cancelled {
		return fmt.Errorf("%s, %s: %d operations made %d reservations and %d cancellations", c.server.name, c.workload.name, ops, reserved, cancelled)
	}
	c.latencies, c.peak = append(c.latencies, done...), max(c.peak, peakMemory(c.server.pid))
	c.commits, c.wal = c.commits+after.commits-before.commits, c.wal+after.wal-before.wal
	return nil
}

type totals struct{ commits, wal, reserved, cancelled int64 }

// totals counts commits by transaction ids, which only transactions that write use up.
func (r *harness) totals(ctx context.Context) (totals, error) {
	t := totals{reserved: r.stub.reserved.Load(), cancelled: r.stub.cancelled.Load()}
	err := r.db.QueryRow(ctx, `SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint, (pg_current_wal_insert_lsn() - '0/0')::bigint`).Scan(&t.commits, &t.wal)
	return t, err
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMemory returns a process's peak resident bytes. Only Linux tells it; elsewhere it is 0.
func peakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kb, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return kb << 10
}
