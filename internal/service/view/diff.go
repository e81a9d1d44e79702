package view

import (
	"example.com/guard/internal/handoff"
	"example.com/guard/internal/record"
	"example.com/guard/model"
)

func showDiff(rows []handoff.Row) []model.FieldDiff {
	out := make([]model.FieldDiff, len(rows))
	for i, row := range rows {
		row = readable(row)
		out[i] = model.FieldDiff{Field: row.Field, Before: row.Before, Written: row.Written, Current: row.Current, Changed: row.Changed, InScope: row.InScope, MorePaths: row.MorePaths}
		for _, p := range row.Paths {
			p = readable(p)
			out[i].Paths = append(out[i].Paths, model.PathDiff{Path: p.Field, Before: p.Before, Written: p.Written, Current: p.Current, Changed: p.Changed})
		}
	}
	return out
}

// readable puts words in place of a row's hashes.
func readable(row handoff.Row) handoff.Row {
	first := row.Before
	if first == nil {
		first = row.Written
	}
	row.Field = string(record.Readable([]byte(row.Field))) // a path may name an item by its id
	row.Before, row.Written, row.Current = record.Readable(row.Before), record.ReadableBeside(row.Written, first), record.ReadableBeside(row.Current, first)
	return row
}
