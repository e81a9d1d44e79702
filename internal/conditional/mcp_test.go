package conditional_test

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/guard/internal/conditional"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/mcptest"
	"example.com/guard/internal/wire"
)

func TestMain(m *testing.M) {
	mcptest.Child()
	os.Exit(m.Run())
}

const notes = `
system: notes
tenants: [t]
owner: o
timeout: 1m
objects:
  note:
    read: { tool: get, arguments: { id: "{{ object }}" } }
    fields: "{'body': response.body, 'text': response.text}"
    outcomes: [{ when: "response.is_error && response.text == 'no such note'", is: absent }]
actions:
  put:
    object: note
    request: { tool: notes/put, arguments: "{{ input }}" }
    outcomes: [{ when: "response.is_error && response.text.startsWith('too long')", is: rejected }]
`

const notesKey = "sk-notes-0123456789"

// upstream is a client of one MCP system.
type upstream struct {
	*conditional.Client
	t   *testing.T
	set *connector.Set
	op  *connector.Operation
}

func load(t *testing.T, keys string) *connector.Set {
	t.Helper()
	set, err := connector.Load([]string{writeFile(t, "notes.yaml", notes+keys)}, func(name string) (string, bool) { return notesKey, name == "NOTES" })
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func front(t *testing.T, keys string) upstream {
	t.Helper()
	set, client := load(t, keys), conditional.New(nil)
	t.Cleanup(client.Close)
	return upstream{client, t, set, &set.Systems()[0].Actions[0].Operation}
}

type handler = func(context.Context, mcptest.Call) mcptest.Answer

func command(t *testing.T, handle handler) string {
	return "mcp:\n  command: " + string(jsonvalue.Must(mcptest.Server{Handle: handle}.Command(t))) + "\n"
}

func atURL(t *testing.T, handle handler, opts *mcp.StreamableHTTPOptions, front func(http.Handler) http.Handler) string {
	return "mcp: { url: " + mcptest.Server{Handle: handle}.Serve(t, opts, front).URL + "/mcp }\n"
}

// everyWay runs a test for each way to reach a server. reach gives the connector's keys.
func everyWay(t *testing.T, test func(t *testing.T, reach func(handler) string)) {
	for name, opts := range map[string]*mcp.StreamableHTTPOptions{"command": nil, "session": {}, "json": {JSONResponse: true}, "stateless": {Stateless: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, func(handle handler) string {
				if opts == nil {
					return command(t, handle)
				}
				return atURL(t, handle, opts, nil)
			})
		})
	}
}

// obey answers as the arguments say, and counts the calls.
func obey(calls *atomic.Int32) handler {
	return func(_ context.Context, call mcptest.Call) (a mcptest.Answer) {
		calls.Add(1)
		_ = json.Unmarshal(call.Arguments, &a)
		return a
	}
}

func (u upstream) put(input any) wire.Observation {
	v := wire.Vars{Tenant: "t", RequestID: "k", Input: jsonvalue.Must(input)}
	request, err := u.op.Render(v)
	if err != nil {
		u.t.Error(err)
	}
	return u.Send(u.t.Context(), u.op, wire.Command{Tenant: "t", ID: "k", Request: request}, v)
}

func (u upstream) within(timeout time.Duration) upstream {
	op := *u.op
	op.Timeout, u.op = timeout, &op
	return u
}

func (u upstream) want(o wire.Observation, outcome wire.Outcome, reason string) wire.Observation {
	u.t.Helper()
	if o.Outcome != outcome || !strings.Contains(o.Reason, reason) {
		u.t.Errorf("got %s: %s\nwant %s with %q", o.Outcome, o.Reason, outcome, reason)
	}
	return o
}

var fine = mcptest.Answer{Text: "done"}

func TestOnlyProofOrTheFileMakesAToolsErrorARefusal(t *testing.T) {
	everyWay(t, func(t *testing.T, reach func(handler) string) {
		var calls atomic.Int32
		u := front(t, reach(obey(&calls)))
		for i, c := range []struct {
			answer  mcptest.Answer
			outcome wire.Outcome
			status  int
			reason  string
		}{
			{fine, wire.Applied, 200, ""},
			{mcptest.Answer{IsError: true, Text: "disk full"}, wire.Unknown, 500, "notes answered with an error: disk full."},
			{mcptest.Answer{IsError: true, Text: "too long by 3"}, wire.Rejected, 500, "too long by 3"},
			{mcptest.Answer{Code: jsonrpc.CodeInvalidParams, Text: "bad output"}, wire.Unknown, 502, "bad output"},
			{mcptest.Answer{Code: jsonrpc.CodeInternalError, Text: "oops"}, wire.Unknown, 502, "oops"},
			{mcptest.Answer{Code: jsonrpc.CodeMethodNotFound, Text: "no such tool"}, wire.Rejected, 400, "answered with an error"},
			{mcptest.Answer{NeedsInput: true}, wire.Unknown, 502, "did not finish"},
		} {
			if o := u.want(u.put(c.answer), c.outcome, c.reason); o.Receipt == nil || o.Receipt.Status != c.status || int(calls.Load()) != i+1 {
				t.Errorf("%+v: %d calls, and the receipt %+v", c.answer, calls.Load(), o.Receipt)
			}
		}
	})
}

