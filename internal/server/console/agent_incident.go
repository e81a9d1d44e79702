package console

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

// prospect is what confirming an incident's undo does to a write, as the last word of a message key.
type prospect string

const (
	prospectUndone    prospect = "undone"
	prospectDropped   prospect = "dropped"
	prospectUncertain prospect = "uncertain"
	prospectForPerson prospect = "for_person"
	prospectWaits     prospect = "waits"
	// The rest stay as they are.
	prospectDenied     prospect = "denied"
	prospectRefused    prospect = "refused"
	prospectWithPerson prospect = "with_person"
	prospectNothing    prospect = "nothing"
)

var (
	activeProspects = []prospect{prospectUndone, prospectDropped, prospectUncertain, prospectForPerson, prospectWaits}
	allProspects    = slices.Concat(activeProspects, []prospect{prospectDenied, prospectRefused, prospectWithPerson, prospectNothing})
)

func prospectOf(item model.PreviewItem) prospect {
	switch {
	case item.Dropped:
		return prospectDropped
	case item.Waits:
		return prospectWaits
	}
	switch item.Outcome {
	case model.OutlookUndo:
		return prospectUndone
	case model.OutlookConflict, model.OutlookIrreversible, model.OutlookManual:
		return prospectForPerson
	case model.OutlookPaused:
		return prospectWaits
	case model.OutlookDenied:
		return prospectDenied
	case model.OutlookRefused:
		return prospectRefused
	case model.OutlookHandedOff:
		return prospectWithPerson
	case model.OutlookDone, model.OutlookNotWritten:
		return prospectNothing
	case model.OutlookUnchecked, model.OutlookUnsettled:
	}
	return prospectUncertain
}

// incidentRow is one write of the preview.
type incidentRow struct {
	model.PreviewItem
	Task     string
	Prospect prospect
	// LaterSteps is set if its task has later steps that the undo leaves out.
	LaterSteps bool
}

// Outlook names the row's pill. An undo that only waits has no other outcome yet.
func (r incidentRow) Outlook() string {
	switch r.Prospect { //nolint:exhaustive // the others have the service's name
	case prospectDropped:
		return "dropped"
	case prospectWaits:
		return string(model.OutlookPaused)
	}
	return string(r.Outcome)
}

// Troubled reports that the write would stay in effect, or may.
func (r incidentRow) Troubled() bool {
	return r.Prospect != prospectUndone && r.Prospect != prospectDropped && r.Prospect != prospectNothing
}

type prospectCount struct {
	Prospect prospect
	N        int
}

type incidentPage struct {
	agentStanding
	Window windowForm
	// Preview is nil while there is no window to preview. Address shows this very one, and Again makes a new one.
	Preview        *model.PreviewJob
	Address, Again string
	Records        []*recordWrites[incidentRow]
	Paging         paging
	Prospects      []prospectCount
	Confirmable    bool
	// Unfinished are the tasks with later steps that the undo leaves out, and Released those whose waiting undos it sets off.
	Unfinished, Released, Unreadable task.SomeTasks
	ReleasesUnseen                   bool
	ReadsAll, FourEyes               bool
	Key                              string
	Failed                           failedForm
}

// Ready reports that there is a preview, and that it is done.
func (p incidentPage) Ready() bool {
	return p.Preview != nil && p.Preview.State == model.PreviewJobStateDone
}

// WroteSince reports that the agent has written after the window's end.
func (p incidentPage) WroteSince() bool {
	return p.Preview != nil && p.LastWriteAt.After(p.Preview.Until)
}

func (req *pageRequest) showIncident() error {
	if _, fixed := req.fixedWindow(); !fixed {
		if w, f := req.chosenWindow(); len(f.FieldErrors) == 0 {
			return req.redirect(req.path() + "?" + w.query())
		}
	}
	return req.incidentPage(failedForm{controls: controls{ID: "incident"}}, false)
}

func (req *pageRequest) incidentPage(failed failedForm, stale bool) (err error) {
	p := incidentPage{Failed: failed, Key: rand.Text(), FourEyes: !req.cfg.Handoffs.AllowSelfResolve}
	if p.agentStanding, err = req.agentStanding(req.id()); err != nil {
		return err
	}
	title := i18n.Msg("incident.title", "agent", p.Subject)
	w, fixed := req.fixedWindow()
	if !fixed {
		_, p.Window = req.chosenWindow()
		return show(req, http.StatusUnprocessableEntity, "incident", title, p)
	}
	p.Window = req.windowForm(w)
	if w.Until.Before(w.Since) {
		p.Failed.Error = req.describeError(refusal.Field("since", "The window starts after it ends."))
		return show(req, p.Failed.Error.status(), "incident", title, p)
	}
	job, err := req.incidentPreview(w, stale)
	if err != nil {
		return err
	}
	p.Again = req.path() + "?" + w.query()
	p.Preview, p.Address = &job, p.Again+"&preview="+url.QueryEscape(job.ID)
	// The page of a running preview has an address of its own, which leads on to the result. That makes it reload.
	switch running := job.State == model.PreviewJobStateRunning; {
	case running && stale:
		return req.redirect(p.Address + "&running=stale")
	case running && (job.ID != req.query.Get("preview") || !req.query.Has("running")):
		return req.redirect(p.Address + "&running=1")
	case req.query.Get("running") == "stale" && running:
		p.Failed.Error = req.describeError(refusal.New(refusal.Conflict, stalePreview, "The window has other writes now."))
		p.Failed.Error.Help = i18n.Msg("incident.stale")
	case !running && req.query.Has("running"):
		return req.redirect(p.Address)
	case p.Ready():
		err = req.addIncidentPreview(&p)
	}
	if err != nil {
		return err
	}
	return show(req, failed.Error.status(), "incident", title, p)
}

