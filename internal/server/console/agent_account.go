package console

import (
	"mime"
	"net/http"
	"net/url"

	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/console/i18n"
	"example.com/guard/internal/server/problem"
	"example.com/guard/internal/service"
	"example.com/guard/internal/task"
	"example.com/guard/model"
)

// accountRow is one write of a batch.
type accountRow struct{ service.AccountEntry }

// Left reports that nothing more happens to the write unless a person acts.
func (r accountRow) Left() bool { return r.Stage == task.StageHandedOff || r.Stage == task.StageLeft }

// Why names the message that says why a write without a handoff is left. It is empty for others.
func (r accountRow) Why() string {
	switch {
	case !r.Left() || r.Handoff != "":
		return ""
	case r.BehindUnasked:
		return "later_steps"
	case r.Result == model.ResultPaused:
		return "paused"
	case r.Stage == task.StageLeft && r.Turn != task.TurnAsked:
		return "stopped"
	}
	return "no_undo"
}

const (
	// listedLeft is how many of the writes that are left get a line above the full list.
	listedLeft = 20
	// linkedHandoffs is how many handoffs fit the address of the bulk page.
	linkedHandoffs = 100
)

type accountPage struct {
	service.Account
	// Undone, Working, Left and Otherwise add up to the total. Unconfirmed are some of the undone.
	Undone, Working, Left, Otherwise, Unconfirmed int
	FirstLeft                                     []accountRow
	// Together counts the handoffs that the reader can decide at once, and those on later pages. Bulk leads to the first Linked of them.
	Together, Linked int
	Bulk             string
	// Barred counts the handoffs on which the reader can take no decision.
	Barred int
	// OwnRequest is set if the reader asked for the undo, and so may not decide its handoffs.
	OwnRequest bool
	Records    []*recordWrites[accountRow]
	Paging     paging
}

// Running reports that the guard has not finished its part. A batch also runs while the guard only watches a write that
// it has left to people, which does not count.
func (p accountPage) Running() bool {
	return p.Working > 0 || p.State == model.BatchStateRunning && (p.Left == 0 || p.Abridged)
}

// Handled counts the writes with which the guard has finished.
func (p accountPage) Handled() int { return p.Total - p.Working }

// MoreLeft counts the writes that are left and not in FirstLeft.
func (p accountPage) MoreLeft() int { return p.Left - len(p.FirstLeft) }

// Verdict names the message that sums the account up.
func (p accountPage) Verdict() string {
	switch {
	case p.Control == model.BatchControlPaused && p.State == model.BatchStateRunning:
		return "paused"
	case p.Running():
		return "running"
	case p.Control == model.BatchControlStopped && p.Left > 0:
		return "stopped"
	case p.Left+len(p.Skipped) > 0:
		return "left"
	case p.Abridged:
		return "abridged"
	case p.Undone == p.Total && p.Total > 0 && p.Unconfirmed == 0:
		return "undone"
	}
	return "settled"
}

func (req *pageRequest) showAccount() error {
	account, err := req.service.GetAccount(req.ctx(), req.caller(), req.id(), req.query.Get(tasksCursor))
	if err != nil {
		return err
	}
	n := account.Stages
	p := accountPage{
		Account: account, OwnRequest: account.Requester == string(req.caller().Subject) && !req.cfg.Handoffs.AllowSelfResolve,
		Undone: n[task.StageUndone] + n[task.StageUnconfirmed], Unconfirmed: n[task.StageUnconfirmed], Otherwise: n[task.StageOtherwise],
		Working: n[task.StageUnasked] + n[task.StageWorking], Left: n[task.StageHandedOff] + n[task.StageLeft],
	}
	rows, together, elsewhere := make([]accountRow, len(account.Entries)), []string{}, n[task.StageHandedOff]
	for i, entry := range account.Entries {
		if rows[i] = (accountRow{entry}); rows[i].Left() && len(p.FirstLeft) < listedLeft {
			p.FirstLeft = append(p.FirstLeft, rows[i])
		}
		if entry.Stage != task.StageHandedOff {
			continue
		}
		if elsewhere--; selectable(model.Handoff{Decisions: entry.Decisions}) {
			together = append(together, entry.Handoff)
		} else if len(entry.Decisions) == 0 {
			p.Barred++
		}
	}
	if p.Together, p.Linked = len(together), min(len(together), linkedHandoffs); p.Linked > 0 {
		p.Together += max(elsewhere, 0)
	} else if p.Barred > 0 && p.OwnRequest {
		p.Barred += max(elsewhere, 0)
	}
	p.Bulk = req.url("/bulk") + "?" + url.Values{"handoff": together[:p.Linked]}.Encode()
	p.Records, p.Paging, err = byRecord(req, rows, account.Next, func(r accountRow) writeRef { return refOf(r.Task, r.Action, r.System, r.Object, r.Left()) })
	if err != nil {
		return err
	}
	return show(req, http.StatusOK, "account", i18n.Msg("account.title", "agent", account.Agent), p)
}

var batchControls = map[string]task.BatchControl{"pause": task.BatchPaused, "resume": task.BatchGoesOn, "stop": task.BatchStopped}

func (req *pageRequest) controlBatch() error {
	control, known := batchControls[req.form.Get("do")]
	if !known {
		return refusal.New(refusal.Malformed, "malformed_form", "The form names nothing to do.")
	}
	_, err := req.service.ControlBatch(req.ctx(), req.caller(), req.id(), control)
	if err != nil && !refusal.Is(err, refusal.Conflict) { // else a colleague has stopped it, which the page says
		return err
	}
	return req.redirect(req.path())
}

func (req *pageRequest) downloadAccount() error {
	file, err := req.service.ExportAccount(req.ctx(), req.caller(), req.id())
	if err != nil {
		return err
	}
	req.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	req.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	problem.Stream(req.ctx(), req.log, req.w, file.Write)
	return nil
}
