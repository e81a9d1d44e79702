package handoff

import (
	"cmp"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/history"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// InquiryFor returns what must be read before a `confirm_applied` can be checked: a record, its history, both or neither.
func InquiryFor(v task.View, h *task.Handoff, r Request) (*task.Call, *task.HistoryQuery) {
	w := v.Task.Writes[h.Write]
	if r.Decision != task.ConfirmApplied || w == nil || w.Action != nil && r.Evidence == nil {
		return nil, nil
	}
	named := *h
	var query *task.HistoryQuery
	if w.Action != nil {
		named.Object = cmp.Or(r.Evidence.Object, w.Object)
		query = new(history.Whole(task.RecordKey{System: w.System, Object: named.Object}))
	}
	if call, readable := ReviewCall(v, &named); readable {
		return &call, query
	}
	return nil, query
}

// confirmUndo takes an owner's word that an undo was applied, unless the record shows that it was not. With no receipt of
// the guard's own, a chain ends here.
func confirmUndo(tx *task.Tx, w *task.Write, read *wire.Observation, summary string) error {
	if read != nil && read.Outcome == wire.Applied {
		if reason, contradicts := delivery.ShowsNotUndone(tx.View, w, *read); contradicts {
			return refusal.Field("decision", "%s", reason).Try("Decide `confirm_not_applied`, and then `new_intent` to send it anew.")
		}
	}
	delivery.ConfirmApplied(tx, w, summary)
	return nil
}
