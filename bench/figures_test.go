package main

import (
	"math"
	"testing"
)

func TestRowTakesMediansAndRatiosStayWithinTheirRun(t *testing.T) {
	var guard, peer Row
	for _, rates := range [][2]float64{{100, 50}, {900, 300}, {200, 200}} {
		guard.addRun(Row{Figures: Figures{Rate: rates[0]}})
		peer.addRun(Row{Figures: Figures{Rate: rates[1]}})
	}
	if guard.Rate != 200 {
		t.Errorf("the median is %v", guard.Rate)
	}
	if got, want := spreadOf(ratios(rate, guard.runs, peer.runs)), (Spread{Median: 2, Min: 1, Max: 3}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEstimateTreatsGainsAndLossesAlike(t *testing.T) {
	if got := estimateOf([]float64{2, 0.5}); math.Abs(got.Ratio-1) > 1e-9 || math.Abs(got.StdErr-math.Ln2) > 1e-9 {
		t.Errorf("got %v", got)
	}
	if got := estimateOf([]float64{2}); got != (Estimate{}) {
		t.Errorf("one ratio gives %v", got)
	}
}