const (
	stalePreview = "stale_preview"
	// previewWait is how long the page waits for a preview before it shows the progress instead.
	previewWait = 3 * time.Second
)

// incidentPreview returns the preview that the address names, or else starts one.
func (req *pageRequest) incidentPreview(w writeWindow, stale bool) (model.PreviewJob, error) {
	if id := req.query.Get("preview"); id != "" && !stale {
		job, err := req.service.GetPreview(req.ctx(), req.caller(), id)
		same := err == nil && job.Agent == req.id() && job.Since.Equal(w.Since) && job.Until.Equal(w.Until)
		if same || err != nil && !refusal.Is(err, refusal.NotFound) {
			return job, err
		}
	}
	req.query.Del(tasksCursor)
	req.query.Del("from")
	return req.service.StartPreview(req.ctx(), req.caller(), model.PreviewJobRequest{Agent: req.id(), Since: w.Since, Until: w.Until}, previewWait)
}

func (req *pageRequest) addIncidentPreview(p *incidentPage) error {
	scope, err := req.service.Scope(req.ctx(), req.caller(), access.Read)
	if err != nil {
		return err
	}
	report, err := req.service.GetPreviewReport(req.ctx(), req.caller(), p.Preview.ID, req.query.Get(tasksCursor))
	if err != nil {
		return err
	}
	p.Unfinished, p.Released, p.Unreadable, p.ReleasesUnseen = report.Unfinished, report.Released, report.PreviewSummary.Unreadable, report.ReleasesUnseen
	p.ReadsAll = slices.Contains(scope.Any, access.AllSystems)
	counts := map[prospect]int{}
	for _, c := range report.Outlooks {
		counts[prospectOf(model.PreviewItem{Outcome: model.Outlook(c.Outlook), Waits: c.Waits, Dropped: c.Dropped})] += c.N
	}
	for _, prospect := range allProspects {
		if n := counts[prospect]; n > 0 {
			p.Prospects, p.Confirmable = append(p.Prospects, prospectCount{prospect, n}), p.Confirmable || slices.Contains(activeProspects, prospect)
		}
	}
	var rows []incidentRow
	for _, shown := range report.Items {
		for _, item := range shown.Items {
			rows = append(rows, incidentRow{item, shown.Task, prospectOf(item), len(shown.First) > 0 || shown.FirstUnseen})
		}
	}
	p.Records, p.Paging, err = byRecord(req, rows, report.NextCursor, func(r incidentRow) writeRef { return refOf(r.Task, r.Action, r.System, r.Object, r.Troubled()) })
	for _, record := range p.Records {
		for _, w := range record.Writes {
			if w.Change != nil {
				w.Change.ToBeDropped = w.Row.Dropped
			}
		}
	}
	p.Paging = paging{First: withPreview(p.Paging.First, p.Preview.ID), Next: withPreview(p.Paging.Next, p.Preview.ID)}
	return err
}

func withPreview(address, id string) string {
	u, err := url.Parse(address)
	if address == "" || err != nil {
		return ""
	}
	query := u.Query()
	query.Set("preview", id)
	u.RawQuery = query.Encode()
	return u.String()
}

// undoIncident sends the digest of the preview that was shown, so that nothing runs which the person has not seen.
func (req *pageRequest) undoIncident() error {
	failed := failedForm{controls: controls{ID: "incident", Typed: req.form, FieldErrors: req.missing("reason", "digest")}}
	w, fixed := req.fixedWindow()
	if !fixed || len(failed.FieldErrors) > 0 {
		failed.Error = req.describeError(incomplete())
		return req.incidentPage(failed, false)
	}
	meta := req.requestMeta()
	meta.Wait = time.Second // the account shows the progress
	batch, err := req.service.CreateBatch(req.ctx(), meta, model.BatchRequest{
		Agent: req.id(), Since: w.Since, Until: w.Until, Reason: req.form.Get("reason"), Digest: req.form.Get("digest"),
	})
	if err != nil {
		failed.Error = req.describeError(err)
		failed.markInvalid(failed.Error)
		refused := refusal.As(err)
		return req.incidentPage(failed, refused != nil && refused.Code == stalePreview)
	}
	return req.redirect(req.url("/batches", batch.Value.ID))
}
