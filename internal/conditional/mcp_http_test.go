package conditional_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/testkit/mcptest"
	"example.com/guard/internal/wire"
)

// intercept lets a test answer in the server's place, by returning true.
func intercept(instead func(http.ResponseWriter, *http.Request) bool) func(http.Handler) http.Handler {
	return func(server http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !instead(w, r) {
				server.ServeHTTP(w, r)
			}
		})
	}
}

func TestAServerAtAURLGetsTheConnectorsCredentialAndHeaders(t *testing.T) {
	token := writeFile(t, "token", "the-old-token")
	u := front(t, "auth: { token_file: "+token+", query: { key: '${NOTES}' } }\nheaders: { X-Team: a, Accept: text/html }\n"+
		atURL(t, obey(new(atomic.Int32)), nil, intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if r.Header.Get("X-Team") != "a" || r.URL.RequestURI() != "/mcp?key="+notesKey || r.Header.Get("Mcp-Session-Id") != "" && r.Header.Get("Mcp-Protocol-Version") == "" {
				t.Errorf("%s came with %v", r.URL, r.Header)
			}
			if r.Header.Get("Authorization") == "Bearer the-new-token" {
				return false
			}
			http.Error(w, "not with "+r.Header.Get("Authorization"), http.StatusUnauthorized)
			return true
		})))
	use := func(text string) {
		if err := os.WriteFile(token, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 { // at the handshake, and then in a session
		use("the-old-token")
		if o := u.want(u.put(fine), wire.Denied, "401"); !o.StaleCredential || strings.Contains(o.Reason+string(o.Receipt.Body), "old-token") {
			t.Errorf("got %+v with %s", o, o.Receipt.Body)
		}
		use("the-new-token")
		u.want(u.put(fine), wire.Applied, "")
	}
}

func TestWhatAnEndpointsOwnStatusProves(t *testing.T) {
	for _, c := range []struct {
		status    int
		stateless bool
		want      wire.Outcome
	}{
		{404, false, wire.Retry}, {400, false, wire.Retry}, {429, false, wire.Retry}, {403, false, wire.Denied},
		{404, true, wire.Unknown}, {410, false, wire.Unknown}, {500, false, wire.Unknown}, {504, true, wire.Unknown}, {307, false, wire.Unknown}, {202, false, wire.Unknown},
	} {
		var failing atomic.Bool
		var calls, failed atomic.Int32
		u := front(t, atURL(t, obey(&calls), &mcp.StreamableHTTPOptions{Stateless: c.stateless}, intercept(func(w http.ResponseWriter, r *http.Request) bool {
			if !failing.Load() {
				return false
			}
			if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "notes/put") {
				failed.Add(1)
			}
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			return true
		})))
		u.want(u.put(fine), wire.Applied, "")
		failing.Store(true)
		if o := u.put(fine); o.Outcome != c.want || failed.Load() != 1 {
			t.Errorf("%+v: sent %d times, and %s: %s", c, failed.Load(), o.Outcome, o.Reason)
		}
		failing.Store(false)
		u.want(u.put(fine), wire.Applied, "")
		failing.Store(true)
		if o := u.Read(t.Context(), u.op, vars); o.Outcome != wire.Retry && o.Outcome != wire.Denied {
			t.Errorf("%+v: the read is %s", c, o.Outcome)
		}
	}
}

func TestAServerThatIsGoneHasWrittenNothing(t *testing.T) {
	server := mcptest.Server{Handle: obey(new(atomic.Int32))}.Serve(t, nil, nil)
	server.Config.SetKeepAlivesEnabled(false) // a call that crosses the close of a kept connection is unknown
	u := front(t, "mcp: { url: "+server.URL+" }")
	u.want(u.put(fine), wire.Applied, "")
	server.Close()
	for range 2 { // in the session, and then at the handshake
		u.want(u.put(fine), wire.Retry, "the connection was refused")
	}
}

func TestAToolsArgumentGoesInTheHeaderThatItsSchemaNames(t *testing.T) {
	var region atomic.Value
	schema := map[string]any{"type": "object", "properties": map[string]any{"region": map[string]any{"type": "string", "x-mcp-header": "Region"}}}
	server := mcptest.Server{Handle: obey(new(atomic.Int32)), Tools: []*mcp.Tool{{Name: "notes/put", InputSchema: schema}}}.Serve(t, &mcp.StreamableHTTPOptions{Stateless: true},
		intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			region.Store(r.Header.Get("Mcp-Param-Region"))
			return false
		}))
	u := front(t, "mcp: { url: "+server.URL+" }")
	if u.want(u.put(map[string]string{"region": "eu"}), wire.Applied, ""); region.Load() != "eu" {
		t.Errorf("the header is %q", region.Load())
	}
}

func TestAnHTTPErrorThatAnswersTheCallIsNoEndedSession(t *testing.T) {
	for status, want := range map[int]wire.Outcome{400: wire.Unknown, 404: wire.Retry} {
		var failing atomic.Value // the session whose calls fail
		var last atomic.Value
		u := front(t, atURL(t, obey(new(atomic.Int32)), nil, intercept(func(w http.ResponseWriter, r *http.Request) bool {
			session := r.Header.Get("Mcp-Session-Id")
			if last.Store(session); r.Method != http.MethodPost || failing.Load() != session {
				return false
			}
			var call struct{ ID json.RawMessage }
			_ = json.NewDecoder(r.Body).Decode(&call)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32603,"message":"half done"}}`, call.ID)
			return true
		})))
		u.want(u.put(fine), wire.Applied, "")
		failing.Store(last.Load())
		u.want(u.put(fine), want, "")
		u.want(u.put(fine), wire.Applied, "")
	}
}
