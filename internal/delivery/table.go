package delivery

import (
	"slices"

	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// trigger is something that happens to a write.
type trigger string

// Requests, decisions, time, and changes elsewhere in the task. triggers.go has a function for each.
const (
	execute           trigger = "execute"
	announce          trigger = "announce"
	report            trigger = "report"
	notSent           trigger = "not sent"
	invalidate        trigger = "invalidate"
	enqueue           trigger = "enqueue"
	recheck           trigger = "recheck"
	release           trigger = "release"
	deny              trigger = "deny"
	keep              trigger = "keep"
	takeBack          trigger = "withdraw"
	supersede         trigger = "supersede"
	approve           trigger = "approve"
	reject            trigger = "reject"
	drop              trigger = "drop"
	confirmApplied    trigger = "confirm applied"
	confirmNotApplied trigger = "confirm not applied"
	redrive           trigger = "redrive"
	due               trigger = "due"
)

// Observations. A call whose lease runs out counts as readFailed, sendUnknown or lookupFailed; in Verifying and the
// watched phases it fires `due`, which looks up again. Any observation but `applied` reaches the table only if the
// write has made no transition since its call started.
const (
	applied       trigger = "applied"         // to any attempt or lookup, however late
	appliedUnread trigger = "applied: unread" // the same, but the evidence needs a read

	readFound  trigger = "read: found"
	readStale  trigger = "read: stale" // it may be from before the guard's own last write
	readMoot   trigger = "read: moot"  // it can raise no objection to the undo
	readAbsent trigger = "read: absent"
	readDenied trigger = "read: denied"
	readFailed trigger = "read: failed" // every other outcome

	sendQueued   trigger = "send: queued"  // the transport has it, and the answer comes separately
	sendForeign  trigger = "send: foreign" // the answer is about another write
	sendConflict trigger = "send: conflict"
	sendRejected trigger = "send: rejected"
	sendDenied   trigger = "send: denied"
	sendRetry    trigger = "send: retry"
	sendUnknown  trigger = "send: unknown" // every other outcome, and a job that the system accepted

	lookupForeign  trigger = "lookup: foreign"
	lookupConflict trigger = "lookup: conflict"
	lookupRejected trigger = "lookup: rejected"
	lookupAbsent   trigger = "lookup: absent"
	lookupFailed   trigger = "lookup: failed" // every other outcome: a lookup's 403 is about the lookup

	checkPassed trigger = "check: passed" // or nothing more can be learned
	checkFailed trigger = "check: failed"
	checkOpen   trigger = "check: open" // another read may tell
)

var (
	readTriggers   = map[wire.Outcome]trigger{wire.Applied: readFound, wire.Absent: readAbsent, wire.Denied: readDenied}
	sendTriggers   = map[wire.Outcome]trigger{wire.Conflict: sendConflict, wire.Rejected: sendRejected, wire.Denied: sendDenied, wire.Retry: sendRetry}
	lookupTriggers = map[wire.Outcome]trigger{wire.Conflict: lookupConflict, wire.Rejected: lookupRejected, wire.Absent: lookupAbsent}

	anyRead      = []trigger{readFound, readStale, readMoot, readAbsent, readDenied, readFailed}
	inconclusive = []trigger{lookupForeign, lookupAbsent, lookupFailed}

	heldPhases = []phase.Phase{phase.AwaitingApproval, phase.Held}
	beforeSend = []phase.Phase{phase.Waiting, phase.Deferred, phase.Queued, phase.Scheduled, phase.Recovering, phase.Reading}
	sent       = []phase.Phase{phase.Sending, phase.Accepted, phase.LookupScheduled, phase.LookingUp, phase.Rereading, phase.Resending, phase.Unresolved}
	unsettled  = slices.Concat(heldPhases, beforeSend, sent, []phase.Phase{phase.Announced, phase.ReadingBack, phase.AssumedApplied})
	watched    = []phase.Phase{phase.Unresolved, phase.AssumedApplied, phase.AssumedNotApplied}
	notWritten = []phase.Phase{phase.AssumedNotApplied, phase.Conflict, phase.Denied, phase.Failed, phase.Manual, phase.Skipped}
	unreported = []phase.Phase{phase.Announced, phase.LookupScheduled, phase.LookingUp, phase.Unresolved}
)

// table is the state machine. For a write's phase and a trigger, the first row whose condition holds is taken:
//
//	to(phase, effects...)  moves the write, and then runs the effects
//	stay(effects...)       does the same without changing the phase
//	ignore()               changes nothing, so work that is due stays due, for this replica or another
//
// The effect `immediately` fires `due` in the same commit. A phase and trigger with no row is a fault in the rules,
// and nothing is committed. Conditions are in conditions.go and effects in effects.go, or in the file of their topic.
var table = []row{
	// New
	from(phase.New).on(execute).when(needsApproval).to(phase.AwaitingApproval, askApproval),
	from(phase.New).on(execute).when(mustWait).to(phase.Held),
	from(phase.New).on(execute).to(phase.Scheduled, immediately),
	from(phase.New).on(announce).to(phase.Announced, freezeContract, awaitEvidence),
	from(phase.New).on(report).to(phase.Verifying, freezeContract, immediately),
	from(phase.New).on(invalidate).to(phase.Invalid),
	from(phase.New).on(enqueue).to(phase.Waiting),

	// AwaitingApproval and Held. If the database may have lost a send, Scheduled looks that up before it ends the write.
	from(phase.AwaitingApproval).on(approve).when(mustWait).to(phase.Held),
	from(phase.AwaitingApproval).on(approve).to(phase.Scheduled, immediately),
	from(phase.AwaitingApproval).on(reject, due).when(sendMayBeLost).to(phase.Scheduled, withdraw, immediately),
	from(phase.AwaitingApproval).on(reject, due).to(phase.Denied, withdraw),
	from(phase.Held).on(release).to(phase.Scheduled, noteReleased, immediately),
	from(heldPhases...).on(drop).when(sendMayBeLost).to(phase.Scheduled, withdraw, immediately),
	from(heldPhases...).on(drop).to(phase.Skipped, withdraw),

	// An undo is checked against its evidence and the current connector at every point before a send.
	from(beforeSend...).on(recheck).when(actionNotWritten).to(phase.Skipped),
	from(beforeSend...).on(recheck).when(undoUnsafe).to(phase.Manual),
	from(beforeSend...).on(recheck).ignore(),
	from(beforeSend...).on(supersede).to(phase.Failed),

	// Waiting
	from(phase.Waiting).on(release).when(actionNotWritten).to(phase.Skipped),
	from(phase.Waiting).on(release).when(undoUnsafe).to(phase.Manual),
	from(phase.Waiting).on(release).when(blockedByKeptWrite).to(phase.Manual),
	from(phase.Waiting).on(release).when(connectorMissing).to(phase.Deferred, awaitConnector),
	from(phase.Waiting).on(release).when(behindAnotherTask).to(phase.Queued, queue),
	from(phase.Waiting).on(release).when(laterWriteStands).to(phase.Conflict, aim, noteLaterWrite),
	from(phase.Waiting).on(release).when(chainLost).to(phase.Conflict, aim),
	from(phase.Waiting).on(release).to(phase.Scheduled, clearReason, pin, immediately),
	from(phase.Waiting).on(deny).to(phase.Denied),
	from(phase.Waiting, phase.Queued).on(keep).to(phase.Manual),
	from(phase.Waiting, phase.Queued).on(takeBack).to(phase.Failed, noteWithdrawn),

	// Queued. An undo waits again, so that its record's history is read afresh.
	from(phase.Queued).on(due).when(isIntent).to(phase.Waiting),
	from(phase.Queued).on(due).to(phase.Scheduled, clearReason, immediately),

	// Deferred. It waits again, so that the replica which has the connector checks the order and the chain afresh.
	from(phase.Deferred).on(due).when(connectorOverdue).to(phase.Manual),
	from(phase.Deferred).on(due).when(connectorMissing).ignore(),
	from(phase.Deferred).on(due).to(phase.Waiting, clearReason),

	// Scheduled
	from(phase.Scheduled).on(due).when(actionNotWritten).to(phase.Skipped),
	from(phase.Scheduled).on(due).when(undoUnsafe).to(phase.Manual),
	from(phase.Scheduled).on(due).when(both(sendMayBeLost, systemDown)).stay(park),
	from(phase.Scheduled).on(due).when(both(sendMayBeLost, atConcurrencyLimit)).stay(dueNow),
	from(phase.Scheduled).on(due).when(sendMayBeLost).to(phase.Recovering, lookUp),
	from(phase.Scheduled).on(due).when(dropped).to(phase.Skipped),
	from(phase.Scheduled).on(due).when(forbidden).to(phase.Denied),
	from(phase.Scheduled).on(due).when(undeliverable).to(phase.Failed),
	from(phase.Scheduled).on(due).when(connectorOverdue).to(phase.Failed),
	from(phase.Scheduled).on(due).when(connectorMissing).ignore(),
	from(phase.Scheduled).on(due).when(inputElsewhere).ignore(),
	from(phase.Scheduled).on(due).when(triesSpentEarlier).to(phase.Failed),
	from(phase.Scheduled).on(due).when(recordBusy).to(phase.Queued, queue),
	from(phase.Scheduled).on(due).when(systemDown).stay(park),
	from(phase.Scheduled).on(due).when(outageOutlasted).to(phase.Failed),
	from(phase.Scheduled).on(due).when(atConcurrencyLimit).stay(dueNow),
	from(phase.Scheduled).on(due).when(needsRead).to(phase.Reading, spendTry, read),
	from(phase.Scheduled).on(due).when(dropsFields).to(phase.Manual),
	from(phase.Scheduled).on(due).when(writesDamage).to(phase.Manual),
	from(phase.Scheduled).on(due).when(unrenderable).to(phase.Failed),
	from(phase.Scheduled).on(due).when(unshown).to(phase.Conflict),
	from(phase.Scheduled).on(due).to(phase.Sending, spendTry, send),

	// Recovering
	from(phase.Recovering).on(lookupConflict).to(phase.Conflict, storeReceipt),
	from(phase.Recovering).on(lookupRejected).to(phase.Failed, storeReceipt),
	from(phase.Recovering).on(lookupFailed).when(failedInOutage).to(phase.Scheduled, refundLookup, park),
	from(phase.Recovering).on(lookupFailed).when(lookupsLeft).to(phase.Scheduled, lookUpLater),
	from(phase.Recovering).on(lookupFailed).when(predatesLoss).to(phase.Unresolved, recovered, startWatch),
	from(phase.Recovering).on(inconclusive...).to(phase.Scheduled, recovered, immediately),

	// Reading. Nothing has been sent, so a lost read is simply tried again.
	from(phase.Reading).on(anyRead...).when(undoUnsafe).to(phase.Manual),
	from(phase.Reading).on(anyRead...).when(sendMayBeLost).to(phase.Scheduled, refundTry, immediately),
	from(phase.Reading).on(anyRead...).when(forbidden).to(phase.Denied),
	from(phase.Reading).on(anyRead...).when(undeliverable).to(phase.Failed),
	from(phase.Reading).on(anyRead...).when(connectorMissing).to(phase.Scheduled, refundTry, dueNow),
	from(phase.Reading).on(anyRead...).when(inputElsewhere).to(phase.Scheduled, refundTry, dueNow),
	from(phase.Reading).on(readStale).when(rereadsSpent).to(phase.Failed),
	from(phase.Reading).on(readStale).to(phase.Scheduled, readAgain),
	from(phase.Reading).on(readFound).when(stillThere).to(phase.Conflict),
	from(phase.Reading).on(readFound).when(readHasNoVersion).to(phase.Manual),
	from(phase.Reading).on(readFound).when(partBeingUndone).to(phase.Queued, refundTry, queue),
	from(phase.Reading).on(readFound).when(recordChanged).to(phase.Conflict),
	from(phase.Reading).on(readFound).when(partsUnknown).to(phase.Manual),
	from(phase.Reading).on(readFound).when(partsChanged).to(phase.Conflict),
	from(phase.Reading).on(readFound).when(requireUnevaluable).to(phase.Manual),
	from(phase.Reading).on(readFound).when(requireFalse).to(phase.Conflict),
	from(phase.Reading).on(readFound, readMoot).when(readHidesField).to(phase.Manual),
	from(phase.Reading).on(readFound, readMoot).when(dropsFields).to(phase.Manual),
	from(phase.Reading).on(readFound, readMoot).when(writesDamage).to(phase.Manual),
	from(phase.Reading).on(readFound, readMoot).when(unrenderable).to(phase.Failed),
	from(phase.Reading).on(readFound, readMoot).when(unshown).to(phase.Conflict),
	from(phase.Reading).on(readFound, readMoot).to(phase.Sending, storeRead, send),
	from(phase.Reading).on(readAbsent).to(phase.Conflict, noteNoRecord),
	from(phase.Reading).on(readDenied).to(phase.Denied),
	from(phase.Reading).on(readFailed).when(failedInOutage).to(phase.Scheduled, refundTry, park),
	from(phase.Reading).on(readFailed).when(throttled).to(phase.Scheduled, waitOutThrottling),
	from(phase.Reading).on(readFailed).when(triesSpent).to(phase.Failed, storeReceipt),
	from(phase.Reading).on(readFailed).to(phase.Scheduled, backOff),

	// Sending. No earlier send is unaccounted for, so a refusal is final.
	from(phase.Sending).on(sendQueued).stay(awaitAnswer),
	from(phase.Sending).on(sendConflict).to(phase.Conflict, storeReceipt),
	from(phase.Sending).on(sendRejected).to(phase.Failed, storeReceipt),
	from(phase.Sending).on(sendDenied).when(credentialStale).to(phase.Scheduled, spendRefresh, immediately),
	from(phase.Sending).on(sendDenied).to(phase.Denied, storeReceipt),
	from(phase.Sending).on(sendRetry).when(failedInOutage).to(phase.Scheduled, refundTry, park),
	from(phase.Sending).on(sendRetry).when(throttled).to(phase.Scheduled, waitOutThrottling),
	from(phase.Sending).on(sendRetry).when(triesSpent).to(phase.Failed, storeReceipt),
	from(phase.Sending).on(sendRetry).to(phase.Scheduled, backOff),
	from(phase.Sending, phase.Resending).on(sendUnknown).when(jobRunning).to(phase.Accepted, pollJob),
	from(phase.Sending).on(sendUnknown).to(phase.LookupScheduled, lookUpLater),
	from(phase.Sending).on(sendForeign).to(phase.Unresolved, startWatch),

	// Accepted. Once the job cannot be found, the write is as unknown as any other.
	from(phase.Accepted).on(due).when(connectorOverdue).to(phase.Unresolved, startWatch),
	from(phase.Accepted).on(due).when(connectorMissing).ignore(),
	from(phase.Accepted).on(due).when(jobLost).to(phase.LookupScheduled, immediately),
	from(phase.Accepted).on(due).when(systemDown).stay(park),
	from(phase.Accepted).on(due).when(atConcurrencyLimit).stay(dueNow),
	from(phase.Accepted).on(due).stay(lookUp),
	from(phase.Accepted).on(lookupConflict).to(phase.Conflict, storeReceipt),
	from(phase.Accepted).on(lookupRejected).to(phase.Failed, storeReceipt),
	from(phase.Accepted).on(lookupForeign).to(phase.Unresolved, startWatch),
	from(phase.Accepted).on(lookupFailed).when(jobRunning).stay(pollJob),
	from(phase.Accepted).on(lookupAbsent, lookupFailed).when(jobOverdue).to(phase.Unresolved, startWatch),
	from(phase.Accepted).on(lookupAbsent, lookupFailed).stay(lookUpLater),

	// Announced, and the unknown phases that it leads to
	from(phase.Announced).on(due).to(phase.LookupScheduled, immediately),
	from(unreported...).on(report).to(phase.Verifying, resetBudget, immediately),
	from(unreported...).on(notSent).to(phase.AssumedNotApplied, startShortWatch),

	// LookupScheduled. With no lookup, only a resend can find out.
	from(phase.LookupScheduled).on(due).when(connectorOverdue).to(phase.Unresolved, startWatch),
	from(phase.LookupScheduled).on(due).when(connectorMissing).ignore(),
	from(phase.LookupScheduled).on(due).when(systemDown).stay(park),
	from(phase.LookupScheduled).on(due).when(outageOutlasted).to(phase.Unresolved, startWatch),
	from(phase.LookupScheduled).on(due).when(atConcurrencyLimit).stay(dueNow),
	from(phase.LookupScheduled).on(due).when(hasLookup).to(phase.LookingUp, lookUp),
	from(phase.LookupScheduled).on(due).when(resendUnsafe).to(phase.Unresolved, startWatch),
	from(phase.LookupScheduled).on(due).when(needsReread).to(phase.Rereading, read),
	from(phase.LookupScheduled).on(due).to(phase.Resending, spendTry, send),

	// LookingUp. Absent means "not yet": the first request may still arrive.
	from(phase.LookingUp).on(lookupConflict).to(phase.Conflict, storeReceipt),
	from(phase.LookingUp).on(lookupRejected).to(phase.Failed, storeReceipt),
	from(phase.LookingUp).on(lookupForeign).to(phase.Unresolved, startWatch),
	from(phase.LookingUp).on(lookupFailed).when(jobRunning).to(phase.Accepted, pollJob),
	from(phase.LookingUp).on(lookupFailed).when(failedInOutage).to(phase.LookupScheduled, refundLookup, park),
	from(phase.LookingUp).on(lookupAbsent).when(needsReread).to(phase.Rereading, read),
	from(phase.LookingUp).on(lookupAbsent).when(resendSafe).to(phase.Resending, spendTry, send),
	from(phase.LookingUp).on(lookupAbsent, lookupFailed).when(quickLookupsOver).to(phase.Unresolved, startWatch),
	from(phase.LookingUp).on(lookupAbsent, lookupFailed).to(phase.LookupScheduled, lookUpLater),

	// Rereading. A changed record stops the resend but is no conflict: the first send may have changed it. So the quick
	// lookups go on, if there is a lookup, until they are spent.
	from(phase.Rereading).on(anyRead...).when(connectorMissing).to(phase.LookupScheduled, dueNow),
	from(phase.Rereading).on(readFailed).when(failedInOutage).to(phase.LookupScheduled, park),
	from(phase.Rereading).on(readStale, readFailed).to(phase.LookupScheduled, spendTry, lookUpLater),
	from(phase.Rereading).on(readFound, readMoot).when(rereadAllowsResend).to(phase.Resending, spendTry, send),
	from(phase.Rereading).on(readFound, readMoot, readAbsent, readDenied).when(nothingLeftToAsk).to(phase.Unresolved, startWatch),
	from(phase.Rereading).on(readFound, readMoot, readAbsent, readDenied).to(phase.LookupScheduled, lookUpLater),

	// Resending. A refusal proves nothing here: that 412 may be caused by the first send.
	from(phase.Resending).on(sendQueued).stay(awaitAnswer),
	from(phase.Resending).on(sendForeign).to(phase.Unresolved, startWatch),
	from(phase.Resending).on(sendRetry, sendUnknown).when(failedInOutage).to(phase.LookupScheduled, refundTry, refundLookup, park),
	from(phase.Resending).on(sendConflict, sendRejected, sendDenied, sendRetry, sendUnknown).to(phase.LookupScheduled, lookUpLater),

	// Unresolved, AssumedApplied and AssumedNotApplied are looked up slowly, and never resent.
	from(watched...).on(due).when(watchOver).stay(),
	from(watched...).on(due).when(connectorOverdue).stay(continueWatch),
	from(watched...).on(due).when(connectorMissing).ignore(),
	from(watched...).on(due).when(systemDown).stay(park),
	from(watched...).on(due).when(atConcurrencyLimit).ignore(),
	from(watched...).on(due).stay(lookUp),
	from(watched...).on(inconclusive...).stay(continueWatch),
	from(phase.Unresolved).on(lookupConflict).to(phase.Conflict, storeReceipt),
	from(phase.Unresolved).on(lookupRejected).to(phase.Failed, storeReceipt),
	from(phase.Unresolved).on(confirmApplied).to(phase.AssumedApplied, startWatch),
	from(phase.Unresolved).on(confirmNotApplied).to(phase.AssumedNotApplied, startWatch),
	from(phase.AssumedApplied).on(lookupConflict).to(phase.Conflict, storeReceipt, reopenAsRefused),
	from(phase.AssumedApplied).on(lookupRejected).to(phase.Failed, storeReceipt, reopenAsRefused),
	from(phase.AssumedNotApplied).on(lookupConflict, lookupRejected).to(phase.Failed, storeReceipt),

	// Verifying. The action stays succeeded whatever the lookup says; package evidence records any doubt.
	from(phase.Verifying).on(due).when(connectorOverdue).to(phase.Succeeded, logVerification),
	from(phase.Verifying).on(due).when(connectorMissing).ignore(),
	from(phase.Verifying).on(due).when(unverifiable).to(phase.Succeeded, logVerification),
	from(phase.Verifying).on(due).when(systemDown).stay(park),
	from(phase.Verifying).on(due).when(atConcurrencyLimit).stay(dueNow),
	from(phase.Verifying).on(due).stay(lookUp),
	from(phase.Verifying).on(lookupFailed).when(failedInOutage).stay(refundLookup, park),
	from(phase.Verifying).on(lookupFailed).when(lookupsLeft).stay(verifyLater),
	from(phase.Verifying).on(applied, lookupConflict, lookupRejected).to(phase.Succeeded, logVerification),
	from(phase.Verifying).on(inconclusive...).to(phase.Succeeded, logVerification),

	// A redrive sends the same request. An owner's confirmation does not make it safe outside the dedupe window.
	from(phase.Unresolved, phase.AssumedNotApplied).on(redrive).to(phase.LookupScheduled, restart, immediately),
	from(phase.Failed, phase.Denied).on(redrive).when(isIntent).to(phase.Waiting, restart),
	from(phase.Failed, phase.Denied).on(redrive).when(needsApproval).to(phase.AwaitingApproval, restart, askApproval),
	from(phase.Failed, phase.Denied).on(redrive).to(phase.Scheduled, restart, immediately),

	// The system's `applied` settles a write in any phase, and reopens one that was settled as not written.
	from(sent...).on(appliedUnread).to(phase.ReadingBack, holdAnswer, immediately),
	from(sent...).on(applied).when(needsCheck).to(phase.Checking, holdAnswer, storeVerdict, immediately),
	from(phase.Recovering).on(applied).when(needsCheck).to(phase.Checking, holdAnswer, storeVerdict, immediately),
	from(unsettled...).on(applied).when(fellShort).to(phase.Incomplete, storeReceipt, storeVerdict),
	from(unsettled...).on(applied).when(rechecks).to(phase.Rechecking, storeReceipt, storeVerdict, startRechecks),
	from(unsettled...).on(applied).to(phase.Succeeded, storeReceipt, storeVerdict),
	from(phase.Checking, phase.Rechecking, phase.Succeeded, phase.Incomplete).on(applied).ignore(),
	from(notWritten...).on(applied).when(fellShort).to(phase.Incomplete, storeReceipt, storeVerdict, reopenAsApplied),
	from(notWritten...).on(applied).when(rechecks).to(phase.Rechecking, storeReceipt, storeVerdict, reopenAsApplied, startRechecks),
	from(notWritten...).on(applied).to(phase.Succeeded, storeReceipt, storeVerdict, reopenAsApplied),
	from(phase.AssumedNotApplied, phase.Conflict, phase.Failed).on(report).to(phase.Verifying, reopenAsApplied, resetBudget, immediately),

	// ReadingBack and Checking. The write is made, and a read tells what it has left. Package evidence ends ReadingBack.
	from(phase.ReadingBack, phase.Checking).on(due).when(connectorMissing).ignore(),
	from(phase.ReadingBack, phase.Checking).on(due).stay(readResult),
	from(phase.ReadingBack).on(readStale).stay(readResultLater),
	from(phase.Checking).on(checkOpen).stay(storeVerdict, readResultLater),
	from(phase.Checking).on(checkFailed).to(phase.Incomplete, storeVerdict),
	from(phase.Checking).on(checkPassed).when(rechecks).to(phase.Rechecking, storeVerdict, startRechecks),
	from(phase.Checking).on(checkPassed).to(phase.Succeeded, storeVerdict),

	// Rechecking
	from(phase.Rechecking).on(due, checkPassed, checkOpen).when(recheckOver).to(phase.Succeeded),
	from(phase.Rechecking).on(due).when(connectorOverdue).stay(recheckLater),
	from(phase.Rechecking).on(due).when(connectorMissing).ignore(),
	from(phase.Rechecking).on(due).when(systemDown).stay(park),
	from(phase.Rechecking).on(due).when(atConcurrencyLimit).ignore(),
	from(phase.Rechecking).on(due).stay(checkAgain),
	from(phase.Rechecking).on(checkPassed, checkOpen).stay(recheckLater),
	from(phase.Rechecking).on(checkFailed).to(phase.Incomplete, storeVerdict, reopenAsReversed),

	// An undo that is with an owner needs no decision once its action turns out never to have been written.
	from(notWritten...).on(recheck).when(actionNotWritten).to(phase.Skipped),
	from(notWritten...).on(recheck).ignore(),
}
