//go:build external

package interop_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/realservers"
	"example.com/guard/model"
)

// node is the one that .ci/install.d/agents.sh installs. The conformance checks need a newer one than Debian's.
const node = "../../.cache/agents-node/bin/node"

func TestExternalOfficialClientsMeetAPersonsEdit(t *testing.T) {
	t.Parallel()
	w := start(t, guardtest.Options{})
	person := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, err := w.Inventory.EditQty(r.Context(), r.URL.Path[1:], 3); err != nil {
			t.Error(err)
		}
	}))
	defer person.Close()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, transport := range []string{"http", "stdio"} {
		for _, version := range []string{"2026-07-28", "v1"} {
			h := w.Owner.Handoff(run(t, w, w.URL, []string{node, "node/conflict.js", transport, version}, "PERSON_URL="+person.URL, "GUARD_PROGRAM="+self))
			r, err := w.Inventory.Reservation(t.Context(), h.Object)
			if err != nil || r.Qty != 3 || r.State != inventory.Reserved || h.Kind != model.HandoffKindConflict || h.Owner != "reservations" {
				t.Errorf("%s %s: the reservation is %+v (%v), and the handoff is a %s for %s", transport, version, r, err, h.Kind, h.Owner)
			}
		}
	}
	if all, err := w.Inventory.Reservations(t.Context()); err != nil || len(all) != 4 {
		t.Errorf("four clients made %d reservations: %v", len(all), err)
	}
}

// startReverseProxy proxies to the guard, preserves the Host header, and lets a test edit requests and responses.
func startReverseProxy(t *testing.T, w *guardtest.World, request func(*http.Request), response func(*http.Response) error) string {
	t.Helper()
	target, _ := url.Parse(w.URL)
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Host = r.In.Host
			request(r.Out)
		},
		ModifyResponse: response,
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(server.Close)
	return server.URL
}

func TestExternalConformance(t *testing.T) {
	t.Parallel()
	// The checks call tools of fixed names, and cannot send a token.
	connector := strings.NewReplacer("system: inventory", "system: test", "  reserve:", "  simple_text:", "  notify:", "  error_handling:").Replace(string(inventory.Connector))
	w := start(t, guardtest.Options{Connectors: []string{connector}})
	url := startReverseProxy(t, w, func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+w.Agent.Token) }, nil)
	for scenario := range strings.FieldsSeq("server-initialize ping tools-list tools-call-simple-text tools-call-error dns-rebinding-protection") {
		out := run(t, w, url, []string{node, "node/node_modules/.bin/conformance", "server", "--url", url + "/mcp", "--scenario", scenario})
		if !regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed, 0 warnings`).MatchString(out) {
			t.Errorf("%s:\n%s", scenario, out)
		}
	}
}

func TestExternalAzureClientWritesThroughTheProxyAndIsUndone(t *testing.T) {
	t.Parallel()
	tables := realservers.Azurite(t)
	connector, err := os.ReadFile("../../examples/azure-tables.yaml")
	if err != nil {
		t.Fatal(err)
	}
	env := tables.Env()
	env["GUARD_TENANT"] = inventory.Tenant
	w := start(t, guardtest.Options{Connectors: []string{string(connector)}, Env: env})
	var sends atomic.Int32
	url := startReverseProxy(t, w, func(*http.Request) {}, func(r *http.Response) error {
		if r.Request.Header.Get("Guard-Task") == "T-lost" && sends.Add(1) == 1 {
			return errors.New("lost")
		}
		return nil
	})
	run(t, w, url, []string{node, "node/tables.js"})

	if lost := w.Agent.Task("T-lost"); sends.Load() != 2 || len(lost.Items) != 1 {
		t.Errorf("%d sends made %d actions", sends.Load(), len(lost.Items))
	}
	status := func(row string) int { return tables.Do(t, http.MethodGet, realservers.Entity(row), "").Status }
	if status("a") != http.StatusOK || status("b") != http.StatusOK {
		t.Fatal("the entities are not in the table")
	}
	task := guardtest.Read[model.Task](w.Agent.UndoTask("undo", "T-1"), http.StatusCreated)
	if task.State != model.TaskStateCompensated || status("a") != http.StatusNotFound || status("b") != http.StatusNotFound || status("lost") != http.StatusOK {
		t.Errorf("after the undo, a is %d, b is %d and the task is %+v", status("a"), status("b"), task)
	}
}
