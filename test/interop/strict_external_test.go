//go:build external

package interop_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
)

const crmConnector = `
system: crm
tenants: [tenant-demo]
owner: sales-ops
base_url: ${CRM_URL}
entities:
  order:
    path: /orders
    required: [quantity]
    fields:
      quantity: { type: integer, minimum: 1 }
      name: { type: string }
      priority: { enum: [low, high] }
      tags: { type: array, items: { type: string } }
      address: { type: object, properties: { city: { type: string }, zip: { type: string } } }
      note: { type: [string, "null"] }
      total: { type: number, readOnly: true }
`

// oneOrder is a plain REST system with room for order 1.
type oneOrder struct {
	sync.Mutex
	// writes are the bodies that it took.
	writes []map[string]any
	record map[string]any
}

func (s *oneOrder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	etag := func() string { return fmt.Sprintf(`"%d"`, len(s.writes)) }
	var body map[string]any
	_ = json.NewDecoder(r.Body).Decode(&body) // a read has none
	switch {
	case r.Method == http.MethodPost:
		s.record = map[string]any{"id": "1"}
	case s.record == nil:
		w.WriteHeader(http.StatusNotFound)
		return
	case r.Method != http.MethodGet && r.Header.Get("If-Match") != etag():
		w.WriteHeader(http.StatusPreconditionFailed)
		return
	case r.Method == http.MethodDelete:
		s.record = nil
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if r.Method != http.MethodGet {
		maps.Copy(s.record, body)
		s.writes = append(s.writes, body)
	}
	w.Header().Set("ETag", etag())
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(s.record) // a lost reply fails the call
}

// The demo's tools are checked where the demo runs, in internal/cli.
func TestExternalAStrictModelCanUseAnEntity(t *testing.T) {
	t.Parallel()
	// A host may name the task or leave that to the model, and may pass the nulls on or drop them.
	for name, c := range map[string]struct {
		header, task string
		direct       bool
	}{
		"through the SDK":  {header: "T-1"},
		"with every null":  {header: "T-1", direct: true},
		"the model's task": {task: `"task":"T-1",`, direct: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			crm := &oneOrder{}
			server := httptest.NewServer(crm)
			defer server.Close()
			w := start(t, guardtest.Options{Connectors: []string{crmConnector}, Env: map[string]string{"CRM_URL": server.URL}})
			calls := strings.NewReplacer("TASK,", c.task, "TASK", strings.TrimSuffix(c.task, ","), "DIRECT", fmt.Sprintf(`"direct":%t`, c.direct)).Replace(`[
				{DIRECT, "tool":"crm_create_order", "args":{TASK, "input":{"fields":{"quantity":2, "name":"Bolts", "address":{"city":"Oslo"}, "note":"Call first"}}}},
				{DIRECT, "tool":"crm_update_order", "args":{TASK, "input":{"id":"1", "fields":{"quantity":3}}}},
				{DIRECT, "tool":"crm_update_order", "args":{TASK, "step":"note", "clear":["fields.note"], "input":{"id":"1", "fields":{}}}},
				{DIRECT, "tool":"crm_get_order", "args":{"id":"1"}},
				{DIRECT, "tool":"get_task", "args":{TASK}},
				{DIRECT, "tool":"preview_undo", "args":{TASK}},
				{DIRECT, "tool":"undo_task", "args":{TASK, "reason":"Not wanted."}}]`)
			var got struct {
				Tools   []string
				Results []struct {
					Sent, State string
					Error       any
				}
			}
			out := run(t, w, w.URL, []string{node, "../../examples/typescript/test/strict.ts", calls}, "GUARD_TASK="+c.header)
			if err := json.Unmarshal([]byte(out), &got); err != nil {
				t.Fatal(err)
			}
			var states []string
			for _, result := range got.Results {
				if states = append(states, result.State); result.Error != nil {
					t.Errorf("%s got %v", result.Sent, result.Error)
				}
			}
			if !slices.Equal(states, []string{"succeeded", "succeeded", "succeeded", "", "open", "", "compensated"}) || !slices.Contains(got.Tools, "crm_delete_order") ||
				!strings.Contains(got.Results[1].Sent, `"note":null`) {
				t.Fatal(out)
			}
			crm.Lock()
			defer crm.Unlock()
			want := []map[string]any{
				{"quantity": 2.0, "name": "Bolts", "address": map[string]any{"city": "Oslo"}, "note": "Call first"},
				{"quantity": 3.0},
				{"note": nil},
			}
			if len(crm.writes) < len(want) || !reflect.DeepEqual(crm.writes[:len(want)], want) || crm.record != nil {
				t.Errorf("the system took %v and holds %v", crm.writes, crm.record)
			}
		})
	}
}
