package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"example.com/guard/model"
)

// Runaway is the result of the runaway scenario.
type Runaway struct {
	WriteSeconds   float64 `json:"write_s"`
	PreviewSeconds float64 `json:"preview_s"`
	UndoSeconds    float64 `json:"undo_s"`
	// Preview and Results count actions, as the guard tells it before and after the batch.
	Preview map[string]int `json:"preview"`
	Results map[string]int `json:"results"`
	// JobWrites counts the scoring job's writes during the batch, and Refused the undos that lost a race with one.
	JobWrites int `json:"job_writes"`
	Refused   int `json:"refused"`

	// Restored counts the unedited records that the CRM holds in their first state, and EditsKept the edited ones that
	// it holds as the person left them.
	Restored  int `json:"restored"`
	EditsKept int `json:"edits_kept"`
	// Handoffs are about one write each, and Groups gather those of a task.
	Handoffs       int `json:"handoffs"`
	HandoffRecords int `json:"handoff_records"`
	Groups         int `json:"group_handoffs"`
	// Faults is empty if the claim holds.
	Faults []string `json:"faults,omitempty"`
}

func (out *Runaway) fault(format string, args ...any) {
	out.Faults = append(out.Faults, fmt.Sprintf(format, args...))
}

// judge goes by the CRM's own records, not by what the guard says of them.
func (out *Runaway) judge(system *crm, handoffs []model.Handoff) {
	system.mu.Lock()
	defer system.mu.Unlock()
	handedOff := out.judgeHandoffs(system, handoffs)
	for _, id := range slices.Sorted(maps.Keys(system.orders)) {
		switch o := system.orders[id]; {
		case o.patches < runawayWrites/runawayRecords:
			out.fault("%s got only %d writes", id, o.patches)
		case !maps.Equal(o.business(), o.want):
			out.fault("%s is %v, not %v", id, o.business(), o.want)
		case o.personsEdit == nil:
			out.Restored++
		case !handedOff[id]:
			out.fault("%s keeps a write of the agent, and has no handoff", id)
		default:
			out.EditsKept++
		}
	}
	if out.JobWrites == 0 {
		out.fault("the scoring job wrote nothing during the batch")
	}
}

// judgeHandoffs returns the records that have a handoff.
func (out *Runaway) judgeHandoffs(system *crm, handoffs []model.Handoff) map[string]bool {
	records, tasks := map[string]bool{}, map[string]bool{}
	for _, h := range handoffs {
		if h.Kind == model.HandoffKindPartial {
			continue
		}
		out.Handoffs++
		records[h.Object], tasks[h.Task] = true, true
		if o := system.orders[h.Object]; o == nil || o.personsEdit == nil {
			out.fault("nobody edited %s, yet task %s has a handoff for it (%s): %s", h.Object, h.Task, h.Kind, h.Reason)
		}
	}
	for _, h := range handoffs {
		if h.Kind != model.HandoffKindPartial {
			continue
		}
		if out.Groups++; !tasks[h.Task] {
			out.fault("task %s has a handoff about no record: %s", h.Task, h.Reason)
		}
	}
	out.HandoffRecords = len(records)
	return records
}

func (out *Runaway) err() error {
	if out == nil || len(out.Faults) == 0 {
		return nil
	}
	const shown = 10
	return fmt.Errorf("the runaway scenario has %d faults, among them:\n  %s", len(out.Faults), strings.Join(out.Faults[:min(len(out.Faults), shown)], "\n  "))
}

func (out *Runaway) print(w io.Writer) error {
	_, err := fmt.Fprintf(w, `
Runaway agent: %d writes over %d records in %d tasks, in %.1f s. People edited %d records.
  preview   %.1f s: %s
  batch     %.1f s: %s
  job       %d writes during the batch; %d undos met one and were refused
  records   %d of %d unedited are in their first state; %d of %d edited are as the person left them
  handoffs  %d, about %d records, and %d that group a task's
`, runawayWrites, runawayRecords, runawayTasks, out.WriteSeconds, editedRecords,
		out.PreviewSeconds, counts(out.Preview), out.UndoSeconds, counts(out.Results), out.JobWrites, out.Refused,
		out.Restored, runawayRecords-editedRecords, out.EditsKept, editedRecords, out.Handoffs, out.HandoffRecords, out.Groups)
	return err
}

func counts(byName map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		parts = append(parts, fmt.Sprint(byName[name], " ", name))
	}
	return strings.Join(parts, ", ")
}
