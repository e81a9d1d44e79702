package task

import (
	"time"

	"example.com/guard/internal/wire"
)

// SystemKey names a system across tenants.
type SystemKey struct {
	Tenant wire.Tenant
	Name   wire.SystemName
}

// Outage is a span in which a system takes no calls.
type Outage struct {
	Since time.Time
	// RetryAt is when the system has asked to be called again, or else the time of a failure.
	RetryAt time.Time
	// Reason is that of the last failed call.
	Reason string
}
