package erase

import (
	"fmt"
	"slices"

	"example.com/guard/internal/erasure"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

func newReport(r model.ErasureRequest, record erasure.Record) model.Erasure {
	report := model.Erasure{System: r.System, Objects: []string{}, Kinds: record.Kinds, Actions: []model.ErasedAction{}, Unsettled: []model.UnsettledWork{}}
	for _, id := range record.Objects {
		report.Objects = append(report.Objects, string(id))
	}
	return report
}

// describe lists the record's actions in one task and the work that needs them, as they are before the erasure. It shows no value.
func describe(v task.View, record erasure.Record) (own model.Erasure) {
	for _, m := range record.In(v) {
		a := m.Action
		own.Actions = append(own.Actions, model.ErasedAction{
			ID: string(a.ID), Task: string(v.Task.ID), Type: string(a.Type), Object: string(a.Target()), State: model.State(a.State()), Role: model.ErasedActionRole(m.Role),
			LosesUndo: !a.Erased() && a.State().MayBeWritten() && !slices.Contains([]task.Disposition{task.Undone, task.Adjusted}, v.Task.Disposition(a)),
			CreatedAt: a.CreatedAt, ErasedAt: a.ErasedAt,
		})
	}
	for _, o := range erasure.Obstacles(v, record) {
		own.Unsettled = append(own.Unsettled, model.UnsettledWork{Kind: o.Kind, ID: o.ID, Task: string(v.Task.ID), State: o.State})
	}
	return own
}

func merge(report *model.Erasure, own model.Erasure) {
	report.Actions, report.Unsettled = append(report.Actions, own.Actions...), append(report.Unsettled, own.Unsettled...)
	sum, more := &report.Removes, own.Removes
	sum.Inputs, sum.Evidence, sum.Receipts = sum.Inputs+more.Inputs, sum.Evidence+more.Evidence, sum.Receipts+more.Receipts
	sum.Snapshots, sum.Notes, sum.Reasons = sum.Snapshots+more.Snapshots, sum.Notes+more.Notes, sum.Reasons+more.Reasons
}

// Nothing reports that the erasure has nothing left to remove.
func Nothing(report model.Erasure) bool {
	return report.Removes == model.ErasedValues{} && len(report.Batches) == 0 && !slices.ContainsFunc(report.Actions, func(a model.ErasedAction) bool { return a.ErasedAt.IsZero() })
}

// worded adds the sentence that a person must read.
func worded(report model.Erasure) model.Erasure {
	standing := 0
	for _, a := range report.Actions {
		if a.LosesUndo {
			standing++
		}
	}
	switch {
	case Nothing(report):
		report.Warning = "The record was erased before, and nothing is left to remove. Its actions can no longer be undone."
	case report.Erased:
		report.Warning = fmt.Sprintf("These actions can no longer be undone or redriven. Writes that still stand: %d. The record itself is unchanged in %s.", standing, report.System)
	default:
		report.Warning = fmt.Sprintf("Once erased, these actions can no longer be undone or redriven. Writes that still stand: %d. The record itself is not changed in %s.", standing, report.System)
	}
	return report
}
