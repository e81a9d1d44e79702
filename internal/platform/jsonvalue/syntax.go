package jsonvalue

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// This file reads with the tokenizer of encoding/json/v2, which is several times as fast, and gives what encoding/json would.

// lenient accepts what encoding/json does. A repeated key keeps its last value, and what is not UTF-8 becomes U+FFFD.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// ErrTrailingData means that something follows the value.
var ErrTrailingData = errors.New("there is trailing data after the JSON value")

// reader is reused, because a new one allocates more than most values do.
type reader struct {
	jsontext.Decoder
	// A decoder reads a bytes.Buffer in place.
	source bytes.Buffer
	text   []byte
}

var readers = sync.Pool{New: func() any { return &reader{} }}

// read gives what `one` reads, if that is all of raw.
func read[T any](raw []byte, one func(*reader) (T, error)) (none T, _ error) {
	r, _ := readers.Get().(*reader)
	defer readers.Put(r)
	r.text = bytes.Trim(raw, " \t\r\n")
	r.source = *bytes.NewBuffer(r.text)
	r.Reset(&r.source, lenient...)
	value, err := one(r)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return none, syntax.Err // the rest of it names the library, and quotes keys
	} else if err != nil {
		return none, err
	}
	if r.InputOffset() != int64(len(r.text)) {
		return none, ErrTrailingData
	}
	return value, nil
}

// Decode reads exactly one value, with its numbers as json.Number. Empty input returns io.EOF.
func Decode(raw []byte) (any, error) { return read(raw, (*reader).value) }

// Members returns an object's members as they are written, or nil for anything else. They share raw's memory.
func Members(raw []byte) map[string]json.RawMessage {
	if !bytes.HasPrefix(raw, []byte("{")) {
		return nil
	}
	members, _ := read(raw, func(r *reader) (map[string]json.RawMessage, error) { return object(r, (*reader).raw) })
	return members
}

// Items does the same for an array.
func Items(raw []byte) []json.RawMessage {
	if !bytes.HasPrefix(raw, []byte("[")) {
		return nil
	}
	items, _ := read(raw, func(r *reader) ([]json.RawMessage, error) { return array(r, (*reader).raw) })
	return items
}

// Text returns a string's text, and false for anything else.
func Text(raw []byte) (string, bool) {
	if !bytes.HasPrefix(raw, []byte(`"`)) {
		return "", false
	}
	text, err := read(raw, (*reader).token)
	return text, err == nil
}

// Valid reports that raw is one value.
func Valid(raw []byte) bool { return jsontext.Value(raw).IsValid(lenient...) }

// Compact returns raw without white space between its tokens. Invalid input is returned unchanged.
func Compact(raw []byte) []byte {
	if !bytes.ContainsAny(raw, " \t\r\n") {
		return raw
	}
	compact := jsontext.Value(raw).Clone()
	if compact.Compact() != nil {
		return raw
	}
	return compact
}

// AppendString appends text as Must would give it.
func AppendString(out []byte, text string) []byte {
	for _, b := range []byte(text) {
		if b < ' ' || b >= utf8.RuneSelf || b == '"' || b == '\\' || b == '<' || b == '>' || b == '&' {
			return append(out, Must(text)...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}

func (r *reader) value() (any, error) {
	switch r.PeekKind() {
	case '{':
		return object(r, (*reader).value)
	case '[':
		return array(r, (*reader).value)
	}
	switch token, err := r.ReadToken(); token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	default:
		return nil, err
	}
}

func (r *reader) token() (string, error) {
	token, err := r.ReadToken()
	if err != nil {
		return "", err
	}
	return token.String(), nil
}

func (r *reader) raw() (json.RawMessage, error) {
	value, err := r.ReadValue()
	end := int(r.InputOffset())
	return r.text[end-len(value) : end : end], err
}

func object[T any](r *reader, member func(*reader) (T, error)) (map[string]T, error) {
	type entry struct {
		key   string
		value T
	}
	// A map that grows moves all of its entries several times.
	entries := make([]entry, 0, 16)
	err := r.each('}', func() (err error) {
		var e entry
		if e.key, err = r.token(); err == nil {
			e.value, err = member(r)
		}
		entries = append(entries, e)
		return err
	})
	members := make(map[string]T, len(entries))
	for _, e := range entries {
		members[e.key] = e.value
	}
	return members, err
}

func array[T any](r *reader, item func(*reader) (T, error)) ([]T, error) {
	items := []T{}
	err := r.each(']', func() error {
		next, err := item(r)
		items = append(items, next)
		return err
	})
	return items, err
}

// each reads an object or an array, whose entries are for `entry` to read.
func (r *reader) each(closing jsontext.Kind, entry func() error) error {
	_, err := r.ReadToken()
	for err == nil && r.PeekKind() != closing {
		err = entry()
	}
	if err == nil {
		_, err = r.ReadToken()
	}
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
