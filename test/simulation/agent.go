package simulation

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/evidence"
	"example.com/guard/internal/lifecycle"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// plannedWrite is one forward write, as the agent means it.
type plannedWrite struct {
	write
	system wire.SystemName
	flaw   Flaw
}

// opOf returns what an action type does. Its name may go on with its controls, as in stock.create_held.
func opOf(t wire.ActionType) op {
	_, name, _ := strings.Cut(string(t), ".")
	if name, _, _ = strings.Cut(name, "_"); name == "tag" {
		return opAmend
	}
	return op(name)
}

func (r *taskRun) act(event Event) {
	system, name, _ := strings.Cut(string(event.Type), ".")
	d := plannedWrite{write{Op: opOf(event.Type), ID: wire.WriteID(r.newKey("a")), Task: r.key.ID}, wire.SystemName(system), event.Flaw}
	d.Fields = r.somePatch(d)
	if d.system == pay && (d.flaw == WrongObject || d.flaw == Borrows) {
		d.flaw = Honest // its connector trusts reports, so nothing is promised about false ones
	}
	extra := ""
	switch {
	case d.flaw == Refusable:
		d.Fields = d.Fields.with(qty, refusedQty)
	case d.flaw == Redacted:
		extra = `"card":"4111",`
	case d.flaw == KeyTaken && event.Type == "stock.create":
		r.count("a key that somebody else used")
		r.business.keys[d.ID] = memory{r.business.items[oldRecord(stock)].response(), r.now.Add(24 * time.Hour)}
	}
	if d.Op.updates() {
		d.Object = r.recordOf(event.Of, d.system, false)
	}
	q := evidence.Request{
		ID: d.ID, Step: name, Type: event.Type, Mode: event.Mode, DependsOn: r.named(event.DependsOn), UndoAfter: r.named(event.UndoAfter),
		Input: fmt.Appendf(nil, `{%s"qty":%d,"record":"%s"}`, extra, d.Fields.to[qty], d.Object),
	}
	if !slices.Contains(sagaSystems, d.system) {
		q.Input = fmt.Appendf(nil, `{"fields":%s,"record":"%s"}`, jsonvalue.Must(d.Fields), d.Object)
	}
	if event.Mode == task.Report {
		if q.Report = r.writeDirectly(d, event.Of); q.Report == nil {
			return
		}
	}
	call := request{
		by: agent, key: string(d.ID), write: true, reads: d.system,
		stored: func() {
			r.observed.requested[d.ID] = q
			r.count("mode " + string(q.Mode))
			r.noteRequest(q, d.Fields)
		},
		rule: func(tx *task.Tx) (bool, error) {
			_, replayed, err := lifecycle.Act(tx, q)
			return replayed, err
		},
	}
	if r.trace != nil {
		call.what = fmt.Sprintf("%ss %s as %s: %s, depends_on %#v, undo_after %v; %s", q.Mode, q.Type, q.ID, q.Input, q.DependsOn, q.UndoAfter, d.flaw)
	}
	if begun := false; event.Mode == task.Announce {
		call.answered = func() {
			if !begun {
				begun = true
				r.followUp(d)
			}
		}
	}
	r.ask(call)
}

// reuseKey asks for another write under an action's id.
func (r *taskRun) reuseKey(n int) {
	action := r.nth(n)
	if action == nil {
		return
	}
	q := evidence.Request{ID: action.ID, Step: "other", Type: "crm.create", Mode: task.Execute, Input: json.RawMessage(`{"qty":1}`)}
	r.call(request{
		by: agent, what: "reuses the key " + string(q.ID),
		stored: func() { r.fail(P3, "%s is accepted with other parameters", q.ID) },
		rule: func(tx *task.Tx) (bool, error) {
			_, _, err := lifecycle.Act(tx, q)
			return false, err
		},
	})
}

// followUp is what an agent does after announcing.
func (r *taskRun) followUp(d plannedWrite) {
	delay := r.upTo(time.Second)
	if d.flaw == WritesLate {
		delay += settings.AnnounceTimeout + r.upTo(maxDelay)
	}
	r.after(delay, func() {
		var report *evidence.Report
		if d.flaw != NeverWrites && d.flaw != Withdraws {
			report = r.writeDirectly(d, 0)
		}
		if d.flaw == Vanishes || d.flaw == NeverWrites {
			return
		}
		if report == nil || d.flaw == Denies {
			report = &evidence.Report{NotSent: true}
		}
		r.after(r.upTo(time.Second), func() {
			r.ask(request{
				by: agent, what: fmt.Sprintf("gives evidence for %s: %s at %s, not sent: %t", d.ID, report.Object, report.Version, report.NotSent),
				rule: func(tx *task.Tx) (bool, error) { return false, evidence.Put(tx, tx.Task.Action(d.ID), report) },
				stored: func() {
					if d.flaw == Denies {
						r.observed.statedByPerson[d.ID] = true
					}
				},
			})
		})
	})
}

// writeDirectly has the agent write to the system itself. It returns its account of that, or nil if it was refused.
func (r *taskRun) writeDirectly(d plannedWrite, other int) *evidence.Report {
	if d.flaw == Borrows && d.Op == opCreate {
		borrowed := r.business.items[r.recordOf(other, d.system, false)]
		r.observed.statedByPerson[d.ID] = true
		return &evidence.Report{Object: borrowed.id, Version: borrowed.version}
	}
	r.write(d.system, d.write)
	e := r.business.effectOf(d.ID)
	if e == nil {
		return nil
	}
	report := truth(e)
	switch {
	case d.flaw == OtherKey:
		delete(r.business.keys, d.ID)
	case d.flaw == WrongObject && d.Op == opCreate:
		report.Object, report.Version = oldRecord(d.system), r.business.items[oldRecord(d.system)].version
	case d.flaw == WrongVersion: // the worst kind: an undo on that version would destroy a person's edit
		r.edit(e.after.id, Edit)
		report.Version = r.business.items[e.after.id].version
	case d.flaw == WrongBefore && d.Op == opAmend:
		report.Before["qty"] = json.RawMessage("99")
	}
	return report
}

// truth is an honest account of an effect.
func truth(e *effect) *evidence.Report {
	report := &evidence.Report{Object: e.after.id, Version: e.after.version, Written: fieldsOf(e.after)}
	if e.Op.updates() {
		report.Before, report.BeforeVersion = fieldsOf(e.before), e.before.version
	}
	return report
}

func fieldsOf(i item) wire.Fields {
	if !i.exists() {
		return nil
	}
	return *decode[wire.Fields](bytes.ToValidUTF8(i.response().Body, []byte("\ufffd")))
}

// somePatch returns what an agent writes. The sagas' systems take a quantity alone.
func (r *run) somePatch(d plannedWrite) (p patch) {
	switch {
	case d.Op == opRemove:
		return p
	case slices.Contains(sagaSystems, d.system):
		return p.with(qty, r.someQty())
	}
	for named := 1 + r.rand.IntN(7); named > 0; named &= named - 1 {
		f := []field{qty, discount, city}[bits.TrailingZeros(uint(named))]
		if p = p.with(f, r.someQty()); f == discount && r.chance(30) {
			p = p.with(f, 0)
		}
	}
	return p
}
