// Package wire defines the values that pass between the guard and a business system. A connector renders [Vars] into a
// [Request], a transport returns a [Response], and the connector classifies that as an [Observation]. The package
// imports only the standard library, so domain code, connectors and transports can all share it.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

type (
	// Tenant is the isolation boundary. Every stored key starts with it.
	Tenant string
	// TaskID names one piece of agent work.
	TaskID string
	// WriteID is the stable id of an action or an intent. Both share one namespace in a tenant.
	WriteID string
	// SystemName is a connector's `system`.
	SystemName string
	// ActionType is `system.action`.
	ActionType string
	// Team receives handoffs.
	Team string
	// ObjectID names a record in its own system.
	ObjectID string
)

// System returns the system that the type belongs to.
func (t ActionType) System() SystemName {
	system, _, _ := strings.Cut(string(t), ".")
	return SystemName(system)
}

// Fields are a record's values, as the system's own JSON.
type Fields map[string]json.RawMessage

// Redacted is the placeholder for a value that is never stored or shown.
const Redacted = "[redacted]"

// Erased stands for a text that erasure has removed.
const Erased = "[erased]"

// Version is a record's version, byte for byte. The zero value means that there is none.
type Version struct {
	Text string `json:"text"`
	// Number is set when the system gave a JSON number, so that it goes back as one.
	Number bool `json:"number,omitempty"`
}

// IsZero reports that there is no version. Version 0 has the text "0".
func (v Version) IsZero() bool { return v.Text == "" }

// Same reports whether both are the same version. A missing version equals no other, not even a missing one.
func (v Version) Same(other Version) bool { return v.Text != "" && v.Text == other.Text }

// Names reports whether text, as a caller typed it, stands for this version. Shells and people drop an ETag's quotes.
func (v Version) Names(text string) bool {
	bare := strings.ReplaceAll(v.Text, `"`, "")
	return text != "" && (text == v.Text || text == bare || bare != v.Text && text == strings.TrimPrefix(bare, "W/"))
}

// Request is a rendered request. A write's is stored and resent, so it holds no credential.
type Request struct {
	Method string `json:"method"`
	// Path is escaped, includes the query, and is relative to the system's base URL.
	Path   string            `json:"path"`
	Header map[string]string `json:"header,omitempty"`
	Body   []byte            `json:"body,omitempty"`
	// Variables are left out of the rest until it is sent. Those of one part are in order.
	Variables []Variable `json:"variables,omitempty"`
}

// Equal reports whether both are the same request, byte for byte.
func (r Request) Equal(other Request) bool {
	return r.Method == other.Method && r.Path == other.Path && maps.Equal(r.Header, other.Header) &&
		bytes.Equal(r.Body, other.Body) && slices.Equal(r.Variables, other.Variables)
}

// Response is a system's answer, over any transport.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
	// Text is set when the answer has a text beside its body, as a tool's may.
	Text *string
}

// PreconditionFailed is the status with which a system refuses a stale version.
const PreconditionFailed = http.StatusPreconditionFailed

// Command is one recorded send of a write.
type Command struct {
	Tenant  Tenant
	ID      WriteID
	Attempt int
	Request Request
}

// Reply is a system's answer to a queued attempt.
type Reply struct {
	Tenant   Tenant
	ID       WriteID
	Attempt  int
	Response Response
}

// ErrNotSent marks a transport error after which the request surely did not leave.
var ErrNotSent = errors.New("the request was not sent")

// ErrUnsendable marks a request that did not leave, and that the transport will never take.
var ErrUnsendable = fmt.Errorf("%w, and never can be", ErrNotSent)

// Vars are the values behind the names that a connector's expressions use.
type Vars struct {
	Tenant  Tenant
	Task    TaskID
	Input   json.RawMessage
	Object  ObjectID
	Version Version
	Current Fields
	// Subject and Claims are those of whoever asked for the write, from their verified token.
	Subject string
	Claims  Fields
	// Forward is set for compensations only.
	Forward   *Forward
	RequestID WriteID
	FirstSent time.Time
	// Job identifies the system's asynchronous job, which an `accepted` answer named and lookups poll.
	Job string
	// Fingerprints are those of the redacted values that an answer may quote. No expression sees them.
	Fingerprints []Fingerprint
	// Sets are the fields that the action or an undo of it sets, beside those in its input. Only redaction needs them.
	Sets []string
	// Keep is nil if the whole of an answer may be stored, or none of it is.
	Keep Keeper
}

