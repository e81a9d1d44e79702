package console

import (
	"crypto/rand"

	"example.com/guard/internal/server/console/words"
	"example.com/guard/model"
)

type undoPage struct {
	model.Preview
	Rows   []model.PreviewItem
	Paging paging
	// Automatic counts what would be undone at once, ForPeople what would wait for an owner, and Open what may go either way.
	Automatic, ForPeople, Open int
	// Forbidden is set when the reader may undo none of it.
	Forbidden   bool
	SelfResolve bool
	Key         string
	Failed      attempt
}

// Pointless reports that confirming would change nothing.
func (p undoPage) Pointless() bool { return p.Automatic+p.ForPeople+p.Open == 0 }

func (v *visit) showUndo() error { return v.undoPage(attempt{controls: controls{ID: "undo"}}) }

func (v *visit) undoPage(failed attempt) error {
	preview, err := v.service.Preview(v.ctx(), v.caller(), v.id(), v.query["action"])
	if err != nil {
		return err
	}
	p := undoPage{Preview: preview, SelfResolve: v.cfg.Handoffs.AllowSelfResolve, Key: rand.Text(), Failed: failed}
	p.Rows, p.Paging = pageOf(v, preview.Items)
	denied := 0
	for _, item := range preview.Items {
		switch item.Outcome {
		case model.OutlookUndo:
			p.Automatic++
		case model.OutlookDenied:
			denied++
		case model.OutlookConflict, model.OutlookIrreversible, model.OutlookManual, model.OutlookPaused:
			p.ForPeople++
		case model.OutlookUnchecked, model.OutlookUnsettled:
			p.Open++
		case model.OutlookDone, model.OutlookHandedOff, model.OutlookNotWritten:
		}
	}
	p.Forbidden = denied > 0 && p.Pointless()
	p.ForPeople += denied
	return show(v, failed.Trouble.status(), "undo", words.P("undo.title", "task", preview.Task), p)
}

// undoTask sends the digest of the preview that was shown, so that nothing runs which the person has not seen.
func (v *visit) undoTask() error {
	failed := attempt{controls: controls{ID: "undo", Typed: v.form, Faults: v.missing("reason", "digest")}}
	if len(failed.Faults) > 0 {
		failed.Trouble = v.trouble(incomplete())
		return v.undoPage(failed)
	}
	request := model.CompensationRequest{Reason: v.form.Get("reason"), Digest: v.form.Get("digest"), Actions: v.query["action"]}
	if _, err := v.service.CompensateTask(v.ctx(), v.call(), v.id(), request); err != nil {
		failed.Trouble = v.trouble(err)
		failed.blame(failed.Trouble)
		return v.undoPage(failed)
	}
	return v.redirect(v.url("/tasks", v.id()) + "?done=undo")
}
