package conditional

import (
	"context"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"example.com/guard/internal/wire"
)

// span starts a client span; end closes it and hands the observation on. Paths hold users' data, so they stay out.
func (p *peer) span(ctx context.Context, kind, method string) (_ context.Context, end func(wire.Observation) wire.Observation) {
	ctx, span := otel.Tracer("example.com/guard/internal/conditional").Start(ctx, kind+" "+string(p.system.Name), trace.WithSpanKind(trace.SpanKindClient))
	return ctx, func(o wire.Observation) wire.Observation {
		defer span.End()
		if !span.IsRecording() {
			return o
		}
		span.SetAttributes(attribute.String("guard.system", string(p.system.Name)), attribute.String("http.request.method", method))
		if o.Outcome != "" {
			span.SetAttributes(attribute.String("guard.outcome", string(o.Outcome)))
		}
		if o.Receipt != nil {
			span.SetAttributes(attribute.Int("http.response.status_code", o.Receipt.Status))
		}
		if o.Outcome == wire.Unknown || o.Outcome == wire.Retry {
			span.SetStatus(codes.Error, p.system.Gist(o))
		}
		return o
	}
}
