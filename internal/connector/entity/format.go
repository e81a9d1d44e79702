package entity

import "example.com/guard/internal/platform/yamlfile"

// A key that is held as a node goes into an object or an action as it is, and is checked there.

// File is an entity, or `entity_defaults`, as it is written. docs/entities.md explains every key.
type File struct {
	SharedFile `yaml:",inline"`

	Description string         `yaml:"description"`
	Path        string         `yaml:"path"`
	Model       string         `yaml:"model"`
	RecordPath  string         `yaml:"record_path"`
	Key         string         `yaml:"key"`
	ID          *yamlfile.Node `yaml:"id"`
	Vars        *yamlfile.Node `yaml:"vars"`

	Fields    *yamlfile.Node `yaml:"fields"`
	Required  []string       `yaml:"required"`
	Immutable []string       `yaml:"immutable"`
	Cancel    *yamlfile.Node `yaml:"cancel"`
	Blank     *yamlfile.Node `yaml:"blank"`

	Stamped  []string            `yaml:"stamped"`
	Keep     []string            `yaml:"keep"`
	Tolerate *yamlfile.Node      `yaml:"tolerate"`
	Parts    map[string]PartFile `yaml:"parts"`
	Link     string              `yaml:"link"`
	Get      *bool               `yaml:"get"`

	Read    ReadFile              `yaml:"read"`
	Search  SearchFile            `yaml:"search"`
	Verbs   []Verb                `yaml:"verbs"`
	Create  VerbFile              `yaml:"create"`
	Update  VerbFile              `yaml:"update"`
	Delete  VerbFile              `yaml:"delete"`
	Actions map[string]ActionFile `yaml:"actions"`
}

// Verb is a kind of write.
type Verb string

// The verbs.
const (
	Create Verb = "create"
	Update Verb = "update"
	Delete Verb = "delete"
)

var verbs = []Verb{Create, Update, Delete}

// SharedFile holds the keys of a verb that may stand on the entity, for all of its verbs.
type SharedFile struct {
	Outcomes     *yamlfile.Node `yaml:"outcomes"`
	Timeout      *yamlfile.Node `yaml:"timeout"`
	Retry        *yamlfile.Node `yaml:"retry"`
	DedupeWindow *yamlfile.Node `yaml:"dedupe_window"`
	Guarantee    string         `yaml:"guarantee"`
	AcceptRisk   string         `yaml:"accept_risk"`
	ReadBack     bool           `yaml:"read_back"`
	Hold         *yamlfile.Node `yaml:"hold"`
	Approval     *yamlfile.Node `yaml:"approval"`
}

var sharedKeys = []string{"outcomes", "timeout", "retry", "dedupe_window", "guarantee", "accept_risk", "read_back", "hold", "approval"}

// VerbFile says how a system does one verb.
type VerbFile struct {
	SharedFile `yaml:",inline"`

	Request  *yamlfile.Node `yaml:"request"`
	Result   *yamlfile.Node `yaml:"result"`
	Marker   string         `yaml:"marker"`
	Defaults *yamlfile.Node `yaml:"defaults"`
	Lookup   *yamlfile.Node `yaml:"lookup"`
	Matches  string         `yaml:"matches"`
	Undo     *yamlfile.Node `yaml:"undo"`
}

// ReadFile says how to read one record.
type ReadFile struct {
	Request  *yamlfile.Node `yaml:"request"`
	Outcomes *yamlfile.Node `yaml:"outcomes"`
	Version  string         `yaml:"version"`
	Fields   string         `yaml:"fields"`
}

// SearchFile says how to find records by a field.
type SearchFile struct {
	Request *yamlfile.Node `yaml:"request"`
	Items   string         `yaml:"items"`
	Query   []string       `yaml:"query"`
	Reads   *yamlfile.Node `yaml:"reads"`
	Find    *FindFile      `yaml:"find"`
	By      []string       `yaml:"by"`
}

// FindFile says how the search tool finds records by any of their fields.
type FindFile struct {
	Request *yamlfile.Node `yaml:"request"`
	Items   string         `yaml:"items"`
}

// PartFile is the records of another entity that belong to this one, or else an object's part.
type PartFile struct {
	Entity   string         `yaml:"entity"`
	By       string         `yaml:"by"`
	Read     *yamlfile.Node `yaml:"read"`
	Outcomes *yamlfile.Node `yaml:"outcomes"`
	Value    string         `yaml:"value"`
}

// ActionFile is a verb with an input of its own.
type ActionFile struct {
	Verb        Verb           `yaml:"verb"`
	Description string         `yaml:"description"`
	InputSchema *yamlfile.Node `yaml:"input_schema"`
	Target      string         `yaml:"target"`
	Scope       []string       `yaml:"scope"`
	Values      string         `yaml:"values"`
	Hold        *yamlfile.Node `yaml:"hold"`
	Approval    *yamlfile.Node `yaml:"approval"`
}
