package expr

import (
	"encoding/json"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
)

// Document is a JSON value whose strings are templates. A string that is one {{ }} keeps its value's type,
// and is left out of its object or list when that value is an optional that is not there.
type Document struct {
	Refs
	// Templates are all of its strings, for checks at load.
	Templates []*Template

	constant []byte
	template *Template
	brackets string
	key      []byte
	items    []*Document
}

// Document compiles a YAML value. Its errors give the file and line.
func (env *Env) Document(n *yamlfile.Node) (*Document, error) {
	d := &Document{brackets: "[]"}
	switch n.Kind {
	case yamlfile.Null, yamlfile.Bool, yamlfile.Number:
		return &Document{constant: n.JSON()}, nil
	case yamlfile.String:
		t, err := env.Template(n.Text)
		if err != nil {
			return nil, n.Errorf("%v", err)
		}
		return &Document{Refs: t.Refs, Templates: []*Template{t}, template: t}, nil
	case yamlfile.Map:
		d.brackets = "{}"
	case yamlfile.List:
	}
	for _, child := range n.Items {
		if strings.Contains(child.Key, "{{") {
			return nil, child.Errorf("a key cannot be a template; build the whole map in one, as in \"{{ {input.field: input.value} }}\"")
		}
		item, err := env.Document(child)
		if err != nil {
			return nil, err
		}
		if n.Kind == yamlfile.Map {
			item.key = append(jsonvalue.Must(child.Key), ':')
		}
		d.items, d.Refs, d.Templates = append(d.items, item), append(d.Refs, item.Refs...), append(d.Templates, item.Templates...)
	}
	return d, nil
}

// Render returns the JSON, or nothing if the whole document is omitted.
func (d *Document) Render(values Values) (json.RawMessage, error) {
	out, _, err := d.append(nil, values)
	return out, err
}

func (d *Document) append(out []byte, values Values) (_ []byte, omitted bool, err error) {
	switch {
	case d.constant != nil:
		return append(out, d.constant...), false, nil
	case d.template != nil:
		return d.template.appendJSON(out, values)
	}
	out = append(out, d.brackets[0])
	for _, item := range d.items {
		mark := len(out)
		if out, omitted, err = item.append(append(appendComma(out), item.key...), values); err != nil {
			return nil, false, err
		}
		if omitted {
			out = out[:mark]
		}
	}
	return append(out, d.brackets[1]), false, nil
}

func (t *Template) appendJSON(out []byte, values Values) (_ []byte, omitted bool, err error) {
	whole := t.Whole()
	if whole == nil {
		s, err := t.Text(values)
		if err == nil {
			out, err = appendString(out, s)
		}
		return out, false, err
	}
	v, err := whole.Eval(values)
	if err != nil || v.Omitted() {
		return out, err == nil, err
	}
	if out, err = appendJSON(out, v.val); err != nil {
		return nil, false, whole.failed(err)
	}
	return out, false, nil
}
