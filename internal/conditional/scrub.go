package conditional

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/mask"
	"example.com/guard/internal/wire"
)

const (
	maxReceiptBody = 256 << 10
	maxReason      = 500
)

// secretHeaders never reach a receipt.
var secretHeaders = []string{
	"Set-Cookie", "Set-Cookie2", "Cookie", "Authorization", "Proxy-Authorization", "Authentication-Info", "X-Csrf-Token", "X-Xsrf-Token",
}

// scrubber removes secrets and redacted fields from a system's answer, so that it may be stored and shown.
type scrubber struct {
	system  *connector.System
	secrets []string
	// quotes are the redacted values that the answer may repeat.
	quotes *mask.Mask
}

// scrubber is for what is no evidence. It removes the value of any variable that a request carries, since an error may
// quote the request.
func (e *endpoint) scrubber() scrubber {
	return scrubber{system: e.system, secrets: e.secrets.forms.Load().possible}
}

// recordScrubber removes only known secrets, since a record may rightly hold another variable's value.
func (e *endpoint) recordScrubber() scrubber {
	return scrubber{system: e.system, secrets: e.secrets.forms.Load().known}
}

// text removes secrets, and what PostgreSQL cannot hold.
func (s scrubber) text(text string) string {
	for _, secret := range s.secrets {
		if len(secret) >= connector.ShortestSecret || text == secret {
			text = strings.ReplaceAll(text, secret, wire.Redacted)
		}
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd")
}

// quoting removes redacted values too. Secrets go first, here and in JSON, because a caller chooses its redacted values and
// could choose one that cuts a secret in two.
func (s scrubber) quoting(text string) string { return s.quotes.Text(s.text(text)) }

func (s scrubber) sentence(text string) string {
	text = strings.Join(strings.Fields(s.quoting(text)), " ")
	if len(text) > maxReason {
		return strings.ToValidUTF8(text[:maxReason], "") + "…"
	}
	return text
}

// json scrubs valid JSON. What needs no change stays byte for byte.
func (s scrubber) json(raw json.RawMessage) json.RawMessage {
	suspect := !utf8.Valid(raw) || bytes.IndexByte(raw, '\\') >= 0 ||
		slices.ContainsFunc(s.secrets, func(secret string) bool { return bytes.Contains(raw, []byte(secret)) })
	if !suspect {
		return raw
	}
	value, err := jsonvalue.Decode(raw)
	if err != nil {
		return jsonvalue.Must(wire.Redacted)
	}
	return jsonvalue.Must(s.value(value))
}

func (s scrubber) value(value any) any {
	switch v := value.(type) {
	case string:
		return s.text(v)
	case []any:
		for i, item := range v {
			v[i] = s.value(item)
		}
	case map[string]any:
		clean := make(map[string]any, len(v))
		for key, item := range v {
			clean[s.text(key)] = s.value(item)
		}
		return clean
	}
	return value
}

func (s scrubber) fields(fields wire.Fields) wire.Fields {
	if fields == nil {
		return nil
	}
	if s.system.HasRedactions() {
		if redacted, changed := s.system.Redact(jsonvalue.Must(fields)); changed && json.Unmarshal(redacted, &fields) != nil {
			return nil
		}
	}
	clean := make(wire.Fields, len(fields))
	for name, raw := range fields {
		clean[s.text(name)] = s.json(raw)
	}
	return clean
}

func (s scrubber) body(body []byte) (_ []byte, isJSON bool) {
	raw, isJSON := connector.JSONBody(body)
	switch {
	case isJSON:
		raw, _ = s.system.Redact(raw)
		return s.quotes.JSON(s.json(raw)), true
	case len(raw) > 0 && s.system.HasRedactions(): // a redacted field cannot be located in unstructured text
		return []byte(wire.Redacted), false
	default:
		return []byte(s.quoting(string(body))), false
	}
}

func (s scrubber) header(header http.Header) http.Header {
	auth := s.system.Auth
	clean := make(http.Header, len(header))
	for name, values := range header {
		name = http.CanonicalHeaderKey(name)
		if slices.Contains(secretHeaders, name) || auth.Headers[name] != "" || strings.EqualFold(name, auth.TokenHeader) ||
			auth.CSRF != nil && strings.EqualFold(name, auth.CSRF.Header) {
			continue
		}
		key := s.text(name)
		for _, value := range values {
			if s.system.Redacts(name) {
				value = wire.Redacted
			}
			clean[key] = append(clean[key], s.quoting(value))
		}
	}
	return clean
}

func (s scrubber) receipt(response wire.Response) *wire.Receipt {
	receipt := &wire.Receipt{Status: response.Status, Headers: connector.LowerHeaders(s.header(response.Header))}
	body, isJSON := s.body(response.Body)
	switch {
	case len(body) == 0:
	case isJSON && len(body) <= maxReceiptBody:
		receipt.Body = body
	default:
		// Escapes make text longer, so it is cut until its JSON fits.
		keep := min(len(body), maxReceiptBody)
		for {
			receipt.Body = jsonvalue.Must(strings.ToValidUTF8(string(body[:keep]), ""))
			if len(receipt.Body) <= maxReceiptBody {
				break
			}
			keep = int(int64(keep)*maxReceiptBody/int64(len(receipt.Body))) - 1
		}
		receipt.Text, receipt.Truncated = true, keep < len(body)
	}
	return receipt
}
