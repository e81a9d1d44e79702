package delivery

import (
	"errors"
	"fmt"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
)

// The table's conditions.

func actionNotWritten(t *transition) (string, bool) {
	return "The action was never written, so there is nothing to undo.", t.Task.ActionOf(t.write).State().NotWritten()
}

func undoUnsafe(t *transition) (string, bool) {
	if t.write.Intent == nil {
		return "", false
	}
	return checkUndo(t.View, t.write, t.definition)
}

const keptFirst = "A write that had to be undone first was kept, or made by hand, so this undo needs a decision of its own."

func blockedByKeptWrite(t *transition) (string, bool) { return keptFirst, t.plan.BlockedByKeptWrite }

func forbidden(t *transition) (string, bool) { return Forbidden(t.View, t.write) }

func undeliverable(t *transition) (string, bool) {
	_, elsewhere := inputElsewhere(t)
	switch w := t.write; {
	case undoRequested(t.View, w):
		return "Its undo was asked for before it took effect, so it was not sent.", true
	case pastDeadline(t):
		return "The saga's deadline passed before it took effect.", true
	case t.op == nil, elsewhere:
	case w.Redacted && unredacted(t.View, w) == nil:
		return inputLost(w), true
	case len(w.Attempts) > 0 && storedRequest(t.View, w) == nil:
		return "The request that it was sent with is no longer stored, so it needs a new intent.", true
	}
	return "", false
}

// undoRequested reports that the write is an action whose undo has been asked for.
func undoRequested(v task.View, w *task.Write) bool {
	if w.Action == nil {
		return false
	}
	intent := v.Task.IntentOf(w)
	return v.Task.Undo != nil || intent != nil && intent.State().Live()
}

func pastDeadline(t *transition) bool {
	return !t.write.NotAfter.IsZero() && !t.Env.Now.Before(t.write.NotAfter)
}

// connectorMissing holds when this replica cannot do the write's work. Another replica may, or this one after a reload.
func connectorMissing(t *transition) (string, bool) { return t.missing, t.op == nil }

// connectorOverdue holds when, besides, the work has been due for so long that no replica seems able to.
func connectorOverdue(t *transition) (string, bool) {
	if t.op != nil || !t.Env.ConnectorOverdue(t.write.Due) {
		return "", false
	}
	return fmt.Sprintf("%s The guard stopped waiting for it after %s.", t.missing, t.Env.Settings.MissingConnectorTimeout), true
}

// triesSpentEarlier holds when the last try was answered on a replica without the connector, which could not tell that.
func triesSpentEarlier(t *transition) (string, bool) {
	w := t.write
	if w.Tries < t.op.Retry.Attempts+w.CredentialRefreshes {
		return "", false
	}
	return undelivered(w, w.Reason), true
}

func undelivered(w *task.Write, last string) string {
	return fmt.Sprintf("It could not be delivered in %d tries. %s", w.Tries, last)
}

func unshown(t *transition) (string, bool) {
	switch i := t.write.Intent; {
	case i == nil || i.Unshown == "":
		return "", false
	case i.Unshown == task.ShownAsConflict:
		return "The record was no longer as expected when its batch was previewed, so nothing was sent.", true
	default:
		return "The preview of its batch did not show this undo going through, so nothing was sent.", true
	}
}

func atConcurrencyLimit(t *transition) (string, bool) {
	return "", !t.Env.Reserve(t.op.System, t.Task.Load(t.write))
}

// needsRead holds for an update before its first send and after each approval, and before every try of an undo that the read is for.
func needsRead(t *transition) (string, bool) {
	if t.write.Intent != nil {
		return "", t.mustRead() || t.compensation.NeedsAnchor() && !t.write.Intent.Anchored || mayLackQuotes(t)
	}
	return "", t.write.Object != "" && (t.write.Action.Read == nil || readBeforeApproval(t.write))
}

// writesDamage builds the request of a write that has never been sent, for unrenderable and the effect send.
func writesDamage(t *transition) (string, bool) {
	if len(t.write.Attempts) > 0 {
		return "", false
	}
	request, err := t.op.Render(t.requestVars())
	t.rendered, t.renderError = &request, err
	return fmt.Sprintf("Nothing was sent, because %v.", err), errors.Is(err, connector.ErrDamaged) || errors.Is(err, connector.ErrNotKept)
}

// unrenderable follows writesDamage.
func unrenderable(t *transition) (string, bool) {
	if t.renderError == nil {
		return "", false
	}
	return fmt.Sprintf("The request could not be built: %v.", t.renderError), true
}

// maxThrottling is how long on end the guard's own limits or a broker outage may hold a write back for free.
const maxThrottling = time.Hour

func throttled(t *transition) (string, bool) {
	return "", t.answer.Throttled && t.write.ThrottledFor < maxThrottling
}

func triesSpent(t *transition) (string, bool) {
	if t.op == nil || t.write.Tries < t.op.Retry.Attempts {
		return "", false
	}
	return undelivered(t.write, t.answer.Reason), true
}

func credentialStale(t *transition) (string, bool) {
	return "", t.answer.StaleCredential && t.write.CredentialRefreshes == 0
}

func hasLookup(t *transition) (string, bool) { return "", t.lookup() != nil }

func resendUnsafe(t *transition) (string, bool) {
	reason, unsafe := checkResend(t)
	return "The connector had no lookup for the request that was sent. " + reason, unsafe
}

func resendSafe(t *transition) (string, bool) {
	_, unsafe := checkResend(t)
	return "", !unsafe
}

// needsReread holds for an undo that may be resent, and that only a read keeps from an edited record or part.
func needsReread(t *transition) (string, bool) {
	if t.compensation == nil || !t.compensation.Reads() || t.contract.Conditional && !t.compensation.Object.HasParts() {
		return "", false
	}
	return resendSafe(t)
}

// rereadAllowsResend holds when the record is as the undo expects, and a resend is still safe.
func rereadAllowsResend(t *transition) (string, bool) {
	_, unsafe := checkReread(t)
	return "", !unsafe
}

// nothingLeftToAsk holds when a read has stopped the resend, and no quick lookup remains.
func nothingLeftToAsk(t *transition) (string, bool) {
	reason, _ := checkReread(t)
	_, over := quickLookupsOver(t)
	return reason, over || t.lookup() == nil
}

// quickLookupsOver holds when the quick lookups or the dedupe window have run out.
func quickLookupsOver(t *transition) (string, bool) {
	if t.op == nil || t.write.Lookups < t.op.Retry.Attempts && !windowClosed(t) {
		return "", false
	}
	if t.trigger == lookupAbsent {
		reason, _ := checkResend(t)
		return "The system has not seen it yet. " + reason, true
	}
	return "", true
}

// watchOver holds when the watch has nothing to ask, or when its last lookup was lost.
func watchOver(t *transition) (string, bool) {
	return "", t.op != nil && t.op.Lookup == nil || t.write.Due.After(t.write.WatchUntil)
}

func both(a, b condition) condition {
	return func(t *transition) (string, bool) {
		if _, holds := a(t); !holds {
			return "", false
		}
		return b(t)
	}
}

func lookupsLeft(t *transition) (string, bool) {
	return "", t.op == nil || t.write.Lookups < t.op.Retry.Attempts
}

func unverifiable(t *transition) (string, bool) {
	if t.op.Lookup == nil {
		return "The connector has no lookup to check it with.", true
	}
	_, left := lookupsLeft(t)
	return "The lookup gave no answer.", !left
}

func isIntent(t *transition) (string, bool) { return "", t.write.Intent != nil }
