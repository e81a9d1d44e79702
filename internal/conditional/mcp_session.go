package conditional

import (
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/conditional/stdio"
)

// openTimeout is longer than a call waits, since a launcher may first download the server. Later calls find it ready.
const openTimeout = 2 * time.Minute

// session is one connection to an MCP server. For a command, it lasts as long as the process.
type session struct {
	// opened is closed once the fields below it are set. client is nil if that failed, and failure then says why.
	opened    chan struct{}
	client    *mcp.ClientSession
	tap       *tap
	process   *stdio.Process
	handshake *exchange
	failure   string

	end context.CancelFunc
	// The rest is the keeper's, under its lock.
	calls, timeouts int
	lastTimeout     time.Time
}

// open starts the server or connects to it, and makes the handshake.
func (t *mcpTransport) open(ctx context.Context, s *session) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	if err := t.connect(ctx, s); err != nil {
		s.failure = describeStart(err)
		return
	}
	// It offers no roots, sampling or elicitation. To answer a request for input, the SDK would send the call again.
	client := mcp.NewClient(&mcp.Implementation{Name: "guard", Version: "1"}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{}, MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	var err error
	s.handshake, err = s.tap.observe(ctx, func(ctx context.Context) (err error) {
		s.client, err = client.Connect(ctx, s.tap, nil)
		return err
	})
	if s.client == nil {
		s.failure = t.describe(s, s.handshake, err)
	} else if t.web != nil && s.tap.version.Load() == nil {
		learnHeaders(ctx, s.client)
	}
}

// learnHeaders has the SDK read the list of tools. In the protocol's versions without `initialize`, a tool's schema may
// ask for arguments to be repeated in headers.
func learnHeaders(ctx context.Context, client *mcp.ClientSession) {
	seen := 0
	for _, err := range client.Tools(ctx, nil) {
		if seen++; err != nil || seen > maxTools {
			return
		}
	}
}

func (t *mcpTransport) connect(ctx context.Context, s *session) (err error) {
	if t.web != nil {
		return connectStreamable(ctx, t.web, s.tap)
	}
	if s.process, err = stdio.Start(t.system.MCP, t.system.MaxReplyBytes); err == nil {
		s.tap.Connection = s.process
	}
	return err
}

func describeStart(err error) string {
	if missing, ok := errors.AsType[*exec.Error](err); ok {
		return "its program " + missing.Name + " is not in the guard's PATH"
	}
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return "it did not start: " + path.Path + ": " + path.Err.Error()
	}
	return describeError(err)
}

// serve opens the session, and closes it when the server or ctx ends. settled is called before any call can use it.
func (t *mcpTransport) serve(ctx context.Context, s *session, settled func()) {
	t.open(ctx, s)
	settled()
	close(s.opened)
	if s.client != nil {
		stop := context.AfterFunc(ctx, func() { _ = s.tap.Close() })
		_ = s.client.Wait() // calls report it
		stop()
	}
	if s.tap.Connection != nil {
		_ = s.tap.Close()
	}
	if t.web != nil {
		t.web.closeIdle()
	}
}

func newSession(end context.CancelFunc) *session {
	return &session{opened: make(chan struct{}), tap: &tap{waiting: map[jsonrpc.ID]*exchange{}}, end: end}
}

// sessionGroup is all of a Client's sessions, including those of systems that a reload has dropped.
type sessionGroup struct {
	ctx     context.Context
	stop    context.CancelFunc
	mu      sync.Mutex
	running sync.WaitGroup
}

func newSessionGroup() *sessionGroup {
	g := &sessionGroup{}
	g.ctx, g.stop = context.WithCancel(context.Background())
	return g
}

// start runs a new session, or returns nil once the group is closed.
func (g *sessionGroup) start(run func(context.Context, *session)) *session {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() != nil {
		return nil
	}
	ctx, end := context.WithCancel(g.ctx)
	s := newSession(end)
	g.running.Go(func() {
		defer end()
		run(ctx, s)
	})
	return s
}

func (g *sessionGroup) close() {
	g.mu.Lock()
	g.stop()
	g.mu.Unlock()
	g.running.Wait()
}
