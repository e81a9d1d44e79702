package records

import (
	"math"
	"net/http"
	"testing"
	"time"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
)

// The requests that a gate catches, or that a test counts.
var (
	reads     = faults.Match{Method: http.MethodGet, Path: "/records/"}
	lineReads = faults.Match{Method: http.MethodGet, Path: "/lines"}
	patches   = faults.Match{Method: http.MethodPatch}
	posts     = faults.Match{Method: http.MethodPost}
	deletes   = faults.Match{Method: http.MethodDelete}
	lookups   = faults.Match{Path: "/requests/"}
	polls     = faults.Match{Path: "/jobs/"}
)

func always(m faults.Match) faults.Match {
	m.Times = faults.Always
	return m
}

func status(code int) faults.Response { return faults.Response{Status: code} }

// reach waits until a request is at the gate.
func reach(t *testing.T, gate *faults.Gate) {
	t.Helper()
	select {
	case <-gate.Reached():
	case <-time.After(guardtest.Patience):
		t.Fatal("no request came to the gate")
	}
}

func (s *system) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// add puts in a record that was there before the agent came.
func (s *system) add(id, record string) { s.locked(func() { s.insert(id, parse(record)) }) }

// edit is a person's or a background job's change. It reports whether the record was there.
func (s *system) edit(id, patch string) (found bool) {
	s.locked(func() {
		var old revision
		if old, found = find(s.log, id); found {
			s.store(id, merged(old.fields, parse(patch)))
		}
	})
	return found
}

// remove is a person's delete.
func (s *system) remove(id string) { s.locked(func() { s.erase(id) }) }

func (s *system) tick() { s.locked(func() { s.second++ }) }

func (s *system) ignore(names ...string) { s.locked(func() { s.ignores = names }) }

func (s *system) onRequest(do func(*http.Request)) { s.locked(func() { s.arriving = do }) }

// freeze makes reads show the present state, whatever is written, until catchUp.
func (s *system) freeze() { s.locked(func() { s.visible, s.staleReads = len(s.log), math.MaxInt }) }

// catchUp ends a freeze after that many more reads.
func (s *system) catchUp(after int) { s.locked(func() { s.staleReads = after }) }

// finishJobs applies the writes that were accepted, and failJobs drops them.
func (s *system) finishJobs() { s.endJobs(func(j *job) answer { return j.apply() }) }

func (s *system) failJobs() {
	s.endJobs(func(*job) answer { return answer{status: http.StatusUnprocessableEntity} })
}

func (s *system) endJobs(result func(*job) answer) {
	s.locked(func() {
		for _, j := range s.queued {
			if j.result.status == 0 {
				j.result = result(j)
			}
		}
	})
}

// gone is the text of a record that does not exist.
const gone = "null"

func (s *system) latest(id string) (r revision) {
	s.locked(func() { r, _ = find(s.log, id) })
	return r
}

func (s *system) has(id, record string) bool {
	return jsonvalue.Equal(jsonvalue.Must(s.latest(id).fields), []byte(record))
}

// want requires the record to have exactly these fields.
func (s *system) want(id, record string) {
	s.t.Helper()
	if !s.has(id, record) {
		s.t.Fatalf("record %s:\n got %s\nwant %s", id, jsonvalue.Must(s.latest(id).fields), record)
	}
}

func (s *system) wantSent(m faults.Match, n int) {
	s.t.Helper()
	if got := s.Requests(m); len(got) != n {
		s.t.Fatalf("the system got %d requests like %+v, want %d: %+v", len(got), m, n, got)
	}
}

// awaitSent waits until the system has answered that many such requests.
func (s *system) awaitSent(m faults.Match, n int) {
	s.t.Helper()
	await(s.t, "further requests", func() []faults.Request { return s.Requests(m) }, func(got []faults.Request) bool {
		return len(got) >= n && got[n-1].Status != 0
	})
}
