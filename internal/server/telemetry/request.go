package telemetry

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/google/uuid"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// RequestIDHeader names a request in the log. A caller may choose it; every answer has it.
const RequestIDHeader = "X-Request-Id"

// request gathers what the layers below learn about one request.
type request struct {
	id string

	mu     sync.Mutex
	caller access.Identity
	task   wire.TaskID
}

type requestKey struct{}

// requestOf returns nil for work that no request waits for.
func requestOf(ctx context.Context) *request {
	r, _ := ctx.Value(requestKey{}).(*request)
	return r
}

func requestID(header http.Header) string {
	const maxBytes = 128
	id := header.Get(RequestIDHeader)
	if id == "" || len(id) > maxBytes || strings.ContainsFunc(id, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return uuid.NewString()
	}
	return id
}

// Identify notes who made the request that ctx belongs to.
func Identify(ctx context.Context, caller access.Identity) {
	if r := requestOf(ctx); r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.caller = caller
	}
}

// setTask records the task that the request has changed.
func (r *request) setTask(task wire.TaskID) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.task = task
	}
}

func (r *request) callerAndTask() (access.Identity, wire.TaskID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.caller, r.task
}
