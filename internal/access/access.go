// Package access decides who may do what. Identity comes from a token; permission comes from a tenant's [Policy],
// which lives in the database so that it can be withdrawn while work waits. The package does no I/O: get a [Scope]
// from [Policy.Scope], and ask whether it covers a system in a task.
package access

import (
	"time"

	"example.com/guard/internal/wire"
)

// Subject names a caller, by a claim of their token.
type Subject string

// Identity is a verified caller.
type Identity struct {
	Tenant  wire.Tenant
	Subject Subject
	Groups  []string
	// GroupsOmitted is set if the identity provider left the groups out of the token, because they are too many.
	GroupsOmitted bool
	// Claims are those of the token that the config opens to connectors.
	Claims wire.Fields
}

// Requester is an identity as stored with the work that it asked for.
type Requester struct {
	Subject Subject     `json:"subject"`
	Groups  []string    `json:"groups,omitempty"`
	Claims  wire.Fields `json:"claims,omitempty"`
	At      time.Time   `json:"at"`
}

// Stored returns the identity as it is stored with work requested at now.
func (id Identity) Stored(now time.Time) Requester {
	return Requester{Subject: id.Subject, Groups: id.Groups, Claims: id.Claims, At: now}
}

// Identity returns who the requester counts as at now. Groups older than maxAge no longer count,
// because the guard does not learn when somebody leaves one.
func (r Requester) Identity(tenant wire.Tenant, now time.Time, maxAge time.Duration) Identity {
	id := Identity{Tenant: tenant, Subject: r.Subject}
	if now.Sub(r.At) <= maxAge {
		id.Groups = r.Groups
	}
	return id
}

// Owner is who made a task, with the groups that they had then.
type Owner struct {
	Subject Subject
	Groups  []string
}

// AsOwner returns the identity as the owner of a task that it makes.
func (id Identity) AsOwner() Owner { return Owner{id.Subject, id.Groups} }
