package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // days are the reader's, also in an image without zone files

	"example.com/guard/internal/server/console/picture"
	"example.com/guard/internal/server/console/words"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

// periods are the numbers of days that the overview can cover.
var periods = []int{7, 14, 30}

// ages divide open handoffs into four bands.
var ages = []time.Duration{4 * time.Hour, 24 * time.Hour, 7 * 24 * time.Hour}

var undoStates = []model.State{
	model.StateSucceeded, model.StateConflict, model.StateUnknown, model.StateDenied, model.StateFailed, model.StateManual, model.StatePending, model.StateSkipped,
}

type overviewPage struct {
	Days    int
	Periods []int
	// The figures are written out, with a plus where counting stopped.
	Open, Overdue, Undone, Stopped string
	Outcomes, Waiting, Trouble     picture.Chart
}

// zone returns the time zone that the reader's browser has named, or UTC.
func (v *visit) zone() *time.Location {
	if cookie, err := v.r.Cookie(zoneCookie); err == nil {
		if zone, err := time.LoadLocation(cookie.Value); err == nil {
			return zone
		}
	}
	return time.UTC
}

func (v *visit) showOverview() error {
	p := overviewPage{Periods: periods}
	if p.Days, _ = strconv.Atoi(v.query.Get("days")); !slices.Contains(periods, p.Days) {
		p.Days = periods[1]
	}
	now := v.service.Now().In(v.zone())
	midnights := make([]time.Time, p.Days+1)
	for i := range midnights {
		midnights[i] = time.Date(now.Year(), now.Month(), now.Day()+i+1-p.Days, 0, 0, 0, 0, now.Location())
	}
	counts, err := v.service.Overview(v.ctx(), v.caller(), midnights, ages)
	if err != nil {
		return err
	}
	late, err := v.service.CountHandoffs(v.ctx(), v.caller(), model.ListHandoffsParams{Overdue: true})
	if err != nil {
		return err
	}
	p.Outcomes, p.Waiting, p.Trouble = v.outcomesChart(counts, midnights[:p.Days]), v.waitingChart(counts), v.troubleChart(counts)
	undone := 0
	for _, day := range p.Outcomes.Stacks {
		undone += day.Counts[0]
	}
	p.Open, p.Overdue = v.language.Number(p.Waiting.Total()), v.atLeast(late[0], late[0] >= service.QueueCap)
	p.Undone, p.Stopped = v.atLeast(undone, p.Outcomes.Capped), v.atLeast(p.Trouble.Total(), p.Trouble.Capped)
	return show(v, http.StatusOK, "overview", words.P("nav.overview"), p)
}

func series[S ~string](group string, names []S) (all []picture.Series) {
	for _, name := range names {
		all = append(all, picture.Series{Label: words.P(group + "." + string(name)), Tone: string(name)})
	}
	return all
}

func (v *visit) outcomesChart(o service.Overview, days []time.Time) picture.Chart {
	c := picture.Chart{Series: series("undo_state", undoStates)}
	for _, day := range days {
		c.Add(day.Format(v.language.Say(words.P("time.day_layout"))), "", 0, 0)
	}
	for _, cell := range o.Outcomes {
		c.Stacks[cell.Row].Counts[slices.Index(undoStates, model.State(cell.Column))] = cell.Count
		c.Capped = c.Capped || cell.Count >= service.OutcomeCap
	}
	return c
}

func (v *visit) waitingChart(o service.Overview) picture.Chart {
	c := picture.Chart{Series: series("age", []string{"hours", "day", "week", "older"})}
	for _, cell := range o.Waiting {
		c.Add(string(cell.Row), v.url("/")+"?team="+url.QueryEscape(string(cell.Row)), cell.Column, cell.Count)
	}
	return longestFirst(c)
}

func (v *visit) troubleChart(o service.Overview) picture.Chart {
	kinds := handoffKinds[:len(handoffKinds)-1] // a group is about no one system
	c := picture.Chart{Series: series("kind", kinds)}
	for _, cell := range o.Trouble {
		if i := slices.Index(kinds, model.HandoffKind(cell.Column)); i >= 0 {
			c.Add(string(cell.Row), v.url("/")+"?system="+url.QueryEscape(string(cell.Row)), i, cell.Count)
		}
	}
	c.Capped = c.Total() >= service.TroubleCap
	return longestFirst(c)
}

func longestFirst(c picture.Chart) picture.Chart {
	slices.SortFunc(c.Stacks, func(a, b picture.Stack) int { return cmp.Or(b.Total()-a.Total(), cmp.Compare(a.Label, b.Label)) })
	return c
}
