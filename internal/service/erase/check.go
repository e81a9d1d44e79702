package erase

import (
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/guard/internal/refusal"
	"example.com/guard/model"
)

// maxReason is the API's limit, which the command line shares.
const maxReason = 4000

func storable(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// CheckReason refuses a reason that the history cannot take.
func CheckReason(reason string) error {
	switch {
	case strings.TrimSpace(reason) == "":
		return refusal.Field("reason", "An erasure needs a reason.").Try("Name the request or ticket, and not the person.")
	case utf8.RuneCountInString(reason) > maxReason:
		return refusal.Field("reason", "The reason is longer than %d characters.", maxReason)
	case !storable(reason):
		return refusal.Field("reason", "The reason holds a NUL, or is not UTF-8.")
	}
	return nil
}

func check(r model.ErasureRequest) error {
	unusable := func(text string) bool { return text == "" || !storable(text) }
	switch {
	case unusable(r.System):
		return refusal.Field("system", "The system's name is empty, or holds a NUL.")
	case r.Object == "" && len(r.Actions) == 0:
		return refusal.Field("object", "Name the record's id, or the actions to erase.")
	case slices.ContainsFunc(r.Actions, unusable):
		return refusal.Field("actions", "An action's id is empty, or holds a NUL.")
	case slices.ContainsFunc(r.Kinds, unusable):
		return refusal.Field("kinds", "A kind is empty, or holds a NUL.")
	}
	return nil
}
