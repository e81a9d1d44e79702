package console

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/console/explain"
	"example.com/guard/internal/server/console/words"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

// maxSelection bounds a selection, because keeping it reads each record again.
const maxSelection = 100

func keepable(h model.Handoff) bool { return slices.Contains(h.Decisions, model.DecisionKeep) }

type keepPage struct {
	// Handoffs can be kept, and Others cannot, or no longer.
	Handoffs, Others []model.Handoff
	// Members are listed under each of the groups in Handoffs, which decides for them.
	Members map[string][]model.Handoff
	Form    controls
	Key     string
	// Kept counts what a first try has settled, and Troubles say why it left the rest.
	Kept     int
	Troubles map[string]*trouble
}

// NeedsRemaining reports that undos are paused behind some of the selection.
func (p keepPage) NeedsRemaining() bool {
	return slices.ContainsFunc(p.Handoffs, func(h model.Handoff) bool { return h.NeedsRemaining })
}

// Effects say what keeping does to those of the selection that are more than a record left alone.
func (p keepPage) Effects() (said []words.Phrase) {
	for _, cause := range []explain.Cause{explain.Partial, explain.StepStopped, explain.DeadLetter} {
		if slices.ContainsFunc(p.Handoffs, func(h model.Handoff) bool { return explain.CauseOf(h) == cause }) {
			said = append(said, words.P("keep.effect."+string(cause)))
		}
	}
	return said
}

// Paused lists, by task, the undos that `remaining` decides about.
func (p keepPage) Paused() map[string]itemList {
	lists := map[string]itemList{}
	for _, h := range p.Handoffs {
		if h.NeedsRemaining {
			lists[h.Task] = listOf(h.Task, h.Paused)
		}
	}
	return lists
}

func checkSelection(ids []string) error {
	if len(ids) > maxSelection {
		return refusal.New(refusal.Malformed, "selection_too_large", "A selection holds at most %d handoffs.", maxSelection)
	}
	return nil
}

func (v *visit) showKeep() error {
	if !v.query.Has("handoff") {
		return v.redirect(v.url("/") + "?done=none_selected")
	}
	return v.keepPage(http.StatusOK, keepPage{Form: controls{ID: "keep"}}, v.query["handoff"])
}

func (v *visit) keepPage(status int, p keepPage, ids []string) error {
	if err := checkSelection(ids); err != nil {
		return err
	}
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			continue
		}
		h, err := v.service.GetHandoff(v.ctx(), v.caller(), id)
		switch {
		case err != nil:
			return err
		case keepable(h):
			p.Handoffs = append(p.Handoffs, h)
		default:
			p.Others = append(p.Others, h)
		}
	}
	if err := v.addMembers(&p); err != nil {
		return err
	}
	p.Key = rand.Text()
	return show(v, status, "keep", words.P("keep.title"), p)
}

// addMembers lists each selected group's members under it, and moves there those that were selected too.
func (v *visit) addMembers(p *keepPage) (err error) {
	p.Members = map[string][]model.Handoff{}
	for _, h := range p.Handoffs {
		if len(h.Members) > 0 {
			if p.Members[h.ID], err = v.members(h); err != nil {
				return err
			}
		}
	}
	var own []model.Handoff
	for _, h := range p.Handoffs {
		switch listed, grouped := p.Members[h.Group]; {
		case !grouped:
			own = append(own, h)
		case !slices.ContainsFunc(listed, func(m model.Handoff) bool { return m.ID == h.ID }):
			p.Members[h.Group] = append(listed, h)
		}
	}
	p.Handoffs = own
	return nil
}

func (v *visit) keepSelection() error {
	ids := v.form["handoff"]
	if err := checkSelection(ids); err != nil {
		return err
	}
	p := keepPage{Form: controls{ID: "keep", Typed: v.form, Faults: v.missing("reason")}, Troubles: map[string]*trouble{}}
	if len(p.Form.Faults) > 0 {
		return v.keepPage(http.StatusUnprocessableEntity, p, ids)
	}
	var left []string
	for i, err := range v.keepAll(ids) {
		if err != nil {
			left, p.Troubles[ids[i]] = append(left, ids[i]), v.trouble(err)
		}
	}
	if p.Kept = len(ids) - len(left); len(left) > 0 {
		return v.keepPage(http.StatusConflict, p, left)
	}
	return v.redirect(v.url("/") + "?done=kept&n=" + strconv.Itoa(p.Kept))
}

// keepAll returns each handoff's error.
func (v *visit) keepAll(ids []string) []error {
	errs := make([]error, len(ids))
	var g errgroup.Group
	g.SetLimit(readsAtOnce)
	for i, id := range ids {
		g.Go(func() error {
			errs[i] = v.keep(id, fmt.Sprintf("%s-%d", v.form.Get("key"), i))
			return nil
		})
	}
	_ = g.Wait() // the errors are in errs
	return errs
}

func (v *visit) keep(id, key string) error {
	h, err := v.reread(id, v.form.Get("etag:"+id))
	if err != nil {
		return err
	}
	request := model.ResolutionRequest{Decision: model.DecisionKeep, Reason: v.form.Get("reason")}
	if v.form.Has("paused:" + id) {
		request.Remaining = model.Remaining(v.form.Get("remaining"))
	}
	_, err = v.service.ResolveHandoff(v.ctx(), service.Call{Caller: v.caller(), Key: key}, id, h.Etag, request)
	return err
}
