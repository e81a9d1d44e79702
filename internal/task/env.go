package task

import (
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/wire"
)

// Settings are the configured values that rules use.
type Settings struct {
	Lease, TaskDeadline, AnnounceTimeout, WatchUnknown, GroupsMaxAge time.Duration
	MissingConnectorTimeout                                          time.Duration
	CheckAfter, RemindEvery                                          time.Duration
	EscalateTo                                                       wire.Team
	EscalateAfter                                                    int
	AllowSelfResolve                                                 bool
	ActionsPerTask                                                   int
	// Notify is set when some webhook wants notices.
	Notify bool
}

// Database is what has happened to the guard's database. A time is zero if that never has.
type Database struct {
	// ServerStartedAt names the server that the rest is true of. Another refuses the commit as stale.
	ServerStartedAt time.Time
	// SwitchedAt is when a running replica last met another server, and RolledBackAt when one found commits to be lost.
	SwitchedAt, RolledBackAt time.Time
	// ClockGap is the last time after which the clock has missed an unknown span.
	ClockGap time.Time
}

// Env is everything outside the task that a rule may depend on. Rules do no I/O and read no clock.
type Env struct {
	Now time.Time
	Database
	Policy     *access.Policy
	Connectors *connector.Set
	// ConnectorsReducedAt is when this replica started, or last lost an action or a compensation in a reload.
	ConnectorsReducedAt time.Time
	Settings            *Settings
	Keys                *datakey.Ring
	// Process names this run of this replica.
	Process string
	// NewID returns an id that nobody can guess or has used.
	NewID func() string
	// Jitter returns a number in [0, 1).
	Jitter func() float64
	// Reserve keeps slots for a call to the system until the transaction ends. It reports false if this process takes
	// no further call; the work is then left due.
	Reserve func(system *connector.System, load Load) bool
	// Outage returns nil unless the system's circuit breaker is open.
	Outage func(*connector.System) *Outage
	// TakenClaims lists the claims that the database has refused in this transaction.
	TakenClaims []Claim
	// Excesses lists the charges that it has refused.
	Excesses []Excess
	// Histories are those that have been read for this transaction. See Tx.WantHistory.
	Histories Histories
	// Actor is the caller. It is zero when the guard acts by itself.
	Actor access.Identity
	Trace string
}

// Holders returns the names under which this replica can read redacted values. It holds new ones under the first.
func (e *Env) Holders() []Holder {
	if !e.Keys.HasKey() {
		return []Holder{Holder("process " + e.Process)}
	}
	var holders []Holder
	for _, id := range e.Keys.IDs() {
		holders = append(holders, Holder("key "+id))
	}
	return holders
}

// ConnectorCutoff returns the time before which work must have fallen due for a replica without its connector to
// end it, or zero if no work may be ended yet. The wait counts from ConnectorsReducedAt at the earliest, so that
// neither a restart nor a brief mistake in a file ends work that was already overdue.
func (e *Env) ConnectorCutoff() time.Time {
	if cutoff := e.Now.Add(-e.Settings.MissingConnectorTimeout); !cutoff.Before(e.ConnectorsReducedAt) {
		return cutoff
	}
	return time.Time{}
}

// ConnectorOverdue reports that work which fell due then has waited long enough for a replica that has its connector.
func (e *Env) ConnectorOverdue(due time.Time) bool { return !due.After(e.ConnectorCutoff()) }

// Next returns the number that follows n in a sequence which repeats none, even if the database goes back in time.
func (e *Env) Next(n int64) int64 { return max(n+1, e.Now.UnixMicro()) }
