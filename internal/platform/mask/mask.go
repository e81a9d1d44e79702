// Package mask finds given values in a text that quotes them, and replaces them. A value is given in the clear, or as
// fingerprints, by which it is recognised once nobody has it any more. Case, spaces and hyphens make no difference.
package mask

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// Distinct is the length from which a value is not expected to occur by chance. A shorter one counts only as a whole word.
const Distinct = 8

// Digest is a keyed hash.
type Digest func(text string) string

// Mask is a set of values. A nil Mask has none.
type Mask struct {
	// Public are texts that stay, even if they are among the values.
	Public map[string]bool

	// forms has the values' forms by their first byte, longest first.
	forms   map[byte][]string
	digest  Digest
	prints  map[string]bool
	lengths []int
}

// Add adds the values that have at least that many bytes.
func (m *Mask) Add(values []string, shortest int) {
	if m.forms == nil {
		m.forms = map[byte][]string{}
	}
	for _, value := range values {
		if !m.Public[value] {
			for _, form := range forms(value, shortest) {
				m.forms[form[0]] = append(m.forms[form[0]], form)
			}
		}
	}
	for first, all := range m.forms {
		slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
		m.forms[first] = slices.Compact(all)
	}
}

// AddPrints is Add for fingerprints that were made with the digest.
func (m *Mask) AddPrints(prints []wire.Fingerprint, digest Digest, shortest int) {
	if m.digest = digest; m.prints == nil {
		m.prints = map[string]bool{}
	}
	for _, p := range prints {
		if p.Bytes >= shortest {
			m.prints[p.Digest], m.lengths = true, append(m.lengths, p.Bytes)
		}
	}
	slices.SortFunc(m.lengths, func(a, b int) int { return b - a })
	m.lengths = slices.Compact(m.lengths)
}

// Empty reports that the mask changes no text.
func (m *Mask) Empty() bool { return m == nil || len(m.forms)+len(m.prints) == 0 }

// Bounds on fingerprints, since each length costs a hash for each word of a text.
const (
	MaxPrints     = 64
	maxPrintBytes = 256
)

// Fingerprints returns those of the values' usual spellings. Short values come first, being the likeliest to be quoted.
func Fingerprints(values []string, digest Digest, shortest int) (prints []wire.Fingerprint) {
	values = slices.SortedFunc(slices.Values(values), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	for _, value := range slices.Compact(values) {
		for _, form := range forms(value, shortest) {
			if len(form) <= maxPrintBytes && len(prints) < MaxPrints {
				prints = append(prints, wire.Fingerprint{Bytes: len(form), Digest: digest(form)})
			}
		}
	}
	return prints
}

// span is where a character was in a text.
type span struct{ from, to int }

// fold returns a text in lower case and without its spaces and hyphens, as a URL spells them too, and where each byte came from.
func fold(text string) (string, []span) {
	folded, spans := make([]byte, 0, len(text)), make([]span, 0, len(text))
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if strings.HasPrefix(text[i:], "%20") {
			size = len("%20")
		} else if !unicode.IsSpace(r) && r != '+' && !unicode.Is(unicode.Pd, r) {
			for folded = utf8.AppendRune(folded, unicode.ToLower(r)); len(spans) < len(folded); {
				spans = append(spans, span{i, i + size})
			}
		}
		i += size
	}
	return string(folded), spans
}

