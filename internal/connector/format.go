package connector

import (
	"time"

	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// File is a connector file as it is written. docs/connectors.md explains every key.
type File struct {
	System  wire.SystemName `yaml:"system"`
	Tenants []wire.Tenant   `yaml:"tenants"`
	Owner   wire.Team       `yaml:"owner"`

	BaseURL string            `yaml:"base_url"`
	NATS    *NATS             `yaml:"nats"`
	MCP     *MCPFile          `yaml:"mcp"`
	Auth    Auth              `yaml:"auth"`
	TLS     *TLSFile          `yaml:"tls"`
	Headers map[string]string `yaml:"headers"`

	Timeout        time.Duration `yaml:"timeout"`
	Retry          Retry         `yaml:"retry"`
	CircuitBreaker Breaker       `yaml:"circuit_breaker"`
	Limits         Limits        `yaml:"limits"`
	MaxReplyBytes  int64         `yaml:"max_reply_bytes"`
	ReadLag        time.Duration `yaml:"read_lag"`

	WeakETags     bool     `yaml:"weak_etags"`
	TrustReported bool     `yaml:"trust_reported"`
	Redact        []string `yaml:"redact"`

	// These three are gone by the time a File is decoded: see include.go and package entity.
	Include        []string       `yaml:"include"`
	Entities       *yamlfile.Node `yaml:"entities"`
	EntityDefaults *yamlfile.Node `yaml:"entity_defaults"`

	Objects  map[string]ObjectFile `yaml:"objects"`
	Defaults DefaultsFile          `yaml:"defaults"`
	Actions  map[string]ActionFile `yaml:"actions"`
	Reads    []ReadFile            `yaml:"reads"`
}

// Breaker says when calls to a system pause, and when a person hears of that.
type Breaker struct {
	// Failures is how many different writes must fail in a row. Zero turns the circuit breaker off.
	Failures     int           `yaml:"failures"`
	HandoffAfter time.Duration `yaml:"handoff_after"`
}

// NATS is the broker that carries a system's requests in place of HTTP.
type NATS struct {
	URL             string `yaml:"url"`
	CredentialsFile string `yaml:"credentials_file"`
	Token           string `yaml:"token"`
}

// Retry bounds the tries of one write, and its quick lookups.
type Retry struct {
	Attempts   int           `json:"attempts"    yaml:"attempts"`
	FirstDelay time.Duration `json:"first_delay" yaml:"first_delay"`
	MaxDelay   time.Duration `json:"max_delay"   yaml:"max_delay"`
}

// Limits cap what one guard process asks of a system. Zero is no limit.
type Limits struct {
	// Rate is in requests a second.
	Rate        float64 `yaml:"rate"`
	Burst       int     `yaml:"burst"`
	Concurrency int     `yaml:"concurrency"`
}

// ObjectFile is a kind of record.
type ObjectFile struct {
	Read     *RequestFile   `yaml:"read"`
	Outcomes []OutcomeFile  `yaml:"outcomes"`
	Version  string         `yaml:"version"`
	Fields   string         `yaml:"fields"`
	Link     string         `yaml:"link"`
	Get      *bool          `yaml:"get"`
	ID       *yamlfile.Node `yaml:"id"`

	Stamped []string            `yaml:"stamped"`
	Keep    []string            `yaml:"keep"`
	Parts   map[string]PartFile `yaml:"parts"`
}

// PartFile is something that belongs to a record, and that the record's version does not cover.
type PartFile struct {
	Read     *RequestFile  `yaml:"read"`
	Outcomes []OutcomeFile `yaml:"outcomes"`
	Value    string        `yaml:"value"`
	Object   string        `yaml:"object"`
}

// DefaultsFile holds the keys that actions and compensations may take from `defaults`.
type DefaultsFile struct {
	Timeout      time.Duration `yaml:"timeout"`
	Retry        Retry         `yaml:"retry"`
	DedupeWindow time.Duration `yaml:"dedupe_window"`
	JobDeadline  time.Duration `yaml:"job_deadline"`
	Outcomes     []OutcomeFile `yaml:"outcomes"`
	Result       *ResultFile   `yaml:"result"`
	Matches      string        `yaml:"matches"`
	Lookup       *LookupFile   `yaml:"lookup"`
	Fence        *LookupFile   `yaml:"fence"`
}

// OperationFile holds what actions and compensations have in common.
type OperationFile struct {
	DefaultsFile `yaml:",inline"`

	Description string         `yaml:"description"`
	InputSchema *yamlfile.Node `yaml:"input_schema"`
	Request     *RequestFile   `yaml:"request"`
	ReadBack    bool           `yaml:"read_back"`
	AcceptRisk  string         `yaml:"accept_risk"`
}

// ActionFile is a forward write.
type ActionFile struct {
	OperationFile `yaml:",inline"`

	Object        string                      `yaml:"object"`
	Target        string                      `yaml:"target"`
	Scope         []string                    `yaml:"scope"`
	Deletes       bool                        `yaml:"deletes"`
	TrustReported bool                        `yaml:"trust_reported"`
	Compensations map[string]CompensationFile `yaml:"compensations"`
	Route         *RouteFile                  `yaml:"route"`

	Hold     Hold          `yaml:"hold"`
	Approval *ApprovalFile `yaml:"approval"`
	Writes   string        `yaml:"writes"`
}

// CompensationFile is one way to take an action back.
type CompensationFile struct {
	OperationFile `yaml:",inline"`

	Guarantee Guarantee `yaml:"guarantee"`
	Require   string    `yaml:"require"`
	Restores  bool      `yaml:"restores"`
	OwnerOnly bool      `yaml:"owner_only"`

	Tolerate *TolerateFile  `yaml:"tolerate"`
	Ensure   string         `yaml:"ensure"`
	Recheck  *time.Duration `yaml:"recheck"`
}

// TolerateFile names the changes that an undo may pass over. Fields is a list, or the word others.
type TolerateFile struct {
	Fields *yamlfile.Node `yaml:"fields"`
	Why    string         `yaml:"why"`
}

// RequestFile is one request. It has at most one of Body, Form and Text. One to an MCP server has only Tool and Arguments.
type RequestFile struct {
	Method  string            `yaml:"method"`
	Path    string            `yaml:"path"`
	Query   map[string]string `yaml:"query"`
	Headers map[string]string `yaml:"headers"`
	Body    *yamlfile.Node    `yaml:"body"`
	Form    *yamlfile.Node    `yaml:"form"`
	Text    string            `yaml:"text"`

	Tool      string         `yaml:"tool"`
	Arguments *yamlfile.Node `yaml:"arguments"`
}

// OutcomeFile is one rule for what an answer means.
type OutcomeFile struct {
	When   string       `yaml:"when"`
	Is     wire.Outcome `yaml:"is"`
	Job    string       `yaml:"job"`
	Reason string       `yaml:"reason"`
}

// ResultFile picks the evidence out of an applied answer.
type ResultFile struct {
	Object  string `yaml:"object"`
	Version string `yaml:"version"`
	Fields  string `yaml:"fields"`
}

// LookupFile asks what became of a write.
type LookupFile struct {
	// Returns is "original" or "current".
	Returns  string        `yaml:"returns"`
	Request  *RequestFile  `yaml:"request"`
	Outcomes []OutcomeFile `yaml:"outcomes"`
	Result   *ResultFile   `yaml:"result"`
	Matches  string        `yaml:"matches"`
}
