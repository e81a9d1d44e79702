package connector

import (
	"bytes"
	"encoding/json"
	"time"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Contract is what a connector promises about one request: what protects it, how long it may be repeated, and how
// to tell what became of it. It is stored with the request, because a later version of the connector describes a
// later request: a dedupe window that came with a new key says nothing about a request that was sent without it.
//
// The system's address, credentials, limits, timeouts and retries are not part of it. Those are always current.
type Contract struct {
	// Owner gets the write's handoffs if its connector is gone.
	Owner wire.Team `json:"owner,omitempty"`
	// Conditional is set when the request carries the expected version.
	Conditional  bool          `json:"conditional,omitempty"`
	DedupeWindow time.Duration `json:"dedupe_window,omitempty"`
	// Answers is the source of the outcomes, result, matches, lookup and fence, with variables unexpanded.
	Answers json.RawMessage `json:"answers,omitempty"`

	// Scope is an action's.
	Scope []string `json:"scope,omitempty"`

	// The rest is a compensation's.
	Guarantee    Guarantee `json:"guarantee,omitempty"`
	AcceptedRisk string    `json:"accepted_risk,omitempty"`
	Restores     bool      `json:"restores,omitempty"`
	OwnerOnly    bool      `json:"owner_only,omitempty"`
}

// Summary returns the contract without the parts that only a write in flight needs.
func (c Contract) Summary() Contract {
	c.DedupeWindow, c.Answers, c.Scope = 0, nil, nil
	return c
}

// WithoutFence returns the contract of a request that the fence may not cover.
func (c Contract) WithoutFence() Contract { return c.without("fence") }

// WithoutLookup returns the contract of a request that the lookup may not find.
func (c Contract) WithoutLookup() Contract { return c.without("lookup") }

func (c Contract) without(key string) Contract {
	var source map[string]json.RawMessage
	_ = json.Unmarshal(c.Answers, &source) // answersSource wrote it
	delete(source, key)
	c.Answers = jsonvalue.Must(source)
	return c
}

// answersFile is the shape of Contract.Answers. Later releases must go on reading it.
type answersFile struct {
	DefaultsFile `yaml:",inline"`

	Kind writeKind `yaml:"kind"`
}

// answersSource returns Contract.Answers for an operation whose defaults have been merged in.
func answersSource(at *yamlfile.Node, kind writeKind, f *OperationFile) json.RawMessage {
	source := map[string]json.RawMessage{"kind": jsonvalue.Must(kind)}
	if f.Matches != "" {
		source["matches"] = jsonvalue.Must(f.Matches) // the compiler may have implied it
	}
	for _, key := range []string{"outcomes", "result", "matches", "lookup", "fence"} {
		if n := at.Get(key); n != nil {
			source[key] = n.UnexpandedJSON()
		}
	}
	return jsonvalue.Must(source)
}

// Under returns the operation as the contract describes it. The dedupe window is the shorter of the two, so that a
// connector can withdraw a promise that proved false. It fails if the contract cannot be compiled here, as when it
// names a variable that is no longer set.
func (o *Operation) Under(contract Contract) (*Operation, error) {
	if contract.DedupeWindow >= o.DedupeWindow && bytes.Equal(contract.Answers, o.Contract.Answers) {
		return o, nil
	}
	answers, err := o.System.Answers(contract)
	if err != nil {
		return nil, err
	}
	under := *o
	under.DedupeWindow = min(contract.DedupeWindow, o.DedupeWindow)
	under.interpreter, under.Lookup, under.Fence = answers.interpreter, answers.Lookup, answers.Fence
	return &under, nil
}

// Answers compiles a contract into an operation that can interpret answers and render lookups, and nothing else.
func (s *System) Answers(contract Contract) (*Operation, error) {
	if compiled, ok := s.contracts.Get(string(contract.Answers)); ok {
		return compiled, nil
	}
	root, err := yamlfile.FromJSON("the stored contract", contract.Answers)
	if err != nil {
		return nil, err
	}
	c, f, o := compiler{root: root, system: s}, answersFile{}, &Operation{System: s}
	c.setErr(root.Expand(s.env))
	c.setErr(yamlfile.Decode(root, &f))
	envs, known := envsByKind[f.Kind]
	if c.check(known, root.At("kind"), "this kind of write is not known"); c.err != nil {
		return nil, c.err
	}
	if c.answers(root, envs, &OperationFile{DefaultsFile: f.DefaultsFile}, o); c.err != nil {
		return nil, c.err
	}
	s.contracts.Add(string(contract.Answers), o)
	return o, nil
}
