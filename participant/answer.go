package participant

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Answer is what a handler returns.
type Answer struct {
	// Status is 200 by default. With 400 or more, the answer counts as a refusal.
	Status int
	// ETag is the record's version after the write, with its quotes.
	ETag   string
	Header map[string]string
	// Body is sent as JSON.
	Body any
}

// RefusalError is a handler's refusal, sent as an RFC 9457 problem. It is remembered, so that the id can never take
// effect later, unless its status is 401, 403, 429 or 5xx: those invite another try under the same id.
type RefusalError struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// Refuse returns a *RefusalError: a status of 400 or more, a code for programs and a sentence for people.
func Refuse(status int, code, detail string) error { return refusal(status, code, detail) }

func refusal(status int, code, detail string) *RefusalError {
	return &RefusalError{Status: status, Code: code, Detail: detail}
}

func (r *RefusalError) Error() string { return fmt.Sprintf("%d %s: %s", r.Status, r.Code, r.Detail) }

func (r *RefusalError) reply() reply {
	body, _ := json.Marshal(r) // strings and a number always encode
	return reply{status: r.Status, headers: map[string]string{"content-type": "application/problem+json"}, body: body}
}

// reply is an answer as it is stored and sent. Its header names are in lower case.
type reply struct {
	status  int
	headers map[string]string
	body    []byte
}

// encode turns what a handler returned into a reply. A refusal is a reply, not an error.
func encode(answer Answer, err error) (reply, error) {
	if refused, ok := errors.AsType[*RefusalError](err); ok {
		if refused.Status < 400 || refused.Status > 599 {
			return reply{}, fmt.Errorf("the refusal %q has status %d, not 4xx or 5xx", refused.Code, refused.Status)
		}
		return refused.reply(), nil
	}
	if err != nil {
		return reply{}, err
	}
	out := reply{status: cmp.Or(answer.Status, http.StatusOK), headers: map[string]string{}}
	if out.status < 200 || out.status > 599 {
		return reply{}, fmt.Errorf("the answer has status %d", out.status)
	}
	if answer.Body != nil {
		if out.body, err = json.Marshal(answer.Body); err != nil {
			return reply{}, fmt.Errorf("encode the answer: %w", err)
		}
		out.headers["content-type"] = "application/json"
	}
	for name, value := range answer.Header {
		out.headers[strings.ToLower(name)] = value
	}
	if answer.ETag != "" {
		out.headers["etag"] = answer.ETag
	}
	return out, nil
}

func (r reply) refused() bool { return r.status >= 400 }

func (r reply) remembered() bool {
	switch r.status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
		return false
	}
	return r.status < 500
}

func (r reply) send(w http.ResponseWriter) {
	for name, value := range r.headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // a caller that is gone will look the answer up
}
