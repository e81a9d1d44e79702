package connector

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// A write's request is stored without the values of its variables. It is compiled once more with a mark in place of each,
// and the marks in what that renders are cut out and noted as wire.Variable. fill.go puts the values in.

// markEdge begins and ends a mark. No escaping changes it, and since it never leaves the process, no input holds it.
var markEdge = rand.Text()

var markPattern = regexp.MustCompile(markEdge + `([a-z]*)_(\w+?)` + markEdge)

func mark(escape wire.Escape, name string) string {
	return markEdge + string(escape) + "_" + name + markEdge
}

// marked is a request with marks for its variables.
type marked struct {
	// inText has those outside {{ }}, which always arrive as they are.
	inText *request
	// inExpressions have some inside {{ }} too, the most first. One is good only if its expressions pass the marks on.
	inExpressions []*request
}

var number = regexp.MustCompile(`^-?[\d.]+$`)

// marked returns nil for a request without variables.
func (c *compiler) marked(parent *yamlfile.Node, env *expr.Env, r *request) *marked {
	if len(r.variables) == 0 || c.err != nil {
		return nil
	}
	compile := func(inExpression func(variable) bool) (_ *request, asked bool, err error) {
		n := c.system.markRequest(parent.Get("request"), r, func(v variable) bool {
			marks := inExpression(v)
			asked = asked || marks
			return marks
		})
		trial, f := compiler{root: c.root, file: c.file, system: c.system}, RequestFile{}
		trial.setErr(yamlfile.Decode(n, &f))
		compiled := trial.request(parent.With("request", n), "request", env, &f)
		compiled.variables = r.variables
		return compiled, asked, trial.err
	}
	inText, _, err := compile(func(variable) bool { return false })
	c.setErr(err)
	m := &marked{inText: inText}
	for _, choice := range []func(variable) bool{
		func(v variable) bool { return c.system.isSecret(v) || !number.MatchString(v.value) },
		func(v variable) bool {
			return c.system.isSecret(v) || len(v.value) >= ShortestSecret && !number.MatchString(v.value)
		},
		c.system.isSecret,
	} {
		if candidate, asked, err := compile(choice); asked && err == nil {
			m.inExpressions = append(m.inExpressions, candidate)
		}
	}
	return m
}

// markRequest returns a request's source with marks for its variables, except those that shape it.
func (s *System) markRequest(at *yamlfile.Node, r *request, inExpression func(variable) bool) *yamlfile.Node {
	out := at
	for key, escapes := range map[string]struct{ text, expression wire.Escape }{
		"path": {wire.EscapeURL, wire.EscapeValue}, "query": {wire.EscapeValue, wire.EscapeValue}, "headers": {wire.EscapeNone, wire.EscapeNone},
		"body": {wire.EscapeJSON, wire.EscapeJSON}, "form": {wire.EscapeValue, wire.EscapeValue}, "text": {r.textEscape, r.textEscape},
		"arguments": {wire.EscapeJSON, wire.EscapeJSON},
	} {
		n := s.substitute(at.Get(key), func(v variable) string {
			if strings.Contains(v.value, "{{") { // it is a template itself
				return v.value
			}
			return mark("", v.name)
		})
		out = out.With(key, n.Transform(func(n *yamlfile.Node) {
			var text strings.Builder
			for piece, isExpression := range expr.Pieces(n.Text) {
				s.settleMarks(&text, piece, func(v variable) wire.Escape {
					before := text.String()
					switch {
					case isExpression && inExpression(v):
						return escapes.expression
					case isExpression, key == "headers" && strings.EqualFold(n.Key, "Content-Type"):
						return ""
					case key == "path" && (before == "" || strings.Contains(v.value, "?") && !strings.Contains(before, "?")):
						return ""
					}
					return escapes.text
				})
			}
			n.Text = text.String()
		}))
	}
	return out
}

// settleMarks copies text, giving each mark its escape. One that gets none becomes its value again.
func (s *System) settleMarks(out *strings.Builder, text string, escapeOf func(variable) wire.Escape) {
	done := 0
	for _, at := range markPattern.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(text[done:at[0]])
		v := variable{name: text[at[4]:at[5]]}
		v.value, _ = s.getenv(v.name)
		if escape := escapeOf(v); escape == "" {
			out.WriteString(v.value)
		} else {
			out.WriteString(mark(escape, v.name))
		}
		done = at[1]
	}
	out.WriteString(text[done:])
}

// render returns the request as it is stored, and as it would be sent now.
func (m *marked) render(v expr.Values, id wire.WriteID) (stored, sent wire.Request, err error) {
	if stored, sent, err = m.inText.renderMarked(v, id); err != nil {
		return stored, sent, err
	}
	for _, r := range m.inExpressions {
		if better, same, err := r.renderMarked(v, id); err == nil && same.Equal(sent) {
			return better, sent, nil
		}
	}
	return stored, sent, nil
}

func (r *request) renderMarked(v expr.Values, id wire.WriteID) (stored, sent wire.Request, err error) {
	if stored, err = r.render(v); err != nil {
		return stored, sent, err
	}
	cut := func(in, text string) string {
		var out strings.Builder
		done := 0
		for _, at := range markPattern.FindAllStringSubmatchIndex(text, -1) {
			out.WriteString(text[done:at[0]])
			place := wire.Variable{Name: text[at[4]:at[5]], In: in, At: out.Len(), Escape: wire.Escape(text[at[2]:at[3]])}
			if value, _ := r.system.getenv(place.Name); !r.system.isSecret(variable{place.Name, value}) {
				place.Check = valueCheck(id, value)
			}
			stored.Variables, done = append(stored.Variables, place), at[1]
		}
		return out.String() + text[done:]
	}
	stored.Path = cut(wire.InPath, stored.Path)
	for _, name := range slices.Sorted(maps.Keys(stored.Header)) {
		stored.Header[name] = cut(name, stored.Header[name])
	}
	if stored.Body != nil {
		stored.Body = []byte(cut(wire.InBody, string(stored.Body)))
	}
	sent, err = r.system.splice(id, stored)
	return stored, sent, err
}

// bodyValues gives the values in a request's body as JSON.
type bodyValues struct {
	expr.Refs
	Render func(expr.Values) (json.RawMessage, error)
}

// comparedBody compiles a request's body without its secrets, since what is compared with a record may be stored.
func (s *System) comparedBody(at *yamlfile.Node, env *expr.Env, r *request) *bodyValues {
	if r.document != nil && !slices.ContainsFunc(r.variables, s.isSecret) {
		return &bodyValues{r.document.Refs, r.document.Render}
	}
	var body *yamlfile.Node
	for _, key := range []string{"text", "form", "body", "arguments"} {
		if !at.Get(key).IsNull() {
			body = at.Get(key)
		}
	}
	if body == nil {
		return nil
	}
	body = s.substitute(body, func(v variable) string {
		if s.isSecret(v) {
			return wire.Redacted
		}
		return v.value
	})
	// A credential is no field, even if the record has one of its name.
	d, err := env.Document(body.Transform(func(n *yamlfile.Node) {
		n.Items = slices.DeleteFunc(n.Items, func(item *yamlfile.Node) bool { return n.Kind == yamlfile.Map && item.Text == wire.Redacted })
	}))
	switch {
	case err != nil, r.document == nil && len(d.Templates) != 1: // the input is compared instead
		return nil
	case r.document == nil:
		return &bodyValues{d.Refs, d.Templates[0].Encoded}
	}
	return &bodyValues{d.Refs, d.Render}
}
