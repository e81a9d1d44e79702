package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/sheet"
	"example.com/guard/internal/service/view"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// File is a download that is made as it is sent. If Write fails, the answer must be broken off, so that what was sent
// cannot pass for a shorter file.
type File struct {
	Name  string
	Write func(io.Writer) error
}

var accountColumns = []string{
	"task", "result", "detail", "handoff", "system", "record", "field", "before", "written",
	"action", "type", "at", "agent", "on_behalf_of", "decided_by", "decision_reason", "link",
}

// ExportAccount returns a batch's account as CSV, with a row for each field that a write set.
func (s *Service) ExportAccount(ctx context.Context, caller access.Identity, id string) (File, error) {
	b, err := s.currentBatch(ctx, caller, id)
	if err != nil {
		return File{}, err
	}
	name := sheet.FileName("undo", b.CreatedAt.UTC().Format("2006-01-02-1504"), string(b.Agent))
	return File{Name: name, Write: func(w io.Writer) error { return s.writeAccount(ctx, b, w) }}, nil
}

func (s *Service) writeAccount(ctx context.Context, b *seenBatch, w io.Writer) error {
	if err := sheet.Write(w, [][]string{accountColumns}); err != nil {
		return err
	}
	for after := new(store.PartCursor); after != nil; {
		parts, next, err := s.store.PartsOf(ctx, b.Batch, store.PartPage{After: *after, Limit: partsAtOnce, Actions: actionsAtOnce})
		for i := 0; err == nil && i < len(parts); i++ {
			var rows [][]string
			if rows, err = s.partRows(ctx, b, parts[i]); err == nil {
				err = sheet.Append(w, rows)
			}
		}
		if after = next; err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) partRows(ctx context.Context, b *seenBatch, p store.Part) (rows [][]string, err error) {
	skipped, err := s.visitPart(ctx, b, p, func(v task.View, entries []AccountEntry) {
		for _, e := range entries {
			rows = append(rows, accountRows(e, view.Of(v).Change(v.Task.Action(wire.WriteID(e.Action))))...)
		}
	})
	if skipped != nil {
		rows = [][]string{make([]string, len(accountColumns))}
		copy(rows[0], []string{skipped.Task, "unreadable", skipped.Refusal, skipped.Handoff})
	}
	return rows, err
}

func accountRows(e AccountEntry, c model.Change) (rows [][]string) {
	var decided model.Resolution
	if e.Resolution != nil {
		decided = *e.Resolution
	}
	fields := c.Diff
	if len(fields) == 0 {
		fields = []model.FieldDiff{{}} // the write still gets its row
	}
	for _, d := range fields {
		rows = append(rows, []string{
			e.Task, string(e.Result), detailOf(e, c), e.Handoff, e.System, e.Object, d.Field, cellOf(d.Before), cellOf(d.Written),
			e.Action, e.Type, c.Action.CreatedAt.UTC().Format(time.RFC3339), c.Action.Requester, c.Action.OnBehalfOf, decided.By, decided.Reason, c.Link,
		})
	}
	return rows
}

// detailOf says what an entry's result leaves out.
func detailOf(e AccountEntry, c model.Change) string {
	sentences := []string{e.Reason}
	switch {
	case e.BehindUnasked:
		sentences[0] = "Its undo waits for a later step of the task, which nobody has asked to undo."
	case e.Result == model.ResultStanding && e.Turn == task.TurnStopped:
		sentences[0] = "The batch was stopped before it got to it."
	case e.Result == model.ResultStanding && e.Turn != task.TurnAsked:
		sentences[0] = "The batch has not got to it yet."
	case e.Result == model.ResultStanding:
		sentences[0] = cmp.Or(e.Refusal, e.Reason, "No undo of it is under way.")
	case e.Result == model.ResultUndone && e.Verified != nil && !*e.Verified:
		sentences = append(sentences, "The system accepted the undo, but the guard could not confirm the result.")
	}
	if c.Removed {
		sentences = append(sentences, "The action deletes its record.")
	}
	if c.Intent != nil && c.Intent.NewObject != "" {
		sentences = append(sentences, "The record came back as "+c.Intent.NewObject+".")
	}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// cellOf gives a string as its text, and any other value as its JSON.
func cellOf(value json.RawMessage) string {
	var text string
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}
