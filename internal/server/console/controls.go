package console

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"example.com/guard/internal/server/console/form"
)

// refused is the fault of a value that the service did not take.
const refused form.Fault = "refused"

// controls is the state of one form: what was typed, and what is wrong with it.
type controls struct {
	// ID keeps its controls' ids apart from those of the page's other forms.
	ID string
	// Typed is nil for a form that was not sent.
	Typed  url.Values
	Faults map[string]form.Fault
}

// control is one input.
type control struct {
	form.Field
	ID, Name, Value string
	Fault           form.Fault
}

// Named returns the control of that name.
func (c controls) Named(name string) control {
	return control{ID: c.ID + "-" + url.QueryEscape(name), Name: name, Value: c.Typed.Get(name), Fault: c.Faults[name]}
}

// For returns the control of a schema's field.
func (c controls) For(f form.Field) control {
	ctl := c.Named(f.Name())
	if ctl.Field = f; c.Typed == nil {
		ctl.Value = f.Default
	}
	return ctl
}

// missing returns a fault for each of the fields that was left blank.
func (v *visit) missing(names ...string) map[string]form.Fault {
	faults := map[string]form.Fault{}
	for _, name := range names {
		if strings.TrimSpace(v.form.Get(name)) == "" {
			faults[name] = form.Missing
		}
	}
	return faults
}

// blame marks the control that holds a refused value: the field's own, or that of a list or object around it.
func (c *controls) blame(t *trouble) {
	c.Faults = map[string]form.Fault{}
	for name := range c.Typed {
		if name == t.Field || strings.HasPrefix(t.Field, name+".") {
			c.Faults[name] = refused
		}
	}
}

// Texts returns what a person typed in words, for when there is no form to put it back into.
func (c controls) Texts() (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Typed)) {
		own := slices.Contains([]string{"reason", "reference", "text"}, name) || strings.HasPrefix(name, "input") || strings.HasPrefix(name, "evidence")
		if text := c.Typed.Get(name); own && text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
