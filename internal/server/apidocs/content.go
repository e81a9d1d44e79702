package apidocs

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

type content struct {
	Info     *openapi3.Info
	Sections []section
	Schemas  openapi3.Schemas
}

type section struct {
	*openapi3.Tag
	Operations []operation
}

type operation struct {
	*openapi3.Operation
	Method, Path string
}

var methodOrder = []string{http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete}

func read(source []byte) (content, error) {
	doc, err := openapi3.NewLoader().LoadFromData(source)
	if err != nil {
		return content{}, err
	}
	// The file's order is the one to read in, and the parser does not keep it.
	paths := slices.SortedFunc(maps.Keys(doc.Paths.Map()), func(a, b string) int {
		return bytes.Index(source, []byte(" "+a+":")) - bytes.Index(source, []byte(" "+b+":"))
	})
	c := content{Info: doc.Info, Schemas: doc.Components.Schemas}
	for _, tag := range doc.Tags {
		s := section{Tag: tag}
		for _, route := range paths {
			for _, method := range methodOrder {
				if op := doc.Paths.Value(route).GetOperation(method); op != nil && slices.Contains(op.Tags, tag.Name) {
					s.Operations = append(s.Operations, operation{op, method, route})
				}
			}
		}
		c.Sections = append(c.Sections, s)
	}
	return c, nil
}

// Curl returns a command that makes the request, with the example as its body.
func (o operation) Curl() (string, error) {
	target, lines := o.Path, []string{`-H "Authorization: Bearer $GUARD_TOKEN"`}
	joiner := "?"
	for _, ref := range o.Parameters {
		switch p, variable := ref.Value, "$"+strings.ToUpper(strings.ReplaceAll(ref.Value.Name, "-", "_")); {
		case p.In == openapi3.ParameterInPath:
			target = strings.Replace(target, "{"+p.Name+"}", variable, 1)
		case p.In == openapi3.ParameterInQuery && p.Required:
			target, joiner = target+joiner+p.Name+"="+variable, "&"
		case p.In == openapi3.ParameterInHeader && (p.Required || p.Name == "If-Match"):
			lines = append(lines, fmt.Sprintf(`-H "%s: %s"`, p.Name, variable))
		}
	}
	if o.RequestBody != nil {
		body := `"$BODY"`
		if example := o.RequestBody.Value.Content.Get("application/json").Schema.Value.Example; example != nil {
			text, err := indented(example)
			if err != nil {
				return "", err
			}
			body = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		}
		lines = append(lines, `-H "Content-Type: application/json"`, "-d "+body)
	}
	return fmt.Sprintf("curl -X %s \"$GUARD_URL%s\" \\\n  %s", o.Method, target, strings.Join(lines, " \\\n  ")), nil
}

// nameOf returns the name of the schema that a reference points at, or "" for one written in place.
func nameOf(ref *openapi3.SchemaRef) string {
	if ref.Ref == "" {
		return ""
	}
	return path.Base(ref.Ref)
}

type field struct {
	Name     string
	Required bool
	Schema   *openapi3.SchemaRef
}

// fields lists an object's properties, the required ones first.
func fields(schema *openapi3.Schema) []field {
	var all []field
	for _, name := range slices.Concat(schema.Required, slices.Sorted(maps.Keys(schema.Properties))) {
		if !slices.ContainsFunc(all, func(f field) bool { return f.Name == name }) {
			all = append(all, field{name, slices.Contains(schema.Required, name), schema.Properties[name]})
		}
	}
	return all
}

// limits words a plain value's type and bounds.
func limits(schema *openapi3.Schema) string {
	words := []string{cmp.Or(schema.Format, strings.Join(schema.Type.Slice(), " or "), "any JSON")}
	if schema.Min != nil {
		words = append(words, fmt.Sprintf("at least %g", *schema.Min))
	}
	if schema.MaxLength != nil {
		words = append(words, fmt.Sprintf("up to %d characters", *schema.MaxLength))
	}
	if schema.Nullable {
		words = append(words, "or null")
	}
	return strings.Join(words, ", ")
}
