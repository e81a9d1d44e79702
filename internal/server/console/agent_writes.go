package console

import (
	"cmp"
	"slices"

	"example.com/guard/model"
)

// writeRef names a write and its record.
type writeRef struct {
	task, action string
	record       writtenRecord
	// urgent is set if the write needs the reader's attention.
	urgent bool
}

// writtenRecord names a record. A write whose record is not known has its own, under its action.
type writtenRecord struct{ System, Object, action string }

func refOf(task, action, system, object string, urgent bool) writeRef {
	ref := writeRef{task: task, action: action, record: writtenRecord{System: system, Object: object}, urgent: urgent}
	if object == "" {
		ref.record.action = action
	}
	return ref
}

// recordWrites are one record's writes on a page.
type recordWrites[Row any] struct {
	writtenRecord
	// Link is the record in its own system.
	Link   string
	Writes []shownWrite[Row]
	// Elsewhere counts its writes on other pages.
	Elsewhere int
}

// shownWrite is a write with its values. Change is nil if those could not be read.
type shownWrite[Row any] struct {
	Row    Row
	Change *change
	// Undo is kept apart from Change, which would repeat the batch's reason under every write.
	Undo *model.Intent
}

// tasksCursor is the parameter that says from which of a batch's tasks the rows come.
const tasksCursor = "tasks"

// byRecord groups the writes of some tasks by their record, the records with an urgent write first, and returns the page that
// was asked for. It pages by writes, because one record may have thousands. The last page leads on to the next tasks.
func byRecord[Row any](req *pageRequest, rows []Row, nextTasks *string, ref func(Row) writeRef) (records []*recordWrites[Row], _ paging, _ error) {
	rank, total := map[writtenRecord]int{}, map[writtenRecord]int{}
	for i, row := range rows {
		r := ref(row)
		if total[r.record]++; total[r.record] == 1 {
			rank[r.record] = i
		}
		if r.urgent && rank[r.record] >= 0 {
			rank[r.record] -= len(rows)
		}
	}
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(rank[ref(a).record], rank[ref(b).record]) })
	rows, pages := pageOf(req, rows)
	if pages.Next == "" && nextTasks != nil {
		pages.Next = req.currentURL("from", "", tasksCursor, *nextTasks)
	}
	if req.query.Has(tasksCursor) {
		pages.First = req.currentURL("from", "", tasksCursor, "")
	}
	all, err := req.systems()
	if err != nil {
		return nil, pages, err
	}
	actions := map[string][]string{}
	for _, row := range rows {
		actions[ref(row).task] = append(actions[ref(row).task], ref(row).action)
	}
	changes, err := req.service.ChangesOf(req.ctx(), req.caller(), actions)
	for _, row := range rows {
		r, shown := ref(row), shownWrite[Row]{Row: row}
		if len(records) == 0 || records[len(records)-1].writtenRecord != r.record {
			records = append(records, &recordWrites[Row]{writtenRecord: r.record, Elsewhere: total[r.record]})
		}
		last := records[len(records)-1]
		if c, ok := changes[r.action]; ok {
			shown.Undo, c.Intent = c.Intent, nil
			shown.Change, last.Link = new(changeOf(c, all)), c.Link
		}
		last.Writes, last.Elsewhere = append(last.Writes, shown), last.Elsewhere-1
	}
	return records, pages, err
}
