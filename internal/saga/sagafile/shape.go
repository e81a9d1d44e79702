package sagafile

import (
	"encoding/json"
	"maps"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// shape is the part of a JSON Schema that constrains an object's keys. It catches a mistyped key at load, which would
// otherwise fail only after earlier steps had written.
type shape struct {
	Required             []string                   `json:"required"`
	Properties           map[string]json.RawMessage `json:"properties"`
	PatternProperties    json.RawMessage            `json:"patternProperties"`
	AdditionalProperties json.RawMessage            `json:"additionalProperties"`
}

func shapeOf(schema json.RawMessage) (s shape) {
	_ = json.Unmarshal(schema, &s) // No schema, or a boolean one, says nothing about keys.
	return s
}

func (s shape) allows(key string) bool {
	return s.Properties[key] != nil || s.PatternProperties != nil || string(s.AdditionalProperties) != "false"
}

func (s shape) suggest(key string) string {
	return yamlfile.Suggest(key, slices.Sorted(maps.Keys(s.Properties)))
}

// checkKeys refuses a step whose input no definition of its action could accept.
func checkKeys(step *yamlfile.Node, actionType wire.ActionType, actions []*connector.Action) (err error) {
	for _, action := range actions {
		if err = shapeOf(action.InputSchema).check(step, actionType); err == nil {
			break
		}
	}
	return err
}

func (s shape) check(step *yamlfile.Node, actionType wire.ActionType) error {
	input := step.Get("input")
	if input != nil && input.Kind == yamlfile.String {
		return nil // One template gives the whole input, so its keys are not known yet.
	}
	if input != nil && input.Kind == yamlfile.Map {
		for _, item := range input.Items {
			if !s.allows(item.Key) {
				return item.Errorf("%s takes no %q; %s", actionType, item.Key, s.suggest(item.Key))
			}
		}
	}
	for _, key := range s.Required {
		if input.Get(key) == nil {
			return step.At("input").Errorf("%s needs %q in its input; add it", actionType, key)
		}
	}
	return nil
}
