// Package sheet writes CSV that a spreadsheet opens as text: it runs no cell as a formula, and turns none into a number
// or a date. CSV has no types and quotes change nothing, so a cell that could be misread gets an apostrophe in front.
package sheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
	"unicode/utf16"
)

// byteOrderMark keeps Excel from reading the file in the computer's legacy code page.
const byteOrderMark = "\uFEFF"

// Write writes the rows as UTF-8. Lines end in LF, because with CRLF the encoder would change the line breaks inside cells.
func Write(w io.Writer, rows [][]string) error {
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return err
	}
	return Append(w, rows)
}

// Append adds rows to a file that Write has begun.
func Append(w io.Writer, rows [][]string) error {
	out := csv.NewWriter(w)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, text := range row {
			cells[i] = cell(text)
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

var (
	// words is text that starts with a letter and has no digit. No number, date, time or formula is like that.
	words = regexp.MustCompile(`^\pL\PN*$`)
	truth = regexp.MustCompile(`(?i)^(true|false)\s*$`)
	// laterFormula is one that would begin a cell in a region whose spreadsheets split at semicolons. Those also miss the quotes
	// around a line break. An apostrophe there is doubled, so that the text can be restored.
	laterFormula = regexp.MustCompile(`([;\t\r\n][\s\pZ"]*)([=+\-@＝＋－＠'])`)
)

func cell(text string) string {
	text = laterFormula.ReplaceAllString(text, "$1'$2")
	if text != "" && (!words.MatchString(text) || truth.MatchString(text)) {
		text = "'" + text
	}
	return shorten(text)
}

// maxUnits is a little under the 32,767 UTF-16 code units of an Excel cell. What is beyond those can spill into a new row.
const maxUnits = 32_000

func shorten(text string) string {
	units := 0
	for i, r := range text {
		if units += utf16.RuneLen(r); units > maxUnits {
			return text[:i] + " [cut]"
		}
	}
	return text
}

// FileName returns a name for the file that is safe in a header and on any disk.
func FileName(parts ...string) string {
	const longest = 120
	name := strings.Trim(unsafeInName.ReplaceAllString(strings.Join(parts, "-"), "-"), "-")
	return name[:min(len(name), longest)] + ".csv"
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9]+`)
