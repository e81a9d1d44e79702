package view

import (
	"fmt"
	"slices"
	"strings"

	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
)

// Each `next` is one sentence that tells an agent what to do and what not to do.

func (v Viewer) nextForAction(w *task.Write) string {
	switch disposition := v.view.Task.Disposition(w); {
	case w.Phase == phase.AwaitingApproval:
		return "Nothing is written until a person approves, so tell the user and read this action again later; do not ask again, split the write or make it another way."
	case w.Phase == phase.Held && w.Action.UntilComplete:
		return "Nothing is sent until the task is completed, so go on with the work, do not repeat this write, and do not tell the user that it was sent."
	case w.State() == task.Held:
		return "Nothing is sent until the actions that it depends on are, so read this action again later and do not repeat it."
	case w.State() == task.Skipped:
		return "The write was held and then dropped, so it was never sent; read the reason, and do not rely on it."
	case w.State() == task.Denied && w.Action.Withdrawn != "":
		return "Nothing was written because it was not approved, so tell the user the reason, and do not ask again or try another way."
	case w.State().NotWritten() && w.Action.Released && v.view.Task.OpenHandoff(w) != nil:
		return "Nothing was written when the task's completion sent it, and a person has it: tell the user, and do not send it another way."
	case w.State() == task.Conflict && w.Action.NoRecord:
		return "Nothing was written because there is no record with this id, so look the record up and try again under a new key with its right id; do not guess one."
	case w.State() == task.Pending && w.Action.Mode == task.Announce:
		return "Make the write now with this id as its idempotency key, then send its evidence; do not make it twice."
	case w.State() == task.Pending:
		return "The write is under way, so repeat this request with the same key for its result and do not send it under another."
	case w.Phase == phase.Unresolved:
		return "Nobody knows yet whether the write took effect and a person is checking, so tell the user and do not send it again."
	case w.State() == task.Unknown:
		return "The write may have taken effect and the guard is finding out, so read this action again and do not send it under another key."
	case disposition == task.Undone || disposition == task.Adjusted:
		return "The write was made and has been taken back, so do not rely on it and do not undo it again."
	case disposition == task.UndoRequested:
		return "The write was made and its undo was asked for, so follow its intent and do not ask again."
	case w.Erased() && w.State() == task.Succeeded:
		return "The write was made and its values have since been erased from the guard, so it can no longer be undone; do not repeat it."
	case w.Erased():
		return "Nothing was written, and its values have since been erased from the guard; do not repeat it."
	case w.State() == task.Succeeded && len(w.Evidence.Differs()) > 0:
		return fmt.Sprintf("The write was made, but the system did not store %s as you asked (see differs), so check the record and tell the user, and do not repeat the write.", strings.Join(w.Evidence.Differs(), ", "))
	case w.State() == task.Succeeded:
		return "The write is done and recorded, so go on and do not repeat it."
	case w.State() == task.Conflict:
		return "Nothing was written because the record is not as expected, so stop and tell the user, and do not force the write."
	case w.State() == task.Denied:
		return "Nothing was written because permission is missing, so tell the user and do not try another way."
	case w.State() == task.Manual:
		return "Nothing was written because it cannot be done safely, so tell the user that a person has it and do not try another way."
	default:
		return "Nothing was written, so read the reason, then correct the request under a new key or undo the task; do not repeat it unchanged."
	}
}

