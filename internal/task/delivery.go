package task

import (
	"encoding/json"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/record"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Delivery is the state machine's part of a write. Only package delivery changes it.
type Delivery struct {
	Phase phase.Phase `json:"phase"`
	// Reason explains the phase to a person. No rule reads it.
	Reason    string    `json:"reason,omitempty"`
	SettledAt time.Time `json:"settled_at,omitzero"`
	// Due is when the write's next try or lookup starts, or when the lease of the one in flight ends.
	Due time.Time `json:"due,omitzero"`
	// FencingToken rises with every transition. A call's result counts only while the token is the one that the
	// call started with, unless the result is `applied`.
	FencingToken int64     `json:"fencing_token,omitempty"`
	Attempts     []Attempt `json:"attempts,omitempty"`
	// RecoveredAt is when a lookup last found no send that the database had lost.
	RecoveredAt time.Time `json:"recovered_at,omitzero"`
	// Parked is set while the write waits for its system's outage to end.
	Parked bool `json:"held,omitempty"`
	Budget

	// Request is the bytes of the first send, stored while a resend or a redrive is possible.
	Request *wire.Request `json:"request,omitempty"`
	// Contract is frozen with Request, or when an agent announces or reports the write. Before that, and after the
	// write has succeeded, it is only a summary.
	Contract connector.Contract `json:"contract"`
	// Holder is set while the write's redacted values are held.
	Holder Holder `json:"holder,omitempty"`
	// Unredacted exists only in the process that accepted the write, and only with no data key.
	Unredacted *Unredacted `json:"-"`
	// Encrypted is Unredacted under the data key. A value is replaced and never changed.
	Encrypted []byte `json:"encrypted,omitempty"`

	// Job is what an `accepted` answer gave to poll.
	Job string `json:"job,omitempty"`
	// Queue is set from when the write is first queued until it goes on.
	Queue *Queue `json:"queue,omitempty"`
	// Past is what a stale read of the record would show. It is fixed when an undo is released, or an update has read.
	Past *record.Past `json:"past,omitempty"`
	// Answer is the system's `applied` answer, held while the record is read.
	Answer *Answer `json:"answer,omitempty"`
	// Receipt is the latest definite answer. A succeeded action's is in its evidence.
	Receipt *wire.Receipt `json:"receipt,omitempty"`
	// WatchFrom and WatchUntil are the period of slow lookups, in the phases that have them.
	WatchFrom  time.Time `json:"watch_from,omitzero"`
	WatchUntil time.Time `json:"watch_until,omitzero"`
}

// Queue says what a queued write waits for. A value is replaced and never changed.
type Queue struct {
	// Behind is the action that must settle, or be undone, first.
	Behind wire.WriteID `json:"behind"`
	Since  time.Time    `json:"since"`
	// Paused is set when that waits for a person.
	Paused bool `json:"paused,omitempty"`
}

// Answer is what a later read needs of an `applied` observation.
type Answer struct {
	Object    wire.ObjectID `json:"object,omitempty"`
	Version   wire.Version  `json:"version,omitzero"`
	NoVersion string        `json:"no_version,omitempty"`
	Fields    wire.Fields   `json:"fields,omitempty"`
	Current   bool          `json:"current,omitempty"`
	At        time.Time     `json:"at"`
	// Suspected is what the latest read showed to be wrong, while that read may be stale.
	Suspected string `json:"suspected,omitempty"`
}

// Budget is what a write has spent since it began or was last redriven.
type Budget struct {
	Tries               int `json:"tries,omitempty"`
	Lookups             int `json:"lookups,omitempty"`
	Rereads             int `json:"rereads,omitempty"`
	CredentialRefreshes int `json:"credential_refreshes,omitempty"`
	// ThrottledFor adds up the waits that the guard's own limits, or a broker outage, have caused in a row. It is not
	// a start time, so that neither a pause nor the guard's own downtime counts.
	ThrottledFor time.Duration `json:"throttled_for,omitempty"`
	// ParkedSince is when the write was first parked in this outage.
	ParkedSince time.Time `json:"held_since,omitzero"`
}

// Attempt is one recorded send.
type Attempt struct {
	At      time.Time    `json:"at"`
	Outcome wire.Outcome `json:"outcome,omitempty"`
	Status  int          `json:"status,omitempty"`
	Reason  string       `json:"reason,omitempty"`
}

// Unredacted is what is never stored in the clear: a write's whole input, and the request rendered from it.
// A value is replaced and never changed, so that a rollback restores it.
type Unredacted struct {
	Input   json.RawMessage `json:"input"`
	Request *wire.Request   `json:"request,omitempty"`
}

// Holder names who can read a write's redacted values: the replicas that have one data key, or one process.
type Holder string

// StepLimits are a saga step's own. Zero values leave the connector's in force.
type StepLimits struct {
	Timeout  time.Duration    `json:"timeout,omitempty"`
	Retry    *connector.Retry `json:"retry,omitempty"`
	NotAfter time.Time        `json:"not_after,omitzero"`
	// Impatient is set for a step that does not wait out an outage, because its saga says when to give it up.
	Impatient bool `json:"impatient,omitempty"`
}
