package connector

import (
	"strings"

	"example.com/guard/internal/wire"
)

// LastOutput comes before what a reason quotes of a server's standard error.
const LastOutput = ", and its last output was: "

// Gist says why a call failed, without what its reason may quote of a record. It is for the places that are not that record's
// own, where no erasure would find it: the log, a span, and the outage that other writes wait for.
func (s *System) Gist(o wire.Observation) string {
	if o.Receipt != nil {
		return s.Answered(o.Receipt.Status) + "."
	}
	beforeQuote := ": " // an expression's error follows
	if o.Unreachable {
		beforeQuote = LastOutput
	}
	cause, _, _ := strings.Cut(o.Reason, beforeQuote)
	return strings.TrimSuffix(cause, ".") + "."
}
