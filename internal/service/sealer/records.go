package sealer

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/record"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// The digests below are of what an export shows, so that a file can be checked by its own lines. Stored chains rest on them:
// for the same record, none may ever change.

// erasable returns the digest of a text that erasure may blank.
func erasable(text string) seal.Digest {
	if text == "" || text == wire.Erased {
		return seal.Digest{}
	}
	return seal.Text(text).Digest()
}

// reasonsOnly is the outcome of an erasure that left the action's evidence alone.
const reasonsOnly = "reasons"

// EventRecord returns an event's record. Its position is not in its digest, so that it is known again in another place.
func EventRecord(e *store.Entry) seal.Record {
	var room [256]byte
	kept := seal.Text(room[:0]).Add("event", string(e.Task), string(e.Type), string(e.System), string(e.Actor), string(e.Action), string(e.Intent), string(e.Handoff), e.Outcome).
		Number(int64(e.Attempt)).Time(e.At).Flags(e.Reason != "")
	for _, id := range e.Tasks {
		kept = kept.Add(string(id))
	}
	r := seal.Record{Name: seal.Name{Task: e.Task, Position: seal.Position(e.Position)}, Kept: kept.Digest(), At: e.At, Action: string(e.Action)}
	switch r.Parts[0] = erasable(e.Reason); {
	case e.GivesEvidence():
		r.Change = seal.Replaced
	case e.AmendsEvidence():
		r.Change = seal.Amended
	case e.Type == task.EventHandoffClosed:
		r.Closed = string(e.Handoff)
	case e.Type == task.EventErased && e.Outcome == reasonsOnly:
		r.Erasure = seal.OfReasons
	case e.Type == task.EventErased:
		r.Erasure = seal.OfValues
	case e.Type == task.EventRetired:
		r.Retention = &seal.Retention{Tasks: e.Tasks}
		r.Retention.Cutoff, _ = time.Parse(time.RFC3339, e.Outcome) // one that lists tasks has none
	}
	return r
}

// eachEvent calls each with the records of a row.
func eachEvent(row *store.EventRow, each func(seal.Record)) {
	if row.Damage != nil {
		r := seal.Damaged(seal.Name{Task: row.Task, Position: seal.Position{Commit: row.Position.Commit, Row: row.Position.Row, Index: 1}})
		r.At = row.At
		each(r)
	}
	for i := range row.Events {
		e := row.Entry(i)
		each(EventRecord(&e))
	}
}

// addJSON leaves out white space, as an export does.
func addJSON(t seal.Text, value json.RawMessage) seal.Text {
	return t.Add(string(jsonvalue.Compact(value)))
}

func addFields(t seal.Text, all ...map[string]json.RawMessage) seal.Text {
	for _, fields := range all {
		if t = t.Number(int64(len(fields))); len(fields) == 0 {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			t = addJSON(t.Add(name), fields[name])
		}
	}
	return t
}

// ShownEvidence returns the record of evidence as the API and an export show it.
func ShownEvidence(in wire.TaskID, action string, e *model.Evidence) seal.Record {
	var room [512]byte
	r := seal.Record{Name: seal.Name{Kind: seal.Evidence, Task: in, ID: action}, Shown: true, Final: task.Source(e.Source).FromSystem()}
	r.Kept = seal.Text(room[:0]).Add("evidence", e.Object, e.Version, e.BeforeVersion, string(e.BeforeSource), string(e.Source)).Digest()
	r.Parts[seal.DoubtText] = erasable(e.Doubt)
	if len(e.Written)+len(e.Before)+len(e.Parts)+len(e.Absent) == 0 && e.Receipt == nil && e.NoVersion == "" {
		return r
	}
	values := addFields(room[:0], e.Written, e.Before, e.Parts).Number(int64(len(e.Absent))).Add(e.Absent...).Add(e.NoVersion)
	if receipt := e.Receipt; receipt != nil {
		values = addJSON(values.Number(int64(receipt.Status)).Flags(receipt.Text, receipt.Truncated), receipt.Body)
		for _, name := range slices.Sorted(maps.Keys(receipt.Headers)) {
			values = values.Add(name, receipt.Headers[name])
		}
	}
	r.Parts[seal.ShownValues] = values.Digest()
	return r
}

// evidenceRecord adds what only the database has, on which undos rest too.
func evidenceRecord(h store.Held) seal.Record {
	if h.Evidence == nil {
		return seal.Damaged(seal.Name{Kind: seal.Evidence, Task: h.Task, ID: h.ID})
	}
	e, r := *h.Evidence.Whole(), ShownEvidence(h.Task, h.ID, view.Evidence(h.Evidence))
	r.Shown, r.Parts[seal.StoredNoVersion] = false, erasable(e.NoVersion)
	stored := []map[string]json.RawMessage{e.Before, e.OutOfScope, e.OutOfScopeBefore, e.PartsBefore}
	if record.Holds(e.Written, record.HashMark) || record.Holds(e.Parts, record.HashMark) { // no export shows the hashes
		stored = append(stored, e.Written, e.Parts)
	}
	var room [512]byte
	if lookup := e.Receipt != nil && e.Receipt.Lookup; lookup || e.Footprint != nil || slices.ContainsFunc(stored, func(f map[string]json.RawMessage) bool { return len(f) > 0 }) {
		r.Parts[seal.StoredValues] = addFields(room[:0], stored...).Flags(lookup).Add(string(jsonvalue.Must(e.Footprint))).Digest()
	}
	if numbers := (seal.Text{}).Flags(e.Version.Number, e.BeforeVersion.Number); numbers[0] != 0 {
		r.Parts[seal.StoredNumbers] = numbers.Digest()
	}
	if e.Doubt != nil {
		r.Parts[seal.DoubtCode] = seal.Text(e.Doubt.Code).Digest()
	}
	return r
}

// DecisionRecord returns the record of the decision on a handoff.
func DecisionRecord(in wire.TaskID, handoff string, d *task.Resolution) seal.Record {
	name := seal.Name{Kind: seal.Decision, Task: in, ID: handoff}
	if d == nil {
		return seal.Damaged(name)
	}
	kept := seal.Text{}.Add("decision", string(d.Decision), string(d.Remaining), string(d.Intent), string(d.By)).Time(d.At).Flags(d.Reason != "", d.Reference != "")
	r := seal.Record{Name: name, Kept: kept.Digest(), Final: true}
	r.Parts[0], r.Parts[1] = erasable(d.Reason), erasable(d.Reference)
	return r
}
