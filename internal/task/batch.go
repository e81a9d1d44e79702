package task

import (
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// BatchID is a batch's idempotency key.
type BatchID string

// Batch is the undo of one agent's writes in a time window. It starts a compensation in each of their tasks.
type Batch struct {
	Tenant    wire.Tenant      `json:"tenant"`
	ID        BatchID          `json:"id"`
	Digest    string           `json:"digest"`
	Agent     access.Subject   `json:"agent"`
	Since     time.Time        `json:"since"`
	Until     time.Time        `json:"until"`
	Why       string           `json:"why"`
	Requester access.Requester `json:"requester"`
	CreatedAt time.Time        `json:"created_at"`
	// Parts have rows of their own, and are here only for an export or an erasure. Started then counts those that
	// have had their turn. Documents before format 3 hold both.
	Parts   []BatchPart `json:"parts,omitempty"`
	Started int         `json:"started,omitempty"`
	// Retired is set when retention has removed the parts and the reason.
	Retired bool `json:"retired,omitempty"`
}

// BatchControl is what a person has told a batch to do.
type BatchControl string

// The controls.
const (
	BatchGoesOn  BatchControl = ""
	BatchPaused  BatchControl = "paused"
	BatchStopped BatchControl = "stopped"
)

// BatchPart is a batch's actions in one task. It has none if the preview could not read the task.
type BatchPart struct {
	Task    wire.TaskID    `json:"task"`
	Actions []wire.WriteID `json:"actions"`
	Refusal string         `json:"refusal,omitempty"`
}

// Turn is how far a batch has come with a part.
type Turn string

// The turns.
const (
	TurnWaiting Turn = "waiting"
	// TurnTaken is stored before anything is asked for, so that a pause or a stop knows what has begun.
	TurnTaken   Turn = "taken"
	TurnAsked   Turn = "asked"
	TurnStopped Turn = "stopped"
)

// Over reports that the batch will ask for nothing more in the part.
func (t Turn) Over() bool { return t == TurnAsked || t == TurnStopped }

// Shown is what a batch's preview showed of one task, as far as that limits the batch.
type Shown struct {
	// Undos are those that would or might go through, in the order of undoing.
	Undos []ShownUndo `json:"undos,omitempty"`
	// Conflicts are the actions whose undo would conflict.
	Conflicts []wire.WriteID `json:"conflicts,omitempty"`
	// Drops are the held actions that would be dropped.
	Drops []wire.WriteID `json:"drops,omitempty"`
	// Kept is set if an owner had kept the task, and Refused if nothing would be asked for.
	Kept    bool `json:"kept,omitempty"`
	Refused bool `json:"refused,omitempty"`
}

// Unshown is what a batch's preview showed of an undo, if not that it would go through.
type Unshown string

// The ways in which an undo is unshown.
const (
	ShownAsConflict Unshown = "conflict"
	ShownOtherwise  Unshown = "otherwise"
)

// ShownUndo has no compensation if its action had not settled.
type ShownUndo struct {
	Action       wire.WriteID `json:"action"`
	Compensation string       `json:"compensation,omitempty"`
}
