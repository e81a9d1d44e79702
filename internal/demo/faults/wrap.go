package faults

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"time"
)

// Request is one request that the system received, whether or not it applied.
type Request struct {
	At           time.Time
	Method, Path string
	Key, IfMatch string
	Body         string
	// Status is the system's answer, even if that was then lost. It is 0 while there is none.
	Status int
	// Fault is what a gate did to it, if any.
	Fault Fault
}

// Requests returns the matching requests, in order of arrival. Skip and Times play no part.
func (s *Gates) Requests(m Match) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []Request
	for _, r := range s.requests {
		if m.covers(*r) {
			found = append(found, *r)
		}
	}
	return found
}

// Count returns how many matching requests have arrived.
func (s *Gates) Count(m Match) int { return len(s.Requests(m)) }

// ClearRequests empties the log, which is in memory.
func (s *Gates) ClearRequests() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

const maxBody = 1 << 20

// Wrap puts the log and the gates in front of a handler.
func (s *Gates) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Read it now: the client may be gone by the time a blocked request continues.
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err != nil {
			http.Error(w, "The body is cut short, or over 1 MiB.", http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		entry := &Request{
			At: time.Now(), Method: r.Method, Path: r.URL.Path,
			Key: r.Header.Get("Idempotency-Key"), IfMatch: r.Header.Get("If-Match"), Body: string(body),
		}
		recorded := httptest.NewRecorder()
		run := func(h http.Handler) {
			h.ServeHTTP(recorded, r)
			s.mu.Lock()
			defer s.mu.Unlock()
			entry.Status = recorded.Code
		}
		if g := s.admit(r, entry); g != nil {
			g.pass(run, next)
		} else {
			run(next)
		}
		maps.Copy(w.Header(), recorded.Header())
		w.WriteHeader(recorded.Code)
		_, _ = recorded.Body.WriteTo(w) // the client may have hung up
	})
}

// admit logs a request, and returns the gate that catches it.
func (s *Gates) admit(r *http.Request, entry *Request) *Gate {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, entry)
	for _, g := range s.gates {
		if g.catches(*entry) {
			entry.Fault = g.rule.Fault
			s.blockResult(r.Context(), g)
			return g
		}
	}
	return nil
}

func (g *Gate) pass(run func(http.Handler), system http.Handler) {
	defer g.done.fire()
	switch g.rule.Fault {
	case HoldBefore:
		g.reached.fire()
		<-g.released.c
		run(system)
	case HoldAfter:
		run(system)
		g.reached.fire()
		<-g.released.c
	case DropBefore:
		g.reached.fire()
		panic(http.ErrAbortHandler) // net/http's way to close without a reply
	case DropReply:
		run(system)
		g.reached.fire()
		panic(http.ErrAbortHandler)
	case Answer:
		run(http.HandlerFunc(g.rule.Response.serve))
		g.reached.fire()
	}
}

func (r Response) serve(w http.ResponseWriter, _ *http.Request) {
	for name, value := range r.Header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	_, _ = io.WriteString(w, r.Body) // into a recorder
}
