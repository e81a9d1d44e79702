package telemetry_test

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/testkit/transcript"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// withLongTimeouts keeps a slow machine from turning a write unknown, and makes a failing one give up soon.
func withLongTimeouts(opts guardtest.Options) guardtest.Options {
	opts.Edits = append(opts.Edits, "timeout: 1s", "timeout: 20s", "attempts: 6, first_delay: 200ms", "attempts: 2, first_delay: 10ms")
	opts.ConfigEdits = append(opts.ConfigEdits, "lease: 4s", "lease: 60s")
	return opts
}

func scrapeText(w *guardtest.World) string {
	return string(w.Agent.Do(http.MethodGet, "/metrics", nil, "Authorization", "").Body)
}

// scrape returns the samples by their series, as the text format writes it.
func scrape(t *testing.T, w *guardtest.World) map[string]float64 {
	t.Helper()
	samples := map[string]float64{}
	for line := range strings.Lines(scrapeText(w)) {
		if !strings.HasPrefix(line, "#") {
			cut := strings.LastIndexByte(line, ' ')
			value, err := strconv.ParseFloat(strings.TrimSpace(line[cut+1:]), 64)
			if err != nil {
				t.Fatalf("%q is no sample", line)
			}
			samples[line[:cut]] = value
		}
	}
	return samples
}

// expect waits until one scrape shows all the values, and returns it.
func expect(t *testing.T, w *guardtest.World, want map[string]float64) (got map[string]float64) {
	t.Helper()
	var wrong []string
	defer func() {
		if len(wrong) > 0 {
			t.Log(strings.Join(wrong, "\n"))
		}
	}()
	guardtest.Eventually(t, "the metrics have their values", func() bool {
		got, wrong = scrape(t, w), nil
		for series, value := range want {
			if have, ok := got[series]; !ok || have != value {
				wrong = append(wrong, series+" is "+strconv.FormatFloat(have, 'g', -1, 64))
			}
		}
		return len(wrong) == 0
	})
	return got
}

// logBuffer is a log that a test reads while the guard writes it.
type logBuffer struct{ transcript.Buffer }

// await waits for a line with all the pairs of key and value.
func (l *logBuffer) await(t *testing.T, pairs ...string) {
	t.Helper()
	guardtest.Eventually(t, "a log line with "+strings.Join(pairs, " "), func() bool {
		for line := range strings.Lines(l.String()) {
			var fields map[string]json.RawMessage
			if err := json.Unmarshal([]byte(line), &fields); err != nil {
				t.Fatalf("%q: %v", line, err)
			}
			matches := true
			for i := 0; i < len(pairs); i += 2 {
				matches = matches && strings.Trim(string(fields[pairs[i]]), `"`) == pairs[i+1]
			}
			if matches {
				return true
			}
		}
		return false
	})
}

// startLogging is guardtest.Start with the log that `guard serve` would write.
func startLogging(t *testing.T, opts guardtest.Options) (*guardtest.World, *logBuffer) {
	t.Helper()
	w, book := guardtest.Prepare(t, withLongTimeouts(opts)), &logBuffer{}
	w.Config.Log.Format = config.LogJSON
	replica, err := server.Start(t.Context(), server.Options{Config: w.Config, Env: w.Lookup, Log: server.NewLogger(book, w.Config.Log)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(replica.Stop)
	w.Use(replica)
	w.Grant()
	return w, book
}
