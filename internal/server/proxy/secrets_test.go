package proxy_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

const crm = `
system: crm
tenants: [tenant-demo]
owner: sales
base_url: ${CRM_URL}/api
auth: { bearer: crm-secret-token, query: { key: crm-secret-key } }
reads:
  - { path: /orders, query: [page] }
  - { path: "/files/{name}" }
actions:
  create:
    request: { method: POST, path: /orders, body: "{{ input }}" }
    outcomes: [{ when: response.status == 201, is: applied }]
    result: { object: response.body.id }
`

// leaky is a system that echoes its credentials wherever it can, and keeps what it is sent.
type leaky struct {
	mu   sync.Mutex
	seen strings.Builder
}

const picture = "\x89PNG\x00\xff\xfe http://"

func (s *leaky) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	dump, _ := httputil.DumpRequest(r, true)
	s.mu.Lock()
	s.seen.Write(dump)
	s.mu.Unlock()
	base := "http://" + r.Host + "/api"
	switch r.URL.Path {
	case "/api/files/picture":
		_, _ = io.WriteString(w, picture)
		return
	case "/api/files/feed":
		fmt.Fprintf(w, `<link href="%s/orders?key=crm-secret-key&amp;page=2"/>`, base)
		return
	case "/api/files/moved":
		w.Header().Set("Location", "http://"+r.Host+"/apix/signed?sig=1")
		w.WriteHeader(http.StatusFound)
		return
	}
	for name, value := range map[string]string{
		"Set-Cookie": "session=crm-secret-cookie", "X-Echo": r.Header.Get("Authorization"), "X-Rate": "7", "Guard-State": "forged", "WWW-Authenticate": "Basic",
		"Location": "/api/orders/1?key=crm-secret-key", "Content-Type": "application/json",
		"Link": `<` + base + `/orders?page=2&key=crm-secret-key>; rel="next", <https://other.example/>; rel="help"`,
	} {
		w.Header().Set(name, value)
	}
	if r.Method == http.MethodPost {
		w.WriteHeader(http.StatusCreated)
	}
	fmt.Fprintf(w, `{"id":12345678901234567890123,"total":10.10,"echo":%q,"next":"%s\/orders?key=crm-secret-key\u0026page=2"}`, r.Header.Get("Authorization"), base)
}

func startCRM(t *testing.T) (*guardtest.World, *leaky) {
	t.Helper()
	system := &leaky{}
	server := httptest.NewServer(system)
	t.Cleanup(server.Close)
	return start(t, guardtest.Options{Connectors: []string{crm}, Env: map[string]string{"CRM_URL": server.URL}}), system
}

const orders = "/v1/proxy/crm/orders"

func TestNoCredentialCrossesEitherWay(t *testing.T) {
	w, system := startCRM(t)
	callers := []string{"Cookie", "console=callers-cookie", "X-Api-Key", "callers-key"}
	for _, r := range []guardtest.Response{
		send(w.Agent, http.MethodGet, orders+"?page=1&key=callers-key", "", callers...),
		send(w.Agent, http.MethodPost, orders, `{"total":98765432109876543210.10}`, callers...),
		send(w.Agent, http.MethodPost, orders, `{"total":98765432109876543210.10}`, callers...),
	} {
		if answer := fmt.Sprint(r.Header, string(r.Body)); strings.Contains(answer, "crm-secret") || strings.Contains(answer, "forged") || strings.Contains(answer, w.Env["CRM_URL"]+"/") {
			t.Errorf("the answer holds what it should not: %s", answer)
		}
		next := w.URL + orders + "?page=2"
		expectHeaders(t, r, "X-Rate", "7", "WWW-Authenticate", "", "Location", w.URL+orders+"/1", "Link", `<`+next+`>; rel="next"`, "Guard-Answer", "system")
		for _, want := range []string{`"next":"` + next + `"`, "12345678901234567890123", "10.10"} {
			if !strings.Contains(string(r.Body), want) {
				t.Errorf("there is no %s in %s", want, r.Body)
			}
		}
	}
	system.mu.Lock()
	defer system.mu.Unlock()
	seen := system.seen.String()
	if strings.Contains(seen, w.Agent.Token) || strings.Contains(seen, "callers-") || strings.Contains(seen, "Guard-Task") ||
		strings.Count(seen, "Bearer crm-secret-token") != 2 || !strings.Contains(seen, "98765432109876543210.10") {
		t.Errorf("the system saw:\n%s", seen)
	}
}

func TestReadsPassThroughUnderTheReadPermission(t *testing.T) {
	w, _ := startCRM(t)
	get := func(path string) guardtest.Response { return w.Agent.Do(http.MethodGet, "/v1/proxy/crm"+path, nil) }
	if r := get("/files/picture"); string(r.Body) != picture || !strings.HasPrefix(r.Header.Get("Content-Security-Policy"), "sandbox") {
		t.Errorf("a file came back as %q with %v", r.Body, r.Header)
	}
	if r := get("/files/feed"); string(r.Body) != `<link href="`+w.URL+orders+`?page=2"/>` {
		t.Errorf("a feed came back as %s", r.Body)
	}
	if r := get("/files/moved"); r.Status != http.StatusFound || r.Header.Get("Location") != "" {
		t.Errorf("a redirect came back as %d to %s", r.Status, r.Header.Get("Location"))
	}
	get("/orders?_method=DELETE").Problem(http.StatusUnprocessableEntity, "route_mismatch")
	get("/files/..%2F..%2Fadmin").Problem(http.StatusBadRequest, "invalid_path")
	w.Admin.PutGrant("agents", "group:agents", model.ReachOwn, "read act", "inventory")
	get("/orders").Problem(http.StatusNotFound, "not_found")
}
