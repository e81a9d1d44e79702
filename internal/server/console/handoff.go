package console

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	"example.com/guard/internal/server/console/explain"
	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// A record that was read longer ago than maxReadAge is read again when its page opens, if that is quick.
const maxReadAge, refreshTimeout = time.Minute, 3 * time.Second

// shownItems is how many of a task's members or paused undos a handoff lists. The task's page has all.
const shownItems = 20

// failedForm is a submitted form that was refused: what was typed, and the error.
type failedForm struct {
	controls
	Error *errorView
}

type handoffPage struct {
	model.Handoff
	Explanation explain.Explanation
	// Description is the connector's, of the action.
	Description string
	Readable    bool
	// Fields are the diff's rows that matter most, and OtherFields the rest.
	Fields, OtherFields []diffRow
	Members             []model.Handoff
	// Item is where the action stands now. It is empty for a handoff about a whole task.
	Item model.Item
	// Remarks qualify the item's result, once the handoff is closed.
	Remarks   []i18n.Message
	FullTask  model.Task
	SagaWaits bool
	// Held are the task's other writes that have not been sent yet.
	Held []model.Item
	// Next is the handoff to go on with after this one.
	Next string

	Options []optionForm
	CanEdit bool
	// SelfAsked is set when the reader asked for the undo or the approval, and so may not decide.
	SelfAsked, Mine bool
	Key             string
	Failed          failedForm
}

type optionForm struct {
	explain.Option
	Form controls
}

// Form returns the state of one of the page's forms.
func (p handoffPage) Form(id string) controls {
	if p.Failed.ID == id {
		return p.Failed.controls
	}
	return controls{ID: id}
}

// FormIsGone reports that what was typed has no form left to go back into.
func (p handoffPage) FormIsGone() bool {
	if p.Failed.Typed.Has("option") {
		return !slices.ContainsFunc(p.Options, func(o optionForm) bool { return o.Form.Typed != nil })
	}
	return p.Failed.Typed.Has("text") && !p.CanEdit
}

// RemainingWasHeld reports that the decision's `remaining` was about held writes.
func (p handoffPage) RemainingWasHeld() bool {
	return explain.CauseOf(p.Handoff) == explain.HeldFailed || p.Kind == model.HandoffKindPartial && !slices.ContainsFunc(p.FullTask.Items, func(i model.Item) bool { return i.Intent != "" })
}

// Requester is the one under whose permission the handoff's write is sent.
func (p handoffPage) Requester() string {
	if p.Intent != nil {
		return p.Intent.Requester
	}
	return p.Action.Requester
}

// itemList is the start of a list of a task's items.
type itemList struct {
	Items []model.Item
	More  int
	Task  string
}

// List cuts one of the handoff's lists to size.
func (p handoffPage) List(items []model.Item) itemList {
	return listOf(p.Task, items)
}

func listOf(task string, items []model.Item) itemList {
	n := min(len(items), shownItems)
	return itemList{items[:n], len(items) - n, task}
}

func (req *pageRequest) showHandoff() error {
	h, err := req.service.GetHandoff(req.ctx(), req.caller(), req.id())
	if err != nil {
		return err
	}
	hasRecord := !h.CurrentReadAt.IsZero() || h.ReadProblem != "" || h.Kind == model.HandoffKindApproval && h.Object != ""
	if len(h.Decisions) > 0 && hasRecord && req.service.Now().Sub(h.CurrentReadAt) > maxReadAge {
		ctx, cancel := context.WithTimeout(req.ctx(), refreshTimeout)
		defer cancel()
		if fresh, err := req.service.RefreshHandoff(ctx, req.caller(), h.ID); err == nil { // else the page says how old the read is
			h = fresh
		}
	}
	return req.handoffPage(h, failedForm{})
}

