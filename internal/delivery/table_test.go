package delivery

import (
	"reflect"
	"slices"
	"testing"

	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
)

// These tests check the table's shape. Package lifecycle and the simulation check what it does.

var allPhases = []phase.Phase{
	phase.New, phase.Waiting, phase.Deferred, phase.Scheduled, phase.Reading, phase.Sending, phase.Announced,
	phase.LookupScheduled, phase.LookingUp, phase.Rereading, phase.Resending, phase.Unresolved,
	phase.Verifying, phase.AssumedApplied, phase.AssumedNotApplied,
	phase.Succeeded, phase.Conflict, phase.Denied, phase.Failed, phase.Manual, phase.Skipped, phase.Invalid,
	phase.Queued, phase.Recovering, phase.Accepted, phase.ReadingBack, phase.Checking, phase.Rechecking, phase.Incomplete,
	phase.AwaitingApproval, phase.Held,
}

func has[F effect | condition](list []F, f F) bool {
	return slices.ContainsFunc(list, func(other F) bool { return reflect.ValueOf(other).Pointer() == reflect.ValueOf(f).Pointer() })
}

func TestEachPhaseAndTriggerEndsInItsOnlyUnconditionalRow(t *testing.T) {
	for c, rows := range rowsOf {
		if first := slices.IndexFunc(rows, func(r *row) bool { return r.condition == nil }); first != len(rows)-1 {
			t.Errorf("%q on %q: its first unconditional row is number %d of %d", c.phase, c.trigger, first+1, len(rows))
		}
		if !slices.Contains(allPhases, c.phase) {
			t.Errorf("these tests do not know phase %q", c.phase)
		}
	}
}

func TestEveryAnswerToACallHasARow(t *testing.T) {
	answers := map[*effect][]trigger{
		new(effect(read)):   anyRead,
		new(effect(send)):   {applied, sendQueued, sendForeign, sendConflict, sendRejected, sendDenied, sendRetry, sendUnknown},
		new(effect(lookUp)): {applied, lookupForeign, lookupConflict, lookupRejected, lookupAbsent, lookupFailed},
	}
	for c, rows := range rowsOf {
		for _, r := range rows {
			for call, triggers := range answers {
				for _, answer := range triggers {
					if next := r.next(c.phase); has(r.effects, *call) && rowsOf[cell{next, answer}] == nil {
						t.Errorf("%q has a call in flight, and no row for %q", next, answer)
					}
				}
			}
		}
	}
}

func TestALateAppliedSettlesAnyWriteThatCouldHaveBeenSent(t *testing.T) {
	for _, p := range allPhases {
		rows := rowsOf[cell{p, applied}]
		if p != phase.New && p != phase.Invalid && (len(rows) == 0 || slices.ContainsFunc(rows, func(r *row) bool { return !r.next(p).Applied() })) {
			t.Errorf("`applied` does not settle %q", p)
		}
	}
}

func TestEveryPhaseIsReachedAndCanSettle(t *testing.T) {
	reachable := func(start phase.Phase) []phase.Phase {
		found := []phase.Phase{start}
		for i := 0; i < len(found); i++ {
			for _, e := range Edges() {
				if e.From == found[i] && !slices.Contains(found, e.To) {
					found = append(found, e.To)
				}
			}
		}
		return found
	}
	for _, p := range allPhases {
		if !slices.Contains(reachable(phase.New), p) {
			t.Errorf("nothing leads to %q", p)
		}
		if !slices.ContainsFunc(reachable(p), func(p phase.Phase) bool { return !task.StateOf(p).Live() }) {
			t.Errorf("%q can never settle", p)
		}
	}
}

func TestTheTableKeepsThePromises(t *testing.T) {
	among := func(t trigger, list ...trigger) bool { return slices.Contains(list, t) }
	for c, rows := range rowsOf {
		for i, r := range rows {
			next := r.next(c.phase)
			was, is := task.StateOf(c.phase), task.StateOf(next)
			var checked []condition
			for _, earlier := range rows[:i+1] {
				checked = append(checked, earlier.condition)
			}
			accountedFor := among(c.trigger, applied, appliedUnread) || r.condition != nil && has([]condition{r.condition}, jobRunning)
			for promise, broken := range map[string]bool{
				"only the system, an agent or an owner says that a write succeeded":   is == task.Succeeded && was != is && !c.phase.Applied() && !among(c.trigger, applied, report, confirmApplied),
				"an undo is judged before it succeeds":                                is == task.Succeeded && c.trigger == applied && !c.phase.Applied() && c.phase != phase.Verifying && !has(checked, fellShort),
				"what the system has applied is never sent again or called unwritten": c.phase.Applied() && !next.Applied(),
				"only a lookup, an agent or an owner ends unknown": was == task.Unknown && is.NotWritten() &&
					!among(c.trigger, lookupConflict, lookupRejected, notSent, confirmNotApplied),
				"silence after a send is unknown":                  c.phase.AwaitsAnswer() && c.trigger == sendUnknown && is != task.Unknown && !accountedFor,
				"a write that is unaccounted for is not pending":   c.phase.Unaccounted() && is == task.Pending && !accountedFor,
				"a send is recorded with the phase that awaits it": has(r.effects, send) != (next.AwaitsAnswer() && next != c.phase),
				"permission and the undo's safety are checked before a send": next == phase.Sending && c.phase != next &&
					(!has(checked, forbidden) || !has(checked, undoUnsafe)),
				"a held write goes on only by an approval, a release or a lookup of a lost send": was == task.Held && is == task.Pending &&
					!among(c.trigger, approve, release) && !has(r.effects, withdraw),
				"a resend is checked": next == phase.Resending && c.phase != next && !has(checked, resendSafe) && !has(checked, resendUnsafe) &&
					!has(checked, rereadAllowsResend),
				"a resend that only a read protects has that read": next == phase.Resending && c.phase != next && c.phase != phase.Rereading &&
					!has(checked, needsReread),
				"a write that is contradicted goes to a person": (was.NotWritten() && is.Written() && !has(r.effects, reopenAsApplied)) ||
					(was == task.Succeeded && is != was && !has(r.effects, reopenAsRefused) && is != task.Incomplete),
			} {
				if broken {
					t.Errorf("%q on %q to %q breaks: %s", c.phase, c.trigger, next, promise)
				}
			}
		}
	}
}

func TestATransitionThatTheTableLacksIsRefused(t *testing.T) {
	w := &task.Write{ID: "a", Action: &task.Action{}, Delivery: task.Delivery{Phase: phase.LookingUp}}
	defer func() {
		if recover() == nil {
			t.Error("an unknown write could be denied")
		}
	}()
	(&transition{write: w, trigger: deny}).choose()
}
