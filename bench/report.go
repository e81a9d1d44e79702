package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

func table(out io.Writer) *tabwriter.Writer {
	return tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
}

// cell is blank for a figure that was not measured.
func cell(value float64, decimals int) string {
	if value == 0 {
		return ""
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

func (s Spread) String() string { return fmt.Sprintf("%.2f (%.2f-%.2f)", s.Median, s.Min, s.Max) }

func (e Estimate) String() string {
	if e.Ratio == 0 {
		return ""
	}
	return fmt.Sprintf("%.3f ± %.3f", e.Ratio, e.StdErr)
}

func (report Report) print(out io.Writer) error {
	w := table(out)
	fmt.Fprintln(w, "workload\tclients\tserver\tops/s\tp50 ms\tp99 ms\tserver µs/op\tPostgreSQL µs/op\tcommits/op\tWAL B/op\tof it full pages\tpeak MB\t")
	for _, r := range report.Rows {
		fullPages := ""
		if r.WAL > 0 {
			fullPages = fmt.Sprintf("%.0f", r.FullPages)
		}
		fmt.Fprintf(w, "%s\t%d\t%s\t%.0f\t%.1f\t%.1f\t%s\t\n", r.Workload, r.Clients, r.Server, r.Rate, r.P50, r.P99,
			strings.Join([]string{cell(r.ServerTime, 0), cell(r.PostgresTime, 0), cell(r.Commits, 2), cell(r.WAL, 0), fullPages, cell(r.Peak, 0)}, "\t"))
	}
	if g := report.Growth; g != nil {
		fmt.Fprintln(w, "\npage\tsmall ms\tfull ms\tratio\t")
		for _, p := range g.Pages {
			fmt.Fprintf(w, "%s\t%.1f\t%.1f\t%.2f\t\n", p.Path, p.Small, p.Full, p.Ratio)
		}
		fmt.Fprintf(w, "\nWith %d writes and %d open handoffs, throughput is %.2f× that of a tenth of the size with 1 client and %.2f× with %d.\n",
			g.Writes, g.Handoffs, g.Throughput[1], g.Throughput[manyClients], manyClients)
	}
	return w.Flush()
}

// printRatios writes the tables that a comparison ends with.
func (report Report) printRatios(out io.Writer) error {
	w := table(out)
	if len(report.Builds) > 0 {
		fmt.Fprintln(w, "\nEach binary over the guard, as the mean of the rounds with its standard error:")
		fmt.Fprintln(w, "workload\tclients\tbinary\tthroughput\tp99\tserver time\tPostgreSQL time\tWAL\t")
	}
	for _, b := range report.Builds {
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%s\t%s\t%s\t%s\t\n", b.Workload, b.Clients, b.Build, b.Throughput, b.P99, b.ServerTime, b.PostgresTime, b.WAL)
	}
	if len(report.Peers) > 0 {
		fmt.Fprintf(w, "\nThe guard over each peer, as the median of %d run(s) with their range:\nworkload\tclients\t", report.Runs)
		first := report.Peers[0]
		across := len(slices.DeleteFunc(slices.Clone(report.Peers), func(p PeerRatio) bool { return p.Workload != first.Workload || p.Clients != first.Clients }))
		for _, p := range report.Peers[:across] {
			fmt.Fprintf(w, "%[1]s: throughput\t%[1]s: p99\t", p.Peer)
		}
		for line := range slices.Chunk(report.Peers, across) {
			fmt.Fprintf(w, "\n%s\t%d\t", line[0].Workload, line[0].Clients)
			for _, p := range line {
				fmt.Fprintf(w, "%s\t%s\t", p.Throughput, p.P99)
			}
		}
		fmt.Fprintln(w)
	}
	if report.RestatePartitions > 0 {
		fmt.Fprintf(w, "Restate ran with --restate-partitions %d.\n", report.RestatePartitions)
	}
	if report.LeftOut != "" {
		fmt.Fprintf(w, "\n%s\n", report.LeftOut)
	}
	return w.Flush()
}
