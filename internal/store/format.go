package store

import (
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// format is the version of a stored document's JSON. A document in format 1 is a bare object, and any later one
// is the array [format, object]. A release that knows only format 1 fails to decode an array, so it too can
// neither misread a newer document nor rewrite it without the fields that it does not know.
//
// Raise a format whenever a field is added or changes its meaning.
type format int

// The newest formats that this release knows, which are the ones that it writes.
const (
	// taskFormat is that of a task's header, writes, evidence and handoffs. Every commit rewrites the header, so
	// a task with any row in a newer format has a header in it.
	taskFormat format = 9
	// A policy of plain grants is still written in format 1, so that editing one during an upgrade stops no replica.
	policyFormat format = 2
	// batchFormat is also that of a batch's parts and of previews.
	batchFormat format = 3
	// eventsFormat never rises: events are never rewritten, so a reader may ignore the fields that it does not know.
	eventsFormat format = 1
	// plainFormat is that of large values, which are read only with their write's document.
	plainFormat format = 1
)

// ErrNewerFormat means that a later release has written the document. Only such a release may read or change it.
var ErrNewerFormat = errors.New("a newer release of the guard has written this record")

// envelope returns the text that goes before and after an object in the format.
func (f format) envelope() (before, after string) {
	if f == 1 {
		return "", ""
	}
	return "[" + strconv.Itoa(int(f)) + ",", "]"
}

// unwrap returns a document's format and object, unless the format is newer than f.
func (f format) unwrap(document []byte) (format, []byte, error) {
	rest, wrapped := bytes.CutPrefix(document, []byte("["))
	if !wrapped {
		return 1, document, nil
	}
	number, object, _ := bytes.Cut(bytes.TrimSuffix(rest, []byte("]")), []byte(","))
	stored, err := strconv.Atoi(string(number))
	switch {
	case err != nil || stored < 1:
		return 0, nil, errors.New("a stored document does not begin with its format")
	case format(stored) > f:
		return 0, nil, fmt.Errorf("%w: it has format %d, and this release knows up to %d", ErrNewerFormat, stored, f)
	}
	return format(stored), object, nil
}

// encodeAs returns a value as a document in the format.
func encodeAs[T any](f format, v T) string {
	before, after := f.envelope()
	return before + text(v) + after
}

// decodeAs reads a document in any format up to f. converters reads the formats from 1 on that had another shape.
func decodeAs[T any](f format, document []byte, into *T, converters ...func(object []byte, into *T) error) error {
	switch stored, object, err := f.unwrap(document); {
	case err != nil:
		return err
	case int(stored) <= len(converters):
		return converters[stored-1](object, into)
	default:
		return unmarshal(object, into)
	}
}

// asReleased has encoding/json/v2 read what encoding/json does, without that one's further pass over the text.
var asReleased = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false),
	// To v2, a json.Number is a string like any other.
	json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, n *stdjson.Number) error { return stdjson.Unmarshal(text, n) })))

func unmarshal[T any](text []byte, into *T) error { return json.Unmarshal(text, into, asReleased) }
