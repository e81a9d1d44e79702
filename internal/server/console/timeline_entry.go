package console

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/model"
)

// someActions is the outcome of a request to undo only the actions that it names.
const someActions = "some"

// timelineEntry is an event in the reader's words.
type timelineEntry struct {
	model.Event
	// Title and Result are message keys. Result is empty where the event's outcome has no words.
	Title, Result string
	Steps         []string
	Said          reason
	// Updates say how a handoff was changed, and Due is the time of its next check if that was.
	Updates []i18n.Message
	Due     time.Time
}

// terseEvents are those whose type says little without the guard's reason.
var terseEvents = []string{
	"handoff.updated", "handoff.closed", "access.denied", "task.reopened", "task.compensation_requested",
	"action.failed", "action.denied", "action.held", "action.skipped", "intent.failed", "intent.manual", "intent.incomplete",
}

// restatement is a handoff's reason to close that only repeats the event before it, in the API's words.
var restatement = regexp.MustCompile(`^The (action|intent) is now \w+\.`)

// takenOver is the reason to close a handoff whose intent another has replaced.
var takenOver = regexp.MustCompile(`^Intent ".+" has taken over\.$`)

func entryOf(e model.Event, item model.Item, l *i18n.Language, detailed bool) timelineEntry {
	entry := timelineEntry{Event: e, Title: "event." + e.Type, Said: reasonOf(e.Reason)}
	if step := stepName(item); step != "" {
		entry.Steps = []string{step}
	}
	switch {
	case !l.Has(entry.Title): // a newer replica wrote it
		entry.Title = "event.other"
	case e.Type == "intent.recorded", e.Type == "task.compensation_requested" && e.Action == "": // with an action, a saga asked
		if entry.Said = (reason{Typed: e.Reason}); e.Outcome == someActions {
			entry.Title += ".some"
		}
	case e.Type == "record.erased":
		entry.Said = reason{Typed: e.Reason}
	case e.Type == "intent.succeeded" && e.Intent == item.Intent && (item.Result == model.ResultUndone || item.Result == model.ResultAdjusted):
		entry.Title += "." + string(item.Result)
	case e.Type == "handoff.closed" && takenOver.MatchString(e.Reason):
		entry.Title, entry.Said, entry.Updates = "event.handoff.lapsed", reason{}, []i18n.Message{i18n.Msg("event.update.replaced")}
	case e.Type == "handoff.closed" && !model.Decision(e.Outcome).Valid():
		entry.Title, entry.Said.Guard = "event.handoff.lapsed", strings.TrimSpace(restatement.ReplaceAllString(e.Reason, ""))
	case isReview(e):
		entry.Title, entry.Said = "event.read.finished", reason{}
	case e.Type == "handoff.updated":
		entry.readUpdates()
	case e.Type == "action.denied" && entry.Said.Decision == model.DecisionReject:
		entry.Title = "event.action.rejected"
	}
	if key := resultKey(e, entry.Said.Decision); l.Has(key) {
		entry.Result = key
	}
	if !detailed && !slices.Contains(terseEvents, e.Type) {
		entry.Said.Guard = ""
	}
	if !detailed && entry.Said.Decision != "" && e.Type != "handoff.closed" { // which follows, with the same words
		entry.Said.Typed = ""
	}
	return entry
}

// isReview reports that the guard has only read a handoff's record.
func isReview(e model.Event) bool {
	return e.Type == "handoff.updated" && e.Reason == "The record was read."
}

func resultKey(e model.Event, decision model.Decision) string {
	switch {
	case e.Type == "handoff.closed" && model.Decision(e.Outcome).Valid():
		return "decided." + e.Outcome
	case strings.HasPrefix(e.Type, "handoff."):
		return "kind." + e.Outcome
	case decision != "":
		return "decided." + string(decision)
	case e.Type == "check.finished":
		return "check." + e.Outcome
	case e.Type == "evidence.checked":
		return "source." + e.Outcome
	case e.Outcome == "stale":
		return "event.read.stale"
	case strings.HasSuffix(e.Type, ".finished"):
		return "outcome." + e.Outcome
	}
	return ""
}

// handoffUpdate matches the summaries that package handoff logs for a person's change to a handoff.
var handoffUpdate = regexp.MustCompile(`^(?:(Claimed)\.|A (note) was added\.|(?:Moved to team (.+?)\. ?)?(?:(Released)\. ?|Assigned to (.+?)\. ?)?(?:Next check at (\S+)\.)?)$`)

func (e *timelineEntry) readUpdates() {
	m := handoffUpdate.FindStringSubmatch(e.Reason)
	if m == nil {
		return
	}
	for i, what := range []string{"claimed", "noted", "moved", "released", "assigned"} {
		if value := m[i+1]; value != "" {
			e.Updates = append(e.Updates, i18n.Msg("event.update."+what, "team", value, "person", value))
		}
	}
	e.Due, _ = time.Parse(time.RFC3339, m[6]) // zero if it has none
	e.Said = reason{}
}

// Tone returns the event's class in the style sheet: the state that it reports, if any.
func (e timelineEntry) Tone() string {
	subject, what, _ := strings.Cut(e.Type, ".")
	if subject == "task" {
		return "task-" + what
	}
	return what
}
