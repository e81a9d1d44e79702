package probe_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/connector/probe"
)

// quietConnector describes a system whose answers to writes have no version.
const quietConnector = `
system: quiet
tenants: [tenant-demo]
owner: sales
base_url: ${URL}
objects:
  order:
    read: { method: GET, path: "/orders/{{ object }}" }
    version: response.headers.etag
    fields: response.body
    stamped: [modified]
    parts: { lines: { read: { method: GET, path: "/orders/{{ object }}/lines" } } }
defaults:
  outcomes:
    - { when: "response.status in [201, 204]", is: applied }
    - { when: "response.status in [404, 412]", is: conflict }
actions:
  create:
    object: order
    read_back: true
    accept_risk: Nobody knows the id yet.
    input_schema: { type: object, properties: { quantity: { type: integer } } }
    request: { method: POST, path: /orders, body: "{{ input }}" }
    result: { object: response.body.id }
    compensations:
      remove:
        guarantee: version
        request: { method: DELETE, path: "/orders/{{ object }}", headers: { If-Match: "{{ version }}" } }
  delete:
    object: order
    target: input.id
    deletes: true
    input_schema: { type: object, properties: { id: { type: string } } }
    request: { method: DELETE, path: "/orders/{{ object }}", headers: { If-Match: "{{ version }}" } }
    compensations:
      recreate:
        guarantee: version
        request: { method: PUT, path: "/orders/{{ object }}", headers: { If-None-Match: "*" }, body: "{{ forward.before }}" }
  update:
    object: order
    target: input.id
    read_back: true
    input_schema: { type: object, properties: { id: { type: string }, quantity: { type: integer } } }
    request:
      method: PATCH
      path: "/orders/{{ object }}"
      headers: { If-Match: "{{ version }}" }
      body: { quantity: "{{ input.quantity }}", discount: "{{ input.?discount }}" }
    compensations:
      restore:
        guarantee: version
        restores: true
        tolerate: { fields: [score], why: A job sets it. }
        request: { method: PATCH, path: "/orders/{{ object }}", headers: { If-Match: "{{ version }}" }, body: "{{ restore }}" }
`

// quietOrders is that system. A null in a body removes the field.
type quietOrders struct {
	mu     sync.Mutex
	all    map[string]map[string]any
	writes int
}

func (s *quietOrders) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body map[string]any
	_ = json.NewDecoder(r.Body).Decode(&body)
	s.mu.Lock()
	defer s.mu.Unlock()
	id, part, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/orders/"), "/")
	order := s.all[id]
	etag := fmt.Sprintf(`"%v"`, order["modified"])
	store := func(order map[string]any) {
		s.writes++
		maps.Copy(order, body)
		maps.DeleteFunc(order, func(_ string, value any) bool { return value == nil })
		order["id"], order["modified"], s.all[id] = id, s.writes, order
	}
	switch {
	case r.Method == http.MethodPost:
		id = fmt.Sprint("o", s.writes)
		store(map[string]any{})
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"id":%q}`, id)
	case r.Method == http.MethodPut && (order == nil || r.Header.Get("If-None-Match") != "*"):
		store(map[string]any{})
		w.WriteHeader(http.StatusNoContent)
	case order == nil:
		w.WriteHeader(http.StatusNotFound)
	case part != "":
		fmt.Fprint(w, `[]`)
	case r.Method == http.MethodGet:
		w.Header().Set("ETag", etag)
		_ = json.NewEncoder(w).Encode(order)
	case r.Header.Get("If-Match") != etag:
		w.WriteHeader(http.StatusPreconditionFailed)
	case r.Method == http.MethodDelete:
		delete(s.all, id)
		w.WriteHeader(http.StatusNoContent)
	default:
		store(order)
		w.WriteHeader(http.StatusNoContent)
	}
}

// probeQuiet runs the probe, after pairs of old and new text in the connector. Its first edit adds a field.
func probeQuiet(t *testing.T, edits ...string) report {
	t.Helper()
	t.Parallel()
	server := httptest.NewServer(&quietOrders{all: map[string]map[string]any{}})
	defer server.Close()
	opts := options("create", `{"quantity":2}`)
	opts.EditInputs = []json.RawMessage{[]byte(`{"quantity":3,"discount":90}`), []byte(`{"quantity":4}`)}
	r := run(t, load(t, strings.NewReplacer(edits...).Replace(quietConnector), map[string]string{"URL": server.URL}), opts)
	r.leaves(0, probe.Undone)
	return r
}

func TestReadBackRestorePartsAndDeletes(t *testing.T) {
	probeQuiet(t).concludes(probe.Met, connector.GuaranteeVersion).ranEverything().
		has("create", probe.VersionGiven, probe.Passed, "a read straight after").
		has("update", probe.VersionGiven, probe.Passed, "a read straight after").
		has("create", probe.Parts, probe.Passed, "lines was read").
		has("update/restore", probe.UndoResult, probe.Passed, "").
		has("delete/recreate", probe.UndoResult, probe.Passed, "").
		has("delete/recreate", probe.StaleVersion, probe.Passed, "refused")
}

func TestAStampThatIsNotDeclaredLeavesNoVersion(t *testing.T) {
	probeQuiet(t, "stamped: [modified]", "").has("update", probe.VersionGiven, probe.Failed, "differs from what was written in: modified")
}

func TestAnUndoThatLeavesAFieldFails(t *testing.T) {
	r := probeQuiet(t, `"{{ restore }}"`, `{ quantity: "{{ forward.before.quantity }}" }`).has("update/restore", probe.UndoResult, probe.Failed, "did not bring back discount")
	if r.Met {
		r.fail("it is met")
	}
}

func TestARecreationThatOverwritesOrLosesAFieldFails(t *testing.T) {
	probeQuiet(t, `If-None-Match: "*"`, `If-None-Match: other`, `"{{ forward.before }}"`, "{ note: back }").
		has("delete/recreate", probe.StaleVersion, probe.Failed, "does not check that it is absent").
		has("delete/recreate", probe.UndoResult, probe.Failed, "did not bring back quantity")
}

func TestARecreationUnderANewIDIsReportedAndCleanedUp(t *testing.T) {
	probeQuiet(t, `request: { method: PUT, path: "/orders/{{ object }}"`, "result: { object: response.body.id }\n        request: { method: POST, path: /orders").
		has("delete/recreate", probe.UndoResult, probe.Failed, "came back as")
}
