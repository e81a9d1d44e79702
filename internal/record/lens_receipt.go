package record

import (
	"encoding/json"
	"slices"
	"strings"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// An answer has the record in any envelope, or quotes it in a sentence. So nothing in a receipt stays unless it is known
// to be kept. No rule compares receipts, so the rest needs no hash.

// protocolHeaders describe the answer, or hold the record's id or version.
var protocolHeaders = []string{"content-type", "date", "etag", "last-modified", "location", "retry-after"}

// NamesTail reports that a name covers the path, or what is left of it inside an envelope.
func (n Names) NamesTail(path ...string) bool {
	for i := range path {
		if n.Covers(strings.Join(path[i:], ".")) {
			return true
		}
	}
	return false
}

// NamesHeader reports that a receipt keeps the header.
func (n Names) NamesHeader(name string) bool {
	return slices.ContainsFunc(slices.Concat(protocolHeaders, n), func(kept string) bool { return strings.EqualFold(kept, name) })
}

// receipt returns that of an observation whose fields have been reduced.
func (l Lens) receipt(o wire.Observation) *wire.Receipt {
	if o.Receipt == nil {
		return nil
	}
	r := *o.Receipt
	if r.Headers != nil {
		r.Headers = make(map[string]string, len(r.Headers))
	}
	for name, value := range o.Receipt.Headers {
		if Names(l.Keep.Named).NamesHeader(name) || l.identifies(value, o) {
			r.Headers[name] = value
		}
	}
	if r.Body = l.body(r.Body, o); r.Text {
		r.Body = jsonvalue.Must(wire.NotKept)
	}
	return &r
}

func (l Lens) identifies(value string, o wire.Observation) bool {
	return slices.Contains([]string{string(l.Object), string(o.Object), o.Version.Text, o.CurrentVersion.Text}, value)
}

// body keeps what is named, the id and the version, and a value that the input or the reduced record has under the same key.
func (l Lens) body(body json.RawMessage, o wire.Observation) json.RawMessage {
	if len(body) == 0 {
		return body
	}
	member := func(path []string, leaf json.RawMessage) [2]string {
		if len(path) == 0 {
			return [2]string{"", text(leaf)}
		}
		return [2]string{path[len(path)-1], text(leaf)}
	}
	stored, hashed := map[[2]string]bool{}, map[string]bool{}
	mapLeaves(l.Input, nil, func(path []string, leaf json.RawMessage) json.RawMessage {
		stored[member(path, leaf)] = true
		return leaf
	})
	mapLeaves(jsonvalue.Must(o.Fields), nil, func(path []string, leaf json.RawMessage) json.RawMessage {
		stored[member(path, leaf)], hashed[strings.Join(path, ".")] = true, isHash(leaf)
		return leaf
	})
	// The record tells an envelope from one of its own fields: `name` does not keep owner.name.
	named := func(path []string) bool {
		for i := range path {
			if tail := strings.Join(path[i:], "."); hashed[tail] || Names(l.Keep.Named).Covers(tail) {
				return !hashed[tail]
			}
		}
		return false
	}
	return mapLeaves(body, nil, func(path []string, leaf json.RawMessage) json.RawMessage {
		if named(path) || stored[member(path, leaf)] || l.identifies(text(leaf), o) {
			return leaf
		}
		return jsonvalue.Must(wire.NotKept)
	})
}
