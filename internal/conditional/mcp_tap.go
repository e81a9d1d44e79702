package conditional

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/wire"
)

// exchange is what the wire showed of one MCP request. The SDK's errors do not say whether a request left or who made
// them, so outcomes rest on this alone.
type exchange struct {
	began time.Time
	// sent is set unless the request surely did not leave.
	sent bool
	// answer is the server's own result or error.
	answer *jsonrpc.Response
	// refusal is an HTTP answer that is neither, and cause a network error.
	refusal *reply
	cause   error
	// doubtsSession is set if the answer came as an HTTP error, which is also how some servers end a session.
	doubtsSession bool

	id    jsonrpc.ID
	abort context.CancelCauseFunc
}

type (
	// observedKey holds the exchange for all that the SDK does with a context, and requestKey only for the request itself.
	observedKey struct{}
	requestKey  struct{}
)

// tap is a connection that fills in exchanges.
type tap struct {
	mcp.Connection
	// broken is set before any call hears of it.
	broken atomic.Bool
	// version is the protocol's, once `initialize` has agreed on one.
	version atomic.Pointer[string]

	mu           sync.Mutex
	waiting      map[jsonrpc.ID]*exchange
	initializeID jsonrpc.ID
}

// Connect makes it a transport.
func (t *tap) Connect(context.Context) (mcp.Connection, error) { return t, nil }

// observe returns the exchange of the last request that use makes.
func (t *tap) observe(ctx context.Context, use func(context.Context) error) (*exchange, error) {
	x := &exchange{began: time.Now()}
	ctx, x.abort = context.WithCancelCause(context.WithValue(ctx, observedKey{}, x))
	defer x.abort(nil)
	err := use(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.waiting, x.id)
	if err == nil && x.answer == nil {
		err = errors.New("it gave no answer")
	}
	return x, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	request, _ := message.(*jsonrpc.Request)
	x, _ := ctx.Value(observedKey{}).(*exchange)
	if x == nil || request == nil || !request.IsCall() {
		return t.Connection.Write(ctx, message)
	}
	t.mu.Lock()
	delete(t.waiting, x.id)
	x.id, x.sent, x.answer, x.refusal, x.cause, t.waiting[request.ID] = request.ID, true, nil, nil, nil, x
	if request.Method == "initialize" {
		t.initializeID = request.ID
	}
	t.mu.Unlock()
	err := t.Connection.Write(context.WithValue(ctx, requestKey{}, x), message)
	x.sent = !errors.Is(err, wire.ErrNotSent)
	return err
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if err != nil {
		t.broken.Store(true)
	} else if response, ok := message.(*jsonrpc.Response); ok {
		t.note(response)
	}
	return message, err
}

// note keeps a response for its exchange, unless a transport has made it up.
func (t *tap) note(response *jsonrpc.Response) {
	if _, theirs := errors.AsType[*jsonrpc.Error](response.Error); response.Error != nil && !theirs {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if x := t.waiting[response.ID]; x != nil {
		x.answer = response
		delete(t.waiting, response.ID)
	}
	var agreed struct {
		Version string `json:"protocolVersion"`
	}
	if response.ID == t.initializeID && json.Unmarshal(response.Result, &agreed) == nil {
		t.version.Store(&agreed.Version)
	}
}
