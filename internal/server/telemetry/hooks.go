package telemetry

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// Committed counts and logs the events of a stored transaction.
func (t *Telemetry) Committed(ctx context.Context, tx *task.Tx) {
	requestOf(ctx).setTask(tx.Task.ID)
	events := tx.Changes().Events
	for i := range events {
		e := &events[i]
		w := tx.Task.Writes[cmp.Or(e.Intent, e.Action)]
		if level := t.count(tx, w, e); t.log.Enabled(ctx, level) {
			t.logEvent(ctx, level, tx, w, e)
		}
	}
}

// count returns the level at which the event is logged: info if somebody may have to act on it.
func (t *Telemetry) count(tx *task.Tx, w *task.Write, e *task.Event) slog.Level {
	subject, what, _ := strings.Cut(string(e.Type), ".")
	switch {
	case e.Type == task.EventAttemptStarted && e.Attempt > 1:
		t.retries.WithLabelValues(string(e.System)).Inc()
	case e.Type == task.EventHandoffOpened:
		t.handoffs.WithLabelValues(string(tx.Task.Handoffs[e.Handoff].Kind)).Inc()
		return slog.LevelInfo
	case e.Type == task.EventHandoffClosed && tx.Task.Handoffs[e.Handoff].Kind == task.KindApproval:
		t.approvals.WithLabelValues(string(resultOf(tx.Task.Handoffs[e.Handoff], w))).Inc()
	case e.Type == task.EventTaskReopened:
		return slog.LevelInfo
	case subject == "task" && task.TaskState(what).Concluded():
		t.tasks.WithLabelValues(what).Inc()
	case w != nil && subject == string(w.Kind()) && slices.Contains(outcomes, task.State(what)):
		return t.countOutcome(tx, w, task.State(what))
	}
	return slog.LevelDebug
}

// approvalResult is how a request for approval ended.
type approvalResult string

const (
	approved approvalResult = "approved"
	rejected approvalResult = "rejected"
	expired  approvalResult = "expired"
	dropped  approvalResult = "dropped"
)

func resultOf(h *task.Handoff, action *task.Write) approvalResult {
	switch {
	case h.Resolution != nil && h.Resolution.Decision == task.Approve:
		return approved
	case h.Resolution != nil:
		return rejected
	case action.Action.Dropped:
		return dropped
	}
	return expired
}

var outcomes = append([]task.State{task.Succeeded, task.Unknown, task.Skipped}, failedStates...)

func (t *Telemetry) countOutcome(tx *task.Tx, w *task.Write, state task.State) slog.Level {
	t.writes.WithLabelValues(string(w.System), string(w.Kind()), string(state)).Inc()
	if state == task.Unknown {
		return slog.LevelInfo
	}
	if began, timed := timedFrom(w); timed {
		t.writeSeconds.WithLabelValues(string(w.System), string(w.Kind())).Observe(tx.Env.Now.Sub(began).Seconds())
	}
	if w.Intent != nil && slices.Contains(failedStates, state) {
		t.failedUndos.WithLabelValues(string(state)).Inc()
		return slog.LevelInfo
	}
	return slog.LevelDebug
}

// timedFrom leaves out the time for which an action was held, and so all of one that was never sent.
func timedFrom(w *task.Write) (began time.Time, timed bool) {
	if w.Action != nil && w.Action.Controlled() {
		return w.SentAt(), len(w.Attempts) > 0
	}
	return w.CreatedAt, true
}

// Exceeded counts a write that a limit has refused, and the suspension that came of it.
func (t *Telemetry) Exceeded(_ task.Excess, suspended bool) {
	t.limitRefusals.Inc()
	if suspended {
		t.suspensions.Inc()
	}
}

// logEvent leaves out the event's reason, which may quote a person or a business record.
func (t *Telemetry) logEvent(ctx context.Context, level slog.Level, tx *task.Tx, w *task.Write, e *task.Event) {
	var write wire.WriteID
	if w != nil {
		write, ctx = w.ID, withTraceparent(ctx, w.Trace)
	}
	t.log.LogAttrs(ctx, level, string(e.Type),
		field("tenant", tx.Task.Tenant), field("task", tx.Task.ID), field("write", write), field("system", e.System), field("handoff", e.Handoff), field("outcome", e.Outcome))
}

// Finished counts a call to a business system, and logs one that gave no definite answer.
func (t *Telemetry) Finished(call task.Call, answer wire.Observation, took time.Duration) {
	system := string(call.Operation.System.Name)
	t.calls.WithLabelValues(system, string(call.Kind), string(answer.Outcome)).Inc()
	t.callSeconds.WithLabelValues(system, string(call.Kind)).Observe(took.Seconds())
	if answer.Outcome == wire.Unknown || answer.Outcome == wire.Retry && !answer.Throttled {
		t.log.LogAttrs(withTraceparent(context.Background(), call.Trace), slog.LevelInfo, "call failed",
			field("tenant", call.Task.Tenant), field("task", call.Task.ID), field("write", call.Write), field("system", system),
			field("call", call.Kind), field("outcome", answer.Outcome), field("reason", call.Operation.System.Gist(answer)))
	}
}
