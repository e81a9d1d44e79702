package chaos_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"
	"testing"
)

// linesShown is how often one message is passed on. Each fault repeats the same few.
const linesShown = 3

// replicaLogs stands in for the test, in order to read what the replicas log.
type replicaLogs struct {
	testing.TB
	mu sync.Mutex
	// messages counts the errors by message, and rollbacks those that tell of one.
	messages  map[string]int
	rollbacks int
}

// Output returns a writer for one process.
func (l *replicaLogs) Output() io.Writer { return &lineWriter{take: l.take} }

func (l *replicaLogs) take(line []byte) {
	var entry struct{ Level, Msg string }
	l.mu.Lock()
	defer l.mu.Unlock()
	if json.Unmarshal(line, &entry) == nil && entry.Level == "ERROR" {
		if strings.Contains(string(line), "gone back in time") {
			l.rollbacks++
		}
		if l.messages == nil {
			l.messages = map[string]int{}
		}
		if l.messages[entry.Msg]++; l.messages[entry.Msg] > linesShown {
			return
		}
	}
	fmt.Fprintf(l.TB.Output(), "%s\n", line)
}

func (l *replicaLogs) counts() (messages map[string]int, rollbacks int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.messages), l.rollbacks
}

type lineWriter struct {
	take    func(line []byte)
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	for {
		line, rest, whole := bytes.Cut(w.pending, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		w.take(line)
		w.pending = rest
	}
}
