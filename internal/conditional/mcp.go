package conditional

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/conditional/stdio"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// mcpTransport calls the tools of an MCP server.
type mcpTransport struct {
	*endpoint
	// web has the connections and the credential for a server with a URL. It is nil for a command.
	web      *httpTransport
	sessions *sessionKeeper
}

func newMCPTransport(e *endpoint, chains *tokenChains, group *sessionGroup) *mcpTransport {
	t := &mcpTransport{endpoint: e}
	if e.system.MCP.URL != "" {
		t.web = newHTTPTransport(e, chains)
	}
	t.sessions = newSessionKeeper(t, group)
	return t
}

func (t *mcpTransport) send(ctx context.Context, cmd wire.Command, limit timeLimit) (reply, error) {
	return t.query(ctx, cmd.Tenant, cmd.Request, limit)
}

func (t *mcpTransport) query(ctx context.Context, _ wire.Tenant, request wire.Request, limit timeLimit) (reply, error) {
	if request.Method != http.MethodPost || !json.Valid(request.Body) { // it was rendered while the system had a base_url
		return reply{}, t.unsendable("The request to %s is no tool call, and the system is an MCP server.", t.system.Name)
	}
	x, err := t.call(ctx, limit, func(ctx context.Context, client *mcp.ClientSession) error {
		_, err := client.CallTool(ctx, &mcp.CallToolParams{Name: connector.Tool(request), Arguments: json.RawMessage(request.Body)})
		return err
	})
	switch {
	case err != nil:
		return reply{}, err
	case x.refusal != nil:
		return *x.refusal, nil
	default:
		return reply{Response: toolAnswer(x.answer)}, nil
	}
}

func (*mcpTransport) receive(context.Context, ReplyHandler) {}

func (t *mcpTransport) closeIdle() { t.sessions.retire() }

// call makes one request in the server's session. Without an error, the exchange has an answer or a refusal.
func (t *mcpTransport) call(ctx context.Context, limit timeLimit, request func(context.Context, *mcp.ClientSession) error) (*exchange, error) {
	waiting, stopWaiting := context.WithDeadline(ctx, limit.readyBy)
	defer stopWaiting()
	if t.web != nil {
		if _, err := t.web.credential(waiting, false); err != nil {
			return nil, err
		}
	}
	s, err := t.sessions.acquire(waiting)
	if err != nil {
		return nil, err
	}
	defer t.sessions.release(s)
	if s.client == nil {
		return t.unopened(s)
	}
	ctx, cancel := context.WithTimeout(ctx, limit.answer)
	defer cancel()
	x, err := s.tap.observe(ctx, func(ctx context.Context) error { return request(ctx, s.client) })
	if x.answer != nil || isRefusal(x.refusal) {
		if t.sessions.noteAnswer(s); x.doubtsSession {
			t.sessions.drop(s)
		}
		return x, nil
	}
	return nil, t.unanswered(s, x, err)
}

// isRefusal reports an HTTP answer that the connector's outcomes may judge. Any other status is the endpoint's word and
// not the tool's: its 404 must never read as a missing record.
func isRefusal(r *reply) bool {
	return r != nil && slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests}, r.Status)
}

// unopened accounts for a call whose session could not be opened.
func (t *mcpTransport) unopened(s *session) (*exchange, error) {
	if s.handshake != nil && isRefusal(s.handshake.refusal) {
		return &exchange{refusal: s.handshake.refusal}, nil
	}
	return nil, t.notSent("%s could not be reached: %s.", t.system.Name, s.failure)
}

// unanswered says what became of a call that has no answer, and gives up a session that is of no more use.
func (t *mcpTransport) unanswered(s *session, x *exchange, err error) error {
	switch {
	case errors.Is(err, stdio.ErrTooLarge):
		return t.tooLarge(http.StatusOK)
	case errors.Is(err, context.DeadlineExceeded):
		t.sessions.noteTimeout(s, x.began)
	case !errors.Is(err, context.Canceled):
		t.sessions.drop(s)
	}
	// These are how servers say that they no longer know a session, which they check before they run anything.
	forgotten := x.refusal != nil && s.tap.SessionID() != "" && (x.refusal.Status == http.StatusNotFound || x.refusal.Status == http.StatusBadRequest)
	switch {
	case forgotten:
		return t.notSent("%s has ended the guard's session, so it did not take the call.", t.system.Name)
	case !x.sent:
		return t.notSent("%s could not be reached: %s.", t.system.Name, t.describe(s, x, err))
	default:
		return t.maybeSent("No answer came from %s: %s.", t.system.Name, t.describe(s, x, err))
	}
}

// shownStderr is how much of a server's standard error fits in a reason.
const shownStderr = 300

// describe says for a person why an exchange failed.
func (t *mcpTransport) describe(s *session, x *exchange, err error) string {
	switch {
	case x.refusal != nil:
		return fmt.Sprintf("its endpoint answered HTTP %d", x.refusal.Status)
	case x.answer != nil && x.answer.Error != nil:
		return "it answered with the error: " + x.answer.Error.Error()
	case x.cause != nil:
		return describeError(x.cause)
	case s.process == nil, errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled), errors.Is(err, stdio.ErrTooLarge), x.answer != nil:
		for errors.Unwrap(err) != nil { // the SDK's own prefixes quote the method, where describeError stops
			err = errors.Unwrap(err)
		}
		return describeError(err)
	}
	how, stderr := s.process.Ending()
	said := strings.Join(strings.Fields(t.scrubber().text(stderr)), " ")
	if said == "" || t.system.HasRedactions() { // a redacted field cannot be located in unstructured text
		return how
	}
	return how + connector.LastOutput + strings.TrimRight(said[max(0, len(said)-shownStderr):], ".")
}
