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

// isPlainText reports whether text can be stored, logged and put in a header unchanged.
func isPlainText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// checkID validates a new id that the caller chose. It must be usable in the database, in headers and in URLs.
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
	case !isPlainText(id):
		return refusal.New(kind, "invalid_id", "`%s` holds a control character or is not UTF-8.", field).In(field)
	case id == "." || id == "..":
		return refusal.New(kind, "invalid_id", "`%s` cannot be %q, which is not valid in a URL path.", field, id).In(field)
	}
	return nil
}

const keyField = "Idempotency-Key"

func (s *Service) checkKey(meta RequestMeta) error { return s.checkID(keyField, meta.Key) }

// checkName validates the id of an existing record. It ignores limits.id_bytes, so that lowering the limit does not
// make older records unreachable.
func checkName(field string, ids ...string) error {
	const longest = 2048
	for _, id := range ids {
		if len(id) > longest || !isPlainText(id) {
			return refusal.New(refusal.Malformed, "invalid_id", "`%s` is too long, holds a control character or is not UTF-8.", field).In(field)
		}
	}
	return nil
}

const maxText = 4000

func checkText(field, text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return refusal.Field(field, "`%s` is empty.", field).Try("Give a short text that a person can read.")
	case utf8.RuneCountInString(text) > maxText:
		return refusal.Field(field, "`%s` has more than %d characters.", field, maxText)
	}
	return nil
}

// canonicalInput returns a caller's input in the canonical form that is validated, digested and sent.
func canonicalInput(raw json.RawMessage) json.RawMessage {
	if len(raw) == 0 || string(raw) == "null" {
		return delivery.NoInput
	}
	return jsonvalue.Canonical(raw)
}

func evidenceReport(r *model.EvidenceReport) *evidence.Report {
	if r == nil {
		return nil
	}
	return &evidence.Report{
		Object: wire.ObjectID(r.Object), Version: r.Version, Written: canonicalFields(r.Written), Before: canonicalFields(r.Before),
		BeforeVersion: r.BeforeVersion, Receipt: jsonvalue.Canonical(r.Receipt), NotSent: r.NotSent,
	}
}

func canonicalFields(raw model.Fields) wire.Fields {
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

// firstError returns the first error that is not nil.
func firstError(errs ...error) error { return cmp.Or(errs...) }
