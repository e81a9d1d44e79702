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
	"example.com/guard/internal/server/console/i18n"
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
	// Kept counts the handoffs that the previous submission kept. Errors say, by id, why each of the rest failed.
	Kept   int
	Errors map[string]*errorView
}

// NeedsRemaining reports that undos are paused behind some of the selection.
func (p keepPage) NeedsRemaining() bool {
	return slices.ContainsFunc(p.Handoffs, func(h model.Handoff) bool { return h.NeedsRemaining })
}

// Effects list what keeping also does when the selection has a group, a stopped saga or a dead letter.
func (p keepPage) Effects() (messages []i18n.Message) {
	for _, cause := range []explain.Cause{explain.Partial, explain.StepStopped, explain.DeadLetter} {
		if slices.ContainsFunc(p.Handoffs, func(h model.Handoff) bool { return explain.CauseOf(h) == cause }) {
			messages = append(messages, i18n.Msg("keep.effect."+string(cause)))
		}
	}
	return messages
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

func (req *pageRequest) showKeep() error {
	if !req.query.Has("handoff") {
		return req.redirect(req.url("/") + "?done=none_selected")
	}
	return req.keepPage(http.StatusOK, keepPage{Form: controls{ID: "keep"}}, req.query["handoff"])
}

func (req *pageRequest) keepPage(status int, p keepPage, ids []string) error {
	if err := checkSelection(ids); err != nil {
		return err
	}
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			continue
		}
		h, err := req.service.GetHandoff(req.ctx(), req.caller(), id)
		if err != nil {
			return err
		}
		switch alone, err := req.decidesHeldWrites(h); {
		case err != nil:
			return err
		case keepable(h) && !alone:
			p.Handoffs = append(p.Handoffs, h)
		default:
			p.Others = append(p.Others, h)
		}
	}
	if err := req.addMembers(&p); err != nil {
		return err
	}
	p.Key = rand.Text()
	return show(req, status, "keep", i18n.Msg("keep.title"), p)
}

// decidesHeldWrites reports that keeping the handoff would send or drop held writes, which only its own page shows.
func (req *pageRequest) decidesHeldWrites(h model.Handoff) (bool, error) {
	if !keepable(h) || h.Intent != nil {
		return false, nil
	}
	task, err := req.service.GetTask(req.ctx(), req.caller(), h.Task)
	return explain.RemainingIsHeld(h, task) || explain.DropsHeld(h, task, model.DecisionKeep), err
}

// addMembers lists each selected group's members under it, and moves there those that were selected too.
func (req *pageRequest) addMembers(p *keepPage) (err error) {
	p.Members = map[string][]model.Handoff{}
	for _, h := range p.Handoffs {
		if len(h.Members) > 0 {
			if p.Members[h.ID], err = req.members(h); err != nil {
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

func (req *pageRequest) keepSelection() error {
	ids := req.form["handoff"]
	if err := checkSelection(ids); err != nil {
		return err
	}
	p := keepPage{Form: controls{ID: "keep", Typed: req.form, FieldErrors: req.missing("reason")}, Errors: map[string]*errorView{}}
	if len(p.Form.FieldErrors) > 0 {
		return req.keepPage(http.StatusUnprocessableEntity, p, ids)
	}
	var failed []string
	for i, err := range req.keepAll(ids) {
		if err != nil {
			failed, p.Errors[ids[i]] = append(failed, ids[i]), req.describeError(err)
		}
	}
	if p.Kept = len(ids) - len(failed); len(failed) > 0 {
		return req.keepPage(http.StatusConflict, p, failed)
	}
	return req.redirect(req.url("/") + "?done=kept&n=" + strconv.Itoa(p.Kept))
}

// keepAll returns each handoff's error.
func (req *pageRequest) keepAll(ids []string) []error {
	errs := make([]error, len(ids))
	var g errgroup.Group
	g.SetLimit(maxConcurrentReads)
	for i, id := range ids {
		g.Go(func() error {
			errs[i] = req.keep(id, fmt.Sprintf("%s-%d", req.form.Get("key"), i))
			return nil
		})
	}
	_ = g.Wait() // the errors are in errs
	return errs
}

func (req *pageRequest) keep(id, key string) error {
	h, err := req.reread(id, req.form.Get("etag:"+id))
	if err != nil {
		return err
	}
	request := model.ResolutionRequest{Decision: model.DecisionKeep, Reason: req.form.Get("reason")}
	if req.form.Has("paused:" + id) {
		request.Remaining = model.Remaining(req.form.Get("remaining"))
	}
	_, err = req.service.ResolveHandoff(req.ctx(), service.RequestMeta{Caller: req.caller(), Key: key}, id, h.Etag, request)
	return err
}
