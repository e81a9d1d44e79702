package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // days are the reader's, also in an image without zone files

	"example.com/guard/internal/server/console/diagram"
	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

// periods are the numbers of days that the overview can cover.
var periods = []int{7, 14, 30}

// ages divide open handoffs into four bands.
var ages = []time.Duration{4 * time.Hour, 24 * time.Hour, 7 * 24 * time.Hour}

var undoStates = []model.State{
	model.StateSucceeded, model.StateConflict, model.StateUnknown, model.StateDenied, model.StateFailed, model.StateManual,
	model.StateIncomplete, model.StatePending, model.StateSkipped,
}

type overviewPage struct {
	Days    int
	Periods []int
	// The figures are written out, with a plus where counting stopped.
	Open, Overdue, Undone, Stopped string
	Outcomes, Waiting, BySystem    diagram.Chart
}

// zone returns the time zone that the reader's browser has named, or UTC.
func (req *pageRequest) zone() *time.Location {
	if cookie, err := req.r.Cookie(zoneCookie); err == nil {
		if zone, err := time.LoadLocation(cookie.Value); err == nil {
			return zone
		}
	}
	return time.UTC
}

func (req *pageRequest) showOverview() error {
	p := overviewPage{Periods: periods}
	if p.Days, _ = strconv.Atoi(req.query.Get("days")); !slices.Contains(periods, p.Days) {
		p.Days = periods[1]
	}
	now := req.service.Now().In(req.zone())
	midnights := make([]time.Time, p.Days+1)
	for i := range midnights {
		midnights[i] = time.Date(now.Year(), now.Month(), now.Day()+i+1-p.Days, 0, 0, 0, 0, now.Location())
	}
	counts, err := req.service.Overview(req.ctx(), req.caller(), midnights, ages)
	if err != nil {
		return err
	}
	late, err := req.service.CountHandoffs(req.ctx(), req.caller(), model.ListHandoffsParams{Overdue: true})
	if err != nil {
		return err
	}
	p.Outcomes, p.Waiting, p.BySystem = req.outcomesChart(counts, midnights[:p.Days]), req.waitingChart(counts), req.bySystemChart(counts)
	undone := 0
	for _, day := range p.Outcomes.Stacks {
		undone += day.Counts[0]
	}
	p.Open, p.Overdue = req.language.Number(p.Waiting.Total()), req.formatCount(late[0], late[0] >= service.QueueCap)
	p.Undone, p.Stopped = req.formatCount(undone, p.Outcomes.Capped), req.formatCount(p.BySystem.Total(), p.BySystem.Capped)
	return show(req, http.StatusOK, "overview", i18n.Msg("nav.overview"), p)
}

func series[S ~string](group string, names []S) (all []diagram.Series) {
	for _, name := range names {
		all = append(all, diagram.Series{Label: i18n.Msg(group + "." + string(name)), Tone: string(name)})
	}
	return all
}

func (req *pageRequest) outcomesChart(o service.Overview, days []time.Time) diagram.Chart {
	c := diagram.Chart{Series: series("undo_state", undoStates)}
	for _, day := range days {
		c.Add(day.Format(req.language.Text(i18n.Msg("time.day_layout"))), "", 0, 0)
	}
	for _, cell := range o.Outcomes {
		c.Stacks[cell.Row].Counts[slices.Index(undoStates, model.State(cell.Column))] = cell.Count
		c.Capped = c.Capped || cell.Count >= service.OutcomeCap
	}
	return c
}

func (req *pageRequest) waitingChart(o service.Overview) diagram.Chart {
	c := diagram.Chart{Series: series("age", []string{"hours", "day", "week", "older"})}
	for _, cell := range o.Waiting {
		c.Add(string(cell.Row), req.url("/")+"?team="+url.QueryEscape(string(cell.Row)), cell.Column, cell.Count)
	}
	return longestFirst(c)
}

func (req *pageRequest) bySystemChart(o service.Overview) diagram.Chart {
	kinds := handoffKinds[:len(handoffKinds)-2] // an unreadable task and a group are about no one system
	c := diagram.Chart{Series: series("kind", kinds)}
	for _, cell := range o.BySystem {
		if i := slices.Index(kinds, model.HandoffKind(cell.Column)); i >= 0 {
			c.Add(string(cell.Row), req.url("/")+"?system="+url.QueryEscape(string(cell.Row)), i, cell.Count)
		}
	}
	c.Capped = c.Total() >= service.BySystemCap
	return longestFirst(c)
}

func longestFirst(c diagram.Chart) diagram.Chart {
	slices.SortFunc(c.Stacks, func(a, b diagram.Stack) int { return cmp.Or(b.Total()-a.Total(), cmp.Compare(a.Label, b.Label)) })
	return c
}
