package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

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

func notEmpty(flag string, value *string) error {
	if value != nil && *value == "" {
		return fmt.Errorf("--%s is empty", flag)
	}
	return nil
}
