package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// batchPolicy returns the policy for a caller who may work with batches.
func (s *Service) batchPolicy(ctx context.Context, caller access.Identity) (*access.Policy, error) {
	policy, err := s.policy(ctx, caller)
	if err == nil && len(policy.Scope(caller, access.Resolve).Own) == 0 {
		err = s.toRefusal(ctx, caller, refusal.New(refusal.Forbidden, "forbidden", "Undoing an agent's writes requires the resolve permission."))
	}
	return policy, err
}

// PreviewBatch says what undoing an agent's writes in a time window would do, newest task first.
func (s *Service) PreviewBatch(ctx context.Context, caller access.Identity, p model.PreviewBatchParams) (model.BatchPreview, error) {
	out := model.BatchPreview{Agent: p.Agent, Since: p.Since, Until: cmp.Or(p.Until, s.store.Now()), Counts: map[string]int{}, Tasks: []model.Preview{}}
	policy, err := s.batchPolicy(ctx, caller)
	if err := firstError(err, checkName("agent", p.Agent)); err != nil {
		return out, err
	}
	if out.Until.Before(out.Since) {
		return out, refusal.Field("since", "The window starts after it ends.")
	}
	maxItems := s.cfg.Limits.ActionsPerTask
	hits, err := s.store.ActionsIn(ctx, store.Window{Agent: access.Subject(p.Agent), Since: out.Since, Until: out.Until},
		store.Page{Tenant: caller.Tenant, Scope: policy.Scope(caller, access.Read), Limit: maxItems + 1})
	if err != nil {
		return out, s.toRefusal(ctx, caller, err)
	}
	if len(hits) > maxItems {
		return out, refusal.Field("since", "The window holds more than %d actions.", maxItems).Try("Undo it in shorter windows, the latest first.")
	}
	if out.Tasks, out.Unreadable, err = s.previewTasks(ctx, caller, hits); err != nil {
		return out, err
	}
	if err := s.addTasksReleasedByBatch(ctx, caller, out.Tasks); err != nil {
		return out, err
	}
	digests := []string{p.Agent}
	for _, previewed := range out.Tasks {
		for _, item := range previewed.Items {
			out.Counts[string(item.Outcome)]++
		}
		digests = append(digests, previewed.Digest)
	}
	out.Digest = jsonvalue.Digest(digests)[:16]
	return out, nil
}

// CreateBatch stores the undo of an agent's writes as previewed. RunBatches carries it out.
func (s *Service) CreateBatch(ctx context.Context, meta RequestMeta, r model.BatchRequest) (out Started[model.Batch], err error) {
	if err := firstError(s.checkKey(meta), checkText("reason", r.Reason)); err != nil {
		return out, err
	}
	if _, err := s.batchPolicy(ctx, meta.Caller); err != nil {
		return out, err
	}
	id := task.BatchID(meta.Key)
	digest := jsonvalue.Digest([]string{r.Agent, r.Since.UTC().String(), r.Until.UTC().String(), r.Reason, r.Digest})
	stored, err := s.store.Batch(ctx, meta.Caller.Tenant, id)
	added := false
	if err == nil && stored == nil {
		var addErr error
		added, addErr = s.addBatch(ctx, meta, s.store.Keys().Digest(digest), r)
		// A concurrent repeat may have stored the batch first, which makes this request's preview stale.
		if stored, err = s.store.Batch(ctx, meta.Caller.Tenant, id); err == nil && stored == nil {
			return out, addErr
		}
	}
	if err == nil && !s.store.Keys().Matches(stored.Digest, digest) {
		err = refusal.KeyReused(id)
	}
	if err != nil {
		return out, s.toRefusal(ctx, meta.Caller, err)
	}
	out.Replayed = !added
	for end, pause := time.Now().Add(meta.Wait), 10*time.Millisecond; ; pause = min(2*pause, time.Second) {
		out.Value, err = s.GetBatch(ctx, meta.Caller, meta.Key)
		if err != nil || out.Value.State != model.BatchStateRunning || time.Now().After(end) {
			live := []model.Result{model.ResultUnknown, model.ResultPaused, model.ResultUndoing}
			out.Settled = out.Value.State != model.BatchStateRunning && !slices.ContainsFunc(live, func(r model.Result) bool { return out.Value.Counts[string(r)] > 0 })
			return out, err
		}
		time.Sleep(min(pause, time.Until(end)))
	}
}

func (s *Service) addBatch(ctx context.Context, meta RequestMeta, digest string, r model.BatchRequest) (bool, error) {
	p, err := s.PreviewBatch(ctx, meta.Caller, model.PreviewBatchParams{Agent: r.Agent, Since: r.Since, Until: r.Until})
	if err != nil {
		return false, err
	}
	if p.Digest != r.Digest {
		return false, stalePreview()
	}
	now := s.store.Now()
	b := &task.Batch{
		Tenant: meta.Caller.Tenant, ID: task.BatchID(meta.Key), Digest: digest, Agent: access.Subject(r.Agent), Since: p.Since, Until: p.Until,
		Why: r.Reason, Requester: meta.Caller.Stored(now), CreatedAt: now,
	}
	for _, previewed := range p.Tasks {
		part := task.BatchPart{Task: wire.TaskID(previewed.Task)}
		for _, item := range previewed.Items {
			part.Actions = append(part.Actions, wire.WriteID(item.Action))
		}
		b.Parts = append(b.Parts, part)
	}
	for _, id := range p.Unreadable {
		b.Parts = append(b.Parts, task.BatchPart{Task: wire.TaskID(id), Refusal: "It could not be read when the batch began, so its writes stand."})
	}
	added, err := s.store.AddBatch(ctx, b, task.Event{Type: task.EventBatchStarted, Actor: meta.Caller.Subject, Reason: meta.Key + ": " + r.Reason})
	select {
	case s.batchAdded <- struct{}{}:
	default:
	}
	return added, s.toRefusal(ctx, meta.Caller, err)
}
