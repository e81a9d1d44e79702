package terminal

import "example.com/guard/model"

// Diff lays out a handoff's record before the action, as the agent left it, and now. Values are whole, as JSON.
func Diff(fields []model.FieldDiff) *Table {
	t := NewTable("FIELD", "BEFORE", "AGENT WROTE", "NOW", "")
	for _, d := range fields {
		current, mark := Safe(string(d.Current)), Text("")
		if d.Changed {
			current, mark = colourize(red, current), colourize(red, "changed")
		}
		t.Row(d.Field, string(d.Before), string(d.Written), current, mark)
	}
	return t
}
