package telemetry_test

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/server/telemetry"
	"example.com/guard/internal/store"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
)

// BenchmarkRequest includes the router.
func BenchmarkRequest(b *testing.B) {
	handler := observed(io.Discard, func(http.ResponseWriter, *http.Request) {})
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
	for b.Loop() {
		handler.ServeHTTP(w, r)
	}
}

// BenchmarkCallAndCommit is a send that succeeds and concludes its task.
func BenchmarkCallAndCommit(b *testing.B) {
	t := telemetry.New(slog.New(slog.DiscardHandler), "test", func() store.Counts { return store.Counts{} })
	tx, w := task.Begin(task.New(task.Key{}), &task.Env{}), &task.Write{ID: "a", System: "inventory", Action: &task.Action{}}
	tx.AddWrite(w)
	tx.Log(w, task.Event{Type: task.EventAttemptFinished})
	tx.Log(w, task.Event{Type: "action.succeeded"})
	tx.Log(nil, task.Event{Type: "task.completed"})
	call := task.Call{Kind: task.SendCall, Operation: &connector.Operation{System: &connector.System{Name: w.System}}}
	for b.Loop() {
		t.Finished(call, wire.Observation{Outcome: wire.Applied}, time.Millisecond)
		t.Committed(b.Context(), tx)
	}
}
