package telemetry_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server/telemetry"
	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
)

const (
	agentTrace  = "4bf92f3577b34da6a3ce929d0e0e4736"
	agentSpan   = "00f067aa0ba902b7"
	traceparent = "00-" + agentTrace + "-" + agentSpan + "-01"
)

func TestLogLinesShareIDsAndHoldNoSecret(t *testing.T) {
	t.Parallel()
	w, book := startLogging(t, guardtest.Options{Configure: func(c *config.Config) { c.Log.Level = slog.LevelDebug }})
	w.Inventory.DropReply(faults.Match{Key: "fwd-1"})
	r := w.Agent.Post("/v1/actions", "fwd-1", guardtest.Reserve("T-71", 2), "X-Request-Id", "req-1", "traceparent", traceparent)
	if id := r.Header.Get("X-Request-Id"); id != "req-1" {
		t.Errorf("the answer's request id is %q", id)
	}
	ids := []string{"tenant", "tenant-demo", "task", "T-71", "trace_id", agentTrace}
	book.await(t, append(ids, "msg", "request", "request_id", "req-1", "route", "/v1/actions", "status", "201", "subject", "agent-1", "key", "fwd-1")...)
	book.await(t, append(ids, "msg", "action.recorded", "request_id", "req-1", "write", "fwd-1")...)
	book.await(t, append(ids, "msg", "call failed", "level", "INFO", "write", "fwd-1", "system", "inventory", "outcome", "unknown")...)
	book.await(t, append(ids, "msg", "action.unknown", "level", "INFO", "write", "fwd-1")...)
	book.await(t, append(ids, "msg", "action.succeeded", "write", "fwd-1")...)

	w.Agent.Undo("undo-1", "fwd-1")
	for _, path := range []string{"/console/login?token=one-time", "/console/login/one-time", "/one-time", "/v1/tasks?cursor=one-time"} {
		book.await(t, "request_id", w.Agent.Do(http.MethodGet, path, nil).Header.Get("X-Request-Id"))
	}
	for _, secret := range []string{"one-time", w.Agent.Token, w.Env["INVENTORY_TOKEN"], w.Env["GUARD_JWT_SECRET"], "A later step failed"} {
		if strings.Contains(book.String(), secret) {
			t.Errorf("the log holds %q", secret)
		}
	}
}

func TestOnlyProblemsAreLoggedByDefault(t *testing.T) {
	t.Parallel()
	w, book := startLogging(t, guardtest.Options{})
	w.Agent.Act("fwd-1", guardtest.Reserve("T-71", 2))
	w.Agent.UndoTask("undo-1", "T-71")
	w.Agent.Do(http.MethodGet, "/v1/tasks/T-72", nil)
	book.await(t, "status", "404", "tenant", "tenant-demo", "id", "T-72")
	if text := book.String(); strings.Count(text, `"msg":"request"`) != 1 || strings.Contains(text, "T-71") {
		t.Errorf("work that went well was logged:\n%s", text)
	}
}

func observed(log io.Writer, handler http.HandlerFunc) http.Handler {
	r := chi.NewRouter()
	r.Use(telemetry.New(slog.New(telemetry.Correlate(slog.NewJSONHandler(log, nil))), "test", func() store.Counts { return store.Counts{} }).Observe)
	r.Get("/", handler)
	return r
}

func TestInvalidRequestIDsAreReplaced(t *testing.T) {
	handler, seen := observed(io.Discard, func(http.ResponseWriter, *http.Request) {}), map[string]bool{}
	for _, id := range []string{"", "", "two words", "\x1b[2J", "né", strings.Repeat("x", 129)} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
		r.Header.Set("X-Request-Id", id)
		handler.ServeHTTP(w, r)
		got := w.Header().Get("X-Request-Id")
		if got == id || got == "" || seen[got] {
			t.Errorf("%q became %q", id, got)
		}
		seen[got] = true
	}
}

func TestPanicGivesAProblem(t *testing.T) {
	book := &logBuffer{}
	server := httptest.NewServer(observed(book, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "9")
		if r.URL.Query().Has("begun") {
			w.Header().Del("Content-Length")
			_, _ = io.WriteString(w, "half")
			_ = http.NewResponseController(w).Flush()
		}
		panic("inner detail")
	}))
	defer server.Close()
	get := func(query string) (status int, header http.Header, body []byte, err error) {
		resp, err := http.Get(server.URL + query)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		body, err = io.ReadAll(resp.Body)
		return resp.StatusCode, resp.Header, body, err
	}

	status, header, body, err := get("")
	if err != nil || status != http.StatusInternalServerError || header.Get("Content-Type") != "application/problem+json" ||
		!strings.Contains(string(body), `"internal"`) || strings.Contains(string(body), "inner detail") {
		t.Errorf("got %d %s, %v", status, body, err)
	}
	book.await(t, "msg", "request failed", "request_id", header.Get("X-Request-Id"))
	book.await(t, "msg", "request", "status", "500")
	if !strings.Contains(book.String(), "inner detail") || !strings.Contains(book.String(), "log_test.go") {
		t.Errorf("the log lacks the cause or the stack: %s", book)
	}
	if _, _, body, err := get("?begun"); err == nil {
		t.Errorf("%q passed for a whole answer", body)
	}
}
