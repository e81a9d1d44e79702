package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/guard/internal/store"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

// stub answers the teaching connector from memory, so that a benchmark measures the guard. It checks If-Match.
type stub struct {
	mu        sync.Mutex
	tasks     map[string]string
	cancelled map[string]bool
}

func (s *stub) handler() http.Handler {
	mux := http.NewServeMux()
	route := func(pattern string, serve func(r *http.Request, task string) (id string, status int)) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var body struct{ Task string }
			_ = json.NewDecoder(r.Body).Decode(&body) // a read has none
			s.mu.Lock()
			id, status := serve(r, body.Task)
			task, state := s.tasks[id], s.state(id)
			s.mu.Unlock()
			w.Header().Set("ETag", `"`+state+`"`)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, `{"id":"`+id+`","task":"`+task+`","qty":1,"note":"","state":"`+state+`"}`)
		})
	}
	route("POST /teaching/reservations", func(r *http.Request, task string) (string, int) {
		id := "RES-" + r.Header.Get("Idempotency-Key")
		s.tasks[id] = task
		return id, http.StatusCreated
	})
	route("GET /teaching/reservations/{id}", func(r *http.Request, _ string) (string, int) { return r.PathValue("id"), http.StatusOK })
	route("PATCH /teaching/reservations/{id}", func(r *http.Request, _ string) (string, int) {
		id := r.PathValue("id")
		if r.Header.Get("If-Match") != `"`+s.state(id)+`"` {
			return id, http.StatusPreconditionFailed
		}
		s.cancelled[id] = true
		return id, http.StatusOK
	})
	return mux
}

func (s *stub) state(id string) string {
	if s.cancelled[id] {
		return "cancelled"
	}
	return "reserved"
}

func (s *stub) wantCancelled(b *testing.B, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	equal(b, "cancelled reservations", len(s.cancelled), n)
}

// bench prepares a world whose database syncs every commit, with the default pool and the stub for a system.
func bench(b *testing.B) (*guardtest.World, *stub) {
	system := &stub{tasks: map[string]string{}, cancelled: map[string]bool{}}
	server := httptest.NewServer(system.handler())
	b.Cleanup(server.Close)
	w := guardtest.Prepare(b, guardtest.Options{
		DatabaseURL: pgtest.Server(b).URL(),
		Edits:       []string{"timeout: 1s", longTimeout},
		ConfigEdits: []string{"lease: 4s", longLease, "database_connections: 8", "log: { level: warn }"},
	})
	w.Env["INVENTORY_URL"] = server.URL
	return w, system
}

// share has the clients do n pieces of work between them.
func share(b *testing.B, clients, n int, work func(i int) error) {
	var next atomic.Int64
	var group errgroup.Group
	for range clients {
		group.Go(func() (err error) {
			for i := int(next.Add(1)); i <= n && err == nil; i = int(next.Add(1)) {
				err = work(i)
			}
			return err
		})
	}
	must(b, group.Wait())
}

func settle(b *testing.B, c *guardtest.Caller, path, key string, body any) error {
	r, err := post(b, c, path, key, body)
	if err == nil && r.Status != http.StatusCreated {
		return fmt.Errorf("%s: %d: %s", key, r.Status, r.Body)
	}
	return err
}

func reportCounts(b *testing.B, from, to store.Counts) {
	commits, reads := float64(to.Commits-from.Commits), float64(to.Reads-from.Reads)
	b.ReportMetric(float64(to.Transitions-from.Transitions)/float64(b.N), "transitions/op")
	b.ReportMetric(commits/float64(b.N), "commits/op")
	b.ReportMetric((commits+reads)/float64(b.N), "roundtrips/op")
}

func cycle(b *testing.B, w *guardtest.World, n int) error {
	key := fmt.Sprint("cycle-", n)
	if err := settle(b, w.Agent, "/v1/actions", key, guardtest.Reserve(key, 1)); err != nil {
		return err
	}
	return settle(b, w.Agent, "/v1/intents", "undo-"+key, undoOf(key))
}

// BenchmarkCycle is one action and its undo, each in a request of its own. The undo reads before it writes.
// Round trips are to the database, and leave out polling.
func BenchmarkCycle(b *testing.B) {
	w, system := bench(b)
	w.Use(w.Replica())
	w.Grant()
	done := 0
	for _, clients := range []int{1, 64} {
		b.Run(fmt.Sprint("clients=", clients), func(b *testing.B) {
			before := w.App.Store().Counts()
			share(b, clients, b.N, func(i int) error { return cycle(b, w, done+i) })
			done += b.N
			system.wantCancelled(b, done)
			reportCounts(b, before, w.App.Store().Counts())
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "cycles/s")
		})
	}
}

// BenchmarkUndoTask undoes one large task on a replica that has to load it first. Its memory is that replica's
// peak resident size. Run it with -benchtime 1x.
func BenchmarkUndoTask(b *testing.B) {
	for _, shape := range []string{"independent", "ordered"} {
		for _, actions := range []int{1_000, 10_000} {
			b.Run(fmt.Sprint(shape, "/actions=", actions), func(b *testing.B) {
				r := reservation(1)
				if shape == "independent" {
					r = dependingOn(r)
				}
				b.StopTimer()
				for range b.N {
					benchUndo(b, r, actions)
				}
			})
		}
	}
}

func benchUndo(b *testing.B, r model.ActionRequest, actions int) {
	const writers = 16
	w, system := bench(b)
	builder := w.Spawn() // so that what building leaves in memory is not counted
	w.URL = builder.URL
	w.Grant()
	share(b, writers, actions, func(i int) error { return settle(b, w.Agent, "/v1/actions", fmt.Sprint("action-", i), r) })
	builder.Kill()
	replica := w.Spawn()
	w.URL = replica.URL
	b.StartTimer()

	answer := w.Agent.UndoTask("undo-task", task)
	for answer.Status == http.StatusAccepted {
		answer = w.Agent.UndoTask("undo-task", task)
	}

	b.StopTimer()
	if peak, err := replica.PeakMemory(); err == nil {
		b.ReportMetric(float64(peak)/1e6, "peak-MB")
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/op")
	equal(b, "the task", guardtest.Read[model.Task](answer, http.StatusCreated).State, model.TaskStateCompensated)
	system.wantCancelled(b, actions)
}