// redisplayHandoff shows the handoff as it is now, with what was typed.
func (req *pageRequest) redisplayHandoff(failed failedForm) error {
	h, err := req.service.GetHandoff(req.ctx(), req.caller(), req.id())
	if err != nil {
		return err
	}
	return req.handoffPage(h, failed)
}

func (req *pageRequest) handoffPage(h model.Handoff, failed failedForm) error {
	p := handoffPage{Handoff: h, Failed: failed, Key: rand.Text(), Mine: h.Assignee == string(req.person.Subject)}
	p.Fields, p.OtherFields = splitDiff(diffRows(h))
	readable, err := req.systems()
	if err != nil {
		return err
	}
	if h.Action != nil {
		if def := readable.action(wire.ActionType(h.Action.Type)); def != nil {
			p.Description, p.Readable = def.Description, h.Object != "" && def.Object.Readable() && h.Action.ErasedAt.IsZero()
		}
	}
	p.Explanation = explain.Describe(h, p.Readable)
	circumstances, err := req.service.Circumstances(req.ctx(), req.caller(), h)
	if err != nil {
		return err
	}
	p.Explanation.Add(h, circumstances)
	if err := req.addTask(&p); err != nil {
		return err
	}
	p.SagaWaits, p.Held = explain.SagaWaits(h, p.FullTask), explain.Held(h, p.FullTask)
	for i, o := range explain.Options(h, p.FullTask) {
		f := optionForm{o, controls{ID: "option" + strconv.Itoa(i)}}
		if failed.Typed.Get("option") == o.ID {
			f.Form.Typed, f.Form.FieldErrors = failed.Typed, failed.FieldErrors
		}
		p.Options = append(p.Options, f)
	}
	if err := req.addRelatedHandoffs(&p); err != nil {
		return err
	}
	return show(req, failed.Error.status(), "handoff", explain.Headline(h), p)
}

func (req *pageRequest) addTask(p *handoffPage) error {
	task, err := req.service.GetTask(req.ctx(), req.caller(), p.Task)
	if err != nil {
		return err
	}
	p.FullTask, p.Next = task, task.Handoff
	for _, item := range task.Items {
		if p.Action != nil && item.Action == p.Action.ID {
			p.Item = item
		}
	}
	if p.State == model.HandoffStateClosed && p.Item.Intent != "" {
		undo, err := req.service.GetIntent(req.ctx(), req.caller(), p.Item.Intent)
		if err != nil {
			return err
		}
		p.Remarks = explain.UndoRemarks(&undo)
	}
	p.CanEdit = p.MayNote
	if p.Kind == model.HandoffKindApproval {
		p.SelfAsked = p.Action.Requester == string(req.person.Subject)
	} else {
		p.SelfAsked = p.CanEdit && p.Intent != nil && p.Intent.Requester == string(req.person.Subject)
	}
	return nil
}

// addRelatedHandoffs finds an open group's members, and what comes after a closed handoff.
func (req *pageRequest) addRelatedHandoffs(p *handoffPage) (err error) {
	switch {
	case len(p.Handoff.Members) > 0:
		p.Members, err = req.members(p.Handoff)
		return err
	case p.State == model.HandoffStateOpen || p.Next != "" || len(req.person.Groups) == 0:
		return nil
	}
	list, err := req.service.ListHandoffs(req.ctx(), req.caller(), model.ListHandoffsParams{State: model.HandoffStateOpen, Team: req.person.Groups, Limit: 1})
	if len(list.Items) > 0 {
		p.Next = list.Items[0].ID
	}
	return err
}

// members returns as many of a group's members as a page lists.
func (req *pageRequest) members(group model.Handoff) ([]model.Handoff, error) {
	list, err := req.service.ListHandoffs(req.ctx(), req.caller(), model.ListHandoffsParams{State: model.HandoffStateOpen, Task: group.Task, Limit: req.pageSize(shownItems)})
	return slices.DeleteFunc(list.Items, func(h model.Handoff) bool { return h.ID == group.ID }), err
}
