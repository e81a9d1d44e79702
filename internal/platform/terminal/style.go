package terminal

import "regexp"

var colours = regexp.MustCompile("\x1b\\[[0-9]+m")

func (t Text) plain() string { return colours.ReplaceAllString(string(t), "") }

func colourize(code Text, value any) Text {
	if text := Of(value); text != "" {
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	return ""
}

// Bold shows a value in bold.
func Bold(value any) Text { return colourize("1", value) }

// Dim shows a value in faint text.
func Dim(value any) Text { return colourize("2", value) }

// Command marks something to type or open.
func Command(value any) Text { return colourize("36", value) }

const red, green, yellow = "31", "32", "33"

// State colours a state, result, outlook or kind: green is done, yellow is open, and red needs a person.
func State[T ~string](state T) Text {
	switch state {
	case "succeeded", "skipped", "completed", "compensated", "resolved", "undo", "undone", "adjusted", "done":
		return colourize(green, state)
	case "unknown", "partial", "paused", "unsettled", "unchecked", "handed_off", "held", "approval":
		return colourize(yellow, state)
	case "conflict", "denied", "failed", "manual", "incomplete", "outage", "unreadable", "irreversible", "attention", "overdue":
		return colourize(red, state)
	default:
		return Of(state)
	}
}
