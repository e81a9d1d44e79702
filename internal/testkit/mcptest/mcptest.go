// Package mcptest runs an MCP server whose every answer a test decides, as a child process or over HTTP. The child is
// the test binary, which asks the test over loopback, so a handler can hold a call at a gate in both cases.
package mcptest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/platform/jsonvalue"
)

// Call is a tool call as the server got it, and the process that got it.
type Call struct {
	Tool      string
	Arguments json.RawMessage
	PID       int
	Env, Args []string
	Dir       string
}

// Answer is what the server does with a call.
type Answer struct {
	Text       string
	Structured json.RawMessage `json:",omitempty"`
	IsError    bool
	// Code makes it a protocol error, with Text as its message.
	Code int64
	// NeedsInput asks the client to call again with more.
	NeedsInput bool
	// Die ends the process, or breaks every connection.
	Die bool

	// Stdout and Stderr are written first by a process.
	Stdout, Stderr string
	// Linger makes a process start one of its own, whose id is the answer, and both ignore SIGTERM and the end of input.
	Linger bool
}

// Server describes a server. Handle may block until its context ends.
type Server struct {
	Handle func(context.Context, Call) Answer `json:"-"`
	// Tools are what it lists, two to a page. It takes calls of any name.
	Tools []*mcp.Tool
}

const (
	childFlag  = "-mcptest"
	lingerFlag = "-mcptest-linger"
	// lingerLimit ends what a failed test leaves.
	lingerLimit = 2 * time.Minute
)

// Child serves and exits if the test binary was started as a server. TestMain calls it first.
func Child() {
	switch {
	case len(os.Args) > 1 && os.Args[1] == lingerFlag:
		time.Sleep(lingerLimit)
	case len(os.Args) > 2 && os.Args[1] == childFlag:
		serveChild(os.Args[2])
	default:
		return
	}
	os.Exit(0)
}

func serveChild(test string) {
	var s Server
	ask(context.Background(), test+"/server", Call{}, &s)
	s.Handle = func(ctx context.Context, call Call) (a Answer) {
		ask(context.WithoutCancel(ctx), test+"/call", call, &a) // or a cancelled call would get an empty success
		fmt.Fprint(os.Stdout, a.Stdout)
		fmt.Fprint(os.Stderr, a.Stderr)
		if a.Linger {
			signal.Ignore(syscall.SIGTERM)
			own := exec.CommandContext(context.WithoutCancel(ctx), os.Args[0], lingerFlag)
			if own.Start() == nil {
				a.Text = fmt.Sprint(own.Process.Pid)
			}
		}
		return a
	}
	_ = s.server(func() { os.Exit(3) }).Run(context.Background(), &mcp.StdioTransport{})
	if signal.Ignored(syscall.SIGTERM) {
		time.Sleep(lingerLimit)
	}
}

func ask[T any](ctx context.Context, url string, call Call, into *T) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(jsonvalue.Must(call))) //nolint:gosec // the test's own address
	if response, err := http.DefaultClient.Do(request); err == nil {                                           //nolint:gosec // likewise
		_ = json.NewDecoder(response.Body).Decode(into)
		_ = response.Body.Close()
	}
}

// Command returns the words that start the server.
func (s Server) Command(t testing.TB) []string {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	test := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call Call
		if _ = json.NewDecoder(r.Body).Decode(&call); r.URL.Path == "/server" {
			_, _ = w.Write(jsonvalue.Must(s))
		} else {
			_, _ = w.Write(jsonvalue.Must(s.Handle(r.Context(), call)))
		}
	}))
	t.Cleanup(func() { test.CloseClientConnections(); test.Close() })
	return []string{program, childFlag, test.URL}
}

// Serve runs the server over HTTP, behind front if there is one.
func (s Server) Serve(t testing.TB, opts *mcp.StreamableHTTPOptions, front func(http.Handler) http.Handler) *httptest.Server {
	t.Helper()
	web, handle := httptest.NewUnstartedServer(nil), s.Handle
	s.Handle = func(ctx context.Context, call Call) Answer {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(t.Context(), cancel)()
		return handle(ctx, call)
	}
	server := s.server(web.CloseClientConnections)
	web.Config.Handler = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, opts)
	if front != nil {
		web.Config.Handler = front(web.Config.Handler)
	}
	web.Start()
	t.Cleanup(web.Close)
	return web
}

func (s Server) server(die func()) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ServerOptions{PageSize: 2})
	for _, tool := range s.Tools {
		server.AddTool(tool, nil)
	}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			call, ok := request.(*mcp.CallToolRequest)
			if !ok {
				return next(ctx, method, request)
			}
			dir, _ := os.Getwd()
			a := s.Handle(ctx, Call{Tool: call.Params.Name, Arguments: call.Params.Arguments, PID: os.Getpid(), Env: os.Environ(), Args: os.Args, Dir: dir})
			if a.Die {
				die()
			}
			return a.result()
		}
	})
	return server
}

func (a Answer) result() (mcp.Result, error) {
	result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: a.Text}}, IsError: a.IsError}
	switch {
	case a.Code != 0:
		return nil, &jsonrpc.Error{Code: a.Code, Message: a.Text}
	case a.NeedsInput:
		return &inputRequired{ResultType: "input_required", RequestState: "again"}, nil
	case a.Structured != nil:
		result.StructuredContent = a.Structured
	}
	return result, nil
}

type inputRequired struct {
	mcp.ResultBase
	ResultType   string     `json:"resultType"`
	RequestState string     `json:"requestState"`
	Content      [0]float64 `json:"content"`
}

// Alive reports whether a process runs. One that only waits to be reaped does not.
func Alive(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !bytes.Contains(stat, []byte(") Z "))
}
