package mcpbridge_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/guard/internal/cli/mcpbridge"
	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func relay(t *testing.T, url string, token func() (string, error), lines ...string) string {
	t.Helper()
	var out bytes.Buffer
	if err := (mcpbridge.Bridge{URL: url, Token: token}).Run(t.Context(), strings.NewReader(strings.Join(lines, "\r\n")+"\r\n"), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func fixed(token string) func() (string, error) { return func() (string, error) { return token, nil } }

func expect(t *testing.T, out string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(out, text) {
			t.Errorf("there is no %s in %s", text, out)
		}
	}
}

const (
	big     = "12345678901234567890123"
	ping    = `{"jsonrpc":"2.0","id":"p","method":"ping"}`
	reserve = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"inventory_reserve","arguments":{"task":"T-1","input":{"qty":` + big + `}}}}`
)

func TestTheBridge(t *testing.T) {
	w := guardtest.Start(t, guardtest.Options{Edits: []string{"timeout: 1s", "timeout: 20s"}, ConfigEdits: []string{"lease: 4s", "lease: 60s"}})
	w.Inventory.Answer(faults.Match{Body: big}, faults.Response{Status: http.StatusCreated, Body: `{"id":"R","task":"T-1","qty":` + big + `}`})
	out := relay(t, w.URL+"/", fixed(w.Agent.Token), `{"jsonrpc":"2.0","method":"notifications/initialized"}`, "", reserve, ping,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"resolve_handoff"}}`,
		`{"jsonrpc":"2.0","id":4,"method":"tools/list","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2099-01-01","io.modelcontextprotocol/clientCapabilities":{}}}}`)
	expect(t, out, `"written":{"qty":`+big+`}`, `"id":"p","result":{}`, `"id":3,"error":{"code":-32602`, `"supported":["2026-07-28"`)
	if lines := strings.Count(out, "\n"); lines != 4 {
		t.Errorf("4 calls got %d answers", lines)
	}

	expect(t, relay(t, w.URL, fixed("expired"), ping, reserve), `"id":"p","error"`, `"id":2,"error"`, "Get a new token.")
	expect(t, relay(t, w.URL, func() (string, error) { return "", errors.New("no token file") }, ping), "no token file")
}

func TestAServerThatIsNotAGuardGetsAClearError(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the token followed a redirect") }))
	defer elsewhere.Close()
	moved := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	expect(t, relay(t, moved.URL, fixed("t"), ping), "307")

	broken := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer broken.Close()
	expect(t, relay(t, broken.URL, fixed("t"), reserve), "may have taken effect: repeat it unchanged")
}

func TestAnUnknownMethodIsNamed(t *testing.T) {
	w := guardtest.Start(t, guardtest.Options{})
	expect(t, relay(t, w.URL, fixed(w.Agent.Token), `{"jsonrpc":"2.0","id":1,"method":"nope"}`), "The request was refused", "nope")
}
