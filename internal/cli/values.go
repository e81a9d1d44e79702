package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"example.com/guard/model"
)

// pastTime and futureTime are times as people type them. A duration counts back from now, or ahead.
type (
	pastTime   time.Time
	futureTime time.Time
)

func (t *pastTime) UnmarshalText(text []byte) error {
	return parseTime((*time.Time)(t), string(text), -1)
}
func (t *futureTime) UnmarshalText(text []byte) error {
	return parseTime((*time.Time)(t), string(text), +1)
}

func parseTime(into *time.Time, text string, direction int) error {
	now := time.Now()
	if span, err := time.ParseDuration(text); err == nil && span >= 0 {
		*into = now.Add(span * time.Duration(direction)).Truncate(time.Second)
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		for _, candidate := range []string{text, now.Format(time.DateOnly) + " " + text} { // a bare clock time is today's
			if parsed, err := time.ParseInLocation(layout, candidate, time.Local); err == nil {
				*into = parsed
				return nil
			}
		}
	}
	return fmt.Errorf("%q is not a time; write 90m, 14:00, '2030-01-06 09:00' or 2030-01-06T09:00:00Z", text)
}

// jsonObject is a user's JSON object, stored as typed so that numbers lose no digit.
type jsonObject json.RawMessage

func (o *jsonObject) UnmarshalText(text []byte) error {
	if !json.Valid(text) || !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return errors.New(`it must be a JSON object, such as '{"qty": 1}'`)
	}
	*o = bytes.Clone(text)
	return nil
}

// evidenceObject refuses a misspelled key, which would otherwise be dropped silently.
type evidenceObject model.EvidenceReport

func (e *evidenceObject) UnmarshalText(text []byte) error {
	if err := new(jsonObject).UnmarshalText(text); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*model.EvidenceReport)(e))
}

// writeLimit is a grant's limit as people type it: MAX/PER for writes, and SUM=MAX/PER for a total.
type writeLimit model.WriteLimit

var limitSyntax = regexp.MustCompile(`(?s)^(?:(.+)=)?\s*((?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)/([^/=]+)$`)

func (l *writeLimit) UnmarshalText(text []byte) error {
	parts := limitSyntax.FindStringSubmatch(strings.TrimSpace(string(text)))
	if parts == nil {
		return fmt.Errorf("%q is not a limit; write 100/1h, or input.amount=20000/24h", text)
	}
	if sum := parts[1]; sum != "" {
		*l = writeLimit{Sum: sum, Max: json.Number(parts[2]), Per: parts[3]}
		return nil
	}
	writes, err := strconv.ParseInt(parts[2], 10, 64)
	if err != nil {
		return fmt.Errorf("%s is not a number of writes", parts[2])
	}
	*l = writeLimit{Writes: &writes, Per: parts[3]}
	return nil
}

func (l writeLimit) String() string {
	if l.Writes != nil {
		return fmt.Sprintf("%d/%s", *l.Writes, l.Per)
	}
	return fmt.Sprintf("%s=%s/%s", l.Sum, l.Max, l.Per)
}

// noneEmpty keeps an unset shell variable from widening what the flags, each a string or a list, would narrow.
func noneEmpty(command *kong.Context, flags ...string) error {
	for _, step := range command.Path {
		if f := step.Flag; f != nil && slices.Contains(flags, f.Name) && f.Target.Len() == 0 {
			return fmt.Errorf("--%s is empty", f.Name)
		}
	}
	return nil
}

func notEmpty(flag string, value *string) error {
	if value != nil && *value == "" {
		return fmt.Errorf("--%s is empty", flag)
	}
	return nil
}
