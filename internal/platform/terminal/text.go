// Package terminal writes for a person at a terminal. Whatever is not already a [Text] is escaped on output, so
// nothing that an agent or a business system wrote can move the cursor, forge a line or reorder one. Wrap a stream
// with [New], and write to it with [Screen.Say], [Screen.Table] or [Screen.JSON].
package terminal

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Text is safe to print. Its only control characters are this package's colours and a format's line breaks.
type Text string

// unsafe reports a control or invisible character. Scripts and emoji need the two joiners.
func unsafe(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !unicode.Is(unicode.Join_Control, r)
}

// Safe returns s on one line, with each unsafe character escaped.
func Safe(s string) Text {
	var out strings.Builder
	for _, r := range s { // a byte that is not UTF-8 comes as U+FFFD
		if unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return Text(out.String())
}

// Of returns a value as a person reads it. Times are local, and the zero time is empty.
func Of(value any) Text {
	switch v := value.(type) {
	case Text:
		return v
	case time.Time:
		if v.IsZero() {
			return ""
		}
		return Text(v.Local().Format(time.DateTime))
	default:
		return Safe(fmt.Sprint(v))
	}
}

// Format is fmt.Sprintf with a trusted format, whose verbs are all %s.
func Format(format Text, values ...any) Text {
	texts := make([]any, len(values))
	for i, value := range values {
		texts[i] = Of(value)
	}
	return Text(fmt.Sprintf(string(format), texts...))
}

// Join lists values with commas.
func Join[T ~string](values []T) Text {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(Of(value))
	}
	return Text(strings.Join(texts, ", "))
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// Word quotes s so that a shell reads it back as one argument.
func Word(s string) Text {
	switch {
	case plainWord.MatchString(s):
		return Text(s)
	case utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe):
		return Text("'" + strings.ReplaceAll(s, "'", `'\''`) + "'")
	}
	var out strings.Builder
	for _, b := range []byte(s) {
		fmt.Fprintf(&out, `\x%02x`, b)
	}
	return Text("$'" + out.String() + "'")
}