func (v Viewer) nextForIntent(w *task.Write) string {
	switch {
	case w.Intent.Admission == task.Withdrawn:
		return "The undo was withdrawn before it started and undid nothing, so read its action, and ask again under a new key only if the user wants that."
	case w.Decision != "":
		return "An owner has decided what becomes of this write, so leave it and do not ask again."
	case v.replacement(w) != "":
		return "The intent in replaced_by has taken over, so read that one and do not ask again."
	case w.Phase == phase.Queued:
		return "The undo waits for that of a later write to the same record, so read this intent again and do not ask under another key."
	case w.Waiting():
		return "The undo waits for the actions in waiting_for, so undo those or wait for them, and do not ask again under another key."
	case w.State() == task.Pending:
		return "The undo is under way, so read this intent again and do not ask under another key."
	case w.Phase == phase.Unresolved:
		return "Nobody knows yet whether the undo took effect and a person is checking, so tell the user and do not ask again."
	case w.State() == task.Unknown:
		return "The undo may have taken effect and the guard is finding out, so read this intent again and do not ask under another key."
	case w.State() == task.Succeeded && w.Intent.Verified != nil && !*w.Intent.Verified:
		return "The system confirmed the undo but the guard could not verify the record, so tell the user and do not undo it again."
	case w.State() == task.Incomplete:
		return "The system took the undo but the record is not as it should be, and a person has it: stop and tell the user, and do not repair it yourself."
	case w.Intent.LaterWrite != nil:
		return "Another task wrote to the record later and that write stands, so nothing was undone and a person has it: stop and tell the user, and do not edit the record yourself."
	case w.State() == task.Succeeded:
		return "The write is undone, so do not undo it again."
	case w.State() == task.Skipped:
		return "The write never happened, so there is nothing to undo; do not ask again."
	case w.State() == task.Conflict:
		return "The record has changed, so nothing was undone and a person has it: stop and tell the user, and do not retry or edit the record yourself."
	case w.State() == task.Denied:
		return "Nothing was undone because permission is missing, so stop and tell the user, and do not try another way."
	case w.State() == task.Manual:
		return "This write cannot be undone automatically and a person has it: stop and tell the user, and do not undo it yourself."
	default:
		return "The undo failed and a person has it: stop and tell the user, and do not undo it yourself."
	}
}

func (v Viewer) nextForTask(s *task.Summary) string {
	switch t := v.view.Task; {
	case t.State == task.TaskOpen && t.Completing:
		return "The held writes are being sent, so read this task again and do not add to it."
	case t.State == task.TaskOpen && s.Unsent && !t.SagaRunning():
		return "A write that was held or needed approval was not made, so read its item and tell the user; complete the task only if the rest still holds without it, and otherwise undo it."
	case t.State == task.TaskCompleted && s.Unsent:
		return "The work stands, except for a write that was held or needed approval and was not made, so read its item and tell the user, and do not add to this task."
	case t.State == task.TaskOpen && slices.ContainsFunc(s.Counts, func(c task.Count) bool { return c.Result == task.ResultHeld }) && !t.SagaRunning():
		return "Go on with the work, then complete the task to send its held writes or undo it to drop them; do not leave it open."
	case t.State == task.TaskResolved && t.Unsent && t.Undo == nil:
		return "An owner has ended the task without sending all of its held writes, so tell the user which were not made, and do not add to it."
	case t.State == task.TaskOpen && t.SagaRunning():
		return "The saga is running, so read this task again and do not start it a second time."
	case t.State == task.TaskOpen:
		return "Go on with the work, then complete the task or undo it; do not leave it open."
	case t.State == task.TaskCompleted:
		return "The work stands, so do not add to this task."
	case t.State == task.TaskCompensating && s.AtRest:
		return "An undo waits for the actions in waiting_for, so undo those too or wait for them, and do not make new writes in this task."
	case t.State == task.TaskCompensating:
		return "The undo is under way, so read this task again and do not make new writes in it."
	case t.State == task.TaskPartial && s.Blocked:
		return "Part of this task needs a person and has been handed off: stop and tell the user, and do not retry or repair it yourself."
	case t.State == task.TaskPartial && s.AwaitsApproval && t.Saga != nil:
		return "A step waits for a person's approval and the saga then goes on by itself, so tell the user and do not start it a second time."
	case t.State == task.TaskPartial && s.AwaitsApproval:
		return "A write waits for a person's approval, so tell the user, and complete the task once that is decided; do not repeat the write."
	case t.State == task.TaskPartial && !slices.ContainsFunc(s.Counts, func(c task.Count) bool { return c.Result == task.ResultUnknown }):
		return "An undo was asked for without permission and a person will look at that, so unless the request was yours, go on with the work and then complete the task or undo it."
	case t.State == task.TaskPartial:
		return "The result of a write is not known yet and the guard is finding out, so read this task again and do not repeat anything."
	case t.State == task.TaskCompensated:
		return "Every write is undone or was never made, so do not undo anything again."
	default:
		return "An owner has settled what the guard could not, so tell the user that some writes may stand, and do not undo them."
	}
}
