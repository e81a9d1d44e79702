package main

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"time"
)

// Incident is the result of previewing and undoing a large window on a slow system.
type Incident struct {
	Writes    int     `json:"writes"`
	Tasks     int     `json:"tasks"`
	Edited    int     `json:"edited"`
	LatencyMS float64 `json:"latency_ms"`
	// Preview and Results are what the guard said.
	Preview map[string]int `json:"preview"`
	Results map[string]int `json:"results"`
	// StartSeconds is the part of UndoSeconds that the request which starts the batch took.
	PreviewSeconds float64 `json:"preview_seconds"`
	StartSeconds   float64 `json:"start_seconds"`
	UndoSeconds    float64 `json:"undo_seconds"`
	// The calls are as the system counted them. LimitSeconds is what they would take with every slot always in use.
	PreviewCalls int     `json:"preview_calls"`
	UndoCalls    int     `json:"undo_calls"`
	MostAtOnce   int     `json:"most_at_once"`
	LimitSeconds float64 `json:"limit_seconds"`
	OverLimit    float64 `json:"over_limit,omitempty"`
	// The other agent's updates each take two calls.
	BystanderWrites int     `json:"bystander_writes"`
	BystanderP50    float64 `json:"bystander_p50_ms"`
	BystanderMax    float64 `json:"bystander_max_ms"`
	PeakMB          float64 `json:"peak_mb"`
	// WrongRecords are not as they were before the agent, or as a person left them.
	WrongRecords int `json:"wrong_records"`
}

func milliseconds(d time.Duration) float64 { return round(float64(d) / float64(time.Millisecond)) }

func (out *Incident) noteBystander(took []time.Duration) {
	slices.Sort(took)
	out.BystanderWrites, out.BystanderP50, out.BystanderMax = len(took), milliseconds(took[len(took)/2]), milliseconds(took[len(took)-1])
}

func (out *Incident) judge(system *slowCRM) {
	system.mu.Lock()
	defer system.mu.Unlock()
	system.counting.Lock()
	defer system.counting.Unlock()
	for id, o := range system.orders {
		if id != system.bystander && !reflect.DeepEqual(o.business(), o.want) {
			out.WrongRecords++
		}
	}
	limit := (time.Duration(out.PreviewCalls+out.UndoCalls) * system.latency / incidentCalls).Seconds()
	if out.MostAtOnce, out.LimitSeconds = system.mostAtOnce, round(limit); limit > 0 {
		out.OverLimit = round((out.PreviewSeconds + out.UndoSeconds) / limit)
	}
}

// err says what went wrong, whatever the times were. It may be called on nil.
func (out *Incident) err() error {
	switch {
	case out == nil:
	case out.WrongRecords > 0:
		return fmt.Errorf("the incident left %d records wrong", out.WrongRecords)
	case out.MostAtOnce > incidentCalls:
		return fmt.Errorf("the system had %d calls at once, and the limit is %d", out.MostAtOnce, incidentCalls)
	case !maps.Equal(out.Preview, map[string]int{"undo": out.Writes}):
		return fmt.Errorf("the preview of %d clean writes was %v", out.Writes, out.Preview)
	case !maps.Equal(out.Results, map[string]int{"undone": out.Writes - out.Edited, "attention": out.Edited}):
		return fmt.Errorf("people edited %d of %d writes' records, and the batch says %v", out.Edited, out.Writes, out.Results)
	}
	return nil
}

func (out *Incident) print(w io.Writer) error {
	_, err := fmt.Fprintf(w, `
An incident of %d writes in %d tasks, at %.0f ms a call:
  preview    %.1f s, %d calls
  undo       %.1f s, %d calls; the request that started it took %.2f s
  together   %.2f× the limit of %.1f s, with %.2f calls a write and at most %d at once
  bystander  %d updates of two calls each: median %.0f ms, slowest %.0f ms
  memory     %.0f MB at most
  records    %d wrong; %d were edited after the preview, and the batch says %v
`, out.Writes, out.Tasks, out.LatencyMS, out.PreviewSeconds, out.PreviewCalls, out.UndoSeconds, out.UndoCalls, out.StartSeconds,
		out.OverLimit, out.LimitSeconds, float64(out.PreviewCalls+out.UndoCalls)/float64(out.Writes), out.MostAtOnce,
		out.BystanderWrites, out.BystanderP50, out.BystanderMax, out.PeakMB, out.WrongRecords, out.Edited, out.Results)
	return err
}