// Fingerprint recognises one spelling of a redacted value, by its length and its keyed digest.
type Fingerprint struct {
	Bytes  int    `json:"bytes"`
	Digest string `json:"digest"`
	// Answered is set for a value that a system has given, and no caller.
	Answered bool `json:"answered,omitempty"`
}

// Forward is the action that a compensation takes back.
type Forward struct {
	ID            WriteID
	Subject       string
	Claims        Fields
	Input         json.RawMessage
	Object        ObjectID
	Version       Version
	Written       Fields
	Before        Fields
	BeforeVersion Version
	// Restore has the earlier values of the action's own fields, and null for those that were absent.
	Restore Fields
	Parts   Fields
	Receipt *Receipt
}

// Outcome is what an answer, or the lack of one, means.
type Outcome string

// The outcomes. For a read, Applied means that the record was read and Absent that it is gone.
const (
	Applied  Outcome = "applied"
	Conflict Outcome = "conflict"
	Rejected Outcome = "rejected"
	Denied   Outcome = "denied"
	Retry    Outcome = "retry"
	Absent   Outcome = "absent"
	// Accepted means taken but not done: a 202 with a job, or a command that the broker has stored.
	Accepted Outcome = "accepted"
	Unknown  Outcome = "unknown"
)

// Receipt is a system's answer as it may be stored and shown: no credential, no redacted field.
type Receipt struct {
	Status int `json:"status"`
	// Headers have lower-case names.
	Headers map[string]string `json:"headers,omitempty"`
	// Body is the JSON body, or a JSON string of the body when Text is set.
	Body      json.RawMessage `json:"body,omitempty"`
	Text      bool            `json:"text,omitempty"`
	Truncated bool            `json:"truncated,omitempty"`
	// Lookup is set when this is a lookup's answer, and not the write's own.
	Lookup bool `json:"lookup,omitempty"`
}

// Observation is one classified exchange with a system.
type Observation struct {
	Outcome Outcome
	// Reason is one sentence for a person, free of secrets. It is empty for Applied.
	Reason string

	// Object, Version and Fields are the connector's `result`, or the record that a read found.
	Object  ObjectID
	Version Version
	Fields  Fields
	// Parts are a read's further reads, by name.
	Parts Fields
	// NoVersion says why an Applied answer has no Version that a write may be pinned to.
	NoVersion string
	// Current is set when Fields are the record as it is now, which may not be as the write left it.
	Current bool
	// CurrentVersion goes with Current. It may be that of a later edit, so no write is pinned to it.
	CurrentVersion Version

	Receipt    *Receipt
	RetryAfter time.Duration
	// Job may be set with Accepted. It identifies the asynchronous job to poll.
	Job string

	// Foreign may be set with Unknown: the system answered for this id, but `matches` says that it describes another
	// write.
	Foreign bool
	// Queued may be set with Accepted: the transport has stored the request, and the system's answer comes separately.
	Queued bool
	// Throttled may be set with Retry: the guard's own limit or a broker outage prevented the send, so it does not count
	// against the retry limit.
	Throttled bool
	// Unreachable may be set with Retry and Unknown: no answer came, and the guard is not the cause.
	Unreachable bool
	// StaleCredential may be set with Denied: the cached credential was dropped, and the next send fetches a new one.
	StaleCredential bool

	// Fingerprints are those of the redacted values in an Applied answer.
	Fingerprints []Fingerprint
	// Whole is the observation before a Keeper reduced it, or nil. It is never stored.
	Whole *Observation
}

// Unreduced returns the observation with the values that are not kept.
func (o Observation) Unreduced() Observation {
	if o.Whole != nil {
		return *o.Whole
	}
	return o
}
