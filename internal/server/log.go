package server

import (
	"io"
	"log/slog"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server/telemetry"
)

// NewLogger returns the logger that the configuration asks for.
func NewLogger(w io.Writer, cfg config.Log) *slog.Logger {
	opts := &slog.HandlerOptions{Level: cfg.Level}
	var handler slog.Handler = slog.NewTextHandler(w, opts)
	if cfg.Format == config.LogJSON {
		handler = slog.NewJSONHandler(w, opts)
	}
	return slog.New(telemetry.Correlate(handler))
}
