package service

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

// StartPreview stores the job that says what undoing an agent's writes would do, and waits that long for it.
func (s *Service) StartPreview(ctx context.Context, caller access.Identity, r model.PreviewJobRequest, wait time.Duration) (model.PreviewJob, error) {
	id, err := s.addPreview(ctx, caller, r, math.MaxInt)
	if err != nil {
		return model.PreviewJob{}, err
	}
	p, err := s.awaitPreview(ctx, caller, id, wait)
	if err != nil {
		return model.PreviewJob{}, err
	}
	return showPreviewJob(p), nil
}

// PreviewBatch runs a preview to its end, and returns all of it, newest task first.
func (s *Service) PreviewBatch(ctx context.Context, caller access.Identity, params model.PreviewBatchParams) (out model.BatchPreview, err error) {
	id, err := s.addPreview(ctx, caller, model.PreviewJobRequest(params), s.cfg.Limits.ActionsPerTask)
	if err != nil {
		return out, err
	}
	p, err := s.awaitPreview(ctx, caller, id, store.PreviewLifetime)
	if err != nil {
		_ = s.store.DeletePreview(context.WithoutCancel(ctx), caller.Tenant, task.PreviewID(id)) // nobody knows its id; else it expires
		return out, err
	}
	job := showPreviewJob(p)
	all, err := s.shownTasks(ctx, caller, p, store.PartPage{Limit: p.Tasks, Actions: math.MaxInt})
	return model.BatchPreview{Agent: job.Agent, Since: job.Since, Until: job.Until, Digest: job.Digest, Counts: job.Counts, Tasks: all.Items, Unreadable: all.Unreadable}, err
}

func (s *Service) addPreview(ctx context.Context, caller access.Identity, r model.PreviewJobRequest, maxActions int) (string, error) {
	policy, err := s.batchPolicy(ctx, caller)
	w, windowErr := s.window(r.Agent, r.Since, r.Until)
	if err := firstError(err, windowErr); err != nil {
		return "", err
	}
	scope, now := policy.Scope(caller, access.Read), s.store.Now()
	if maxActions < math.MaxInt {
		if selection, err := s.store.Select(ctx, caller.Tenant, scope, w); err != nil {
			return "", s.toRefusal(ctx, caller, err)
		} else if selection.Size > maxActions {
			return "", refusal.Field("since", "The window holds more than %d actions.", maxActions).Try("Use POST /v1/batch-previews, which takes any number.")
		}
	}
	id := "pv-" + uuid.Must(uuid.NewV7()).String()
	p := task.BatchPreview{Tenant: caller.Tenant, ID: task.PreviewID(id), Agent: w.Agent, Since: w.Since, Until: w.Until, Requester: caller.Stored(now), CreatedAt: now}
	defer s.announceJob()
	return id, s.toRefusal(ctx, caller, s.store.AddPreview(ctx, p, scope))
}

// awaitPreview returns the caller's own preview, once it has ended or the wait is over. It was worded for what the caller
// could read, so it is gone once that has shrunk.
func (s *Service) awaitPreview(ctx context.Context, caller access.Identity, id string, wait time.Duration) (p *store.Preview, err error) {
	if err := checkName("id", id); err != nil {
		return nil, err
	}
	err = poll(ctx, wait, func() (ended bool, err error) {
		p, err = s.store.Preview(ctx, caller.Tenant, task.PreviewID(id))
		return p == nil || p.Summary != nil || p.Failure != "", err
	})
	if err != nil {
		return nil, s.toRefusal(ctx, caller, err)
	}
	policy, err := s.batchPolicy(ctx, caller)
	if err != nil {
		return nil, err
	}
	scope := policy.Scope(caller, access.Read)
	hidden := func(c task.BatchCount) bool { return !c.In(scope) }
	if p == nil || p.Requester.Subject != caller.Subject || p.Summary != nil && slices.ContainsFunc(p.Summary.Tally.Counts, hidden) {
		return nil, s.toRefusal(ctx, caller, refusal.Missing("preview", id).Try("A preview is kept for a day, for whoever asked for it. Preview again."))
	}
	return p, nil
}

func showPreviewJob(p *store.Preview) model.PreviewJob {
	out := model.PreviewJob{
		ID: string(p.ID), State: model.PreviewJobStateRunning, Agent: string(p.Agent), Since: p.Since, Until: p.Until,
		Total: p.Size, Tasks: p.Tasks, Previewed: p.Previewed, Failure: p.Failure, ExpiresAt: p.CreatedAt.Add(store.PreviewLifetime),
	}
	if p.Failure != "" {
		out.State = model.PreviewJobStateFailed
	}
	if sum := p.Summary; sum != nil {
		out.State, out.Digest, out.Unreadable, out.Counts = model.PreviewJobStateDone, sum.Digest, sum.Unreadable.N, map[string]int{}
		for _, c := range sum.Outlooks {
			out.Counts[c.Outlook] += c.N
		}
	}
	return out
}

