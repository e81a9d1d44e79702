package terminal_test

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"example.com/guard/internal/platform/terminal"
)

func noEnv(string) (string, bool) { return "", false }

func TestSafeEscapesControlAndInvisibleCharacters(t *testing.T) {
	for text, want := range map[string]terminal.Text{
		"plain, 订单, it's 100%s": "plain, 订单, it's 100%s",
		"👩\u200d🔧":              "👩\u200d🔧",
		"a\tb\r\n\x1b[0m":       `a\tb\r\n\x1b[0m`,
		"\u009b\u2028\u2066":    `\u009b\u2028\u2066`,
		"\U000e0041\u200b":      `\U000e0041\u200b`,
		"\x9b":                  "\ufffd",
	} {
		if got := terminal.Format("%s", text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestWordQuotesForAShell(t *testing.T) {
	for text, want := range map[string]terminal.Text{"T-71": "T-71", "": "''", "$(x) it's": `'$(x) it'\''s'`, "~": "'~'", "a\n": `$'\x61\x0a'`} {
		if got := terminal.Word(text); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestTableLinesUpByScreenWidth(t *testing.T) {
	table := terminal.NewTable("TASK", "EMPTY", "STATE", "WHY")
	table.Row("订单-1", "", terminal.State("conflict"), "Edited.")
	table.Row("T-2", "", terminal.State("open"), "")
	var out strings.Builder
	terminal.New(&out, noEnv).Table(" ", table)
	if want := " TASK    STATE     WHY\n 订单-1  conflict  Edited.\n T-2     open\n"; out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &out, want)
	}
}

func TestJSONKeepsValuesAndEscapesControls(t *testing.T) {
	var out strings.Builder
	terminal.New(&out, noEnv).JSON([]any{"<\u009b\U000e0041", json.RawMessage("12345678901234567890.10")}, "")
	if want := `["<\u009b\udb40\udc41",12345678901234567890.10]` + "\n"; out.String() != want {
		t.Errorf("got %s, want %s", &out, want)
	}
}

func TestScreenReportsLostOutput(t *testing.T) {
	reader, writer := io.Pipe()
	_ = reader.Close()
	screen := terminal.New(writer, noEnv)
	if screen.Say("lost"); !errors.Is(screen.Err(), io.ErrClosedPipe) {
		t.Errorf("got %v", screen.Err())
	}
}
