package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"example.com/guard/internal/platform/config"
)

// flushTimeout is how long a collector may delay the end of the process.
const flushTimeout = 5 * time.Second

// Trace sets up the process's tracing, and returns the function that sends the last spans. With no endpoint
// there are no spans, and an agent's traceparent still reaches the business system.
func (t *Telemetry) Trace(cfg config.Tracing, version string) (stop func(), err error) {
	otel.SetTextMapPropagator(propagation.TraceContext{})
	if cfg.Endpoint == "" {
		return func() {}, nil
	}
	endpoint, err := url.Parse(cfg.Endpoint)
	if err != nil {
		return nil, fmt.Errorf("tracing.endpoint: %w", err)
	}
	endpoint.Path = cmp.Or(strings.TrimSuffix(endpoint.Path, "/"), "/v1/traces")
	ctx := context.Background()
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint.String()))
	if err != nil {
		return nil, fmt.Errorf("tracing: %w", err)
	}
	service, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "guard"), attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("tracing: %w", err)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service),
		sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.TraceIDRatioBased(cfg.SampleRatio))))
	lost := func(err error) {
		t.log.LogAttrs(ctx, slog.LevelWarn, "spans were not exported", slog.Any("error", err))
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(lost))
	otel.SetTracerProvider(provider)
	t.tracer = provider.Tracer("example.com/guard/internal/server/telemetry")
	return func() {
		ctx, cancel := context.WithTimeout(ctx, flushTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			lost(err)
		}
	}, nil
}

// withTraceparent puts ctx in the trace that is stored with a write, if there is one.
func withTraceparent(ctx context.Context, traceparent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceparent})
}
