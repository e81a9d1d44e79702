package store

import (
	"testing"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
)

// The tests in migrations open a whole database in format 1. These are the rows that it lacks.
func TestFormat1WritesAreConverted(t *testing.T) {
	for document, converted := range map[string]func(task.Write) bool{
		`{"state":"pending","step":"start","turn":7,"tries":2,"refreshed":true,"action":{"name":"s","wanted":{"text":"v1"},"versions_repeat":true}}`: func(w task.Write) bool {
			return w.Phase == phase.Scheduled && w.FencingToken == 7 && w.Budget == task.Budget{Tries: 2, CredentialRefreshes: 1} &&
				w.Action.Step == "s" && w.Action.ExpectedVersion.Text == "v1" && w.Action.VersionsRepeat
		},
		`{"state":"unknown","step":"awaiting","unaccounted":true,"attempts":[{},{}],"intent":{"guarantee":"coarse","accepted_risk":"rare"}}`: func(w task.Write) bool {
			return w.Phase == phase.Resending && w.Contract.Guarantee == connector.GuaranteeCoarse && w.Contract.AcceptedRisk == "rare" && w.Contract.Conditional
		},
		`{"state":"unknown","unaccounted":true,"watch_from":"2030-01-01T00:00:00Z","watch_until":"2030-01-04T00:00:00Z","action":{}}`: func(w task.Write) bool {
			return w.Phase == phase.Unresolved && w.Due.IsZero()
		},
		`{"state":"failed","step":"lookup","due":"2030-01-04T00:10:00Z","unaccounted":true,"watch_from":"2030-01-01T00:00:00Z","watch_until":"2030-01-04T00:00:00Z","action":{}}`: func(w task.Write) bool {
			return w.Phase == phase.AssumedNotApplied && w.WatchUntil.Equal(time.Date(2030, 1, 4, 0, 10, 0, 0, time.UTC))
		},
	} {
		var w task.Write
		if err := decodeAs(taskFormat, []byte(document), &w, decodeWriteFormat1); err != nil || !converted(w) {
			t.Errorf("%s became %+v; %v", document, w, err)
		}
	}
}

func TestADocumentThatNoReleaseWroteIsAnError(t *testing.T) {
	for _, document := range []string{`{"state":"conflict","step":"sending"}`, `{}`, `[0,{}]`, `["2",{}]`, `[]`} {
		if err := decodeAs(taskFormat, []byte(document), &task.Write{}, decodeWriteFormat1); err == nil {
			t.Errorf("%s was read", document)
		}
	}
}
