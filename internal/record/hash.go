package record

import (
	"bytes"
	"encoding/json"
	"math/big"
	"regexp"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// A hashed value keeps its shape: each text, number and boolean in it becomes a text of its own, so paths, absence and
// the items of a part compare as they do in the clear.
//
// sameValue is not transitive: 7 equals "7" and "7.0", which differ. So what can be read as a number has two hashes, of the
// number and of its spelling, and between them whether it was text.

// HashMark begins the text that stands for a hashed value.
const HashMark = wire.NotKeptMark + ":"

const asText, asValue = "/text/", "/value/"

var (
	anyHash    = regexp.MustCompile(regexp.QuoteMeta(HashMark) + `[a-z0-9/]+\]`)
	anyUnkept  = regexp.MustCompile(anyHash.String() + "|" + regexp.QuoteMeta(wire.NotKept) + "|" + regexp.QuoteMeta(wire.NotKeptChanged))
	numberHash = regexp.MustCompile(`^"` + regexp.QuoteMeta(HashMark) + `([a-z0-9]+)(` + asText + `|` + asValue + `)`)
)

// hashOf hashes a text, a number or a boolean. One that holds a redacted value still says so, since it cannot be compared.
func hashOf(raw json.RawMessage, digest func(string) string) json.RawMessage {
	hash := digest("text " + text(raw))
	if n, ok := canonicalNumber(asNumber(raw)); ok {
		switch number := digest("number " + n); {
		case isText(raw):
			hash = number + asText + hash
		case raw[0] == 't' || raw[0] == 'f':
			hash = number + asValue + hash
		default:
			hash = number + asValue + digest("value "+n)
		}
	}
	if hash = HashMark + hash + "]"; bytes.Contains(raw, []byte(wire.Redacted)) {
		hash += wire.Redacted
	}
	return jsonvalue.Must(hash)
}

func canonicalNumber(raw json.RawMessage) (string, bool) {
	if len(raw) == 0 || raw[0] != '-' && (raw[0] < '0' || raw[0] > '9') {
		return "", false
	}
	value, _ := jsonvalue.Decode(raw)
	n, ok := value.(json.Number)
	if ok && jsonvalue.IsBounded(n) {
		if exact, ok := new(big.Rat).SetString(string(n)); ok {
			return exact.RatString(), true
		}
	}
	return string(n), ok
}

func isHash(raw json.RawMessage) bool { return bytes.HasPrefix(raw, []byte(`"`+HashMark)) }

func holdsHash(raw json.RawMessage) bool { return bytes.Contains(raw, []byte(HashMark)) }

// HoldsPlaceholder reports that some text in a document stands for a value that is not kept, or quotes one that does.
func HoldsPlaceholder(raw json.RawMessage) bool {
	found := false
	mapLeaves(raw, nil, func(_ []string, leaf json.RawMessage) json.RawMessage {
		found = found || anyUnkept.Match(leaf)
		return leaf
	})
	return found
}

// mayBeEmpty is isEmpty for a value that may be hashed, where 0 and false look like any other number.
func mayBeEmpty(raw json.RawMessage) bool {
	hashed := numberHash.FindSubmatch(raw)
	return isEmpty(raw) || hashed != nil && string(hashed[2]) == asValue
}

// sameHashedNumber is sameValue for two hashes that are not the same text.
func sameHashedNumber(a, b json.RawMessage) bool {
	if !isHash(a) || !isHash(b) {
		return false
	}
	x, y := numberHash.FindSubmatch(a), numberHash.FindSubmatch(b)
	return x != nil && y != nil && bytes.Equal(x[1], y[1]) && (string(x[2]) == asValue || string(y[2]) == asValue)
}

// Readable returns a value as it is shown, with words in place of its hashes.
func Readable(raw json.RawMessage) json.RawMessage {
	if !holdsHash(raw) {
		return raw
	}
	return anyHash.ReplaceAllLiteral(raw, []byte(wire.NotKept))
}

// ReadableBeside is Readable, and says of a hashed value that it is not the earlier one.
func ReadableBeside(raw, earlier json.RawMessage) json.RawMessage {
	if isHash(raw) && earlier != nil && !same(raw, earlier) {
		return jsonvalue.Must(wire.NotKeptChanged)
	}
	return Readable(raw)
}

// ReadableFields is Readable for a record.
func ReadableFields(fields wire.Fields) wire.Fields {
	if !Holds(fields, HashMark) {
		return fields
	}
	return mapped(fields, func(_ string, raw json.RawMessage) json.RawMessage { return Readable(raw) })
}

// Unhashed returns a record without the fields that hold a hash.
func Unhashed(fields wire.Fields) wire.Fields {
	return Only(fields, func(key string) bool { return !holdsHash(fields[key]) })
}

// mapped returns a record with each value replaced. Nil stays nil.
func mapped(fields wire.Fields, replace func(key string, raw json.RawMessage) json.RawMessage) wire.Fields {
	if fields == nil {
		return nil
	}
	out := make(wire.Fields, len(fields))
	for key, raw := range fields {
		out[key] = replace(key, raw)
	}
	return out
}

// mapLeaves replaces each text, number and boolean in a value, but for the empty text and a redacted value. A path names
// no item of a list.
func mapLeaves(raw json.RawMessage, path []string, replace func(path []string, leaf json.RawMessage) json.RawMessage) json.RawMessage {
	value, err := jsonvalue.Decode(raw)
	if err != nil {
		return nil
	}
	changed := false
	var walk func(value any, path []string) any
	walk = func(value any, path []string) any {
		switch v := value.(type) {
		case map[string]any:
			for key, member := range v {
				v[key] = walk(member, append(path, key))
			}
		case []any:
			for i, item := range v {
				v[i] = walk(item, path)
			}
		default:
			if v != nil && v != "" && v != wire.Redacted {
				leaf := jsonvalue.Must(v)
				replaced := replace(path, leaf)
				changed = changed || !bytes.Equal(replaced, leaf)
				return replaced
			}
		}
		return value
	}
	if value = walk(value, path); !changed {
		return raw
	}
	return jsonvalue.Must(value)
}
