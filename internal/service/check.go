package service

import (
	"cmp"
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/evidence"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// plain reports that text can be stored, logged and put in a header as it is.
func plain(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// checkID refuses an id that a caller has made up, if it could not be used everywhere that ids go.
func (s *Service) checkID(field, id string) error {
	kind := refusal.Invalid
	if field == keyField {
		kind = refusal.Malformed
	}
	switch limit := s.cfg.Limits.IDBytes; {
	case strings.TrimSpace(id) == "":
		return refusal.New(kind, "invalid_id", "`%s` is empty.", field).In(field)
	case len(id) > limit:
		return refusal.New(kind, "invalid_id", "`%s` has %d bytes, and an id may have %d.", field, len(id), limit).In(field).Try("Use a shorter id.")
	case !plain(id):
		return refusal.New(kind, "invalid_id", "`%s` holds a control character or is not UTF-8.", field).In(field)
	case id == "." || id == "..":
		return refusal.New(kind, "invalid_id", "`%s` cannot be %q, which a URL could not hold.", field, id).In(field)
	}
	return nil
}

const keyField = "Idempotency-Key"

func (s *Service) checkKey(call Call) error { return s.checkID(keyField, call.Key) }

// checkName refuses an id that is to be looked up, if no record could have it. A lowered limit hides none.
func checkName(field string, ids ...string) error {
	const longest = 2048
	for _, id := range ids {
		if len(id) > longest || !plain(id) {
			return refusal.New(refusal.Malformed, "invalid_id", "`%s` is too long, holds a control character or is not UTF-8.", field).In(field)
		}
	}
	return nil
}

const maxText = 4000

func checkText(field, text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return refusal.Field(field, "`%s` is empty.", field).Try("Say it in words for a person.")
	case utf8.RuneCountInString(text) > maxText:
		return refusal.Field(field, "`%s` has more than %d characters.", field, maxText)
	}
	return nil
}

// input returns a caller's input in the one form that is validated, digested and sent.
func input(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 || string(raw) == "null" {
		return delivery.NoInput
	}
	return jsonvalue.Canonical(raw)
}

func report(r *model.EvidenceReport) *evidence.Report {
	if r == nil {
		return nil
	}
	return &evidence.Report{
		Object: wire.ObjectID(r.Object), Version: r.Version, Written: fields(r.Written), Before: fields(r.Before),
		BeforeVersion: r.BeforeVersion, Receipt: jsonvalue.Canonical(r.Receipt), NotSent: r.NotSent,
	}
}

func fields(raw model.Fields) wire.Fields {
	if raw == nil {
		return nil
	}
	out := make(wire.Fields, len(raw))
	for name, value := range raw {
		out[name] = jsonvalue.Canonical(value)
	}
	return out
}

// convert changes a list's type of string. Nil stays nil, because an omitted list differs from an empty one.
func convert[To, From ~string](from []From) []To {
	if from == nil {
		return nil
	}
	to := make([]To, len(from))
	for i, s := range from {
		to[i] = To(s)
	}
	return to
}

// first returns the first error.
func first(errs ...error) error { return cmp.Or(errs...) }
