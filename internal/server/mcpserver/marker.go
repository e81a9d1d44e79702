package mcpserver

import (
	"bytes"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/wire"
)

// A model that edits what it has read would write the placeholder back, over the value that it stands for.

// checkNoMarker refuses an input that holds the placeholder, if it may go to a system that hides values.
func checkNoMarker(in input, systems ...*connector.System) error {
	if !bytes.Contains(in, []byte(wire.Redacted)) || !slices.ContainsFunc(systems, (*connector.System).MayHide) {
		return nil
	}
	return refusal.Field("input", "`input` holds %s, which stands for a value that is hidden from you. Writing it would destroy that value.", wire.Redacted).
		Try("Nothing was written. Leave that field out, or use a tool that changes only the part that you mean. If there is none, tell the user; do not drop or guess the hidden value.")
}

// markerWarning is what a read's advice adds about the values that it shows.
func markerWarning(shown ...any) string {
	if !bytes.Contains(jsonvalue.Must(shown), []byte(wire.Redacted)) {
		return ""
	}
	return " " + wire.Redacted + " stands for a value that is hidden from you: never write back a field or text that holds it."
}
