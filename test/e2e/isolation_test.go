package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// rawConn is a connection to the guard that sends only what a test tells it to.
type rawConn struct {
	net.Conn
	answers *bufio.Reader
}

func (w *world) dial(sends string) rawConn {
	w.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(w.URL, "http://"))
	must(w.t, err)
	w.t.Cleanup(func() { _ = conn.Close() })
	must(w.t, conn.SetDeadline(time.Now().Add(guardtest.Patience)))
	_, err = io.WriteString(conn, sends)
	must(w.t, err)
	return rawConn{conn, bufio.NewReader(conn)}
}

// status returns that of the next answer, or 0 if the connection closes first.
func (c rawConn) status() int {
	resp, err := http.ReadResponse(c.answers, nil)
	if err != nil {
		return 0
	}
	_ = resp.Body.Close()
	return resp.StatusCode
}

// stall sends all but the last byte of a body. It returns once the guard has begun to read it, or has refused.
func (w *world) stall(path, header string, size int) rawConn {
	w.t.Helper()
	c := w.dial(fmt.Sprintf("POST %s HTTP/1.1\r\nHost: localhost\r\n%s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", path, header, size))
	if c.status() == http.StatusContinue {
		_, _ = io.WriteString(c, strings.Repeat(" ", size-1)) // it may be shed on the way
	}
	return c
}

func bearer(c *guardtest.Caller) string { return "Authorization: Bearer " + c.Token }

// signIn uses a one-time link, and returns the status of the page that follows and the session's Cookie header.
func (w *world) signIn(subject access.Subject) (status int, header string) {
	w.t.Helper()
	link, err := w.App.LoginLink(w.t.Context(), access.Identity{Tenant: "tenant-demo", Subject: subject, Groups: []string{"owners"}})
	must(w.t, err)
	jar, err := cookiejar.New(nil)
	must(w.t, err)
	resp, err := (&http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}).PostForm(link, map[string][]string{"go": {"1"}})
	must(w.t, err)
	defer resp.Body.Close()
	return resp.StatusCode, "Cookie: " + resp.Request.Header.Get("Cookie")
}

// wantServed checks a write of a given size on a connection of its own.
func (w *world) wantServed(who string, c *guardtest.Caller, r model.ActionRequest, size int) {
	w.t.Helper()
	r.Task = who
	body := fmt.Sprintf("%*s", size, jsonvalue.Must(r))
	conn := w.dial(fmt.Sprintf("POST /v1/actions HTTP/1.1\r\nHost: localhost\r\n%s\r\nIdempotency-Key: %s\r\nPrefer: wait=60\r\nContent-Length: %d\r\n\r\n%s", bearer(c), who, len(body), body))
	equal(w.t, who, conn.status(), http.StatusCreated)
}

func TestStalledUploadsHoldUpNobodyElse(t *testing.T) {
	const largest, stalled = 64 << 10, 100
	oneToken := func(w *world, _ int) string { return bearer(w.As("no-grants")) }
	for name, c := range map[string]struct {
		path   string
		header func(w *world, i int) string
	}{
		"REST":     {"/v1/actions", oneToken},
		"MCP":      {"/mcp", oneToken},
		"proxy":    {"/v1/proxy/inventory/reservations", func(w *world, _ int) string { return bearer(w.As("agent-2", "agents")) }},
		"console":  {"/console/keep", func(w *world, _ int) string { _, cookie := w.signIn("owner-2"); return cookie }},
		"subjects": {"/v1/actions", func(w *world, i int) string { return bearer(w.As(access.Subject(fmt.Sprint(i)))) }},
		"tenants":  {"/v1/actions", func(w *world, i int) string { return bearer(w.AsIn(wire.Tenant(fmt.Sprint("t", i)), "a")) }},
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, twoTenants, configure(func(c *config.Config) { c.Limits.BodyBytes = largest }))
			stranger, _ := w.stranger()
			answers := make(chan int, stalled)
			for i := range stalled {
				conn := w.stall(c.path, c.header(w, i), largest)
				go func() { answers <- conn.status() }()
			}
			// The limit and its reserve have room for 16 between them.
			for range stalled - 16 {
				equal(t, "an upload with no room", receive(t, "a refusal", answers), http.StatusServiceUnavailable)
			}

			w.wantServed("another-tenant", stranger, reservation(1), 20<<10)
			w.wantServed("the-same-tenant", w.Agent, reservation(1), 20<<10)
		})
	}
}

