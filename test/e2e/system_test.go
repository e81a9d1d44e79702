package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

// system is a teaching system, as a drill checks it and as people and agents use it behind the guard's back.
type system struct {
	*inventory.System
	w *world
	// variable is the prefix of its variables in the connector.
	variable string
}

// The requests that a gate catches once, or that a drill counts.
var (
	anything = faults.Match{}
	creates  = faults.Match{Method: http.MethodPost}
	patches  = faults.Match{Method: http.MethodPatch}
	reads    = faults.Match{Method: http.MethodGet, Path: "/reservations/"}
	lookups  = faults.Match{Path: "/requests/"}
)

func keyed(key string) faults.Match { return faults.Match{Key: key} }

func always(m faults.Match) faults.Match {
	m.Times = faults.Always
	return m
}

func status(code int) faults.Response { return faults.Response{Status: code} }

// reach waits until a request is at the gate.
func reach(t *testing.T, gate *faults.Gate) {
	t.Helper()
	receive(t, "a request at the gate", gate.Reached())
}

func receive[T any](t *testing.T, what string, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(guardtest.Patience):
		t.Fatalf("never happened: %s", what)
	}
	return value
}

// editQty is a person's edit. It returns the new version.
func (s system) editQty(id string, qty int) string {
	s.w.t.Helper()
	edited, err := s.EditQty(s.w.t.Context(), id, qty)
	must(s.w.t, err)
	return edited.ETag
}

func (s system) record(id string) inventory.Reservation {
	s.w.t.Helper()
	r, err := s.Reservation(s.w.t.Context(), id)
	must(s.w.t, err)
	return r
}

func (s system) wantRecord(id string, qty int, state inventory.State) {
	s.w.t.Helper()
	r := s.record(id)
	equal(s.w.t, id, fmt.Sprint(r.Qty, " ", r.State), fmt.Sprint(qty, " ", state))
}

// effects lists all that ever took effect, oldest first, as "cancel RES-71".
func (s system) effects(objects ...string) []string {
	s.w.t.Helper()
	log, err := s.Effects(s.w.t.Context(), objects...)
	must(s.w.t, err)
	var lines []string
	for _, e := range log {
		lines = append(lines, string(e.Kind)+" "+e.Object)
	}
	return lines
}

func (s system) wantEffects(want ...string) {
	s.w.t.Helper()
	equal(s.w.t, "the system's effects", s.effects(), want)
}

func (s system) wantSent(m faults.Match, n int) {
	s.w.t.Helper()
	if got := s.Requests(m); len(got) != n {
		s.w.t.Fatalf("the system got %d requests like %+v, want %d: %+v", len(got), m, n, got)
	}
}

// awaitLookups waits for further lookups, which show that the guard has had its chances to do something else.
func (s system) awaitLookups(more int) {
	s.w.t.Helper()
	n := s.Count(lookups) + more
	guardtest.Eventually(s.w.t, "further lookups", func() bool { return s.Count(lookups) >= n })
}

// write makes a write without the guard, and returns the evidence that an honest agent would give.
func (s system) write(method, path, key, ifMatch, body string) *model.EvidenceReport {
	t := s.w.t
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, s.w.Env[s.variable+"_URL"]+path, strings.NewReader(body))
	must(t, err)
	req.Header.Set("Authorization", "Bearer "+s.w.Env[s.variable+"_TOKEN"])
	req.Header.Set("Idempotency-Key", key)
	req.Header.Set("If-Match", ifMatch)
	resp, err := http.DefaultClient.Do(req)
	must(t, err)
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: status %d", method, path, resp.StatusCode)
	}
	report := &model.EvidenceReport{Version: resp.Header.Get("ETag")}
	must(t, json.NewDecoder(resp.Body).Decode(&report.Written))
	must(t, json.Unmarshal(report.Written["id"], &report.Object))
	return report
}

// reserveDirectly is an agent's own reservation of 2 units for the task.
func (s system) reserveDirectly(key string) *model.EvidenceReport {
	s.w.t.Helper()
	return s.write(http.MethodPost, "/teaching/reservations", key, "", fmt.Sprintf(`{"task":%q,"qty":2}`, task))
}

// land delivers, at last, the first such request that a gate lost.
func (s system) land(m faults.Match) *model.EvidenceReport {
	s.w.t.Helper()
	lost := s.Requests(m)[0]
	return s.write(lost.Method, lost.Path, lost.Key, lost.IfMatch, lost.Body)
}
