// Package jsonvalue reads, compares and hashes users' JSON without losing a digit, which decoding into float64 would.
// Use [Decode] to read a value, [Equal] to compare two, and [Canonical] with [Digest] to recognise a repeated request.
package jsonvalue

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// Canonical rewrites raw with sorted keys and no white space. A repeated key keeps its last value, so
// what is validated is what is sent. Empty or invalid input is returned unchanged.
func Canonical(raw json.RawMessage) json.RawMessage {
	v, err := Decode(raw)
	if err != nil {
		return raw
	}
	return Must(v)
}

// Must encodes a value that is known to be encodable: one of the guard's own types, or decoded JSON.
func Must[T any](v T) json.RawMessage {
	raw, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return raw
}

// Digest fingerprints a value. Users' JSON inside it must be Canonical.
func Digest[T any](v T) string {
	sum := sha256.Sum256(Must(v))
	return hex.EncodeToString(sum[:16])
}

// Equal reports whether two values mean the same: 2 equals 2.0, and key order does not count.
func Equal(a, b json.RawMessage) bool {
	if bytes.Equal(a, b) {
		return true
	}
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	x, errA := Decode(a)
	y, errB := Decode(b)
	return errA == nil && errB == nil && equal(x, y)
}

func equal(a, b any) bool {
	switch x := a.(type) {
	case map[string]any:
		y, ok := b.(map[string]any)
		return ok && maps.EqualFunc(x, y, equal)
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, equal)
	case json.Number:
		y, ok := b.(json.Number)
		return ok && (x == y || sameNumber(x, y))
	default:
		return a == b
	}
}

// maxExponent keeps a number such as 1e999999 from being expanded into memory.
const maxExponent = 400

// IsBounded reports whether a number is small enough to compute with exactly.
func IsBounded(n json.Number) bool {
	digits, exponent, found := strings.Cut(strings.ToLower(string(n)), "e")
	e, err := strconv.Atoi(exponent)
	return len(digits) <= maxExponent && (!found || err == nil && -maxExponent <= e && e <= maxExponent)
}

func sameNumber(a, b json.Number) bool {
	if !IsBounded(a) || !IsBounded(b) {
		return false
	}
	x, okA := new(big.Rat).SetString(string(a))
	y, okB := new(big.Rat).SetString(string(b))
	return okA && okB && x.Cmp(y) == 0
}