func TestWaitsOnAHungSystemHoldUpNobodyElse(t *testing.T) {
	const room, waiting = 8, 100
	for name, caller := range map[string]func(w *world, i int) *guardtest.Caller{
		"one agent":   func(w *world, _ int) *guardtest.Caller { return w.Agent },
		"many agents": func(w *world, i int) *guardtest.Caller { return w.As(access.Subject(fmt.Sprint(i)), "agents") },
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, twoTenants, twoSystems, configure(func(c *config.Config) { c.Limits.RequestsInFlight = room }))
			stranger, _ := w.stranger()
			hung, answers := w.Inventory.HoldBefore(always(creates)), make(chan int, waiting)
			defer hung.Release()
			for i := range waiting {
				c := caller(w, i)
				go func() {
					r, _ := post(t, c, "/v1/actions", fmt.Sprint(i), guardtest.Reserve(fmt.Sprint(i), 1))
					answers <- r.Status
				}()
			}
			guardtest.Eventually(t, "each waits or is shed", func() bool { return hung.Hits()+len(answers) == waiting })
			equal(t, "a request with no room", receive(t, "a refusal", answers), http.StatusServiceUnavailable)

			w.wantServed("another-tenant", stranger, inWarehouse(reservation(1)), 0)
			w.wantServed("a-healthy-system", w.Agent, inWarehouse(reservation(1)), 0)
			status, _ := w.signIn("owner-1")
			equal(t, "the console", status, http.StatusOK)
		})
	}
}

func TestAnonymousConsoleRequestsAreBounded(t *testing.T) {
	const room, stalled = 8, 200
	w := start(t, configure(func(c *config.Config) { c.Limits.RequestsInFlight = room }))
	answers := make(chan int, stalled)
	for range stalled {
		conn := w.stall("/console/link", "Accept: */*", 100)
		go func() { answers <- conn.status() }()
	}

	for range stalled - room - w.Config.Limits.ReservedRequests() {
		equal(t, "a form with no room", receive(t, "a refusal", answers), http.StatusServiceUnavailable)
	}

	status, _ := w.signIn("owner-1")
	equal(t, "signing in", status, http.StatusOK)
	w.wantServed("an-agent", w.Agent, reservation(1), 0)
}

func TestUselessConnectionsGiveWay(t *testing.T) {
	const limit, surplus = 140, 20
	const health = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
	for name, sends := range map[string]string{
		"silent": "", "slow header": health, "idle": health + "\r\n", "slow body with no token": health + "Content-Length: 9\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t, twoSystems, configure(func(c *config.Config) { c.Limits.RequestsInFlight, c.Limits.Connections = 8, limit }))
			held := w.Inventory.HoldBefore(always(creates))
			waiter := background(t, func() (guardtest.Response, error) { return post(t, w.Agent, "/v1/actions", "waits", reservation(1)) })
			guardtest.Eventually(t, "a waiting request", func() bool { return held.Hits() == 1 })
			closed := make(chan struct{}, limit+surplus)
			for range limit + surplus {
				conn := w.dial(sends)
				go func() {
					_, _ = io.Copy(io.Discard, conn)
					closed <- struct{}{}
				}()
			}

			for range surplus {
				receive(t, "a closed connection", closed)
			}

			for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
				equal(t, path, w.dial("GET "+path+" HTTP/1.1\r\nHost: localhost\r\n\r\n").status(), http.StatusOK)
			}
			w.wantServed("a-newcomer", w.Agent, inWarehouse(reservation(1)), 0)
			held.Release()
			equal(t, "the oldest connection, which was waiting", waiter().Status, http.StatusCreated)
		})
	}
}

func TestAWriteThatWouldBlowUpFailsUnsent(t *testing.T) {
	w := start(t, connector(`"{{ input.text }}"`, `"{{ input.text.replace('a', input.text) }}"`))
	r := notice()
	r.Input = jsonvalue.Must(map[string]string{"text": strings.Repeat("a", 5000)})

	action := guardtest.Read[model.Action](w.Agent.Post("/v1/actions", "large", r), http.StatusCreated)

	equal(t, "state and attempts", []any{action.State, len(action.Attempts)}, []any{model.StateFailed, 0})
	if !strings.Contains(action.Reason, "replace() would build more than 16 MiB") {
		t.Errorf("the reason is %q", action.Reason)
	}
}
