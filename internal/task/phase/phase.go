// Package phase names where a write is in its life. A write has exactly one phase, and its public state follows
// from it. Only the table in package delivery moves a write from one phase to another.
package phase

// Phase is stored with each write, so a value never changes its meaning.
type Phase string

// The phases of a pending write. No earlier send is unaccounted for.
const (
	// New is a write that the current transaction has added. It is never stored.
	New Phase = ""
	// Waiting is an intent that waits for its action to settle, or for other undos.
	Waiting Phase = "waiting"
	// Deferred is an intent that would have been released, but for a replica that lacked its connector.
	Deferred Phase = "deferred"
	// Queued is a write that waits for another write to its record: an update for its task's earlier one, and an undo
	// for that of another task's later one.
	Queued Phase = "queued"
	// Scheduled is a write whose next try is due at a set time.
	Scheduled Phase = "scheduled"
	// Recovering is a write that is being looked up before its next try, because the database may have lost a send.
	Recovering Phase = "recovering"
	// Reading is a write whose record is being read before a send.
	Reading Phase = "reading"
	// Sending is a write whose latest attempt has no answer yet.
	Sending Phase = "sending"
	// Announced is an action that the agent makes itself and has not reported on.
	Announced Phase = "announced"
	// Accepted is a write that the system has taken as a job, which lookups poll.
	Accepted Phase = "accepted"
	// ReadingBack is an applied action whose record is being read for its evidence.
	ReadingBack Phase = "reading_back"
	// Checking is an applied undo whose record is being read to see whether it did its job.
	Checking Phase = "checking"
)

// The phases of a held action. It is recorded, and nothing is sent.
const (
	// AwaitingApproval is an action that a person must approve.
	AwaitingApproval Phase = "awaiting_approval"
	// Held is an action that waits for its task's completion, or for a held action that it depends on.
	Held Phase = "held"
)

// The phases of an unknown write. A send may have taken effect.
const (
	// LookupScheduled is a write whose next lookup is due at a set time.
	LookupScheduled Phase = "lookup_scheduled"
	// LookingUp is a write whose lookup is in flight.
	LookingUp Phase = "looking_up"
	// Rereading is an undo whose record is being read before a resend that carries no version.
	Rereading Phase = "rereading"
	// Resending is a write whose request was sent again inside its dedupe window.
	Resending Phase = "resending"
	// Unresolved is a write that the guard has handed to a person. Slow lookups go on.
	Unresolved Phase = "unresolved"
)

// The phases of a write that is settled by a person's or an agent's statement, which lookups may yet contradict.
const (
	// Verifying is an action whose reported evidence is being checked.
	Verifying Phase = "verifying"
	// AssumedApplied is a write that an owner confirmed as applied.
	AssumedApplied Phase = "assumed_applied"
	// AssumedNotApplied is a write that an owner confirmed as not applied, or that its agent declared unsent.
	AssumedNotApplied Phase = "assumed_not_applied"
)

// Rechecking is an undo that has succeeded, and whose result the system may yet reverse.
const Rechecking Phase = "rechecking"

// The phases of a settled write with nothing due. Each but Invalid is named after its state.
const (
	Succeeded Phase = "succeeded"
	Conflict  Phase = "conflict"
	Denied    Phase = "denied"
	Failed    Phase = "failed"
	Manual    Phase = "manual"
	Skipped   Phase = "skipped"
	// Incomplete is an undo that the system took, but that did not leave the record as promised.
	Incomplete Phase = "incomplete"
	// Invalid is a saga step whose input could not be built, or that is over a limit. Its state is failed, and it cannot be redriven.
	Invalid Phase = "invalid"
)

// Unaccounted reports that the write may have been sent, and that the system has not said what became of it.
func (p Phase) Unaccounted() bool {
	switch p {
	case LookupScheduled, LookingUp, Rereading, Resending, Unresolved, AssumedApplied, AssumedNotApplied:
		return true
	default:
		return false
	}
}

// BeforeSend reports that the guard means to send the write, and has no send in flight.
func (p Phase) BeforeSend() bool {
	return p == Waiting || p == Deferred || p == Queued || p == Scheduled || p == Recovering || p == Reading
}

// AwaitsAnswer reports that the write's latest attempt is in flight.
func (p Phase) AwaitsAnswer() bool { return p == Sending || p == Resending }

// InFlight reports that the phase lasts for one call.
func (p Phase) InFlight() bool {
	return p.AwaitsAnswer() || p == Reading || p == Rereading || p == LookingUp || p == Recovering
}

// Applied reports that the system itself has said that the write took effect.
func (p Phase) Applied() bool {
	return p == ReadingBack || p == Checking || p == Rechecking || p == Succeeded || p == Incomplete
}
