package task

import (
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// EventType is `subject.what`. A change of state is `action.STATE`, `intent.STATE` or `task.STATE`.
type EventType string

// The event types that are not a change of state.
const (
	EventActionRecorded   EventType = "action.recorded"
	EventIntentRecorded   EventType = "intent.recorded"
	EventIntentReleased   EventType = "intent.released"
	EventIntentWithdrawn  EventType = "intent.withdrawn"
	EventEvidence         EventType = "evidence.checked"
	EventRead             EventType = "read.finished"
	EventAttemptStarted   EventType = "attempt.started"
	EventAttemptFinished  EventType = "attempt.finished"
	EventLookup           EventType = "lookup.finished"
	EventCheck            EventType = "check.finished"
	EventCompensation     EventType = "task.compensation_requested"
	EventTaskReopened     EventType = "task.reopened"
	EventTaskConcluded    EventType = "task.concluded"
	EventHandoffOpened    EventType = "handoff.opened"
	EventHandoffUpdated   EventType = "handoff.updated"
	EventHandoffOverdue   EventType = "handoff.overdue"
	EventHandoffClosed    EventType = "handoff.closed"
	EventAccessDenied     EventType = "access.denied"
	EventGrantPut         EventType = "grant.put"
	EventGrantDeleted     EventType = "grant.deleted"
	EventSubjectSuspended EventType = "subject.suspended"
	EventSubjectRestored  EventType = "subject.restored"
	EventLimitExceeded    EventType = "limit.exceeded"
	EventTaskCompleting   EventType = "task.completion_requested"
	EventBatchStarted     EventType = "batch.started"
	EventBatchPaused      EventType = "batch.paused"
	EventBatchResumed     EventType = "batch.resumed"
	EventBatchStopped     EventType = "batch.stopped"
	EventRollback         EventType = "database.rolled_back"
	EventErased           EventType = "record.erased"
	EventRetired          EventType = "history.retired"
)

// SomeActions is the outcome of an EventCompensation that names actions, and is not for the whole task.
const SomeActions = "some"

// Event is one line of history.
type Event struct {
	Type    EventType       `json:"type"`
	System  wire.SystemName `json:"system,omitempty"`
	Actor   access.Subject  `json:"actor,omitempty"`
	At      time.Time       `json:"-"`
	Action  wire.WriteID    `json:"action,omitempty"`
	Intent  wire.WriteID    `json:"intent,omitempty"`
	Handoff HandoffID       `json:"handoff,omitempty"`
	Attempt int             `json:"attempt,omitempty"`
	Outcome string          `json:"outcome,omitempty"`
	Reason  string          `json:"reason,omitempty"`
	// Tasks are those whose history an EventRetired has removed.
	Tasks []wire.TaskID `json:"tasks,omitempty"`
}

// Notice is a webhook payload, committed with the change that it tells of.
type Notice struct {
	Type      EventType   `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      NoticeData  `json:"data"`
	Teams     []wire.Team `json:"-"`
}

// NoticeData names the task or handoff. It carries no field of any business record.
type NoticeData struct {
	Tenant      wire.Tenant `json:"tenant"`
	Task        wire.TaskID `json:"task"`
	State       string      `json:"state"`
	Summary     string      `json:"summary"`
	Handoff     HandoffID   `json:"handoff,omitempty"`
	Kind        HandoffKind `json:"kind,omitempty"`
	Owner       wire.Team   `json:"owner,omitempty"`
	Reason      string      `json:"reason,omitempty"`
	NextCheckAt time.Time   `json:"next_check_at,omitzero"`
	EscalatedTo wire.Team   `json:"escalated_to,omitempty"`
	// Subject is the one that a limit has suspended.
	Subject access.Subject `json:"subject,omitempty"`
}
