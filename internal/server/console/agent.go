package console

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/internal/service"
	"example.com/guard/model"
)

func (c *console) agentRoutes(r chi.Router) {
	r.Get("/agents", c.private((*pageRequest).showAgents))
	r.Get("/agents/{id}", c.private((*pageRequest).showAgent))
	r.Post("/agents/{id}", c.private((*pageRequest).changeSuspension))
	r.Get("/agents/{id}/undo", c.private((*pageRequest).showIncident))
	r.Post("/agents/{id}/undo", c.private((*pageRequest).undoIncident))
	r.Get("/batches/{id}", c.private((*pageRequest).showAccount))
	r.Post("/batches/{id}", c.private((*pageRequest).controlBatch))
	r.Get("/batches/{id}/account", c.private((*pageRequest).downloadAccount))
}

type agentsPage struct {
	// Unknown is what was typed into the box, if that opened no agent.
	Unknown      string
	Agents       []service.ListedAgent
	Paging       paging
	RecentWrites int
}

func (req *pageRequest) showAgents() error {
	p, status := agentsPage{RecentWrites: service.RecentWrites}, http.StatusOK
	if subject := strings.TrimSpace(req.query.Get("q")); subject != "" {
		if _, err := req.service.GetAgent(req.ctx(), req.caller(), subject); err == nil {
			return req.redirect(req.url("/agents", subject))
		} else if !refusal.Is(err, refusal.NotFound) {
			return err
		}
		p.Unknown, status = subject, http.StatusNotFound
	}
	agents, err := req.service.ListAgents(req.ctx(), req.caller())
	if err != nil {
		return err
	}
	suspended := slices.DeleteFunc(slices.Clone(agents), func(a service.ListedAgent) bool { return !a.Suspended })
	p.Agents, p.Paging = pageOf(req, append(suspended, slices.DeleteFunc(agents, func(a service.ListedAgent) bool { return a.Suspended })...))
	return show(req, status, "agents", i18n.Msg("nav.agents"), p)
}

// agentStanding is whether an agent can write, and who may change that.
type agentStanding struct {
	model.Agent
	// Admin is set if the reader is in the AdminGroup, and Self if the reader is the agent.
	Admin, Self bool
	AdminGroup  string
}

// ByLimit reports that the guard itself suspended the agent.
func (s agentStanding) ByLimit() bool { return s.SuspendedBy == string(access.ByGuard) }

func (req *pageRequest) agentStanding(subject string) (agentStanding, error) {
	agent, err := req.service.GetAgent(req.ctx(), req.caller(), subject)
	return agentStanding{
		Agent: agent, Admin: req.service.IsAdmin(req.caller()), Self: subject == string(req.caller().Subject), AdminGroup: req.cfg.Auth.AdminGroup,
	}, err
}

const activityPageSize, batchesPageSize = 25, 5

type agentPage struct {
	agentStanding
	Meters []limitMeter
	Failed failedForm
	// Window is nil for a reader who may not undo an agent's writes.
	Window *windowForm

	Activity []change
	// Unreadable counts the tasks whose writes are missing from it.
	Unreadable     int
	ActivityPaging paging
	Batches        []model.ListedBatch
	BatchPaging    paging
}

// limitMeter is a limit's use as it is shown.
type limitMeter struct {
	model.LimitUse
	Max string
	Per i18n.Message
}

// plainPeriod is a period that has words of its own. Any other is shown as the grant has it.
var plainPeriod = regexp.MustCompile(`^(\d+)([mhd])$`)

func limitMeterOf(use model.LimitUse) limitMeter {
	m := limitMeter{LimitUse: use, Max: use.Limit.Max.String(), Per: i18n.Msg("limit.per", "period", use.Limit.Per)}
	if use.Limit.Writes != nil {
		m.Max = strconv.FormatInt(*use.Limit.Writes, 10)
	}
	if parts := plainPeriod.FindStringSubmatch(use.Limit.Per); parts != nil {
		m.Per = i18n.Msg("limit.per."+parts[2], "n", parts[1])
	}
	return m
}

func (req *pageRequest) showAgent() error {
	return req.agentPage(failedForm{controls: controls{ID: "suspend"}})
}

func (req *pageRequest) agentPage(failed failedForm) (err error) {
	p := agentPage{Failed: failed}
	if p.agentStanding, err = req.agentStanding(req.id()); err != nil {
		return err
	}
	for _, use := range p.Limits {
		p.Meters = append(p.Meters, limitMeterOf(use))
	}
	catalogue, err := req.service.Catalogue(req.ctx(), req.caller())
	if err != nil {
		return err
	}
	if catalogue.MaySome(access.Resolve) && catalogue.MaySome(access.Compensate) {
		p.Window = new(req.windowForm(req.windowOf(windowPresets[1].Length)))
	}
	if err := req.addActivity(&p); err != nil {
		return err
	}
	batches, err := req.service.ListBatches(req.ctx(), req.caller(), model.ListBatchesParams{Agent: p.Subject, Cursor: req.query.Get("batches"), Limit: req.pageSize(batchesPageSize)})
	if err != nil {
		return err
	}
	p.Batches, p.BatchPaging = batches.Items, req.paging("batches", batches.NextCursor)
	return show(req, failed.Error.status(), "agent", i18n.Msg("agent.title", "agent", p.Subject), p)
}

func (req *pageRequest) addActivity(p *agentPage) error {
	all, err := req.systems()
	if err != nil {
		return err
	}
	list, err := req.service.ListChanges(req.ctx(), req.caller(), model.ListChangesParams{Agent: p.Subject, Cursor: req.query.Get("cursor"), Limit: req.pageSize(activityPageSize)})
	for _, c := range list.Items {
		p.Activity = append(p.Activity, changeOf(c, all))
	}
	p.Unreadable, p.ActivityPaging = len(list.Unreadable), req.paging("cursor", list.NextCursor)
	return err
}

func (req *pageRequest) changeSuspension() (err error) {
	do, failed := req.form.Get("do"), failedForm{controls: controls{ID: "suspend", Typed: req.form}}
	switch do {
	case "suspend":
		_, err = req.service.PutSuspension(req.ctx(), req.caller(), req.id(), req.form.Get("reason"))
	case "lift":
		if err = req.service.DeleteSuspension(req.ctx(), req.caller(), req.id()); refusal.Is(err, refusal.NotFound) {
			return req.redirect(req.path()) // a colleague was quicker
		}
	default:
		return refusal.New(refusal.Malformed, "malformed_form", "The form names nothing to do.")
	}
	if err != nil {
		failed.Error = req.describeError(err)
		failed.markInvalid(failed.Error)
		return req.agentPage(failed)
	}
	if _, err := req.service.GetAgent(req.ctx(), req.caller(), req.id()); refusal.Is(err, refusal.NotFound) {
		return req.redirect(req.url("/agents") + "?done=" + do) // its suspension was all that the guard knew of it
	}
	return req.redirect(req.path() + "?done=" + do)
}
