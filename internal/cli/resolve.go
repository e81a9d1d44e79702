package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/model"
)

// decisionFlags belong to every command that decides one handoff.
type decisionFlags struct {
	handoffArgument
	Reason string `required:"" placeholder:"TEXT" help:"Why, for the history."`
	ETag   string `name:"etag" placeholder:"ETAG" help:"The ETag of the handoff as you reviewed it. Without it, the handoff is shown and you are asked."`
	waitFlag
}

type handoffApproveCommand struct{ decisionFlags }

func (a *handoffApproveCommand) Run(ctx context.Context, c *caller) error {
	return (&handoffResolveCommand{decisionFlags: a.decisionFlags, Decision: model.DecisionApprove}).Run(ctx, c)
}

type handoffRejectCommand struct{ decisionFlags }

func (r *handoffRejectCommand) Run(ctx context.Context, c *caller) error {
	return (&handoffResolveCommand{decisionFlags: r.decisionFlags, Decision: model.DecisionReject}).Run(ctx, c)
}

type handoffResolveCommand struct {
	decisionFlags
	Decision     model.Decision  `required:"" enum:"keep,handled_outside,new_intent,confirm_applied,confirm_not_applied,redrive,approve,reject" placeholder:"DECISION" help:"keep, handled_outside, new_intent, confirm_applied, confirm_not_applied, redrive, approve or reject."`
	Reference    string          `placeholder:"TEXT" help:"For handled_outside and the confirmations: a ticket or document."`
	Remaining    model.Remaining `placeholder:"continue|keep" help:"What becomes of the undos that are paused behind a kept item, or of the held writes behind one that failed: continue sends them, and keep does not."`
	Compensation string          `placeholder:"NAME" help:"For new_intent: which compensation (default: the first)."`
	Input        jsonObject      `placeholder:"JSON" help:"For new_intent: the compensation's input."`
	Evidence     *evidenceObject `placeholder:"JSON" help:"For confirm_applied: the object, version and written fields."`
}

// unquoteETag drops the quotes, which a shell would strip.
func unquoteETag(etag string) string { return strings.Trim(etag, `"`) }

func (r *handoffResolveCommand) Run(ctx context.Context, c *caller) error {
	seen, err := c.refresh(ctx, r.ID)
	if err != nil {
		return err
	}
	if err := r.review(ctx, c, seen); err != nil {
		return err
	}
	request := model.ResolutionRequest{
		Decision: r.Decision, Reason: r.Reason, Reference: r.Reference, Remaining: r.Remaining,
		Compensation: r.Compensation, Input: json.RawMessage(r.Input), Evidence: (*model.EvidenceReport)(r.Evidence),
	}
	if r.Decision == model.DecisionNewIntent || r.Decision == model.DecisionApprove {
		request.ReviewedVersion = seen.CurrentVersion
	}
	params := &model.ResolveHandoffParams{IfMatch: seen.Etag, IdempotencyKey: newKey(), Prefer: preferShortWait}
	decided, err := remote.Read[model.Handoff](c.api.ResolveHandoff(ctx, r.ID, params, request))
	if err != nil {
		return err
	}
	c.stderr.Say("Handoff %s is %s: %s\n", decided.ID, decided.State, decided.ClosedReason)
	return r.showOutcome(ctx, c, seen, decided)
}

// refresh has the guard read a handoff's record, or those of a group's members, since a stored diff may be hours
// old. The ETag changes only if a record has.
func (c *caller) refresh(ctx context.Context, id string) (model.Handoff, error) {
	h, err := remote.Read[model.Handoff](c.api.RefreshHandoff(ctx, id))
	if err != nil || len(h.Members) == 0 {
		return h, err
	}
	for _, member := range h.Members {
		if _, err := c.refresh(ctx, member); err != nil {
			return h, err
		}
	}
	return remote.Read[model.Handoff](c.api.GetHandoff(ctx, id))
}

// review passes only if the owner has seen the handoff as it is now: by its ETag, or on this terminal.
func (r *handoffResolveCommand) review(ctx context.Context, c *caller, h model.Handoff) error {
	if r.ETag != "" && unquoteETag(r.ETag) == unquoteETag(h.Etag) {
		return nil
	}
	if err := c.renderReview(ctx, c.stderr, h); err != nil {
		return err
	}
	flag := "--etag=" + terminal.Word(unquoteETag(h.Etag))
	if r.ETag != "" {
		c.stderr.Say("\nguard: nothing was done, because the handoff has changed since you read it. Review the above, then run this again with %s", flag)
		return exitFailed
	}
	return c.confirm(ctx, terminal.Format("Decide %s?", terminal.Bold(r.Decision)), flag)
}

// showOutcome follows the work that the decision started. Unfinished work elsewhere in the task does not affect the exit code.
func (r *handoffResolveCommand) showOutcome(ctx context.Context, c *caller, seen, decided model.Handoff) error {
	task, err := remote.Read[model.Task](c.api.GetTask(ctx, decided.Task))
	if err == nil {
		task, err = c.followTask(ctx, r.Wait, task)
	}
	if err == nil {
		err = show(c, decided, func(s *terminal.Screen, _ model.Handoff) { renderTask(s, task) })
	}
	if err != nil {
		return err
	}
	c.hintHandoff(task.Handoff)
	if r.Decision == model.DecisionApprove && slices.ContainsFunc(task.Items, func(item model.Item) bool {
		return item.Action == seen.Action.ID && item.Result == model.ResultNotWritten
	}) {
		c.stderr.Say("\nguard: the write was approved, but not made. Its row above says why.")
		return exitFailed
	}
	if seen.NeedsRemaining && task.Completing {
		return exitUnfinished
	}
	wasPaused := map[string]bool{}
	for _, item := range seen.Paused {
		wasPaused[item.Action] = true
	}
	if slices.ContainsFunc(task.Items, func(item model.Item) bool {
		released := wasPaused[item.Action] && item.Result != model.ResultPaused
		return outstanding(item) && (seen.Action == nil || r.Decision == model.DecisionNewIntent && undoesTask(seen) || seen.Action.ID == item.Action || released)
	}) {
		return exitUnfinished
	}
	return nil
}
