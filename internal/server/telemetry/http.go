package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"example.com/guard/internal/server/problem"
)

// probes are requested every few seconds, so they are not traced.
var probes = []string{"/healthz", "/readyz", "/metrics"}

// Observe is chi middleware that names, traces, counts and logs a request, and answers a panic with a problem.
// It records a request's route, never its path or query: those can hold a one-time link.
func (t *Telemetry) Observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, req := time.Now(), &request{id: requestID(r.Header)}
		ctx := context.WithValue(r.Context(), requestKey{}, req)
		ctx = propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(r.Header))
		var span trace.Span
		if t.tracer != nil && !slices.Contains(probes, r.URL.Path) {
			ctx, span = t.tracer.Start(ctx, "request", trace.WithSpanKind(trace.SpanKindServer))
		}
		w.Header().Set(RequestIDHeader, req.id)
		answer, r := middleware.NewWrapResponseWriter(w, r.ProtoMajor), r.WithContext(ctx)
		t.inFlight.Inc()
		defer func() {
			t.inFlight.Dec()
			t.recordRequest(r, req, span, cmp.Or(answer.Status(), http.StatusOK), time.Since(began))
		}()
		defer t.recoverPanic(answer, r)
		next.ServeHTTP(answer, r)
	})
}

// recoverPanic recovers from a handler's panic. A response that has begun is aborted, so that the client does not take
// it as complete.
func (t *Telemetry) recoverPanic(w middleware.WrapResponseWriter, r *http.Request) {
	p := recover()
	if p == nil {
		return
	}
	if err, ok := p.(error); ok && errors.Is(err, http.ErrAbortHandler) {
		panic(p)
	}
	panicErr := fmt.Errorf("panic: %v\n%s", p, debug.Stack())
	if w.Status() != 0 {
		t.log.ErrorContext(r.Context(), "request failed", "error", panicErr)
		panic(http.ErrAbortHandler)
	}
	maps.DeleteFunc(w.Header(), func(name string, _ []string) bool { return name != RequestIDHeader })
	problem.Writer(t.log)(w, r, panicErr)
}

var methods = []string{http.MethodPost, http.MethodGet, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodHead, http.MethodOptions}

func (t *Telemetry) recordRequest(r *http.Request, req *request, span trace.Span, status int, took time.Duration) {
	ctx := r.Context()
	method, route := "other", cmp.Or(chi.RouteContext(ctx).RoutePattern(), "unmatched")
	if slices.Contains(methods, r.Method) {
		method = r.Method
	}
	t.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
	t.requestSeconds.WithLabelValues(method, route).Observe(took.Seconds())

	caller, task := req.callerAndTask()
	if span != nil && span.IsRecording() {
		span.SetName(method + " " + route)
		span.SetAttributes(
			attribute.String("http.request.method", method), attribute.String("http.route", route), attribute.Int("http.response.status_code", status),
			attribute.String("guard.request_id", req.id), attribute.String("guard.tenant", string(caller.Tenant)), attribute.String("guard.task", string(task)))
		if status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, "")
		}
		span.End()
	}
	if level := levelOf(status); t.log.Enabled(ctx, level) {
		var id string
		if strings.HasPrefix(route, "/v1/") {
			id = chi.URLParam(r, "id")
		}
		t.log.LogAttrs(ctx, level, "request", field("method", method), field("route", route), slog.Int("status", status),
			slog.Float64("seconds", took.Seconds()), field("tenant", caller.Tenant), field("subject", caller.Subject), field("task", task),
			field("id", id), field("key", r.Header.Get("Idempotency-Key")))
	}
}

// levelOf logs shed requests at debug level, because a line for each would make an overload worse.
func levelOf(status int) slog.Level {
	switch {
	case status < http.StatusBadRequest, status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		return slog.LevelDebug
	case status < http.StatusInternalServerError:
		return slog.LevelInfo
	default:
		return slog.LevelWarn
	}
}
