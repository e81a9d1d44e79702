package connector

import (
	"fmt"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/record"
)

// Tolerance is a compensation's `tolerate`: the changes that need not stop it. The action's own fields are never among them.
type Tolerance struct {
	Fields record.Names
	// Others stands for every field that the action did not write.
	Others bool
	Why    string
}

// Covers reports whether the rule names the field. It may be called on nil.
func (t *Tolerance) Covers(field string) bool {
	return t != nil && (t.Others || t.Fields.Covers(field))
}

// String gives the rule in words.
func (t *Tolerance) String() string {
	what := "changes to " + strings.Join(t.Fields, ", ")
	if t.Others {
		what = "changes to fields that the action did not write"
	} else if len(t.Fields) == 0 {
		what = "a version that moved with no field changed"
	}
	return fmt.Sprintf("It tolerates %s: %s.", what, strings.TrimRight(t.Why, "."))
}

func (c *compiler) tolerance(at *yamlfile.Node, f *TolerateFile, u *Compensation) *Tolerance {
	if f == nil {
		return nil
	}
	t := &Tolerance{Why: strings.TrimSpace(f.Why), Others: f.Fields != nil && f.Fields.Text == "others"}
	c.need(t.Why != "", at, "why", "say why these changes are harmless")
	c.check(u.Guarantee.Versioned() && u.Object.HasVersion() && !u.action.Deletes, at,
		"`tolerate` pins the undo to the version of a read; it needs a record that still exists, an object with a `version`, and a guarantee of version, content or coarse")
	switch {
	case t.Others:
		c.check(u.action.IsUpdate(), at.At("fields"), "undoing a create would destroy edits to other fields; list the fields that do not matter")
	case f.Fields == nil || f.Fields.Kind != yamlfile.List:
		c.fail(at.At("fields"), "give a list of fields, which may be empty, or the word others")
	default:
		c.setErr(yamlfile.Decode(f.Fields, &t.Fields))
	}
	for _, field := range t.Fields {
		c.check(!record.Names(u.action.Scope).Overlaps(field), at.At("fields"), "%s is in the action's scope, and its own fields can never be tolerated; remove it", field)
	}
	return t
}
