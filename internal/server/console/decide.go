package console

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/console/explain"
	"example.com/guard/internal/server/console/form"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

// resultWait is how long a page waits for the work that a form starts. Past it, the next page follows the work.
const resultWait = 5 * time.Second

func (v *visit) call() service.Call {
	return service.Call{Caller: v.caller(), Key: v.form.Get("key"), Wait: resultWait}
}

// workOnHandoff carries out any of the handoff page's forms. If that fails, the page comes back with what was typed.
func (v *visit) workOnHandoff() (err error) {
	id, do := v.id(), v.form.Get("do")
	failed := attempt{controls: controls{ID: do, Typed: v.form}}
	switch do {
	case "decide":
		failed.Faults, err = v.decide(id)
	case "claim":
		_, err = v.service.ClaimHandoff(v.ctx(), v.caller(), id)
	case "refresh":
		_, err = v.service.RefreshHandoff(v.ctx(), v.caller(), id)
	case "note":
		_, err = v.service.AddNote(v.ctx(), v.caller(), id, v.form.Get("text"))
	case "release":
		_, err = v.service.UpdateHandoff(v.ctx(), v.caller(), id, v.form.Get("etag"), model.HandoffUpdate{Assignee: new("")})
	case "assign":
		_, err = v.service.UpdateHandoff(v.ctx(), v.caller(), id, v.form.Get("etag"), v.assignment())
	default:
		return refusal.New(refusal.Malformed, "malformed_form", "The form names nothing to do.")
	}
	if err == nil {
		return v.redirect(v.path() + "?done=" + do)
	}
	if failed.Trouble = v.trouble(err); failed.Faults == nil {
		failed.blame(failed.Trouble)
	}
	return v.handoffAgain(failed)
}

// assignment returns what the form changes. Moving a handoff releases it, unless the form names somebody new.
func (v *visit) assignment() model.HandoffUpdate {
	update := model.HandoffUpdate{Owner: strings.TrimSpace(v.form.Get("owner"))}
	if assignee := strings.TrimSpace(v.form.Get("assignee")); assignee != v.form.Get("holder") {
		update.Assignee = &assignee
	}
	if hours, err := strconv.ParseUint(v.form.Get("hours"), 10, 16); err == nil {
		update.NextCheckAt = v.service.Now().Add(time.Duration(hours) * time.Hour)
	}
	return update
}

func (v *visit) decide(id string) (map[string]form.Fault, error) {
	h, err := v.reread(id, v.form.Get("etag"))
	if err != nil {
		return nil, err
	}
	options := explain.Options(h, false) // only their forms matter here
	i := slices.IndexFunc(options, func(o explain.Option) bool { return o.ID == v.form.Get("option") })
	switch r := h.Resolution; {
	case r != nil && r.By == string(v.person.Subject) && r.Reason == v.form.Get("reason") && strings.HasPrefix(v.form.Get("option"), string(r.Decision)):
		return nil, nil // the form was sent twice
	case h.State == model.HandoffStateClosed:
		return nil, refusal.New(refusal.Conflict, "handoff_closed", "The handoff is closed.")
	case i < 0:
		return nil, refusal.New(refusal.Forbidden, "not_offered", "That decision is not open to you.")
	}
	request, faults := v.resolution(options[i])
	if len(faults) > 0 {
		return faults, incomplete()
	}
	_, err = v.service.ResolveHandoff(v.ctx(), v.call(), id, h.Etag, request)
	if r := refusal.As(err); r != nil && r.Field == "reviewed_version" {
		err = refusal.New(refusal.Conflict, "unreviewed", "The record has not been read.")
	}
	return nil, err
}

func incomplete() error {
	return refusal.New(refusal.Invalid, "incomplete", "The form is not complete.")
}

// resolution reads the option's form. The reviewed version is the one that the page showed, never a fresh one.
func (v *visit) resolution(o explain.Option) (model.ResolutionRequest, map[string]form.Fault) {
	r := model.ResolutionRequest{Decision: o.Decision, Reason: v.form.Get("reason"), Compensation: o.Compensation}
	required := []string{"reason"}
	if o.NeedsReference {
		r.Reference, required = strings.TrimSpace(v.form.Get("reference")), append(required, "reference")
	}
	if o.NeedsRemaining {
		r.Remaining, required = model.Remaining(v.form.Get("remaining")), append(required, "remaining")
	}
	if object, version := strings.TrimSpace(v.form.Get("evidence.object")), strings.TrimSpace(v.form.Get("evidence.version")); o.TakesEvidence && object+version != "" {
		r.Evidence = &model.EvidenceReport{Object: object, Version: version}
	}
	faults := v.missing(required...)
	if o.Compensation != "" {
		input, wrong := form.Input(o.Fields, v.form)
		r.Input, r.ReviewedVersion = input, v.form.Get("reviewed_version")
		maps.Copy(faults, wrong)
	}
	return r, faults
}
