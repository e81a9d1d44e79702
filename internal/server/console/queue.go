package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"example.com/guard/internal/server/console/words"
	"example.com/guard/internal/service"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

const queuePageSize = 25

var handoffKinds = []model.HandoffKind{
	model.HandoffKindConflict, model.HandoffKindUnknown, model.HandoffKindDenied, model.HandoffKindFailed, model.HandoffKindManual, model.HandoffKindPartial,
}

// queueView names a tab of the queue.
type queueView string

const (
	allOpen queueView = "open"
	mine    queueView = "mine"
	myTeams queueView = "teams"
	overdue queueView = "overdue"
	settled queueView = "settled"
)

var queueViews = []queueView{allOpen, mine, myTeams, overdue, settled}

type queueTab struct {
	View  queueView
	Link  string
	Count string
}

// paging links to the first page and the next. Either is empty if there is none.
type paging struct{ First, Next string }

func (v *visit) paging(parameter string, next *string) (p paging) {
	if v.query.Has(parameter) {
		p.First = v.here(parameter, "")
	}
	if next != nil {
		p.Next = v.here(parameter, *next)
	}
	return p
}

type queuePage struct {
	View     queueView
	Tabs     []queueTab
	Filter   model.ListHandoffsParams
	Team     string
	Kinds    []model.HandoffKind
	Systems  systems
	Handoffs []model.Handoff
	Paging   paging
}

// Filtered reports that more than the tab narrows the list.
func (p queuePage) Filtered() bool {
	return p.Filter.Search != "" || p.Filter.Kind != "" || p.Filter.System != "" || p.Team != ""
}

// Teams returns the teams to filter by: the connectors', and any other that a handoff was moved to and is shown.
func (p queuePage) Teams() []wire.Team {
	teams := append(p.Systems.teams(), wire.Team(p.Team))
	for _, h := range p.Handoffs {
		teams = append(teams, wire.Team(h.Owner))
	}
	slices.Sort(teams)
	return slices.DeleteFunc(slices.Compact(teams), func(t wire.Team) bool { return t == "" })
}

// Keepable reports whether the reader may keep the handoff.
func (queuePage) Keepable(h model.Handoff) bool { return keepable(h) }

// SomeKeepable reports whether there is anything to select.
func (p queuePage) SomeKeepable() bool { return slices.ContainsFunc(p.Handoffs, keepable) }

// narrow returns the filter of a tab, and whether anything can pass it.
func (v *visit) narrow(f model.ListHandoffsParams, view queueView) (_ model.ListHandoffsParams, possible bool) {
	switch view {
	case mine:
		f.Assignee = string(v.person.Subject)
	case myTeams:
		f.Team = v.person.Groups
		return f, len(f.Team) > 0
	case overdue:
		f.Overdue = true
	case settled:
		f.State = model.HandoffStateClosed
	case allOpen:
	}
	return f, true
}

func (v *visit) showQueue() (err error) {
	p := queuePage{View: queueView(cmp.Or(v.query.Get("view"), string(allOpen))), Team: v.query.Get("team"), Kinds: handoffKinds}
	if !slices.Contains(queueViews, p.View) {
		return v.redirect(v.here("view", ""))
	}
	p.Filter = model.ListHandoffsParams{
		State: model.HandoffStateOpen, Kind: model.HandoffKind(v.query.Get("kind")), System: v.query.Get("system"), Search: strings.TrimSpace(v.query.Get("q")),
		Cursor: v.query.Get("cursor"), Limit: v.pageSize(queuePageSize),
	}
	if p.Team != "" {
		p.Filter.Owner = []string{p.Team}
	}
	if p.Systems, err = v.systems(); err != nil {
		return err
	}
	if p.Tabs, err = v.queueTabs(p.Filter); err != nil {
		return err
	}
	if filter, possible := v.narrow(p.Filter, p.View); possible {
		list, err := v.service.ListHandoffs(v.ctx(), v.caller(), filter)
		if err != nil {
			return err
		}
		p.Handoffs, p.Paging = list.Items, v.paging("cursor", list.NextCursor)
	}
	return show(v, http.StatusOK, "queue", words.P("nav.queue"), p)
}

func (v *visit) queueTabs(base model.ListHandoffsParams) ([]queueTab, error) {
	tabs := make([]queueTab, len(queueViews))
	var counted []*queueTab
	var filters []model.ListHandoffsParams
	for i, view := range queueViews {
		tabs[i] = queueTab{View: view, Link: v.here("view", string(view), "cursor", "")}
		if filter, possible := v.narrow(base, view); possible && view != settled {
			counted, filters = append(counted, &tabs[i]), append(filters, filter)
		}
	}
	counts, err := v.service.CountHandoffs(v.ctx(), v.caller(), filters...)
	for i, n := range counts {
		counted[i].Count = v.atLeast(n, n >= service.QueueCap)
	}
	return tabs, err
}

// atLeast writes a count, with a plus if counting stopped there.
func (v *visit) atLeast(n int, capped bool) string {
	if capped {
		return v.language.Number(n) + "+"
	}
	return v.language.Number(n)
}
