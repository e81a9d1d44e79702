package console

import (
	"crypto/rand"

	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/model"
)

// outlookDropped is the console's own name for the `not_written` of a write that is still held.
const outlookDropped model.Outlook = "dropped"

type undoPage struct {
	model.Preview
	Rows   []model.PreviewItem
	Paging paging
	// Automatic counts what would be undone at once, NeedOwner what would wait for an owner, and Uncertain what may go either way.
	Automatic, NeedOwner, Uncertain int
	// Dropped counts the held writes that would never be sent.
	Dropped int
	// Forbidden is set when the reader may undo none of it.
	Forbidden   bool
	SelfResolve bool
	Key         string
	Failed      failedForm
}

// NothingToUndo reports that confirming would change nothing.
func (p undoPage) NothingToUndo() bool { return p.Automatic+p.NeedOwner+p.Uncertain+p.Dropped == 0 }

func (req *pageRequest) showUndo() error {
	return req.undoPage(failedForm{controls: controls{ID: "undo"}})
}

func (req *pageRequest) undoPage(failed failedForm) error {
	preview, err := req.service.Preview(req.ctx(), req.caller(), req.id(), req.query["action"])
	if err != nil {
		return err
	}
	p := undoPage{Preview: preview, SelfResolve: req.cfg.Handoffs.AllowSelfResolve, Key: rand.Text(), Failed: failed}
	if p.Dropped, err = req.markDropped(preview); err != nil {
		return err
	}
	p.Rows, p.Paging = pageOf(req, preview.Items)
	denied := 0
	for _, item := range preview.Items {
		switch item.Outcome {
		case model.OutlookUndo:
			p.Automatic++
		case model.OutlookDenied:
			denied++
		case model.OutlookConflict, model.OutlookIrreversible, model.OutlookManual, model.OutlookPaused:
			p.NeedOwner++
		case model.OutlookUnchecked, model.OutlookUnsettled:
			p.Uncertain++
		case model.OutlookDone, model.OutlookHandedOff, model.OutlookNotWritten:
		}
	}
	p.Forbidden = denied > 0 && p.NothingToUndo()
	p.NeedOwner += denied
	return show(req, failed.Error.status(), "undo", i18n.Msg("undo.title", "task", preview.Task), p)
}

// markDropped gives the preview's held writes their outlook, and counts them.
func (req *pageRequest) markDropped(preview model.Preview) (n int, err error) {
	task, err := req.service.GetTask(req.ctx(), req.caller(), preview.Task)
	held := map[string]bool{}
	for _, item := range task.Items {
		held[item.Action] = item.ActionState == model.StateHeld
	}
	for i, item := range preview.Items {
		if item.Outcome == model.OutlookNotWritten && held[item.Action] {
			preview.Items[i].Outcome = outlookDropped
			n++
		}
	}
	return n, err
}

// undoTask sends the digest of the preview that was shown, so that nothing runs which the person has not seen.
func (req *pageRequest) undoTask() error {
	failed := failedForm{controls: controls{ID: "undo", Typed: req.form, FieldErrors: req.missing("reason", "digest")}}
	if len(failed.FieldErrors) > 0 {
		failed.Error = req.describeError(incomplete())
		return req.undoPage(failed)
	}
	request := model.CompensationRequest{Reason: req.form.Get("reason"), Digest: req.form.Get("digest"), Actions: req.query["action"]}
	if _, err := req.service.CompensateTask(req.ctx(), req.requestMeta(), req.id(), request); err != nil {
		failed.Error = req.describeError(err)
		failed.markInvalid(failed.Error)
		return req.undoPage(failed)
	}
	return req.redirect(req.url("/tasks", req.id()) + "?done=undo")
}
