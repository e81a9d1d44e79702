package main

import (
	"context"
	"fmt"
	"os"
	"slices"
)

const guardName = "guard"

// peers start the other coordinators, by name.
var peers = map[string]func(*harness, context.Context) (*server, error){"dbos": (*harness).startDBOS, restateName: (*harness).startRestate}

// PeerRatio is the guard's figures over a peer's, taken within each run.
type PeerRatio struct {
	Peer       string `json:"peer"`
	Workload   string `json:"workload"`
	Clients    int    `json:"clients"`
	Throughput Spread `json:"throughput"`
	P99        Spread `json:"p99"`
}

// BuildRatio is another binary's figures over the guard's, taken within each round.
type BuildRatio struct {
	Build        string   `json:"build"`
	Workload     string   `json:"workload"`
	Clients      int      `json:"clients"`
	Throughput   Estimate `json:"throughput"`
	P99          Estimate `json:"p99"`
	ServerTime   Estimate `json:"server_time"`
	PostgresTime Estimate `json:"postgres_time"`
	WAL          Estimate `json:"wal"`
}

func (r *harness) compare(ctx context.Context, p plan) (report Report, err error) {
	report.LeftOut = p.leftOut
	if slices.Contains(p.peers, restateName) {
		report.RestatePartitions = r.restate.partitions
	}
	for run := range p.runs {
		fmt.Fprintf(os.Stderr, "Run %d of %d.\n", run+1, p.runs)
		rows, err := r.compareOnce(ctx, p)
		if err != nil {
			return report, err
		}
		for i, row := range rows {
			if run == 0 {
				report.Rows = append(report.Rows, Row{Server: row.Server, Workload: row.Workload, Clients: row.Clients})
			}
			report.Rows[i].addRun(row)
		}
	}
	report.Runs, report.VsDBOS = p.runs, map[int]float64{}
	var guard Row
	for _, row := range report.Rows {
		switch {
		case row.Server == guardName:
			guard = row
		case peers[row.Server] != nil:
			over := func(of figure) Spread { return spreadOf(ratios(of, guard.runs, row.runs)) }
			report.Peers = append(report.Peers, PeerRatio{row.Server, row.Workload, row.Clients, over(rate), over(p99)})
			if row.Server == "dbos" && row.Workload == succeeds.name {
				report.VsDBOS[row.Clients] = over(rate).Median
			}
		default:
			over := func(of figure) Estimate { return estimateOf(ratios(of, row.slices, guard.slices)) }
			report.Builds = append(report.Builds, BuildRatio{row.Server, row.Workload, row.Clients, over(rate), over(p99), over(serverTime), over(postgresTime), over(wal)})
		}
	}
	return report, nil
}

// compareOnce starts every server on a new database, measures them, and ends them. The guard's row is the first of each
// workload.
func (r *harness) compareOnce(ctx context.Context, p plan) (all []Row, err error) {
	defer r.closeSince(len(r.closers))
	var guards, rivals []*server
	for _, b := range append([]build{{guardName, r.guardBinary}}, p.builds...) {
		s, err := r.startBuild(ctx, b, "guard.yaml")
		if err != nil {
			return nil, err
		}
		guards = append(guards, s)
	}
	for _, name := range p.peers {
		s, err := peers[name](r, ctx)
		if err != nil {
			return nil, err
		}
		rivals = append(rivals, s)
	}
	for _, clients := range p.clients {
		for _, w := range p.workloads {
			servers := slices.Concat(guards, rivals)
			if w.guardOnly {
				servers = guards
			}
			rows, err := r.rows(ctx, w, clients, p.pace, servers...)
			if err != nil {
				return nil, err
			}
			all = append(all, rows...)
		}
	}
	return all, nil
}
