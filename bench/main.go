// Command bench measures the throughput and latency of `guard serve` against the same sagas on DBOS and Restate, or
// against other binaries of the guard. All use one stub business system, so that only the coordinator differs. It then
// takes back a runaway agent's writes and a large incident, and fails if the records are not as they should be. With
// --growth it compares the guard on a large database with itself on a small one.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"example.com/guard/internal/platform/gcpacer"
)

// Report is a run's result.
type Report struct {
	// VsDBOS is the guard's throughput over DBOS's for the saga that succeeds, by number of clients.
	VsDBOS map[int]float64 `json:"vs_dbos,omitempty"`
	// LeftOut says which peer did not run, and why.
	LeftOut           string       `json:"left_out,omitempty"`
	RestatePartitions int          `json:"restate_partitions,omitempty"`
	Runs              int          `json:"runs,omitempty"`
	Peers             []PeerRatio  `json:"vs_peers,omitempty"`
	Builds            []BuildRatio `json:"vs_guard,omitempty"`
	Growth            *Growth      `json:"growth,omitempty"`
	Runaway           *Runaway     `json:"runaway,omitempty"`
	Incident          *Incident    `json:"incident,omitempty"`
	Rows              []Row        `json:"results,omitempty"`
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	guard := flag.String("guard", "bin/guard", "the guard's binary")
	restate := restateFlags()
	quick := flag.Bool("quick", false, "measure for a shorter time, and with --growth on a tenth of the rows")
	asJSON := flag.Bool("json", false, "end with the results as one line of JSON")
	growth := flag.Bool("growth", false, "compare the guard on 1,000,000 writes with itself on 100,000, instead of with its peers")
	runaway := flag.Bool("runaway", false, "run only the runaway agent's scenario")
	incident := flag.Int("incident", 0, "run only the incident, with this many writes")
	latency := flag.Duration("incident-latency", 100*time.Millisecond, "how long a call takes in the incident")
	serve := flag.Bool("serve-dbos", false, "be the DBOS server (the benchmark passes this to itself)")
	serveSaga := flag.Bool("serve-restate", false, "be Restate's service (likewise)")
	asked := planFlags()
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	gcpacer.Tune() // for the peers as for the guard, and so that the load takes little from either
	if *serve {
		return serveDBOS(ctx)
	}
	if *serveSaga {
		return serveRestate(ctx)
	}
	p, writes := asked.complete(*quick, *growth), 1_000_000
	if *quick {
		writes /= 10
	}
	if *incident < 0 || *incident%writesPerTask != 0 {
		return fmt.Errorf("--incident takes a multiple of %d", writesPerTask)
	}
	scenario := *runaway || *incident > 0
	whole := !*growth && !scenario && !asked.narrowed()
	if !*growth && !scenario {
		p.admitRestate(ctx, restate.binary)
	}
	r, err := newHarness(ctx, *guard, *restate)
	if err != nil {
		return err
	}
	defer r.close()
	var report Report
	switch {
	case *growth:
		report, err = r.growth(ctx, writes, p.pace)
	case !scenario:
		report, err = r.compare(ctx, p)
	}
	if err == nil && len(report.Rows) > 0 {
		err = report.print(os.Stdout)
	}
	if err == nil && (*runaway || whole) {
		if report.Runaway, err = r.runaway(ctx); err == nil {
			err = report.Runaway.print(os.Stdout)
		}
	}
	if size := incidentWrites; err == nil && (*incident > 0 || whole) {
		if *quick {
			size /= 10
		}
		if report.Incident, err = r.incident(ctx, cmp.Or(*incident, size), *latency); err == nil {
			err = report.Incident.print(os.Stdout)
		}
	}
	if err == nil {
		err = report.printRatios(os.Stdout)
	}
	if err == nil && *asJSON {
		err = json.NewEncoder(os.Stdout).Encode(report)
	}
	return cmp.Or(err, report.Runaway.err(), report.Incident.err())
}
