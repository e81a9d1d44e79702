// Package sagafile owns the saga file format. [Load] reads definitions and checks them against the connectors, and
// [Step.Input] builds a step's input. A running saga stores [Definition.Snapshot] and gets it back with [Restore], so
// that a reload cannot change it. Package saga runs the steps.
package sagafile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// OnFailure is what follows a step that was refused and has no alternative left.
type OnFailure string

// The choices.
const (
	Compensate OnFailure = "compensate"
	Handoff    OnFailure = "handoff"
)

// Definition is a loaded saga. It is shared and must not be changed.
type Definition struct {
	Name, Description string
	// InputSchema is nil when any input will do.
	InputSchema json.RawMessage
	// Deadline is zero when there is none.
	Deadline  time.Duration
	OnFailure OnFailure
	Steps     []*Step
	// Snapshot is what Restore takes.
	Snapshot json.RawMessage

	schema *inputschema.Schema
}

// ValidateInput returns nil or an *inputschema.Invalid.
func (d *Definition) ValidateInput(input json.RawMessage) error { return d.schema.Validate(input) }

// Step is one action of a saga.
type Step struct {
	// Name is the step's own; an alternative that has none shares its step's.
	Name string
	Type wire.ActionType
	// Timeout and Retry are zero where the connector's apply.
	Timeout time.Duration
	Retry   *connector.Retry
	// Otherwise is tried when this one is refused. Later steps find its evidence under the first one's name.
	Otherwise *Step
	// UsesSteps reports that Input needs the evidence of earlier steps.
	UsesSteps bool

	source json.RawMessage
	input  *expr.Document
}

var stepEnv = expr.NewEnv("input", "steps")

// compile prepares Input. A step with no input sends an empty object.
func (s *Step) compile(input *yamlfile.Node) (err error) {
	if input == nil || input.Kind == yamlfile.Null {
		input = &yamlfile.Node{Kind: yamlfile.Map}
	}
	if s.input, err = stepEnv.Document(input); err != nil {
		return err
	}
	s.source, s.UsesSteps = input.JSON(), s.input.Uses("steps")
	return nil
}

// Input builds the action's input from the saga's input and the evidence of earlier steps, by name.
func (s *Step) Input(input json.RawMessage, steps map[string]json.RawMessage) (json.RawMessage, error) {
	if len(input) == 0 {
		input = json.RawMessage("{}")
	}
	withheld, evidence := &connector.Withholding{}, expr.Values{}
	for name, raw := range steps {
		evidence[name] = withheld.JSON("steps."+name, raw)
	}
	built, err := s.input.Render(expr.Values{"input": expr.JSON(input), "steps": evidence})
	if err = cmp.Or(withheld.Err(), err); err != nil {
		return nil, fmt.Errorf("the input of step %s: %w", s.Name, err)
	}
	if len(built) == 0 {
		built = json.RawMessage("{}")
	}
	return built, nil
}
