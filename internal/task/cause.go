package task

// Cause is why evidence is doubted or a write is escalated. Rules test its code, and people read its text.
type Cause struct {
	Code CauseCode `json:"code"`
	Text string    `json:"text"`
}

// CauseCode is stored, so a value never changes its meaning.
type CauseCode string

// Why evidence is doubted. The first two are also causes of escalation.
const (
	// WrongObject means that the system names another object than an agent or an owner did.
	WrongObject CauseCode = "wrong_object"
	// WrongVersion means that the system names another version than an agent or an owner did.
	WrongVersion CauseCode = "wrong_version"
	// OtherRecord means that the system answered an update with another record than its target.
	OtherRecord CauseCode = "other_record"
	// ClaimedTwice means that another action has the same object at the same version.
	ClaimedTwice CauseCode = "claimed_twice"
	// Unchecked means that the record which an owner named could not be read.
	Unchecked CauseCode = "unchecked"
	// ForeignID means that the system knows the write's id as another write.
	ForeignID CauseCode = "foreign_id"
)

// Why a write is escalated. The first is also a cause of doubt.
const (
	// RefusedAfterAll means that the system refused a write that an agent or an owner said was applied.
	RefusedAfterAll CauseCode = "refused_after_all"
	// AppliedAfterAll means that a write took effect after it was settled as not written.
	AppliedAfterAll CauseCode = "applied_after_all"
	// SagaStopped means that the write is the step at which a saga stopped.
	SagaStopped CauseCode = "saga_stopped"
	// HeldFailed means that a held action was not written when its task's completion sent it.
	HeldFailed CauseCode = "held_failed"
	// Uncontrolled means that an agent itself made a write that the guard would have held.
	Uncontrolled CauseCode = "uncontrolled"
)

// Unspecified is the code of a cause that was stored before causes had codes.
const Unspecified CauseCode = "unspecified"
