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

// window checks an agent's span of time, which ends now unless it says otherwise.
func (s *Service) window(agent string, since, until time.Time) (store.Window, error) {
	w := store.Window{Agent: access.Subject(agent), Since: since, Until: cmp.Or(until, s.store.Now())}
	if w.Until.Before(w.Since) {
		return w, refusal.Field("since", "The window starts after it ends.")
	}
	return w, checkName("agent", agent)
}

// CreateBatch stores the undo of an agent's writes as previewed. RunBatches carries it out.
func (s *Service) CreateBatch(ctx context.Context, meta RequestMeta, r model.BatchRequest) (out Started[model.Batch], err error) {
	if err := firstError(s.checkKey(meta), checkText("reason", r.Reason)); err != nil {
		return out, err
	}
	policy, err := s.batchPolicy(ctx, meta.Caller)
	if err != nil {
		return out, err
	}
	id := task.BatchID(meta.Key)
	digest := jsonvalue.Digest([]string{r.Agent, r.Since.UTC().String(), r.Until.UTC().String(), r.Reason, r.Digest})
	stored, err := s.store.Batch(ctx, meta.Caller.Tenant, id)
	added := false
	if err == nil && stored == nil {
		var addErr error
		added, addErr = s.addBatch(ctx, meta, policy.Scope(meta.Caller, access.Read), s.store.Keys().Digest(digest), r)
		// A concurrent repeat may have stored the batch first.
		if stored, err = s.store.Batch(ctx, meta.Caller.Tenant, id); err == nil && stored == nil {
			err = cmp.Or(addErr, stalePreview())
		}
	}
	if err == nil && !s.store.Keys().Matches(stored.Digest, digest) {
		err = refusal.KeyReused(id)
	}
	if err != nil {
		return out, s.toRefusal(ctx, meta.Caller, err)
	}
	err = poll(ctx, meta.Wait, func() (bool, error) {
		progress, err := s.GetBatchProgress(ctx, meta.Caller, meta.Key)
		return progress.State != model.BatchStateRunning, err
	})
	if out.Replayed = !added; err == nil {
		out.Value, err = s.GetBatch(ctx, meta.Caller, meta.Key)
	}
	live := []model.Result{model.ResultUnknown, model.ResultPaused, model.ResultUndoing}
	out.Settled = out.Value.State != model.BatchStateRunning && !slices.ContainsFunc(live, func(r model.Result) bool { return out.Value.Counts[string(r)] > 0 })
	return out, err
}

// addBatch starts from the stored preview with the digest, if the window still has the same actions. It reads no record:
// each undo finds out for itself whether its own has changed.
func (s *Service) addBatch(ctx context.Context, meta RequestMeta, scope access.Scope, digest string, r model.BatchRequest) (bool, error) {
	w, err := s.window(r.Agent, r.Since, r.Until)
	if err != nil || !isPlainText(r.Digest) {
		return false, err
	}
	selection, err := s.store.Select(ctx, meta.Caller.Tenant, scope, w)
	if err != nil {
		return false, err
	}
	preview, err := s.store.PreviewOf(ctx, meta.Caller.Tenant, w.Agent, selection, r.Digest)
	if err != nil || preview == nil {
		return false, err
	}
	now := s.store.Now()
	b := task.Batch{
		Tenant: meta.Caller.Tenant, ID: task.BatchID(meta.Key), Digest: digest, Agent: w.Agent, Since: w.Since, Until: w.Until,
		Why: r.Reason, Requester: meta.Caller.Stored(now), CreatedAt: now,
	}
	defer s.announceJob()
	return s.store.AddBatch(ctx, b, preview, task.Event{Type: task.EventBatchStarted, Actor: meta.Caller.Subject, Reason: meta.Key + ": " + r.Reason})
}

// poll asks until the answer is yes or the wait is over, and less often as it goes on.
func poll(ctx context.Context, wait time.Duration, done func() (bool, error)) error {
	const shortest, longest, perWaited = 10 * time.Millisecond, time.Second, 8
	for began := time.Now(); ; {
		left := wait - time.Since(began)
		if yes, err := done(); yes || err != nil || left <= 0 {
			return err
		}
		select {
		case <-time.After(min(max(time.Since(began)/perWaited, shortest), longest, left)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
