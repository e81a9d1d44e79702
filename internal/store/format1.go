package store

import (
	"encoding/json"
	"fmt"
	"strings"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// Format 1 stored a write's phase as a state, a step and flags, and a cause as its text alone. Such a row is
// converted as it is read, and stored in the current format when it next changes. Headers and handoffs need nothing.

// writeFormat1 has the keys that format 2 dropped or changed. They hide those of the embedded types.
type writeFormat1 struct {
	task.Write
	State       task.State `json:"state"`
	Step        string     `json:"step"`
	Turn        int        `json:"turn"`
	Refreshed   bool       `json:"refreshed"`
	Unaccounted bool       `json:"unaccounted"`
	Escalation  string     `json:"escalation"`

	Action *struct {
		task.Action
		Name      string       `json:"name"`
		Wanted    wire.Version `json:"wanted"`
		Pinned    bool         `json:"pinned"`
		Verifying bool         `json:"verifying"`
		Unfit     bool         `json:"unfit"`
	} `json:"action"`

	Intent *struct {
		task.Intent
		Refused      bool                `json:"refused"`
		Aside        bool                `json:"aside"`
		Guarantee    connector.Guarantee `json:"guarantee"`
		AcceptedRisk string              `json:"accepted_risk"`
		Restores     bool                `json:"restores"`
		OwnerOnly    bool                `json:"owner_only"`
		Left         wire.Version        `json:"left"`
	} `json:"intent"`
}

func decodeWriteFormat1(object []byte, into *task.Write) error {
	var old writeFormat1
	if err := json.Unmarshal(object, &old); err != nil {
		return err
	}
	w := old.Write
	var known bool
	if w.Phase, known = old.phase(); !known {
		return fmt.Errorf("write %q has state %q and step %q, which no release stored together", w.ID, old.State, old.Step)
	}
	w.FencingToken, w.Escalation = int64(old.Turn), causeFormat1(old.Escalation)
	if old.Refreshed {
		w.CredentialRefreshes = 1
	}
	if !w.WatchUntil.IsZero() && w.Due.After(w.WatchUntil) {
		w.WatchUntil = w.Due // format 1 scheduled the last slow lookup past the end of the watch
	}
	if a := old.Action; a != nil {
		a.Step, a.ExpectedVersion = a.Name, a.Wanted
		w.Action, w.Contract.Conditional = &a.Action, a.Pinned
	}
	if i := old.Intent; i != nil {
		switch i.VersionAfterUndo = i.Left; {
		case i.Aside:
			i.Admission = task.AuditOnly
		case i.Refused:
			i.Admission = task.Refused
		}
		w.Intent, w.Contract = &i.Intent, connector.Contract{
			Conditional: i.Guarantee.Versioned(), Guarantee: i.Guarantee, AcceptedRisk: i.AcceptedRisk, Restores: i.Restores, OwnerOnly: i.OwnerOnly,
		}
	}
	*into = w
	return nil
}

var phasesFormat1 = map[[2]string]phase.Phase{
	{"pending", ""}: phase.Waiting, {"pending", "start"}: phase.Scheduled, {"pending", "reading"}: phase.Reading,
	{"pending", "sending"}: phase.Sending, {"pending", "awaiting"}: phase.Sending,
	{"unknown", "lookup"}: phase.LookupScheduled, {"unknown", "looking"}: phase.LookingUp,
	{"unknown", "sending"}: phase.Resending, {"unknown", "awaiting"}: phase.Resending,
	{"succeeded", ""}: phase.Succeeded, {"conflict", ""}: phase.Conflict, {"denied", ""}: phase.Denied,
	{"failed", ""}: phase.Failed, {"manual", ""}: phase.Manual, {"skipped", ""}: phase.Skipped,
}

func (old *writeFormat1) phase() (_ phase.Phase, known bool) {
	switch {
	case old.Action != nil && old.Action.Verifying:
		return phase.Verifying, true
	case old.Action != nil && old.Action.Unfit:
		return phase.Invalid, true
	case old.State == task.Pending && old.Step == "awaiting" && len(old.Attempts) == 0:
		return phase.Announced, true
	case old.State == task.Unknown && !old.WatchFrom.IsZero():
		return phase.Unresolved, true
	case old.State == task.Succeeded && old.Unaccounted:
		return phase.AssumedApplied, true
	case old.State == task.Failed && old.Unaccounted:
		return phase.AssumedNotApplied, true
	}
	p, known := phasesFormat1[[2]string{string(old.State), old.Step}]
	return p, known
}

func decodeEvidenceFormat1(object []byte, into *task.Evidence) error {
	var old struct {
		task.Evidence
		Doubt string `json:"doubt"`
	}
	err := json.Unmarshal(object, &old)
	*into = old.Evidence
	into.Doubt = causeFormat1(old.Doubt)
	return err
}

// causeFormat1 recovers the one code that rules test. It comes from the text and not from the write's `mistaken`
// flag, because the write may be stored in a later format while its evidence never is again.
func causeFormat1(text string) *task.Cause {
	switch {
	case text == "":
		return nil
	case strings.HasPrefix(text, "An owner said that it wrote "), strings.HasPrefix(text, "The agent reported object "):
		return &task.Cause{Code: task.WrongObject, Text: text}
	default:
		return &task.Cause{Code: task.Unspecified, Text: text}
	}
}