// forms returns how a system may repeat a value, each folded: as it is, or escaped as it was in the request.
func forms(value string, shortest int) []string {
	quoted := jsonvalue.Must(value)
	all := []string{value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), string(quoted[1 : len(quoted)-1])}
	if len(value) >= Distinct {
		all = append(all, base64.RawStdEncoding.EncodeToString([]byte(value)), base64.RawURLEncoding.EncodeToString([]byte(value)))
	}
	for i := range all {
		all[i], _ = fold(all[i])
	}
	if len(all[0]) < shortest {
		return nil
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Text replaces the values in a text.
func (m *Mask) Text(text string) string { return m.replace(text, 1) }

// Name is Text for a key, which a short value could equal by chance.
func (m *Mask) Name(name string) string { return m.replace(name, Distinct) }

func (m *Mask) replace(text string, shortest int) string {
	if m.Empty() || m.Public[text] {
		return text
	}
	var out strings.Builder
	folded, spans := fold(text)
	done := 0
	for i := 0; i < len(folded); i++ {
		if strings.HasPrefix(text[spans[i].from:], wire.Redacted) {
			i += len(wire.Redacted) - 1
		} else if n := m.match(text, folded[i:], spans[i:]); n >= shortest {
			out.WriteString(text[done:spans[i].from] + wire.Redacted)
			done, i = spans[i+n-1].to, i+n-1
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// match returns the length of the longest value that begins the rest of the folded text, or 0.
func (m *Mask) match(text, rest string, spans []span) (longest int) {
	at, end := spans[0].from, func(n int) int { return spans[n-1].to }
	begins := boundary(text, at)
	for _, form := range m.forms[rest[0]] {
		if n := len(form); strings.HasPrefix(rest, form) && (n >= Distinct && !inNumber(text, at) && !inNumber(text, end(n)) || begins && wholeWord(text, at, end(n))) {
			longest = n
			break
		}
	}
	for _, n := range m.lengths {
		if begins && n > longest && n <= len(rest) && boundary(text, end(n)) && (n >= Distinct || wholeWord(text, at, end(n))) &&
			!m.Public[text[at:end(n)]] && m.prints[m.digest(rest[:n])] {
			return n
		}
	}
	return longest
}

// boundary reports that no word runs across the offset. A percent escape ends one.
func boundary(text string, at int) bool {
	return at == 0 || at == len(text) || !isWord(text[at-1]) || !isWord(text[at]) || at >= 3 && text[at-3] == '%'
}

// inNumber reports that digits run across the offset.
func inNumber(text string, at int) bool {
	return !boundary(text, at) && isDigit(text[at-1]) && isDigit(text[at])
}

// wholeWord also rules out a part of a date or a number.
func wholeWord(text string, from, to int) bool {
	joins := func(mark, digit int) bool {
		return digit >= 0 && digit < len(text) && strings.IndexByte("-./:", text[mark]) >= 0 && isDigit(text[digit])
	}
	return boundary(text, to) && !joins(from-1, from-2) && !joins(to, to+1)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// JSON replaces the values in the keys, texts and numbers of valid JSON.
func (m *Mask) JSON(raw json.RawMessage) json.RawMessage {
	if m.Empty() {
		return raw
	}
	value, err := jsonvalue.Decode(raw)
	if err != nil {
		return raw
	}
	changed := false
	if value = m.value(value, &changed); !changed {
		return raw
	}
	return jsonvalue.Must(value)
}

func (m *Mask) value(value any, changed *bool) any {
	switch v := value.(type) {
	case string:
		masked := m.Text(v)
		*changed = *changed || masked != v
		return masked
	case json.Number:
		if m.Text(string(v)) != string(v) {
			*changed = true
			return wire.Redacted
		}
	case []any:
		for i, item := range v {
			v[i] = m.value(item, changed)
		}
	case map[string]any:
		masked := make(map[string]any, len(v))
		for key, item := range v {
			// What stands under a hidden key goes too, since two such keys become one.
			if name := m.Name(key); name != key {
				masked[name], *changed = wire.Redacted, true
			} else {
				masked[key] = m.value(item, changed)
			}
		}
		return masked
	}
	return value
}

// Fields is JSON for a record.
func (m *Mask) Fields(fields wire.Fields) wire.Fields {
	if m.Empty() || fields == nil {
		return fields
	}
	masked := make(wire.Fields, len(fields))
	for key, raw := range fields {
		if name := m.Name(key); name != key {
			masked[name] = jsonvalue.Must(wire.Redacted)
		} else {
			masked[key] = m.JSON(raw)
		}
	}
	return masked
}
