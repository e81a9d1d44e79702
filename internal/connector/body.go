package connector

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/icalendar"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
	textType = "text/plain; charset=utf-8"
)

var crlf = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")

type renderBody func(expr.Values) ([]byte, error)

// body compiles the request's body, if any, and returns the Content-Type that goes with it.
func (c *compiler) body(at *yamlfile.Node, env *expr.Env, f *RequestFile, r *request, contentType string) string {
	isJSON, isForm := f.Body != nil && f.Body.Kind != yamlfile.Null, f.Form != nil && f.Form.Kind != yamlfile.Null
	c.check((!isJSON || !isForm) && (f.Text == "" || !isJSON && !isForm), at, "keep only one of body, form and text")
	switch {
	case isJSON:
		c.check(contentType == "" || strings.Contains(contentType, "json"), f.Body, "`body` is sent as JSON; for this Content-Type use `form` or `text`")
		d := c.document(f.Body, env, r)
		r.body = func(v expr.Values) ([]byte, error) { return d.Render(v) }
		return jsonType
	case isForm:
		c.check(f.Form.Kind == yamlfile.Map || strings.HasPrefix(f.Form.Text, "{{"), f.Form, "a form is a map; write it as name: value")
		d := c.document(f.Form, env, r)
		r.body = func(v expr.Values) ([]byte, error) { return renderForm(d, v) }
		return formType
	case f.Text != "":
		r.body = c.textBody(at.At("text"), env, f.Text, r, contentType)
		return textType
	default:
		return ""
	}
}

func (c *compiler) document(at *yamlfile.Node, env *expr.Env, r *request) *expr.Document {
	d, err := env.Document(at)
	if err != nil {
		c.setErr(err)
		return nil
	}
	r.document = d
	c.checkNames(at, d.Refs)
	for _, t := range d.Templates {
		r.addTemplate(at, t, true)
	}
	return d
}

func (c *compiler) textBody(at *yamlfile.Node, env *expr.Env, source string, r *request, contentType string) renderBody {
	t := c.template(at, env, source)
	r.addTemplate(at, t, true)
	escape, lines := anywhere(func(s string) string { return s }), strings.NewReplacer()
	r.textEscape = wire.EscapeNone
	switch {
	case t.Whole() != nil: // the value is the whole document
	case strings.Contains(contentType, "calendar"), strings.Contains(contentType, "vcard"):
		escape, lines, r.textEscape = anywhere(icalendar.Escape), crlf, wire.EscapeLines
	case strings.Contains(contentType, "xml"):
		escape, r.textEscape = escapeXML, wire.EscapeXML
	case strings.Contains(contentType, "html"):
		escape = anywhere(html.EscapeString)
	case strings.Contains(contentType, "json"), strings.Contains(contentType, "urlencoded"):
		c.fail(at, "values in `text` are not escaped for this Content-Type; use `body` or `form`")
	}
	return func(v expr.Values) ([]byte, error) {
		var out requestText
		for _, part := range t.Parts {
			var value string
			var err error
			if part.Expr != nil {
				if value, err = part.Expr.Text(v); err == nil && !part.Expr.Calls("raw", "ical", "xml", "to_xml") {
					value, err = escape(out, value)
				}
			}
			if err = cmp.Or(err, out.add(lines.Replace(part.Literal), value)); err != nil {
				return nil, err
			}
		}
		return out, nil
	}
}

// anywhere is for an escape that cannot fail, and does not depend on the text before the value.
func anywhere(escape func(string) string) func([]byte, string) (string, error) {
	return func(_ []byte, value string) (string, error) { return escape(value), nil }
}

func renderForm(d *expr.Document, v expr.Values) ([]byte, error) {
	raw, err := d.Render(v)
	if err != nil {
		return nil, err
	}
	value, _ := jsonvalue.Decode(raw) // an omitted form gives nil
	fields, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("the form is not a map")
	}
	out := requestText{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if err := addFormField(&out, []string{escapeValue(name)}, fields[name]); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// addFormField writes nested values with brackets, as Stripe, Rails and PHP read them. name is in escaped pieces, so
// that a long one is copied only into the form.
func addFormField(out *requestText, name []string, value any) error {
	addMember := func(key string, member any) error {
		return addFormField(out, append(name, "%5B"+escapeValue(key)+"%5D"), member)
	}
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			if err := addMember(key, v[key]); err != nil {
				return err
			}
		}
		return nil
	case []any:
		for i, item := range v {
			if err := addMember(strconv.Itoa(i), item); err != nil {
				return err
			}
		}
		return nil
	case nil:
		value = ""
	}
	separator := "&"
	if len(*out) == 0 {
		separator = ""
	}
	return cmp.Or(out.add(separator), out.add(name...), out.add("=", escapeValue(fmt.Sprint(value))))
}

// maxReplyDepth keeps a reply within what the database and the guard's own encoders will nest.
const maxReplyDepth = 200

// JSONBody returns a reply's body without its byte order mark, and whether it counts as JSON.
func JSONBody(body []byte) (json.RawMessage, bool) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	return body, jsonvalue.Valid(body) && !tooDeep(body)
}

func tooDeep(body json.RawMessage) bool {
	if bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) <= maxReplyDepth {
		return false
	}
	depth, inString := 0, false
	for i := 0; i < len(body) && depth <= maxReplyDepth; i++ {
		switch b := body[i]; {
		case b == '\\':
			i++
		case b == '"':
			inString = !inString
		case inString:
		case b == '{' || b == '[':
			depth++
		case b == '}' || b == ']':
			depth--
		}
	}
	return depth > 0
}
