package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"unicode/utf16"

	"golang.org/x/term"
)

// Interactive reports whether a stream is a terminal.
func Interactive(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Screen is one output stream. It keeps its first error, as a bufio.Writer does.
type Screen struct {
	out io.Writer
	// live is a terminal that can redraw a line.
	live, coloured bool
	status         Text
	err            error
}

// New returns a screen that uses colour only on a terminal, and not under NO_COLOR.
func New(out io.Writer, env func(string) (string, bool)) *Screen {
	kind, _ := env("TERM")
	noColour, _ := env("NO_COLOR")
	live := Interactive(out) && kind != "dumb"
	return &Screen{out: out, live: live, coloured: live && noColour == ""}
}

// Err returns why output was lost, if any was.
func (s *Screen) Err() error { return s.err }

// Print writes the text with no line break after it.
func (s *Screen) Print(text Text) {
	if !s.coloured {
		text = Text(text.plain())
	}
	if s.err == nil {
		_, s.err = io.WriteString(s.out, string(text))
	}
}

// Say writes one line, as Format makes it.
func (s *Screen) Say(format Text, values ...any) { s.Print(Format(format, values...) + "\n") }

// Status shows progress: on a terminal in one line that "" clears, and elsewhere as a line for each change.
func (s *Screen) Status(text Text) {
	switch {
	case text == s.status:
	case s.live:
		const clearLine, wrapOff, wrapOn = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h" // a wrapped line could not be cleared
		s.Print(clearLine + wrapOff + text + wrapOn)
	case text != "":
		s.Print(text + "\n")
	}
	s.status = text
}

// JSON writes a value, on one line if indent is empty. Unsafe characters become \u escapes of the same value.
func (s *Screen) JSON(value any, indent string) {
	var encoded, out bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		s.err = err
		return
	}
	for _, r := range encoded.String() {
		if r == '\n' || !unsafe(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	s.Print(Text(out.String()))
}
