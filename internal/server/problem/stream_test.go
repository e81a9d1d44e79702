package problem_test

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/server/problem"
)

func TestAFileThatFailsHalfWayCannotPassForAShorterOne(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/csv")
		problem.Stream(r.Context(), slog.New(slog.DiscardHandler), w, func(w io.Writer) error {
			_, err := io.WriteString(w, strings.Repeat("a,row\n", 10_000))
			return errors.Join(err, errors.New("the database is gone"))
		})
	}))
	defer server.Close()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)

	response, err := server.Client().Do(request) //nolint:bodyclose // CopyFile closes it
	err = remote.CopyFile(io.Discard, "text/csv", response, err)

	if err == nil || !strings.Contains(err.Error(), "incomplete") {
		t.Errorf("got %v, want an incomplete file", err)
	}
}