func TestAToolsNumbersKeepEveryDigit(t *testing.T) {
	everyWay(t, func(t *testing.T, reach func(handler) string) {
		const numbers = `{"id":123456789012345678901234567890,"price":10.10}`
		u := front(t, reach(func(_ context.Context, call mcptest.Call) mcptest.Answer {
			if call.Tool != "notes/put" {
				t.Errorf("the tool is %q", call.Tool)
			}
			return mcptest.Answer{Structured: call.Arguments}
		}))
		if o := u.want(u.put(json.RawMessage(numbers)), wire.Applied, ""); string(o.Receipt.Body) != numbers {
			t.Errorf("got %s back", o.Receipt.Body)
		}
	})
}

func TestWhatAToolsAnswerIsToAConnector(t *testing.T) {
	answers := make(chan mcptest.Answer, 1)
	u := front(t, command(t, func(context.Context, mcptest.Call) mcptest.Answer { return <-answers }))
	for want, answer := range map[string]mcptest.Answer{
		`{"body":{"a":1},"text":"one"}`:            {Text: "one", Structured: json.RawMessage(`{"a":1}`)},
		`{"body":{"a":1.0},"text":"{\"a\": 1.0}"}`: {Text: `{"a": 1.0}`},
		`{"body":" a\r\n","text":" a\r\n"}`:        {Text: " a\r\n"},
		`{"body":null,"text":""}`:                  {},
	} {
		answers <- answer
		if got := jsonvalue.Must(u.want(u.Read(t.Context(), u.op, vars), wire.Applied, "").Fields); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	answers <- mcptest.Answer{IsError: true, Text: "no such note"}
	u.want(u.Read(t.Context(), u.op, vars), wire.Absent, "")
	answers <- mcptest.Answer{IsError: true, Text: "busy"}
	u.want(u.Read(t.Context(), u.op, vars), wire.Retry, "busy")
}

func TestAServerThatDiesMidCallIsUnknownAndTheNextCallGoesThrough(t *testing.T) {
	everyWay(t, func(t *testing.T, reach func(handler) string) {
		var calls atomic.Int32
		u := front(t, reach(obey(&calls)))
		u.want(u.put(mcptest.Answer{Die: true}), wire.Unknown, "No answer came from notes")
		u.want(u.put(fine), wire.Applied, "")
		if calls.Load() != 2 {
			t.Errorf("the server got %d calls", calls.Load())
		}
	})
}

// hang holds the calls that ask for it until the client gives up.
func hang(t *testing.T, calls *atomic.Int32) handler {
	return func(_ context.Context, call mcptest.Call) mcptest.Answer {
		if calls.Add(1); strings.Contains(string(call.Arguments), "hang") {
			<-t.Context().Done() // an answer to the call's cancellation would race the timeout
		}
		return mcptest.Answer{Text: string(jsonvalue.Must(call.PID))}
	}
}

func TestACallThatTimesOutIsUnknown(t *testing.T) {
	everyWay(t, func(t *testing.T, reach func(handler) string) {
		u := front(t, reach(hang(t, new(atomic.Int32))))
		u.want(u.put(fine), wire.Applied, "")
		u.want(u.within(time.Second).put(mcptest.Answer{Text: "hang"}), wire.Unknown, "the time ran out")
		u.want(u.put(fine), wire.Applied, "")
	})
}

func TestALongAnswerFailsItsOwnCallAndNoOther(t *testing.T) {
	everyWay(t, func(t *testing.T, reach func(handler) string) {
		arrived, gate := make(chan struct{}), make(chan struct{})
		u := front(t, "max_reply_bytes: 2000\n"+reach(func(_ context.Context, call mcptest.Call) mcptest.Answer {
			if strings.Contains(string(call.Arguments), "long") {
				return mcptest.Answer{Text: strings.Repeat(`"}]\`, 50_000)}
			}
			close(arrived)
			<-gate
			return fine
		}))
		other := make(chan wire.Observation)
		go func() { other <- u.put(fine) }()
		<-arrived
		u.want(u.put(mcptest.Answer{Text: "long"}), wire.Unknown, "more than the 2000 bytes")
		close(gate)
		u.want(<-other, wire.Applied, "")
	})
}
