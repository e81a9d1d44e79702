package connector

import (
	"encoding/json"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/xmlvalue"
	"example.com/guard/internal/wire"
)

// HasRedactions reports whether the connector lists anything under `redact`.
func (s *System) HasRedactions() bool { return len(s.redact) > 0 }

// Redacts reports whether the field at the end of the path of keys is one that `redact` lists.
func (s *System) Redacts(path ...string) bool {
	return slices.ContainsFunc(s.redact, func(rule []string) bool {
		return len(path) >= len(rule) && slices.EqualFunc(path[len(path)-len(rule):], rule, namesKey)
	})
}

// namesKey also takes a name for the XML attribute that has it.
func namesKey(key, name string) bool {
	return strings.EqualFold(key, name) || strings.EqualFold(strings.TrimPrefix(key, xmlvalue.AttributePrefix), name)
}

// Redact replaces the values of the listed fields, at any depth, and all of what is not JSON. If the system lists
// any, the result is always encoded anew, because a key that is given twice could hide one.
func (s *System) Redact(raw json.RawMessage) (_ json.RawMessage, changed bool) {
	if !s.HasRedactions() || len(raw) == 0 {
		return raw, false
	}
	value, err := jsonvalue.Decode(raw)
	if err != nil {
		return jsonvalue.Must(wire.Redacted), true
	}
	if text, ok := s.redactText(value, nil); ok {
		return jsonvalue.Must(text), true
	}
	changed = s.redactIn(value, nil)
	return jsonvalue.Must(value), changed
}

func (s *System) redactIn(value any, path []string) (changed bool) {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			switch inner := append(slices.Clip(path), key); {
			case !s.Redacts(inner...):
				changed = s.redactIn(item, inner) || changed
				if text, ok := s.redactText(item, inner); ok {
					v[key], changed = text, true
				}
			case item != wire.Redacted:
				v[key], changed = wire.Redacted, true
			}
		}
	case []any:
		for i, item := range v {
			changed = s.redactIn(item, path) || changed
			if text, ok := s.redactText(item, path); ok {
				v[i], changed = text, true
			}
		}
	}
	return changed
}

// redactText redacts a text that is itself a JSON object or list, as MCP servers wrap it. Any other text stays as it is,
// and so does all of another system's, whose released files did not have it redacted.
func (s *System) redactText(value any, path []string) (_ string, changed bool) {
	inner, ok := s.embedded(value)
	if !ok || !s.redactIn(inner, path) {
		return "", false
	}
	return string(jsonvalue.Must(inner)), true
}

func (s *System) embedded(value any) (inner any, ok bool) {
	text, _ := value.(string)
	if text = strings.TrimLeft(text, "\ufeff \t\r\n"); s.MCP == nil || !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil, false
	}
	inner, err := jsonvalue.Decode([]byte(text))
	return inner, err == nil
}
