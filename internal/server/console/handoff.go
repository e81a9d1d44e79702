package console

import (
	"context"
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/server/console/explain"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// A record that was read longer ago than freshFor is read again when its page opens, if that is quick.
const freshFor, quickRead = time.Minute, 3 * time.Second

// shownItems is how many of a task's members or paused undos a handoff lists. The task's page has all.
const shownItems = 20

// attempt is a form that was sent from the page and came to nothing.
type attempt struct {
	controls
	Trouble *trouble
}

type handoffPage struct {
	model.Handoff
	Story explain.Story
	// Description is the connector's, of the action.
	Description string
	Readable    bool
	// Fields are the diff's rows that matter most, and OtherFields the rest.
	Fields, OtherFields []model.FieldDiff
	Members             []model.Handoff
	// Item is where the action stands now. It is empty for a handoff about a whole task.
	Item      model.Item
	Whole     model.Task
	SagaWaits bool
	// Next is the handoff to go on with after this one.
	Next string

	Options  []optionForm
	Workable bool
	// SelfAsked is set when the reader asked for the undo, and so may not decide.
	SelfAsked, Mine bool
	Teams           []wire.Team
	Key             string
	Failed          attempt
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

// Orphaned reports that what was typed has no form left to go back into.
func (p handoffPage) Orphaned() bool {
	if p.Failed.Typed.Has("option") {
		return !slices.ContainsFunc(p.Options, func(o optionForm) bool { return o.Form.Typed != nil })
	}
	return p.Failed.Typed.Has("text") && !p.Workable
}

// diffTable is rows of the diff. Those of a settled handoff are the record as it was then.
type diffTable struct {
	Rows    []model.FieldDiff
	Settled bool
}

// Table returns some of the diff's rows as a table.
func (p handoffPage) Table(rows []model.FieldDiff) diffTable {
	return diffTable{rows, p.State == model.HandoffStateClosed}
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

func (v *visit) showHandoff() error {
	h, err := v.service.GetHandoff(v.ctx(), v.caller(), v.id())
	if err != nil {
		return err
	}
	if len(h.Decisions) > 0 && !h.CurrentReadAt.IsZero() && v.service.Now().Sub(h.CurrentReadAt) > freshFor {
		ctx, cancel := context.WithTimeout(v.ctx(), quickRead)
		defer cancel()
		if fresh, err := v.service.RefreshHandoff(ctx, v.caller(), h.ID); err == nil { // else the page says how old the read is
			h = fresh
		}
	}
	return v.handoffPage(h, attempt{})
}

// handoffAgain shows the handoff as it is now, with what was typed.
func (v *visit) handoffAgain(failed attempt) error {
	h, err := v.service.GetHandoff(v.ctx(), v.caller(), v.id())
	if err != nil {
		return err
	}
	return v.handoffPage(h, failed)
}

func (v *visit) handoffPage(h model.Handoff, failed attempt) error {
	p := handoffPage{Handoff: h, Failed: failed, Key: rand.Text(), Mine: h.Assignee == string(v.person.Subject)}
	p.Fields, p.OtherFields = splitDiff(h.Diff)
	readable, err := v.systems()
	if err != nil {
		return err
	}
	if h.Action != nil {
		if def := readable.action(wire.ActionType(h.Action.Type)); def != nil {
			p.Description, p.Readable = def.Description, h.Object != "" && def.Object.Readable()
		}
	}
	p.Story, p.Teams = explain.Tell(h, p.Readable), readable.teams()
	if err := v.addTask(&p); err != nil {
		return err
	}
	p.SagaWaits = explain.SagaWaits(h, p.Whole)
	for i, o := range explain.Options(h, p.SagaWaits) {
		f := optionForm{o, controls{ID: "option" + strconv.Itoa(i)}}
		if failed.Typed.Get("option") == o.ID {
			f.Form.Typed, f.Form.Faults = failed.Typed, failed.Faults
		}
		p.Options = append(p.Options, f)
	}
	if err := v.addNeighbours(&p); err != nil {
		return err
	}
	return show(v, failed.Trouble.status(), "handoff", explain.Headline(h), p)
}

// splitDiff puts what has changed first. Of a long record it sets aside what neither the agent nor anyone else touched.
func splitDiff(diff []model.FieldDiff) (fields, others []model.FieldDiff) {
	const shortRecord = 8
	var written []model.FieldDiff
	for _, d := range diff {
		switch {
		case d.Changed:
			fields = append(fields, d)
		case d.InScope:
			written = append(written, d)
		default:
			others = append(others, d)
		}
	}
	if fields = append(fields, written...); len(diff) <= shortRecord || len(fields) == 0 {
		return append(fields, others...), nil
	}
	return fields, others
}

func (v *visit) addTask(p *handoffPage) error {
	task, err := v.service.GetTask(v.ctx(), v.caller(), p.Task)
	if err != nil {
		return err
	}
	scope, err := v.service.Scope(v.ctx(), v.caller(), access.Resolve)
	if err != nil {
		return err
	}
	p.Whole, p.Next = task, task.Handoff
	touched := []wire.SystemName{wire.SystemName(p.System)}
	for _, item := range task.Items {
		if p.Action != nil && item.Action == p.Action.ID {
			p.Item = item
		}
		if p.System == "" {
			touched = append(touched, wire.SystemName(item.System))
		}
	}
	p.Workable = p.State == model.HandoffStateOpen && scope.CoversSome(touched, access.Subject(task.Owner))
	p.SelfAsked = p.Workable && p.Intent != nil && p.Intent.Requester == string(v.person.Subject)
	return nil
}

// addNeighbours finds an open group's members, and what comes after a closed handoff.
func (v *visit) addNeighbours(p *handoffPage) (err error) {
	switch {
	case len(p.Handoff.Members) > 0:
		p.Members, err = v.members(p.Handoff)
		return err
	case p.State == model.HandoffStateOpen || p.Next != "" || len(v.person.Groups) == 0:
		return nil
	}
	list, err := v.service.ListHandoffs(v.ctx(), v.caller(), model.ListHandoffsParams{State: model.HandoffStateOpen, Team: v.person.Groups, Limit: 1})
	if len(list.Items) > 0 {
		p.Next = list.Items[0].ID
	}
	return err
}

// members returns as many of a group's members as a page lists.
func (v *visit) members(group model.Handoff) ([]model.Handoff, error) {
	list, err := v.service.ListHandoffs(v.ctx(), v.caller(), model.ListHandoffsParams{State: model.HandoffStateOpen, Task: group.Task, Limit: v.pageSize(shownItems)})
	return slices.DeleteFunc(list.Items, func(h model.Handoff) bool { return h.ID == group.ID }), err
}
