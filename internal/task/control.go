package task

import (
	"fmt"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// Control is what keeps an action from being sent at once. It is fixed from the connector when the action is recorded.
type Control struct {
	UntilComplete bool      `json:"until_complete,omitempty"`
	Approval      *Approval `json:"approval,omitempty"`
	// Released is set once its task's completion has tried to send it.
	Released bool `json:"released,omitempty"`
	// Withdrawn is why it is never to be sent: it was dropped, or rejected, or nobody approved it in time.
	Withdrawn string `json:"withdrawn,omitempty"`
	Dropped   bool   `json:"dropped,omitempty"`
}

// Controlled reports that the action is, or was, held.
func (c Control) Controlled() bool { return c.UntilComplete || c.Approval != nil }

// Approval is one request for a person's approval. A value is replaced and never changed.
type Approval struct {
	By wire.Team `json:"by"`
	// When is the connector's condition, if it has one.
	When    string        `json:"when,omitempty"`
	Expires time.Duration `json:"expires"`
	AskedAt time.Time     `json:"asked_at"`
	// Given is the handoff in which it was approved. That holds who did, and the record that they saw.
	Given HandoffID `json:"given,omitempty"`
}

// ExpiresAt returns the time from which nothing is sent under it.
func (a *Approval) ExpiresAt() time.Time { return a.AskedAt.Add(a.Expires) }

// Origin is a caller's word on why a write is made, and for whom.
type Origin struct {
	Metadata   map[string]string `json:"metadata,omitempty"`
	OnBehalfOf string            `json:"on_behalf_of,omitempty"`
}

// Meter names one running total of a subject's writes.
type Meter string

// Charge is what a write adds to a meter. The commit that records the write also makes its charges, or fails.
type Charge struct {
	Subject access.Subject
	Meter   Meter
	// Amount is a decimal number.
	Amount string
	Limit  access.Limit
	// Forced is set for a write that has happened already: it counts, and is never refused.
	Forced bool

	Grant    access.GrantID
	Suspends bool
	Type     wire.ActionType
	// Team owns the write's system.
	Team wire.Team
}

// Excess is a charge that the database has refused.
type Excess struct {
	Charge
	// RetryAfter is how long it takes for enough of the earlier charges to lapse.
	RetryAfter time.Duration
}

// Describe says which limit the charge is over. It holds nothing of the write's input.
func (c Charge) Describe() string {
	what := "writes"
	if c.Limit.Sum != "" {
		what = "total " + c.Limit.Sum
	}
	return fmt.Sprintf("Grant %q limits the %s of %s to %s in %s, and this %s would be over that.", c.Grant, what, c.Subject, c.Limit.Max, c.Limit.Per.Text, c.Type)
}
