package mcpserver_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/testkit/guardtest"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

func TestTheChallengeLeadsToTheIssuer(t *testing.T) {
	const public, path = "https://guard.example", "/.well-known/oauth-protected-resource/mcp"
	w := start(t, guardtest.Options{Configure: func(c *config.Config) { c.PublicURL = public + "/" }})
	for token, want := range map[string]string{"": "Bearer ", "Bearer wrong": `Bearer error="invalid_token", `} {
		r := w.Agent.Do(http.MethodPost, "/mcp", ping, "Authorization", token)
		if got := r.Header.Get("WWW-Authenticate"); r.Status != http.StatusUnauthorized || got != want+`resource_metadata="`+public+path+`"` {
			t.Errorf("%d, %s", r.Status, got)
		}
	}
	metadata := guardtest.Read[oauthex.ProtectedResourceMetadata](w.Agent.Do(http.MethodGet, path, nil, "Authorization", ""), http.StatusOK)
	if metadata.Resource != public+"/mcp" || strings.Join(metadata.AuthorizationServers, " ") != w.Config.Auth.Issuer {
		t.Errorf("%+v", metadata)
	}
	if docs := w.Agent.Do(http.MethodGet, strings.TrimPrefix(metadata.ResourceDocumentation, public), nil, "Authorization", ""); !strings.Contains(string(docs.Body), "/v1/actions") {
		t.Errorf("the documentation is %d: %.200s", docs.Status, docs.Body)
	}
}

func TestTheGuardsLimitsHold(t *testing.T) {
	w := start(t, guardtest.Options{})
	w.Agent.Do(http.MethodPost, "/mcp", ping, "Accept", accept, "Origin", "https://other.example").Problem(http.StatusForbidden, "cross_origin")
	w.Agent.Do(http.MethodPost, "/mcp", strings.Repeat("[", 100), "Accept", accept).Problem(http.StatusBadRequest, "json_too_deep")
	w.Agent.Do(http.MethodPost, "/mcp", strings.Repeat(" ", w.Config.Limits.BodyBytes+1), "Accept", accept).Problem(http.StatusRequestEntityTooLarge, "body_too_large")
	if r := rpc(w.Agent, "tools/call", "null"); r.Error == nil || strings.Contains(r.Error.Message, "The guard failed") {
		t.Errorf("a call with no parameters gave %+v", r)
	}
}

func TestEveryProtocolVersion(t *testing.T) {
	w := start(t, guardtest.Options{})
	client := oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: w.Agent.Token}))
	for _, version := range mcp.SupportedProtocolVersions() {
		transport := &mcp.StreamableClientTransport{Endpoint: w.URL + "/mcp", HTTPClient: client}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
		if err != nil {
			t.Fatalf("%s: %v", version, err)
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "inventory_reserve", Arguments: map[string]any{"task": version, "input": map[string]int{"qty": 1}}})
		if spoken := session.InitializeResult().ProtocolVersion; err != nil || result.IsError || spoken != version || len(w.Agent.Task(version).Items) != 1 {
			t.Errorf("%s: spoke %s and got %+v, %v", version, spoken, result, err)
		}
		_ = session.Close()
	}
}
