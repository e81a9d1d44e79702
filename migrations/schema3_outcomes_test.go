package migrations_test

import "example.com/guard/model"

// outcome is what must become of a task of schema 3.
type outcome struct {
	// byItself is its progress once the guard has done all that needs no person.
	byItself string
	// end is its state once an owner has concluded it.
	end model.TaskState
	// history is the inventory's effects on each of its records, from before the dump too. A number is the quantity
	// that a write left, so a second effect, or a write after a person's edit, shows here.
	history string
}

const (
	completed   = model.TaskStateCompleted
	compensated = model.TaskStateCompensated
	resolved    = model.TaskStateResolved
)

const deadLetterTask = "dead-letter-55b4fda5f816c976249fcb844c5757df"

var outcomes = map[string]outcome{
	"action-retry":             {"open standing", compensated, "2 cancel"},
	"action-sending-applied":   {"open standing", compensated, "2 cancel"},
	"action-sending-unsent":    {"open standing", compensated, "2 cancel"},
	"action-denied":            {"open not_written", compensated, ""},
	"action-failed":            {"open not_written", compensated, ""},
	"action-lookup":            {"open standing", compensated, "2 cancel"},
	"action-job":               {"partial unknown(unknown)", compensated, ""},
	"action-looking":           {"open standing", compensated, "2 cancel"},
	"action-resending":         {"open standing", compensated, "2 cancel"},
	"action-stuck-applied":     {"open standing", compensated, "2 cancel"},
	"action-stuck-unsent":      {"partial unknown(unknown)", compensated, "2 cancel"},
	"action-stuck-looking":     {"open standing", compensated, "2 cancel"},
	"action-confirmed":         {"open standing", compensated, "2 cancel"},
	"action-confirmed-looking": {"open standing", compensated, "2 cancel"},
	"action-confirmed-refused": {"partial attention?(conflict)", resolved, ""},
	"action-ruled-out":         {"open not_written", compensated, ""},
	"action-ruled-out-wrongly": {"partial attention(manual)", resolved, "2"},
	"action-ruled-out-looking": {"open not_written", compensated, ""},
	"action-contradicted":      {"partial attention(manual)", resolved, "2"},
	"action-kept":              {"resolved kept", resolved, "2"},
	"action-reviewed":          {"compensated undone", compensated, "2 cancel"},

	"intent-retry":             {"compensated undone", compensated, "2 cancel"},
	"intent-sending-applied":   {"compensated undone", compensated, "2 cancel"},
	"intent-sending-unsent":    {"compensated undone", compensated, "2 cancel"},
	"intent-denied":            {"partial attention(denied)", compensated, "2 cancel"},
	"intent-failed":            {"partial attention(failed)", compensated, "2 cancel"},
	"intent-lookup":            {"compensated undone", compensated, "2 cancel"},
	"intent-job":               {"partial unknown(unknown)", resolved, "2"},
	"intent-looking":           {"compensated undone", compensated, "2 cancel"},
	"intent-resending":         {"compensated undone", compensated, "2 cancel"},
	"intent-stuck-applied":     {"compensated undone", compensated, "2 cancel"},
	"intent-stuck-unsent":      {"partial unknown(unknown)", compensated, "2 cancel"},
	"intent-stuck-looking":     {"compensated undone", compensated, "2 cancel"},
	"intent-confirmed":         {"compensated undone", compensated, "2 cancel"},
	"intent-confirmed-looking": {"compensated undone", compensated, "2 cancel"},
	"intent-confirmed-refused": {"partial attention(manual)", resolved, "2"},
	"intent-ruled-out":         {"partial attention(failed)", compensated, "2 cancel"},
	"intent-ruled-out-wrongly": {"partial attention(manual)", compensated, "2 cancel"},
	"intent-ruled-out-looking": {"partial attention(failed)", compensated, "2 cancel"},
	"intent-contradicted":      {"partial attention(manual)", compensated, "2 cancel"},

	"update-reading":   {"open standing standing", compensated, "2 4 2 cancel"},
	"update-applied":   {"open standing standing", compensated, "2 4 2 cancel"},
	"update-unsent":    {"open standing standing", compensated, "2 4 2 cancel"},
	"update-overtaken": {"open standing not_written", resolved, "2 edit"},
	"update-conflict":  {"open standing not_written", compensated, "2 cancel"},
	"update-manual":    {"partial standing attention(manual)", resolved, "2 cancel"},
	"redacted":         {"open standing standing", compensated, "2 4 2 cancel"},
	"redacted-unsent":  {"partial standing unknown(unknown)", compensated, "2 cancel"},
	"redacted-retry":   {"open standing not_written", compensated, "2 cancel"},
	"notice-stuck":     {"partial unknown(unknown)", resolved, "notice"},
	"nats-awaiting":    {"open standing", resolved, ""},
	deadLetterTask:     {"partial", resolved, ""},

	"announced-written":   {"open standing", compensated, "2 cancel"},
	"announced-unwritten": {"partial unknown(unknown)", compensated, ""},
	"not-sent":            {"open not_written", compensated, ""},
	"not-sent-wrongly":    {"partial attention(manual)", resolved, "2"},
	"verified":            {"open standing", compensated, "2 cancel"},
	"reported":            {"open standing?", resolved, "2"},
	"verifying-looking":   {"open standing", compensated, "2 cancel"},
	"verifying-lookup":    {"compensated undone", compensated, "2 cancel"},
	"doubt-object":        {"open standing?", resolved, "2, 2"},
	"doubt-version":       {"open standing?", resolved, "2 edit"},
	"doubt-foreign":       {"open standing?", resolved, "2"},
	"doubt-refused":       {"open standing?", resolved, "2"},
	"doubt-claimed":       {"open standing standing?", resolved, "2"},
	"doubt-other-record":  {"open standing standing", resolved, "2 cancel"},
	"unpinned":            {"open standing standing", resolved, "2 4"},
	"mistaken":            {"partial attention?(manual)", resolved, "2, 2 cancel"},
	"mistaken-later":      {"partial attention?(manual)", resolved, "2, 2 cancel"},
	"covered-edit":        {"partial attention?(manual)", compensated, "2 edit cancel"},

	"open":               {"open standing standing standing", compensated, "2 4 2 cancel, 5 cancel"},
	"completed":          {"completed standing", completed, "2"},
	"compensated":        {"compensated undone undone", compensated, "2 4 2 cancel"},
	"chain-half-undone":  {"open standing undone", compensated, "2 4 2 cancel"},
	"chain-reading":      {"compensated undone undone", compensated, "2 4 2 cancel"},
	"waiting":            {"compensated undone undone", compensated, "2 cancel, 2 cancel"},
	"waiting-for-action": {"compensated undone", compensated, "2 cancel"},
	"undo-overtaken":     {"partial attention(conflict)", resolved, "2 edit"},
	"skipped":            {"compensated not_written", compensated, ""},
	"irreversible":       {"partial attention(manual)", resolved, "notice"},
	"handoff-reading":    {"partial attention(failed)", compensated, "2 cancel"},

	"claimed":          {"partial attention(conflict)", compensated, "2 edit cancel"},
	"kept":             {"resolved kept", resolved, "2 edit"},
	"kept-watched":     {"resolved kept", resolved, "2"},
	"paused":           {"partial paused attention(conflict)", resolved, "2 cancel, 2 edit"},
	"kept-rest":        {"resolved kept kept", resolved, "2, 2 edit"},
	"handled-outside":  {"resolved undone handled_outside", resolved, "2 cancel, 2 edit"},
	"adjusted":         {"resolved adjusted", resolved, "2 edit 1"},
	"reviewed-sending": {"compensated undone undone", compensated, "2 cancel, 2 edit cancel"},
	"idle":             {"partial standing", compensated, "2 cancel"},
	"idle-kept":        {"resolved kept", resolved, "2"},
	"refused":          {"partial attention(denied)", resolved, "2"},
	"aside":            {"partial attention(conflict)", resolved, "2 edit"},
	"suspended":        {"partial attention(denied)", resolved, "2"},
	"batch-finished":   {"compensated undone", compensated, "2 cancel"},
	"batch-unstarted":  {"compensated undone", compensated, "2 cancel"},

	"saga-completed":       {"completed standing standing", completed, "5, 7"},
	"saga-first-applied":   {"completed standing standing", completed, "5 7"},
	"saga-second-unsent":   {"completed standing standing", completed, "5, 7"},
	"saga-alternative":     {"completed not_written standing standing", completed, "6 7"},
	"saga-own-limits":      {"completed standing standing", completed, "5 7"},
	"saga-compensating":    {"compensated undone not_written", compensated, "5 cancel"},
	"saga-unfit":           {"partial standing attention(failed)", compensated, "5 cancel"},
	"saga-stopped":         {"partial standing attention(failed)", completed, "5, 7"},
	"saga-kept":            {"resolved kept not_written", resolved, "5"},
	"saga-handled-outside": {"completed handled_outside standing", completed, "7"},
	"saga-owner-undoing":   {"compensated undone not_written", compensated, "5 cancel"},
}
