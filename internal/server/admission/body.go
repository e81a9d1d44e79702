package admission

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"unicode/utf8"

	"example.com/guard/internal/refusal"
)

const (
	// smallBody is the size up to which a body is never shed for its size.
	smallBody = 16 << 10
	// bodiesInFlight is how many bodies of the largest size may be in memory at once.
	bodiesInFlight = 8
)

// Body reads an admitted request's body, up to the configured size.
func (c *Controller) Body(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	limit := int64(c.limits.BodyBytes)
	tooLarge := func() error {
		return refusal.New(refusal.TooLarge, "body_too_large", "The body has more than %d bytes.", limit).Try("Send less.")
	}
	if r.ContentLength > limit {
		return nil, tooLarge()
	}
	in := http.MaxBytesReader(w, r.Body, limit)
	body, err := io.ReadAll(io.LimitReader(in, smallBody+1))
	if err == nil && len(body) > smallBody {
		size := r.ContentLength
		if size < 0 {
			size = limit
		}
		admitted(r.Context()).reservedBytes += size
		if c.bytes.Add(size) > bodiesInFlight*limit {
			return nil, overloaded()
		}
		body, err = io.ReadAll(io.MultiReader(bytes.NewReader(body), in))
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge()
	} else if err != nil {
		return nil, refusal.New(refusal.Malformed, "body_unreadable", "The body did not arrive whole.")
	}
	return body, nil
}

// JSONBody is Body for JSON. It checks what must hold before a parser sees it, and drops a byte order mark.
func (c *Controller) JSONBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := c.Body(w, r)
	if err != nil {
		return nil, err
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if !utf8.Valid(body) {
		return nil, refusal.New(refusal.Malformed, "malformed_json", "The body is not UTF-8.")
	}
	return body, c.CheckDepth(body)
}

// CheckDepth refuses JSON that is nested deeper than configured.
func (c *Controller) CheckDepth(text []byte) error {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case quoted && b == '\\':
			i++
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == '}' || b == ']':
			depth--
		case b == '{' || b == '[':
			if depth++; depth > c.limits.JSONDepth {
				return refusal.New(refusal.Malformed, "json_too_deep", "The JSON is nested more than %d levels deep.", c.limits.JSONDepth)
			}
		}
	}
	return nil
}
