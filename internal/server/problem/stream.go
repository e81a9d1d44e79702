package problem

import (
	"context"
	"io"
	"log/slog"
	"net/http"
)

// Stream sends an answer as write makes it. If that fails the connection is broken off, because it is too late for a
// problem, and the client must not take a part for the whole.
func Stream(ctx context.Context, log *slog.Logger, w http.ResponseWriter, write func(io.Writer) error) {
	if err := write(w); err != nil {
		if ctx.Err() == nil {
			log.ErrorContext(ctx, "an answer was broken off", "error", err)
		}
		panic(http.ErrAbortHandler)
	}
}
