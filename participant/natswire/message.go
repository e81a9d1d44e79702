// Package natswire owns the contract between the guard and a business service on NATS: the messages, their subjects
// and streams. Both sides import it, so they cannot disagree. Each calls [Connect], sends with [Stream.Publish] and
// receives with [Consume].
package natswire

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// Request is an HTTP request in an envelope: a command, or without ID and Attempt a query.
type Request struct {
	Tenant  string `json:"tenant"`
	ID      string `json:"id,omitempty"`
	Attempt int    `json:"attempt,omitempty"`
	Method  string `json:"method"`
	// Path is escaped, and includes the query string.
	Path    string            `json:"path"`
	Headers map[string]string `json:"headers,omitempty"`
	// Body is UTF-8 text, so JSON travels inside a string and keeps its bytes.
	Body string `json:"body,omitempty"`
}

// Result answers a Request, and repeats its Tenant, ID and Attempt.
type Result struct {
	Tenant  string            `json:"tenant"`
	ID      string            `json:"id,omitempty"`
	Attempt int               `json:"attempt,omitempty"`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty"`
}

// MessageID is a command's Nats-Msg-Id. It is the same for every attempt, and differs between tenants.
func MessageID(tenant, id string) string { return url.PathEscape(tenant) + "/" + url.PathEscape(id) }

// Headers gives HTTP headers as a Result carries them: names in lower case, repeats joined by commas.
func Headers(header http.Header) map[string]string {
	flat := make(map[string]string, len(header))
	for name, values := range header {
		flat[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return flat
}

// ParseQuery reads a query. Like the other parsers it ignores unknown fields, so that the contract can grow.
func ParseQuery(data []byte) (Request, error) {
	var r Request
	if err := json.Unmarshal(data, &r); err != nil {
		return Request{}, fmt.Errorf("the message is not a request in JSON: %w", err)
	}
	return r, errors.Join(need("tenant", r.Tenant), need("method", r.Method), need("path", r.Path))
}

// ParseCommand reads a command.
func ParseCommand(data []byte) (Request, error) {
	r, err := ParseQuery(data)
	if err != nil {
		return Request{}, err
	}
	return r, identified(r.ID, r.Attempt)
}

// ParseAnswer reads the answer to a query.
func ParseAnswer(data []byte) (Result, error) {
	var r Result
	if err := json.Unmarshal(data, &r); err != nil {
		return Result{}, fmt.Errorf("the message is not a result in JSON: %w", err)
	}
	if r.Status < 200 || r.Status > 599 {
		return Result{}, errors.New("the message needs a `status` from 200 to 599")
	}
	return r, nil
}

// ParseResult reads the result of a command.
func ParseResult(data []byte) (Result, error) {
	r, err := ParseAnswer(data)
	if err != nil {
		return Result{}, err
	}
	return r, errors.Join(need("tenant", r.Tenant), identified(r.ID, r.Attempt))
}

func identified(id string, attempt int) error {
	if attempt < 1 {
		return errors.New("the message needs an `attempt` of 1 or more")
	}
	return need("id", id)
}

const maxName = 512

func need(field, value string) error {
	switch {
	case value == "":
		return fmt.Errorf("the message has no `%s`", field)
	case strings.ContainsRune(value, 0):
		return fmt.Errorf("the message's `%s` holds a NUL", field)
	case field != "path" && len(value) > maxName:
		return fmt.Errorf("the message's `%s` is over %d bytes", field, maxName)
	}
	return nil
}
