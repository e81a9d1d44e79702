package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"

	"example.com/guard/internal/server/console/explain"
	"example.com/guard/internal/server/console/form"
	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/internal/wire"
)

// funcs are what templates can call. Templates pass names and counts of several types, which count as their text.
func (c *console) funcs(l *i18n.Language) template.FuncMap {
	message := func(key string, values []any) i18n.Message {
		p := i18n.Msg(key)
		for _, value := range values {
			p.Values = append(p.Values, fmt.Sprint(value))
		}
		return p
	}
	return template.FuncMap{
		"t":        func(key string, values ...any) string { return l.Text(message(key, values)) },
		"msg":      func(key string, values ...any) i18n.Message { return message(key, values) },
		"text":     l.Text,
		"richText": l.HTML,
		"number":   l.Number,
		"english":  func() bool { return l.Tag == i18n.Languages[0].Tag },
		// name translates a state, kind or outcome. An unknown one, written by a newer replica, is shown as it is.
		"name": func(group string, value any) string {
			if key := fmt.Sprint(group, ".", value); l.Has(key) {
				return l.Text(i18n.Msg(key))
			}
			return fmt.Sprint(value)
		},
		"relativeTime":  func(t time.Time) string { return l.RelativeTime(t.Sub(c.service.Now())) },
		"iso":           func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"utc":           func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") },
		"url":           c.url,
		"asset":         func(name string) string { return c.url("/assets", name) + "?v=" + c.assets[name] },
		"headline":      explain.Headline,
		"changedPlaces": changedPlaces,
		"reason":        reasonOf,
		"itemRemarks":   explain.ItemRemarks,
		"undoRemarks":   explain.UndoRemarks,
		"plain":         form.Plain,
		"value":         valueOf,
		"members":       members,
		"indent":        indent,
		"pathNames":     func(path string) []string { return strings.SplitAfter(path, ".") },
	}
}

// value is a field of a business record as it is shown.
type value struct {
	Text string
	// Absent is set where nothing is known, Null for a field with no value, and Nested for a list or an object.
	Absent, Null, Nested bool
	// Unkept is the key of the message that stands for a value which the connector does not keep.
	Unkept string
}

// Tall reports a nested value that takes several lines.
func (v value) Tall() bool { return v.Nested && strings.Contains(v.Text, "\n") }

func valueOf(raw json.RawMessage) value {
	switch {
	case len(raw) == 0:
		return value{Absent: true}
	case isNull(raw):
		return value{Null: true}
	case string(raw) == strconv.Quote(wire.NotKept):
		return value{Unkept: "value.not_kept"}
	case string(raw) == strconv.Quote(wire.NotKeptChanged):
		return value{Unkept: "value.not_kept_changed"}
	case raw[0] == '{' || raw[0] == '[':
		return value{Text: indent(raw), Nested: true}
	}
	return value{Text: form.Plain(string(raw))}
}

// members returns an object's values by name, and nothing for other JSON.
func members(raw json.RawMessage) (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(raw, &fields)
	return fields
}

func indent(raw json.RawMessage) string {
	var text bytes.Buffer
	if json.Indent(&text, raw, "", "  ") != nil {
		return string(raw)
	}
	return text.String()
}
