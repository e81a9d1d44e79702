package simulation

import (
	"bytes"

	"example.com/guard/internal/access"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// checkSend judges a request as it leaves the guard, and writes it down.
func (r *taskRun) checkSend(call task.Call, w write) *send {
	stored := r.task().Writes[w.ID]
	if row := r.db.write(w.ID); row == nil || row.attempts < call.Command.Attempt || row.attempts <= len(r.observed.sends[w.ID]) {
		r.fail(P6, "%s is sent without a recorded attempt", w.ID)
	}
	r.checkPermission(stored)
	r.checkResend(call, w)
	if w.Undoes != "" {
		r.checkUndo(w)
	} else if q, ok := r.observed.requested[w.ID]; ok && q.Mode != task.Execute {
		r.fail(P3, "the guard sends %s, which the agent makes itself", w.ID)
	} else if r.told.withdrawn {
		r.fail(P3, "%s is sent although its task is being compensated", w.ID)
	}
	if c := r.observed.controlled[w.ID]; c != nil {
		r.checkRelease(c)
		r.checkConsent(c, w, stored.System)
	}
	s := &send{at: r.now, body: call.Command.Request.Body, read: r.observed.lastRead[w.ID]}
	r.observed.sends[w.ID] = append(r.observed.sends[w.ID], s)
	return s
}

func (r *taskRun) checkPermission(w *task.Write) {
	need, by := access.Act, w.Requester
	if w.Intent != nil {
		need = access.Compensate
	}
	switch {
	case !r.grants.allow(by.Subject, need, w.System):
		r.fail(P5, "%s is sent although %s has lost %s on %s", w.ID, by.Subject, need, w.System)
	case by.Subject == agent.Subject && w.Intent != nil && !r.told.completedAt.IsZero() && by.At.After(r.told.completedAt):
		r.fail(P5, "%s undoes completed work without resolve", w.ID)
	case by.Subject != agent.Subject && r.now.Sub(by.At) > r.settings.GroupsMaxAge:
		r.fail(P5, "%s is sent on groups of %s that have expired", w.ID, by.Subject)
	}
}

func (r *taskRun) checkResend(call task.Call, w write) {
	earlier := r.observed.sends[w.ID]
	if len(earlier) == 0 {
		return
	}
	spent, open := 0, false
	for _, s := range earlier {
		open = open || !s.harmless && !r.business.refused(w.ID)
		if !s.free {
			spent++
		}
	}
	switch window := w.dedupeWindow(call.Operation.System.Name); {
	case !bytes.Equal(earlier[0].body, call.Command.Request.Body):
		r.fail(P3, "%s is sent again with other bytes", w.ID)
	case open && r.now.Sub(earlier[0].at) >= window:
		r.fail(P3, "%s is sent again outside any dedupe window, while an earlier send is unaccounted for", w.ID)
	case spent >= (call.Operation.Retry.Attempts+1)*(1+r.observed.redrives[w.ID]): // one more for a fresh credential
		r.fail(P7, "%s is sent for the %dth time", w.ID, spent+1)
	case open:
		r.count("a resend inside the window")
	}
}

// checkAnswer judges a request that was accepted.
func (r *taskRun) checkAnswer(q request, replayed bool) {
	if q.reads != "" && !r.grants.allow(q.by.Subject, access.Read, q.reads) {
		r.fail(P5, "%s gets an answer about %s without read permission", q.by.Subject, q.reads)
	}
	if q.key == "" {
		return
	}
	if replayed {
		r.count("a replay")
	}
	if replayed != r.observed.keys[q.key] {
		r.fail(P3, "a request under %s was replayed: %t, seen before: %t", q.key, replayed, r.observed.keys[q.key])
	}
	if r.observed.keys[q.key] = true; q.write && r.db.write(wire.WriteID(q.key)) == nil {
		r.fail(P6, "%s is acknowledged and not stored", q.key)
	}
}
