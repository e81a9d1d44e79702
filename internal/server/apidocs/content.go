package apidocs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/guard/internal/server/openapi"
)

type content struct {
	Info     openapi.Info
	Sections []section
	Schemas  map[string]*openapi.Schema
}

type section struct {
	openapi.Tag
	Operations []operation
}

type operation struct{ *openapi.Operation }

func read(source []byte) (content, error) {
	description, err := openapi.Parse(source)
	if err != nil {
		return content{}, err
	}
	c := content{Info: description.Info, Schemas: description.Schemas}
	for _, tag := range description.Tags {
		s := section{Tag: tag}
		for _, op := range description.Operations {
			if slices.Contains(op.Tags, tag.Name) {
				s.Operations = append(s.Operations, operation{op})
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
	for _, p := range o.Parameters {
		switch variable := "$" + strings.ToUpper(strings.ReplaceAll(p.Name, "-", "_")); {
		case p.In == openapi.InPath:
			target = strings.Replace(target, "{"+p.Name+"}", variable, 1)
		case p.In == openapi.InQuery && p.Required:
			target, joiner = target+joiner+p.Name+"="+variable, "&"
		case p.In == openapi.InHeader && (p.Required || p.Name == "If-Match"):
			lines = append(lines, fmt.Sprintf(`-H "%s: %s"`, p.Name, variable))
		}
	}
	if schema := o.Body(); schema != nil {
		body := `"$BODY"`
		if schema.Example != nil {
			text, err := indented(schema.Example)
			if err != nil {
				return "", err
			}
			body = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		}
		lines = append(lines, `-H "Content-Type: application/json"`, "-d "+body)
	}
	return fmt.Sprintf("curl -X %s \"$GUARD_URL%s\" \\\n  %s", o.Method, target, strings.Join(lines, " \\\n  ")), nil
}

type field struct {
	Name     string
	Required bool
	Schema   *openapi.Schema
}

// fields lists an object's properties, the required ones first.
func fields(schema *openapi.Schema) []field {
	var all []field
	for _, name := range slices.Concat(schema.Required, slices.Sorted(maps.Keys(schema.Properties))) {
		if !slices.ContainsFunc(all, func(f field) bool { return f.Name == name }) {
			all = append(all, field{name, slices.Contains(schema.Required, name), schema.Properties[name]})
		}
	}
	return all
}

// limits describes a scalar's type and bounds.
func limits(schema *openapi.Schema) string {
	words := []string{cmp.Or(schema.Format, schema.Type, "any JSON")}
	if schema.Minimum != nil {
		words = append(words, fmt.Sprintf("at least %g", *schema.Minimum))
	}
	if schema.MaxLength != nil {
		words = append(words, fmt.Sprintf("up to %d characters", *schema.MaxLength))
	}
	if schema.Nullable {
		words = append(words, "or null")
	}
	return strings.Join(words, ", ")
}
