package evidence

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/delivery"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Report is what an agent or an owner says about a write.
type Report struct {
	Object        wire.ObjectID   `json:"object,omitempty"`
	Version       string          `json:"version,omitempty"`
	Written       wire.Fields     `json:"written,omitempty"`
	Before        wire.Fields     `json:"before,omitempty"`
	BeforeVersion string          `json:"before_version,omitempty"`
	Receipt       json.RawMessage `json:"receipt,omitempty"`
	NotSent       bool            `json:"not_sent,omitempty"`
}

func (r *Report) evidence(v task.View, def *connector.Action, action *task.Write, source task.Source) task.Evidence {
	e := task.Evidence{Object: cmp.Or(r.Object, action.Object), Version: wire.Version{Text: r.Version}, Source: source}
	if e.Version.IsZero() {
		e.NoVersion = "No version was given for it."
	}
	vars := delivery.Vars(v, action)
	vars.Object = e.Object
	quotes := def.System.Quotes(v.Env.Keys, vars, jsonvalue.Must(r.Written), jsonvalue.Must(r.Before), r.Receipt)
	e.Written = quotes.Fields(redactFields(def, r.Written))
	if r.Before != nil || r.BeforeVersion != "" {
		e.Before = quotes.Fields(redactFields(def, r.Before))
		e.BeforeVersion, e.BeforeSource = wire.Version{Text: r.BeforeVersion}, source
	}
	if len(r.Receipt) > 0 {
		body, _ := def.System.Redact(r.Receipt)
		e.Receipt = &wire.Receipt{Body: quotes.Record.JSON(body)}
	}
	lens := delivery.LensOf(v, action)
	lens.Object = e.Object
	kept := lens.Observation(wire.Observation{Version: e.Version, Fields: e.Written, Receipt: e.Receipt})
	e.Written, e.Before, e.Receipt = kept.Fields, lens.For("").Fields(e.Before), kept.Receipt
	return e
}

func redactFields(def *connector.Action, fields wire.Fields) wire.Fields {
	raw, changed := def.System.Redact(jsonvalue.Must(fields))
	if !changed {
		return fields
	}
	var redacted wire.Fields
	_ = json.Unmarshal(raw, &redacted) // an object stays an object
	return redacted
}

// checkReport refuses evidence that could not describe this action's write.
func checkReport(v task.View, def *connector.Action, action *task.Write, r *Report) error {
	switch {
	case strings.ContainsFunc(string(r.Object), unicode.IsControl):
		return refusal.Field("evidence.object", "The object's id holds a control character.")
	case r.Version != "" && !oneVersion(r.Version):
		return refusal.Field("evidence.version", "%q is not one version of a record.", r.Version).Try("Send the version that the system answered with, byte for byte.")
	case r.Object == "" && action.Object == "" && (r.Version != "" || def.Object != nil):
		return refusal.Field("evidence.object", "The evidence names no object.").Try("Send the id that the system answered with.")
	case r.Object != "" && action.Object != "" && r.Object != action.Object:
		return refusal.Field("evidence.object", "The action updates %q, but the evidence is about %q.", action.Object, r.Object)
	case slices.Contains(v.Env.TakenClaims, claimOf(action, r.evidence(v, def, action, task.Reported))):
		return refusal.New(refusal.Conflict, "write_claimed", "Another action already accounts for this object at this version.").
			In("evidence").Try("Report each write once, under one key.")
	}
	return nil
}

// oneVersion rules out what a system would read as "any version" or as a list of them.
func oneVersion(v string) bool {
	trimmed := strings.TrimSpace(v)
	return trimmed != "" && trimmed != "*" && !strings.ContainsFunc(v, unicode.IsControl) && strings.Count(v, `"`) <= 2
}

// accept stores an agent's evidence, and has the system asked whether it is true.
func accept(tx *task.Tx, def *connector.Action, action *task.Write, r *Report) {
	e := described(tx.View, action, r.evidence(tx.View, def, action, task.Reported))
	tx.SetEvidence(action, e, claimOf(action, e))
	delivery.Report(tx, action)
}

// Put takes an announcing agent's account of how its write went.
func Put(tx *task.Tx, action *task.Write, r *Report) error {
	def, defined := tx.Env.Connectors.Action(tx.Task.Tenant, action.Type)
	switch {
	case !tx.May(access.Act, action.System):
		return refusal.NoPermission(access.Act, action.System)
	case !tx.MayAct(action.Type):
		return refusal.NoPermission(access.Act, action.Type)
	case action.Action.Mode == task.Execute:
		return refusal.New(refusal.Conflict, "not_announced", "The guard executed action %q itself, so it takes no evidence.", action.ID)
	case r.NotSent && (r.Object != "" || r.Version != "" || r.Written != nil):
		return refusal.Field("not_sent", "A write that was never sent has no evidence.").Try("Send `not_sent` alone.")
	case action.Evidence != nil:
		return checkRepeat(tx.View, action, r)
	case r.NotSent:
		if action.State().Live() {
			tx.MarkActive()
			delivery.NotSent(tx, action)
		}
		return nil
	case action.Erased():
		return refusal.New(refusal.Conflict, "erased", "The record of action %q was erased from the guard, so it takes no evidence.", action.ID).
			Try("If the write was made after all, report it as a new action.")
	case !defined:
		return refusal.TypeGone(action.Type)
	}
	if err := checkReport(tx.View, def, action, r); err != nil {
		return err
	}
	tx.MarkActive()
	accept(tx, def, action, r)
	return nil
}

// checkRepeat lets a repeat pass and refuses a change.
func checkRepeat(v task.View, action *task.Write, r *Report) error {
	e := action.Evidence
	if !r.NotSent && (r.Object == "" || r.Object == e.Object) && (r.Version == "" || e.Version.IsZero() || e.Version.Names(r.Version)) && agrees(delivery.LensOf(v, action).For("").Fields(r.Written), e) {
		return nil
	}
	return refusal.New(refusal.Conflict, "evidence_exists", "Action %q already has other evidence, and evidence never changes.", action.ID).
		Try("Read the action. Report a further write as a new action.")
}

// agrees compares a report with an earlier report. The system's own values replace a report's, so they may differ.
func agrees(written wire.Fields, e *task.Evidence) bool {
	for name, value := range written {
		if stored, ok := e.Whole().Written[name]; ok && e.Source == task.Reported && !jsonvalue.Equal(stored, value) && !bytes.Contains(stored, []byte(wire.Redacted)) {
			return false
		}
	}
	return true
}
