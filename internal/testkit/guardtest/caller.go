package guardtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/access/jwt"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Caller makes requests with one token.
type Caller struct {
	world *World
	Token string
	// URL, if set, is the replica that it calls instead of the world's.
	URL string
}

// As returns a caller in the world's tenant.
func (w *World) As(subject access.Subject, groups ...string) *Caller {
	return w.AsIn(w.tenant, subject, groups...)
}

// AsIn returns a caller in any tenant.
func (w *World) AsIn(tenant wire.Tenant, subject access.Subject, groups ...string) *Caller {
	token, err := jwt.Sign(w.Config.Auth, access.Identity{Tenant: tenant, Subject: subject, Groups: groups}, 2*time.Hour)
	if err != nil {
		w.t.Fatal(err)
	}
	return &Caller{world: w, Token: token}
}

// At returns the same caller at another replica.
func (c *Caller) At(url string) *Caller { return &Caller{world: c.world, Token: c.Token, URL: url} }

// Response is an answer, read whole.
type Response struct {
	t      testing.TB
	what   string
	Status int
	Header http.Header
	Body   []byte
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128, IdleConnTimeout: 5 * time.Second}}

// Try makes a request. body is nil, raw text as a string, or a value to encode. headers are pairs of name and value.
func (c *Caller) Try(ctx context.Context, method, path string, body any, headers ...string) (Response, error) {
	var payload []byte
	if raw, ok := body.(string); ok {
		payload = []byte(raw)
	} else if body != nil {
		payload = jsonvalue.Must(body)
	}
	base := c.URL
	if base == "" {
		base = c.world.URL
	}
	out := Response{t: c.world.t, what: method + " " + path}
	req, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(payload))
	if err != nil {
		return out, err
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := client.Do(req)
	if err != nil {
		return out, err
	}
	defer func() { _ = resp.Body.Close() }()
	out.Status, out.Header = resp.StatusCode, resp.Header
	out.Body, err = io.ReadAll(resp.Body)
	return out, err
}

// Do is Try for a request that must get an answer.
func (c *Caller) Do(method, path string, body any, headers ...string) Response {
	c.world.t.Helper()
	r, err := c.Try(c.world.t.Context(), method, path, body, headers...)
	if err != nil {
		c.world.t.Fatalf("%s %s: %v", method, path, err)
	}
	return r
}

// Post starts work under an idempotency key, and waits for it as long as the guard allows.
func (c *Caller) Post(path, key string, body any, headers ...string) Response {
	c.world.t.Helper()
	return c.Do(http.MethodPost, path, body, append([]string{"Idempotency-Key", key, "Prefer", "wait=60"}, headers...)...)
}

// Async are the headers of a Post that does not wait.
var Async = []string{"Prefer", "respond-async"}

// Read decodes a response that must have the status.
func Read[T any](r Response, status int) (value T) {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s: got %d, want %d: %s", r.what, r.Status, status, r.Body)
	}
	if len(r.Body) > 0 {
		if err := json.Unmarshal(r.Body, &value); err != nil {
			r.t.Fatalf("%s: %v", r.what, err)
		}
	}
	return value
}

// Problem decodes a refusal that must have the status and code.
func (r Response) Problem(status int, code string) model.Problem {
	r.t.Helper()
	p := Read[model.Problem](r, status)
	if p.Code != code {
		r.t.Fatalf("%s: got code %s, want %s: %s", r.what, p.Code, code, r.Body)
	}
	return p
}

// Get reads a resource that must be there.
func Get[T any](c *Caller, path string) T {
	c.world.t.Helper()
	return Read[T](c.Do(http.MethodGet, path, nil), http.StatusOK)
}

// Action reads an action.
func (c *Caller) Action(id string) model.Action {
	return Get[model.Action](c, "/v1/actions/"+url.PathEscape(id))
}

// Intent reads an intent.
func (c *Caller) Intent(id string) model.Intent {
	return Get[model.Intent](c, "/v1/intents/"+url.PathEscape(id))
}

// Task reads a task.
func (c *Caller) Task(id string) model.Task {
	return Get[model.Task](c, "/v1/tasks/"+url.PathEscape(id))
}

// Handoff reads a handoff.
func (c *Caller) Handoff(id string) model.Handoff { return Get[model.Handoff](c, "/v1/handoffs/"+id) }

// PutGrant stores a grant. permissions are separated by spaces.
func (c *Caller) PutGrant(id, principal string, tasks model.Reach, permissions string, systems ...string) {
	c.world.t.Helper()
	grant := model.Grant{Principal: principal, Systems: systems, Tasks: tasks}
	for p := range strings.FieldsSeq(permissions) {
		grant.Permissions = append(grant.Permissions, model.Permission(p))
	}
	Read[model.Grant](c.Do(http.MethodPut, "/v1/grants/"+id, grant), http.StatusOK)
}

// Reserve is the request for a reservation in the inventory.
func Reserve(task string, qty int) model.ActionRequest {
	return model.ActionRequest{Task: task, Step: "reserve", Type: "inventory.reserve", Input: fmt.Appendf(nil, `{"qty":%d}`, qty)}
}

// Amend is the request to change a reservation in the inventory.
func Amend(task, reservation string, qty int) model.ActionRequest {
	return model.ActionRequest{Task: task, Step: "amend", Type: "inventory.amend", Input: fmt.Appendf(nil, `{"reservation":%q,"qty":%d}`, reservation, qty)}
}

// Act executes an action that must succeed.
func (c *Caller) Act(key string, r model.ActionRequest) model.Action {
	c.world.t.Helper()
	action := Read[model.Action](c.Post("/v1/actions", key, r), http.StatusCreated)
	if action.State != model.StateSucceeded {
		c.world.t.Fatalf("action %s is %s: %s", key, action.State, action.Reason)
	}
	return action
}

// Undo asks to undo an action.
func (c *Caller) Undo(key, action string, headers ...string) Response {
	c.world.t.Helper()
	return c.Post("/v1/intents", key, model.IntentRequest{Action: action, Reason: "A later step failed."}, headers...)
}

// UndoTask asks to undo a whole task.
func (c *Caller) UndoTask(key, task string, headers ...string) Response {
	c.world.t.Helper()
	return c.Post("/v1/tasks/"+url.PathEscape(task)+"/compensation", key, model.CompensationRequest{Reason: "A later step failed."}, headers...)
}

// Resolve decides a handoff as it was read.
func (c *Caller) Resolve(h model.Handoff, r model.ResolutionRequest) Response {
	c.world.t.Helper()
	if r.Reason == "" {
		r.Reason = "Reviewed."
	}
	return c.Do(http.MethodPost, "/v1/handoffs/"+h.ID+"/resolution", r, "If-Match", h.Etag, "Prefer", "wait=60")
}
