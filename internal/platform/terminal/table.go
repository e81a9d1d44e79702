package terminal

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// Table lines up rows by their width on the screen. The zero value has no headings.
type Table struct {
	headings []Text
	rows     [][]Text
}

// NewTable returns a table with headings.
func NewTable(headings ...Text) *Table {
	t := &Table{}
	for _, heading := range headings {
		t.headings = append(t.headings, Dim(heading))
	}
	return t
}

// Row adds a row. All have the same number of cells.
func (t *Table) Row(cells ...any) {
	row := make([]Text, len(cells))
	for i, cell := range cells {
		row[i] = Of(cell)
	}
	t.rows = append(t.rows, row)
}

// Fact adds a labelled value, unless it is empty.
func (t *Table) Fact(label Text, value any) {
	if text := Of(value); text != "" {
		t.Row(Dim(label), text)
	}
}

// maxColumnWidth is the most that a column is padded to, so that one long value does not push every row off the screen.
const maxColumnWidth = 48

func (t Text) width() int { return uniseg.StringWidth(t.plain()) }

// Table writes a table, each line after indent. It leaves out columns that hold nothing.
func (s *Screen) Table(indent Text, t *Table) {
	if len(t.rows) == 0 {
		return
	}
	widths := make([]int, len(t.rows[0]))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(cell.width(), maxColumnWidth))
		}
	}
	rows := t.rows
	if t.headings != nil {
		rows = slices.Concat([][]Text{t.headings}, rows)
	}
	for i, heading := range t.headings {
		if widths[i] > 0 {
			widths[i] = max(widths[i], heading.width())
		}
	}
	for _, row := range rows {
		line := string(indent)
		for i, cell := range row {
			if widths[i] > 0 {
				line += string(cell) + strings.Repeat(" ", max(widths[i]-cell.width(), 0)+2)
			}
		}
		s.Print(Text(strings.TrimRight(line, " ")) + "\n")
	}
}
