package handoff

import (
	"maps"
	"time"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// maxReads bounds the reads for a new handoff that crashes can lose.
const maxReads = 3

// rereadAfter is the pause between reads that may be stale.
const rereadAfter = 500 * time.Millisecond

// ReviewCall returns the read of the handoff's record, if it has one that can be read.
func ReviewCall(v task.View, h *task.Handoff) (task.Call, bool) {
	w := v.Task.Writes[h.Write]
	if w == nil || h.Object == "" || v.Task.ActionOf(w).Erased() {
		return task.Call{}, false
	}
	def, ok := v.Env.Connectors.Action(v.Task.Tenant, w.Type)
	if !ok || !def.Object.Readable() {
		return task.Call{}, false
	}
	vars := delivery.Vars(v, v.Task.ActionOf(w))
	vars.Object = h.Object
	load := v.Task.Load(w)
	load.ForBatch = load.ForBatch && h.Reads == 0 // a person waits for a later one
	return task.Call{Kind: task.ReviewCall, Handoff: h.ID, Operation: &def.Operation, Vars: vars, Load: load, Lease: delivery.Lease(v, &def.Operation), Trace: w.Trace}, true
}

func startRead(tx *task.Tx, h *task.Handoff) {
	if _, defined := tx.Env.Connectors.Action(tx.Task.Tenant, tx.Task.Writes[h.Write].Type); !defined && h.Object != "" {
		if h.ReadDue.IsZero() {
			tx.UpdateHandoff(h, func(h *task.Handoff) { h.ReadDue = tx.Env.Now })
		}
		if !tx.Env.ConnectorOverdue(h.ReadDue) {
			return // it stays due, for a replica that has the connector
		}
	}
	call, readable := ReviewCall(tx.View, h)
	tx.UpdateHandoff(h, func(h *task.Handoff) {
		switch {
		case h.Object == "":
		case tx.Task.ActionOf(tx.Task.Writes[h.Write]).Erased():
			h.ReadDue, h.ReadProblem = time.Time{}, "The record was erased from the guard, which does not read it again for this write."
		case !readable:
			h.ReadDue, h.ReadProblem = time.Time{}, "The connectors do not say how to read this record."
		case h.Reads >= maxReads:
			h.ReadDue, h.ReadProblem = time.Time{}, "The record could not be read. Refresh to try again."
		case tx.Env.Outage(call.Operation.System) != nil:
			h.ReadDue, h.ReadProblem = time.Time{}, "The system is unavailable. Refresh to try again."
		case !tx.Env.Reserve(call.Operation.System, call.Load):
			h.ReadDue = tx.Env.Now
		default:
			h.Reads++
			h.ReadDue = tx.Env.Now.Add(call.Lease)
			tx.QueueCall(call)
		}
	})
}

// StoreReview stores what a read of the handoff's record found. The ETag changes only if the record has.
func StoreReview(tx *task.Tx, h *task.Handoff, read wire.Observation) {
	if !h.Open() {
		return
	}
	revised := *h
	revised.ReadDue, revised.ReadProblem = time.Time{}, ""
	stale, until := delivery.StaleForReview(tx.View, tx.Task.Writes[h.Write], read)
	if stale && tx.Env.Now.Before(until) {
		revised.ReadDue, revised.Reads = tx.Env.Now.Add(min(until.Sub(tx.Env.Now), rereadAfter)), 0
	}
	switch {
	case stale && read.Outcome == wire.Applied:
		revised.ReadProblem = "The system still shows an earlier state of the record. Refresh to read it again."
	case read.Outcome == wire.Applied:
		revised.Current, revised.Gone = task.SnapshotOf(read, tx.Env.Now), false
	case read.Outcome == wire.Absent:
		revised.Current, revised.Gone, revised.ReadProblem = nil, true, "The record was not found in its system."
	default:
		revised.ReadProblem = read.Reason
	}
	if sameRecord(h.Current, revised.Current) {
		tx.UpdateHandoff(h, func(h *task.Handoff) { *h = revised })
		return
	}
	revise(tx, h, "The record was read.", revised)
	bumpGroup(tx, h)
}

func sameRecord(a, b *task.Snapshot) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Version == b.Version && maps.EqualFunc(a.Fields, b.Fields, jsonvalue.Equal) && maps.EqualFunc(a.Parts, b.Parts, jsonvalue.Equal)
}
