package main

import (
	"math"
	"slices"
	"time"
)

// Figures is how a server did. One that does not apply, or that only Linux tells, is 0.
type Figures struct {
	Rate         float64 `json:"ops_per_second"`
	P50          float64 `json:"p50_ms"`
	P99          float64 `json:"p99_ms"`
	ServerTime   float64 `json:"server_us_per_op"`
	PostgresTime float64 `json:"postgres_us_per_op"`
	Commits      float64 `json:"commits_per_op"`
	WAL          float64 `json:"wal_bytes_per_op"`
	// FullPages is the part of WAL that is images of whole pages.
	FullPages float64 `json:"full_page_bytes_per_op"`
	Peak      float64 `json:"peak_memory_mb"`
}

// Row is the result of one workload on one server at one number of clients.
type Row struct {
	Server   string `json:"server"`
	Workload string `json:"workload"`
	Clients  int    `json:"clients"`
	Figures
	// runs and slices are what Figures sums up.
	runs, slices []Figures
}

func figuresOf(turns ...turn) Figures {
	var all turn
	for _, t := range turns {
		all = turn{all.plus(t.cost), all.elapsed + t.elapsed, append(all.latencies, t.latencies...), all.fullPages + t.fullPages, max(all.peak, t.peak)}
	}
	ops := float64(len(all.latencies))
	each := func(sum int64) float64 { return round(float64(sum) / ops) }
	return Figures{
		Rate: round(ops / all.elapsed.Seconds()), P50: percentile(all.latencies, 50), P99: percentile(all.latencies, 99),
		ServerTime: each(all.serverTime.Microseconds()), PostgresTime: each(all.postgresTime.Microseconds()),
		Commits: each(all.commits), WAL: each(all.wal), FullPages: each(all.fullPages), Peak: round(float64(all.peak) / 1e6),
	}
}

// figure picks one of the Figures.
type figure func(Figures) float64

func rate(f Figures) float64         { return f.Rate }
func p99(f Figures) float64          { return f.P99 }
func serverTime(f Figures) float64   { return f.ServerTime }
func postgresTime(f Figures) float64 { return f.PostgresTime }
func wal(f Figures) float64          { return f.WAL }

// addRun makes each of the row's figures the median of its runs so far.
func (r *Row) addRun(run Row) {
	r.runs, r.slices = append(r.runs, run.Figures), append(r.slices, run.slices...)
	mid := func(of figure) float64 {
		var values []float64
		for _, f := range r.runs {
			values = append(values, of(f))
		}
		return spreadOf(values).Median
	}
	r.Figures = Figures{
		Rate: mid(rate), P50: mid(func(f Figures) float64 { return f.P50 }), P99: mid(p99),
		ServerTime: mid(serverTime), PostgresTime: mid(postgresTime), Commits: mid(func(f Figures) float64 { return f.Commits }),
		WAL: mid(wal), FullPages: mid(func(f Figures) float64 { return f.FullPages }), Peak: mid(func(f Figures) float64 { return f.Peak }),
	}
}

// ratios divides each measurement by the one that was taken beside it.
func ratios(of figure, above, below []Figures) (all []float64) {
	for i := range above {
		if of(above[i]) > 0 && of(below[i]) > 0 {
			all = append(all, of(above[i])/of(below[i]))
		}
	}
	return all
}

// Spread is the median of some values, and their range.
type Spread struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

func spreadOf(values []float64) Spread {
	v := slices.Sorted(slices.Values(values))
	return Spread{round((v[(len(v)-1)/2] + v[len(v)/2]) / 2), round(v[0]), round(v[len(v)-1])}
}

// Estimate is the geometric mean of some ratios, and its standard error.
type Estimate struct {
	Ratio  float64 `json:"ratio"`
	StdErr float64 `json:"stderr"`
}

// estimateOf is zero for fewer than two ratios.
func estimateOf(ratios []float64) Estimate {
	n := float64(len(ratios))
	if n < 2 {
		return Estimate{}
	}
	var mean, squares float64
	for _, r := range ratios {
		mean += math.Log(r) / n
	}
	for _, r := range ratios {
		squares += (math.Log(r) - mean) * (math.Log(r) - mean)
	}
	return Estimate{math.Exp(mean), math.Exp(mean) * math.Sqrt(squares/(n-1)/n)}
}

// percentile is in milliseconds, by nearest rank.
func percentile(samples []time.Duration, p int) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return round(sorted[(len(sorted)*p+99)/100-1].Seconds() * 1000)
}

func round(x float64) float64 { return math.Round(100*x) / 100 }
