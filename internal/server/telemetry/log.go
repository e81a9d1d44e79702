package telemetry

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/trace"
)

// Correlate adds the request id and trace id of its context to every record.
func Correlate(next slog.Handler) slog.Handler { return correlated{next} }

type correlated struct{ slog.Handler }

func (h correlated) Handle(ctx context.Context, r slog.Record) error {
	r = r.Clone()
	if req := requestOf(ctx); req != nil {
		r.AddAttrs(slog.String("request_id", req.id))
	}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		r.AddAttrs(slog.String("trace_id", span.TraceID().String()))
	}
	return h.Handler.Handle(ctx, r)
}

func (h correlated) WithAttrs(attrs []slog.Attr) slog.Handler {
	return correlated{h.Handler.WithAttrs(attrs)}
}

func (h correlated) WithGroup(name string) slog.Handler { return correlated{h.Handler.WithGroup(name)} }

// maxField is the longest id that the configuration can allow. A refused request may carry a longer one.
const maxField = 1024

// field is an attribute that is left out when it is empty.
func field[S ~string](key string, value S) slog.Attr {
	if value == "" {
		return slog.Attr{}
	}
	return slog.String(key, string(value[:min(len(value), maxField)]))
}
