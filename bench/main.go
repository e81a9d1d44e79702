// Command bench measures the throughput and latency of `guard serve` against the same saga on DBOS. Both use one
// PostgreSQL and one stub business system, so that only the coordinator differs. It then takes back a runaway
// agent's writes, and fails if the business system's records are not as they should be. With --growth it compares the
// guard on a large database with itself on a small one.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"syscall"
	"text/tabwriter"
	"time"

	"example.com/guard/internal/platform/gcpacer"
)

const manyClients = 64

// Report is a run's result.
type Report struct {
	// VsDBOS is the guard's throughput over DBOS's for the saga that succeeds, by number of clients.
	VsDBOS  map[int]float64 `json:"vs_dbos,omitempty"`
	Growth  *Growth         `json:"growth,omitempty"`
	Runaway *Runaway        `json:"runaway,omitempty"`
	Rows    []Row           `json:"results,omitempty"`
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	guard := flag.String("guard", "bin/guard", "the guard's binary")
	quick := flag.Bool("quick", false, "measure for a shorter time, and with --growth on a tenth of the rows")
	asJSON := flag.Bool("json", false, "end with the results as one line of JSON")
	growth := flag.Bool("growth", false, "compare the guard on 1,000,000 writes with itself on 100,000, instead of with DBOS")
	runaway := flag.Bool("runaway", false, "run only the runaway agent's scenario")
	serve := flag.Bool("serve-dbos", false, "be the DBOS server (the benchmark passes this to itself)")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	gcpacer.Tune() // for DBOS as for the guard, and so that the load takes little from either
	if *serve {
		return serveDBOS(ctx)
	}
	r, err := newHarness(ctx, *guard)
	if err != nil {
		return err
	}
	defer r.close()
	rounds, interval, writes := 4, 3*time.Second, 1_000_000
	if *quick {
		rounds, interval, writes = 2, time.Second, writes/10
	}
	var report Report
	switch {
	case *growth:
		report, err = r.growth(ctx, writes, rounds, interval)
	case !*runaway:
		report, err = r.compare(ctx, rounds, interval)
	}
	if err == nil && len(report.Rows) > 0 {
		err = report.print(os.Stdout)
	}
	if err == nil && (*runaway || !*growth) {
		if report.Runaway, err = r.runaway(ctx); err == nil {
			err = report.Runaway.print(os.Stdout)
		}
	}
	if err == nil && *asJSON {
		err = json.NewEncoder(os.Stdout).Encode(report)
	}
	return cmp.Or(err, report.Runaway.err())
}

func (r *harness) compare(ctx context.Context, rounds int, interval time.Duration) (Report, error) {
	report := Report{VsDBOS: map[int]float64{}}
	guard, err := r.startGuard(ctx, "guard")
	if err != nil {
		return report, err
	}
	dbos, err := r.startDBOS(ctx)
	if err != nil {
		return report, err
	}
	for _, clients := range []int{1, manyClients} {
		headline, err := r.rows(ctx, succeeds, clients, 2*rounds, interval, guard, dbos)
		if err != nil {
			return report, err
		}
		undone, err := r.rows(ctx, compensates, clients, rounds, interval*2/3, guard, dbos)
		if err != nil {
			return report, err
		}
		cycled, err := r.rows(ctx, cycle, clients, rounds, interval*2/3, guard)
		if err != nil {
			return report, err
		}
		report.Rows, report.VsDBOS[clients] = append(append(append(report.Rows, headline...), undone...), cycled...), round(headline[0].Rate/headline[1].Rate)
	}
	return report, nil
}

// rows measures one workload on each of the servers.
func (r *harness) rows(ctx context.Context, w workload, clients, rounds int, interval time.Duration, servers ...*server) (rows []Row, err error) {
	var cases []*benchCase
	for _, s := range servers {
		cases = append(cases, &benchCase{server: s, workload: w, clients: clients})
	}
	if err := r.interleave(ctx, cases, rounds, interval); err != nil {
		return nil, err
	}
	for _, c := range cases {
		rows = append(rows, c.row())
	}
	return rows, nil
}

func round(x float64) float64 { return math.Round(100*x) / 100 }

func (report Report) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(w, "workload\tclients\tserver\tops/s\tp50 ms\tp99 ms\tcommits/op\tWAL B/op\tpeak MB\t")
	for _, r := range report.Rows {
		fmt.Fprintf(w, "%s\t%d\t%s\t%.0f\t%.1f\t%.1f\t%.2f\t%.0f\t%.0f\t\n", r.Workload, r.Clients, r.Server, r.Rate, r.P50, r.P99, r.Commits, r.WAL, r.Peak)
	}
	g := report.Growth
	if g == nil {
		fmt.Fprintf(w, "\nThe saga that succeeds runs at %.2f× DBOS with 1 client and %.2f× with %d.\n", report.VsDBOS[1], report.VsDBOS[manyClients], manyClients)
		return w.Flush()
	}
	fmt.Fprintln(w, "\npage\tsmall ms\tfull ms\tratio\t")
	for _, p := range g.Pages {
		fmt.Fprintf(w, "%s\t%.1f\t%.1f\t%.2f\t\n", p.Path, p.Small, p.Full, p.Ratio)
	}
	fmt.Fprintf(w, "\nWith %d writes and %d open handoffs, throughput is %.2f× that of a tenth of the size with 1 client and %.2f× with %d.\n",
		g.Writes, g.Handoffs, g.Throughput[1], g.Throughput[manyClients], manyClients)
	return w.Flush()
}
