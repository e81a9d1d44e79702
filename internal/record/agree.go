package record

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/guard/internal/platform/jsonvalue"
)

// Agrees reports whether a system stored what a request asked for. Systems answer in their own types, so "2.50" agrees
// with 2.5 and true with 1. They add members to objects, expand a reference into its record, and leave out empty values.
func Agrees(asked, stored json.RawMessage) bool {
	if sameValue(asked, stored) || isAbsent(stored) && isEmpty(asked) || isAbsent(asked) && isEmpty(stored) {
		return true
	}
	if x, y := object(asked), object(stored); x != nil && y != nil {
		return !slices.ContainsFunc(keysOf(x), func(key string) bool { return !Agrees(x[key], y[key]) })
	}
	if x, y := list(asked), list(stored); x != nil && y != nil {
		return slices.EqualFunc(x, y, Agrees)
	}
	expanded := object(stored)
	return !isEmpty(asked) && slices.ContainsFunc([]string{"id", "login", "name", "key", "code"}, func(key string) bool { return sameValue(asked, expanded[key]) })
}

func sameValue(a, b json.RawMessage) bool {
	if jsonvalue.Equal(a, b) || sameHashedNumber(a, b) {
		return true
	}
	if len(a) == 0 || len(b) == 0 || isText(a) && isText(b) { // "007" is not "7"
		return false
	}
	x, y := asNumber(a), asNumber(b)
	return len(x) > 0 && strings.ContainsRune("-0123456789", rune(x[0])) && jsonvalue.Equal(x, y)
}

func isEmpty(raw json.RawMessage) bool {
	return isAbsent(raw) || slices.Contains([]string{`""`, "[]", "0", "false"}, string(raw))
}

func isText(raw json.RawMessage) bool { return bytes.HasPrefix(raw, []byte(`"`)) }

// text returns a string's text, and any other value's JSON.
func text(raw json.RawMessage) string {
	if s, ok := jsonvalue.Text(raw); ok {
		return s
	}
	return string(raw)
}

func asNumber(raw json.RawMessage) json.RawMessage {
	switch s := text(raw); s {
	case "true":
		return json.RawMessage("1")
	case "false":
		return json.RawMessage("0")
	default:
		return json.RawMessage(s)
	}
}

// Mangled reports that a stored value looks like what a system makes of one that it cannot take whole: emptied, cut
// short, rounded, in another case, or with other characters in place of those outside ASCII.
func Mangled(asked, stored json.RawMessage) bool {
	a, b := strings.ToLower(strings.TrimSpace(text(asked))), strings.ToLower(strings.TrimSpace(text(stored)))
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	switch {
	case isEmpty(stored):
		return true
	case errX == nil && errY == nil:
		return math.Abs(x-y) < 1
	default:
		return strings.HasPrefix(a, b) || utf8.RuneCountInString(a) < len(a)
	}
}

// IsTimeBetween reports that a value is a time in the period, give or take the difference between two clocks.
func IsTimeBetween(value json.RawMessage, from, to time.Time) bool {
	const skew = 5 * time.Minute
	at, err := time.Parse(time.RFC3339, text(value))
	return err == nil && at.After(from.Add(-skew)) && at.Before(to.Add(skew))
}

// Ticks reports that three values in a row look like those of a counter of writes, or of a clock.
func Ticks(first, second, third json.RawMessage) bool {
	const epochSeconds = 1e9
	a, b, c := text(first), text(second), text(third)
	if x, y, z := number(a), number(b), number(c); x < y && y < z {
		return y == x+1 || x > epochSeconds
	}
	_, err := time.Parse(time.DateOnly, a[:min(len(a), len(time.DateOnly))])
	return err == nil && len(a) > len(time.DateOnly) && a < b && b < c
}

// number returns NaN for anything else, so that every comparison with it is false.
func number(s string) float64 {
	if n, err := strconv.ParseFloat(s, 64); err == nil {
		return n
	}
	return math.NaN()
}

// respelled reports text that has become a number which is written otherwise, as "1.10" does when it becomes 1.1.
func respelled(was, is json.RawMessage) bool {
	return isText(was) && !isText(is) && sameValue(was, is) && text(was) != text(is)
}
