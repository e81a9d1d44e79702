package console

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"example.com/guard/internal/server/console/form"
)

// refused marks a value that the service did not accept.
const refused form.FieldError = "refused"

// controls is the state of one form: what was typed, and what is wrong with it.
type controls struct {
	// ID prefixes its controls' ids, so that they are unique among the page's forms.
	ID string
	// Typed is nil for a form that was not sent.
	Typed       url.Values
	FieldErrors map[string]form.FieldError
}

// control is one input.
type control struct {
	form.Field
	ID, Name, Value string
	FieldError      form.FieldError
}

// Named returns the control of that name.
func (c controls) Named(name string) control {
	return control{ID: c.ID + "-" + url.QueryEscape(name), Name: name, Value: c.Typed.Get(name), FieldError: c.FieldErrors[name]}
}

// For returns the control of a schema's field.
func (c controls) For(f form.Field) control {
	ctl := c.Named(f.Name())
	if ctl.Field = f; c.Typed == nil {
		ctl.Value = f.Default
	}
	return ctl
}

// missing returns an error for each of the fields that was left blank.
func (req *pageRequest) missing(names ...string) map[string]form.FieldError {
	fieldErrors := map[string]form.FieldError{}
	for _, name := range names {
		if strings.TrimSpace(req.form.Get(name)) == "" {
			fieldErrors[name] = form.Missing
		}
	}
	return fieldErrors
}

// markInvalid marks the control that holds a refused value: the field's own, or that of a list or object around it.
func (c *controls) markInvalid(t *errorView) {
	c.FieldErrors = map[string]form.FieldError{}
	for name := range c.Typed {
		if name == t.Field || strings.HasPrefix(t.Field, name+".") {
			c.FieldErrors[name] = refused
		}
	}
}

// Texts returns the free text that a person typed, for when there is no form to put it back into.
func (c controls) Texts() (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Typed)) {
		own := slices.Contains([]string{"reason", "reference", "text"}, name) || strings.HasPrefix(name, "input") || strings.HasPrefix(name, "evidence")
		if text := c.Typed.Get(name); own && text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}
