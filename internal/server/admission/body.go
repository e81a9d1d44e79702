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
	// bodiesInFlight is how many bodies of the largest size may be in memory at once, and again as many in reserve.
	bodiesInFlight = 8
)

// Body reads a request's body, up to the configured size. It counts against the caller behind [Controller.Admit].
func (c *Controller) Body(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if t := ticketOf(r.Context()); t != nil {
		return t.Body(w, r, c.limits.BodyBytes)
	}
	return readBody(w, r, c.limits.BodyBytes, io.ReadAll)
}

// Body reads the request's body, up to limit bytes, and moves the request to its lane.
func (t *Ticket) Body(w http.ResponseWriter, r *http.Request, limit int) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	body, err := readBody(w, r, limit, t.upload)
	if err != nil {
		return nil, err
	}
	t.party.lane = t.controller.LaneOf(r, body)
	if !t.controller.requests.hold(&t.request, t.party, 1) || !t.holdBytes(len(body)) {
		return nil, shed(w)
	}
	return body, nil
}

func readBody(w http.ResponseWriter, r *http.Request, limit int, readAll func(io.Reader) ([]byte, error)) ([]byte, error) {
	tooLarge := func() error {
		return refusal.New(refusal.TooLarge, "body_too_large", "The body has more than %d bytes.", limit).Try("Send less.")
	}
	if r.ContentLength > int64(limit) {
		return nil, tooLarge()
	}
	body, err := readAll(http.MaxBytesReader(w, r.Body, int64(limit)))
	switch _, overLimit := errors.AsType[*http.MaxBytesError](err); {
	case overLimit:
		return nil, tooLarge()
	case errors.Is(err, errNoRoom):
		return nil, shed(w)
	case err != nil:
		return nil, refusal.New(refusal.Malformed, "body_unreadable", "The body did not arrive whole.")
	}
	return body, nil
}

var errNoRoom = errors.New("no room for the body")

// upload reads a body, during which either pool may evict the request.
func (t *Ticket) upload(in io.Reader) ([]byte, error) {
	c, interrupt := t.controller, t.connection.interruptRead
	c.requests.beginUpload(&t.request, interrupt)
	c.bytes.beginUpload(&t.body, interrupt)
	body, err := io.ReadAll(&chargingReader{in: in, ticket: t})
	if lostRequest, lostBytes := c.requests.endUpload(&t.request), c.bytes.endUpload(&t.body); lostRequest || lostBytes {
		return nil, errNoRoom
	}
	return body, err
}

func (t *Ticket) holdBytes(size int) bool {
	return size <= smallBody || t.controller.bytes.hold(&t.body, t.party, size)
}

// chargingReader charges for bytes as they arrive. An announced length takes no memory, so it costs nothing.
type chargingReader struct {
	in      io.Reader
	ticket  *Ticket
	arrived int
}

func (r *chargingReader) Read(p []byte) (int, error) {
	n, err := r.in.Read(p)
	if r.arrived += n; n > 0 && !r.ticket.holdBytes(r.arrived) {
		return n, errNoRoom
	}
	return n, err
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
