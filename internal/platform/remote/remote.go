// Package remote calls a guard through the generated client, for the command line and the demo. [New] returns a client
// that follows no redirect. Wrap each call in [Read] to get a value or a [ProblemError], and use [Poll] to follow work
// that is still running.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"example.com/guard/client"
	"example.com/guard/model"
)

// requestTimeout bounds one request. A preview reads every record of a task, so it is long.
const requestTimeout = 10 * time.Minute

// New returns a client that sends the token to the guard at base, and to nobody else.
func New(base, token string) (*client.Client, error) {
	if u, err := url.Parse(base); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("the guard's URL must look like https://guard.example or http://127.0.0.1:8080")
	}
	// Following a redirect can turn a write into a GET, whose 200 would pass for success.
	doer := &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return client.NewClient(base, client.WithHTTPClient(doer), client.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("Authorization", "Bearer "+token)
		return nil
	}))
}

// ProblemError is a request that the guard, or something in front of it, refused.
type ProblemError struct{ model.Problem }

func (e *ProblemError) Error() string { return strings.TrimSpace(e.Detail + " " + e.Remedy) }

// Read takes what a call of the client returns, and decodes the answer. A refusal is a *ProblemError.
func Read[T any](response *http.Response, err error) (value T, _ error) {
	err = read(response, err, func(body []byte) bool { return json.Unmarshal(body, &value) == nil })
	return value, err
}

// CopyFile copies an answer of the media type as it arrives.
func CopyFile(to io.Writer, mediaType string, response *http.Response, err error) error {
	if err != nil || response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), mediaType) {
		return read(response, err, func([]byte) bool { return false })
	}
	defer response.Body.Close()
	if _, err := io.Copy(to, response.Body); err != nil {
		return fmt.Errorf("the file is incomplete: %w", err)
	}
	return nil
}

// read passes the body of a success to accept, which reports whether a guard would send it.
func read(response *http.Response, err error, accept func([]byte) bool) error {
	if err != nil {
		return fmt.Errorf("no answer from the guard: %w", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("the guard's answer was cut short: %w", err)
	}
	var problem model.Problem
	switch succeeded := response.StatusCode < http.StatusMultipleChoices; {
	case response.StatusCode == http.StatusNoContent, succeeded && accept(body):
		return nil
	case succeeded || json.Unmarshal(body, &problem) != nil || problem.Code == "":
		problem = model.Problem{
			Type: "about:blank", Title: http.StatusText(response.StatusCode), Status: response.StatusCode, Code: "not_a_guard",
			Detail: fmt.Sprintf("%s answered %s, and not as a guard does.", response.Request.URL.Host, response.Status),
			Remedy: "Check the URL, and any proxy in front of the guard.",
		}
	}
	return &ProblemError{problem}
}

// IsTransient reports that a read may work if it is tried again.
func IsTransient(err error) bool {
	refused, ok := errors.AsType[*ProblemError](err)
	return !ok || refused.Status == http.StatusTooManyRequests || refused.Status >= http.StatusInternalServerError
}