// GetPreview returns the progress of the caller's own preview.
func (s *Service) GetPreview(ctx context.Context, caller access.Identity, id string) (model.PreviewJob, error) {
	p, err := s.awaitPreview(ctx, caller, id, 0)
	if err != nil {
		return model.PreviewJob{}, err
	}
	return showPreviewJob(p), nil
}

// DeletePreview ends and discards the caller's own preview. Batches that were started from it go on.
func (s *Service) DeletePreview(ctx context.Context, caller access.Identity, id string) error {
	p, err := s.awaitPreview(ctx, caller, id, 0)
	if err != nil {
		return err
	}
	return s.toRefusal(ctx, caller, s.store.DeletePreview(ctx, caller.Tenant, p.ID))
}

// ListPreviewTasks returns a page of what a finished preview shows.
func (s *Service) ListPreviewTasks(ctx context.Context, caller access.Identity, id string, params model.ListPreviewJobTasksParams) (model.PreviewList, error) {
	page, err := s.partPage(params.Cursor, params.Limit)
	if err != nil {
		return model.PreviewList{}, err
	}
	p, err := s.awaitPreview(ctx, caller, id, 0)
	if err != nil {
		return model.PreviewList{}, err
	}
	return s.shownTasks(ctx, caller, p, page)
}

// PreviewReport is a finished preview's summary, with a page of its tasks. Those that need a person come first.
type PreviewReport struct {
	*task.PreviewSummary
	model.PreviewList
}

// GetPreviewReport returns the report of the caller's own preview.
func (s *Service) GetPreviewReport(ctx context.Context, caller access.Identity, id, cursor string) (PreviewReport, error) {
	after, err := parsePartCursor(cursor)
	if err != nil {
		return PreviewReport{}, err
	}
	p, err := s.awaitPreview(ctx, caller, id, 0)
	if err != nil {
		return PreviewReport{}, err
	}
	tasks, err := s.shownTasks(ctx, caller, p, store.PartPage{After: after, TroubledFirst: true, Limit: partsAtOnce, Actions: actionsAtOnce})
	return PreviewReport{p.Summary, tasks}, err
}

func (s *Service) shownTasks(ctx context.Context, caller access.Identity, p *store.Preview, page store.PartPage) (model.PreviewList, error) {
	switch {
	case p.Failure != "":
		return model.PreviewList{}, refusal.New(refusal.Conflict, "preview_failed", "The preview has failed. %s", p.Failure).Try("Preview again.")
	case p.Summary == nil:
		return model.PreviewList{}, refusal.New(refusal.Conflict, "preview_running", "The preview has not finished.").Try("Read it until its state is `done`.")
	}
	parts, next, err := s.store.ShownParts(ctx, p, page)
	out := model.PreviewList{Items: []model.Preview{}, NextCursor: partCursorOf(next)}
	for i := 0; err == nil && i < len(parts); i++ {
		var shown model.Preview
		if shown, err = joinShown(parts[i]); parts[i].Tally.Unreadable > 0 {
			out.Unreadable = append(out.Unreadable, string(parts[i].Task))
		} else {
			out.Items = append(out.Items, shown)
		}
	}
	return out, s.toRefusal(ctx, caller, err)
}

// itemDetails are what may quote a record. They are stored apart, for an erasure to remove.
type itemDetails struct {
	Reason   string `json:"reason,omitempty"`
	Expected string `json:"expected,omitempty"`
	Current  string `json:"current,omitempty"`
}

func splitShown(p model.Preview) (model.Preview, []itemDetails) {
	details := make([]itemDetails, len(p.Items))
	for i := range p.Items {
		item := &p.Items[i]
		details[i], item.Reason, item.ExpectedVersion, item.CurrentVersion = itemDetails{item.Reason, item.ExpectedVersion, item.CurrentVersion}, "", "", ""
	}
	return p, details
}

func joinShown(part store.PreviewPart) (p model.Preview, err error) {
	var details []itemDetails
	if err = json.Unmarshal(part.Shown, &p); err == nil && part.Details != nil {
		err = json.Unmarshal(part.Details, &details)
	}
	for i, d := range details[:min(len(details), len(p.Items))] {
		p.Items[i].Reason, p.Items[i].ExpectedVersion, p.Items[i].CurrentVersion = d.Reason, d.Expected, d.Current
	}
	return p, err
}
