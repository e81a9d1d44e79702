package task

import (
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// BatchID is a batch's idempotency key.
type BatchID string

// Batch is the undo of one agent's writes in a time window. It starts a compensation in each task, in turn.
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
	Parts     []BatchPart      `json:"parts"`
	// Started counts the parts whose compensation has been asked for.
	Started int `json:"started"`
	// Retired is set when retention has removed the parts and the reason.
	Retired bool `json:"retired,omitempty"`
}

// BatchPart is a batch's actions in one task.
type BatchPart struct {
	Task    wire.TaskID    `json:"task"`
	Actions []wire.WriteID `json:"actions"`
	Refusal string         `json:"refusal,omitempty"`
}
