package participant

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"
)

// Request is one request, from either transport.
type Request struct {
	// Tenant is whose request it is. Handlers must keep to that tenant's records.
	Tenant string
	// ID is the Idempotency-Key, or else a NATS command's id. Every write has one.
	ID     string
	Header http.Header
	URL    *url.URL
	Body   []byte

	raw *http.Request
}

type tenantKey struct{}

func newRequest(raw *http.Request, body []byte) *Request {
	tenant, _ := raw.Context().Value(tenantKey{}).(string)
	return &Request{Tenant: tenant, ID: raw.Header.Get("Idempotency-Key"), Header: raw.Header, URL: raw.URL, Body: body, raw: raw}
}

// PathValue returns a wildcard of the route's pattern.
func (r *Request) PathValue(name string) string { return r.raw.PathValue(name) }

// Decode reads the JSON body into v. It refuses, with 422, a body that does not fit or has unknown fields.
func (r *Request) Decode(v any) error {
	decoder := json.NewDecoder(bytes.NewReader(r.Body))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	if err := decoder.Decode(v); err != nil {
		return Refuse(http.StatusUnprocessableEntity, "invalid_body", fmt.Sprintf("The body is not the expected JSON: %v.", err))
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return Refuse(http.StatusUnprocessableEntity, "invalid_body", "The body has data after its JSON value.")
	}
	return nil
}

// CheckVersion refuses the request unless If-Match is exactly the record's ETag; `*` matches nothing.
// Read the record FOR UPDATE first, so that it cannot change between the check and the write.
func (r *Request) CheckVersion(etag string) error {
	switch expected := r.Header.Get("If-Match"); expected {
	case "":
		return Refuse(http.StatusPreconditionRequired, "version_required", "Send the record's ETag in If-Match.")
	case etag:
		return nil
	default:
		return Refuse(http.StatusPreconditionFailed, "stale_version", fmt.Sprintf("The record is at %s, not %s.", etag, expected))
	}
}

// digest covers what makes a request the same one. Credentials and trace headers may differ between sends.
func (r *Request) digest() []byte {
	hash := sha256.New()
	hash.Write(fmt.Appendf(nil, "%q %q %q ", r.raw.Method, r.URL.RequestURI(), r.Header.Get("If-Match")))
	hash.Write(r.Body)
	return hash.Sum(nil)
}

const maxID = 512

func checkID(id string) error {
	if id == "" || len(id) > maxID || !IsText(id) {
		return Refuse(http.StatusBadRequest, "invalid_id", fmt.Sprintf("A request id (Idempotency-Key) must be 1 to %d bytes of text.", maxID))
	}
	return nil
}

// IsText reports that PostgreSQL takes s as text: valid UTF-8 with no NUL. Refuse other input, or the query fails.
func IsText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }
