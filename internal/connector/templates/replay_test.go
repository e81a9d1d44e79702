package templates_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/connector/templates"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// script is a file in testdata: calls to a guard, and the exchanges that each must have with the vendor's API.
// The shapes are the vendor's documented ones. In it, ${URL} is the server;
// ${uuid_KEY} is the request.uuid of an action or of undo_KEY, and ${hex_KEY} and ${HEX_KEY} are the same without dashes.
type script struct {
	Env map[string]string `yaml:"env"`
	// Base begins the path of each exchange in a step, and Headers are on each.
	Base    string            `yaml:"base"`
	Headers map[string]string `yaml:"headers"`
	// Anytime answers requests for tokens.
	Anytime []exchange `yaml:"anytime"`
	Steps   []step     `yaml:"steps"`
}

type step struct {
	// A step has Act, Type and Input; or Undo; or Decide, with which an owner runs an undo that is waiting for one.
	Act       string          `yaml:"act"`
	Type      string          `yaml:"type"`
	Input     json.RawMessage `yaml:"input"`
	Undo      string          `yaml:"undo"`
	Decide    string          `yaml:"decide"`
	Exchanges []exchange      `yaml:"exchanges"`
	// State is where the write must end. Shows is text in the guard's answer, and Lacks is text that is not.
	State model.State `yaml:"state"`
	Shows string      `yaml:"shows"`
	Lacks string      `yaml:"lacks"`
	// Rechecked makes State and Shows apply to the undo once a recheck has changed its result.
	Rechecked bool `yaml:"rechecked"`
}

type exchange struct {
	// Request is the method and the unescaped path and query.
	Request string            `yaml:"request"`
	Headers map[string]string `yaml:"headers"`
	Body    json.RawMessage   `yaml:"body"`
	Form    string            `yaml:"form"`
	// Holds is text in a body that cannot be known whole, as when it has the marker of an owner's undo.
	Holds string `yaml:"holds"`
	// With no Status, the answer is lost.
	Status       int               `yaml:"status"`
	ReplyHeaders map[string]string `yaml:"reply_headers"`
	Reply        json.RawMessage   `yaml:"reply"`
	ReplyText    string            `yaml:"reply_text"`
}

type replayer struct {
	t      *testing.T
	script script

	mu       sync.Mutex
	expected []exchange
}

func (s *replayer) expect(next []exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expected = next
}

func (s *replayer) done() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.expected) == 0
}

func (s *replayer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	target, _ := url.PathUnescape(r.RequestURI)
	for _, e := range s.script.Anytime {
		if e.Request == r.Method+" "+target {
			s.answer(w, r, e)
			return
		}
	}
	if len(s.expected) == 0 || strings.Replace(s.expected[0].Request, " ", " "+s.script.Base, 1) != r.Method+" "+target {
		due := make([]string, len(s.expected))
		for i, e := range s.expected {
			due[i] = e.Request
		}
		s.t.Errorf("%s %s came, where these were due: %q", r.Method, target, due)
		w.WriteHeader(http.StatusForbidden)
		return
	}
	s.requireHeaders(r, s.script.Headers)
	e := s.expected[0]
	s.expected = s.expected[1:]
	s.answer(w, r, e)
}

func (s *replayer) requireHeaders(r *http.Request, headers map[string]string) {
	for name, want := range headers {
		if got := r.Header.Get(name); got != want {
			s.t.Errorf("%s %s: %s is %q, want %q", r.Method, r.URL, name, got, want)
		}
	}
}

func (s *replayer) answer(w http.ResponseWriter, r *http.Request, e exchange) {
	s.requireHeaders(r, e.Headers)
	body, _ := io.ReadAll(r.Body)
	if form, _ := url.QueryUnescape(string(body)); e.Form != "" && form != e.Form || e.Body != nil && !jsonvalue.Equal(body, e.Body) {
		s.t.Errorf("%s sent %s, want %s%s", e.Request, body, e.Form, e.Body)
	}
	if !strings.Contains(string(body), e.Holds) {
		s.t.Errorf("%s sent %s, which lacks %s", e.Request, body, e.Holds)
	}
	if e.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	for name, value := range e.ReplyHeaders {
		w.Header().Set(name, value)
	}
	w.WriteHeader(e.Status)
	_, _ = io.WriteString(w, string(e.Reply)+e.ReplyText)
}

func newReplayer(t *testing.T, name string) *replayer {
	s := &replayer{t: t}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	_, err := yamlfile.Load("testdata/"+name+".yaml", func(variable string) (string, bool) {
		kind, key, _ := strings.Cut(variable, "_")
		id := connector.RequestUUID(inventory.Tenant, wire.WriteID(strings.ReplaceAll(key, "_", "-")))
		hex := strings.ReplaceAll(id, "-", "")
		value, ok := map[string]string{"URL": server.URL, "uuid": id, "hex": hex, "HEX": strings.ToUpper(hex)}[kind]
		return value, ok
	}, &s.script)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// run makes the step's call, and returns the guard's account of the write.
func (s step) run(t *testing.T, w *guardtest.World) []byte {
	t.Helper()
	switch {
	case s.Decide != "":
		var handoff model.Handoff
		guardtest.Eventually(t, "the read for the handoff of "+s.Decide, func() bool {
			handoff = w.Owner.Handoff(w.Agent.Intent("undo-" + s.Decide).Handoff)
			return !handoff.CurrentReadAt.IsZero()
		})
		if answer := w.Owner.Resolve(handoff, model.ResolutionRequest{Decision: model.DecisionNewIntent}); answer.Status/100 != 2 {
			t.Fatalf("the decision on %s got %d: %s", s.Decide, answer.Status, answer.Body)
		}
		return intentOnceNot(t, w, w.Agent.Task(s.Decide).Items[0].Intent, model.StatePending)
	case s.Undo != "":
		answer := guardtest.Read[json.RawMessage](w.Agent.Undo("undo-"+s.Undo, s.Undo), http.StatusCreated)
		if s.Rechecked {
			return intentOnceNot(t, w, "undo-"+s.Undo, model.StateSucceeded)
		}
		return answer
	}
	request := model.ActionRequest{Task: s.Act, Step: "write", Type: s.Type, Input: s.Input}
	return guardtest.Read[json.RawMessage](w.Agent.Post("/v1/actions", s.Act, request), http.StatusCreated)
}

func intentOnceNot(t *testing.T, w *guardtest.World, id string, state model.State) []byte {
	t.Helper()
	var answer guardtest.Response
	guardtest.Eventually(t, id+" is no longer "+string(state), func() bool {
		answer = w.Agent.Do(http.MethodGet, "/v1/intents/"+id, nil)
		return guardtest.Read[model.Intent](answer, http.StatusOK).State != state
	})
	return answer.Body
}

func TestTemplatesAgainstDocumentedExchanges(t *testing.T) {
	for _, name := range templates.Names() {
		if strings.HasPrefix(name, "mcp-") {
			continue // the scripts are of HTTP; test/realsystems runs these against their servers
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newReplayer(t, name)
			w := serve(t, name, s.script.Env)
			for _, step := range s.script.Steps {
				s.expect(step.Exchanges)
				answer, key := string(step.run(t, w)), step.Act+step.Undo+step.Decide
				var write struct{ State model.State }
				if err := json.Unmarshal([]byte(answer), &write); err != nil {
					t.Fatal(err)
				}
				if write.State != step.State || !strings.Contains(answer, step.Shows) || step.Lacks != "" && strings.Contains(answer, step.Lacks) {
					t.Fatalf("%s: want %s, with %q and without %q: %s", key, step.State, step.Shows, step.Lacks, answer)
				}
				guardtest.Eventually(t, "every exchange of "+key, s.done) // a handoff's read may follow the answer
			}
		})
	}
}
