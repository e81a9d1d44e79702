package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"unicode"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/model"
)

func TestGrantsAndSuspensionsTakeEffect(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	s.reserve("reserve", "T-1")
	auditor := variables{"GUARD_URL": s.URL, "GUARD_TOKEN": s.As("auditor-1").Token}
	put := []string{"grant", "put", "audit", "--principal=sub:auditor-1", "--permissions=read,resolve", "--systems=inventory", "--tasks=any"}
	run(t, auditor, put...).exits(1, "403")
	run(t, auditor, "task", "show", "T-1").exits(1, "404")
	run(t, s.admin, put...).exits(0)
	run(t, s.admin, "grant").exits(0, "audit sub:auditor-1 read, resolve inventory any", "group:agents")
	run(t, auditor, "task", "show", "T-1").exits(0)

	run(t, s.admin, "suspension", "put", "auditor-1", "--reason=Lost laptop.").exits(0)
	run(t, s.admin, "suspension", "list").exits(0, "admin-1 Lost laptop.")
	run(t, auditor, "task", "show", "T-1").exits(1)
	run(t, s.admin, "suspension", "delete", "auditor-1").exits(0)
	run(t, auditor, "task", "show", "T-1").exits(0)

	run(t, s.admin, "grant", "delete", "audit").exits(0, "withdrawn")
	run(t, auditor, "task", "show", "T-1").exits(1, "404")
	run(t, s.admin, "grant", "delete", "audit").exits(1, "404")
	run(t, s.admin, "grant", "put", "x", "--principal=sub:a", "--permissions=read,write", "--systems=*").exits(2, `"write"`)
}

func events(t *testing.T, lines string) (all []model.Event) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var e model.Event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		all = append(all, e)
	}
	return all
}

func TestEventsAreReadWholeAndResumed(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	for i := range 15 {
		s.reserve("reserve-"+string(rune('a'+i)), "T-1")
	}
	want := guardtest.Get[model.EventList](s.Owner, "/v1/events?task=T-1&limit=200").Items
	got := events(t, run(t, s.owner, "events", "--task=T-1", "--json").exits(0).stdout)
	if len(want) <= 50 || len(got) != len(want) {
		t.Fatalf("got %d of %d events, which must be more than a page", len(got), len(want))
	}
	if rest := events(t, run(t, s.owner, "events", "--task=T-1", "--json", "--cursor="+got[len(got)-2].ID).exits(0).stdout); len(rest) != 1 || rest[0].ID != got[len(got)-1].ID {
		t.Errorf("after the last but one come %+v", rest)
	}
	if lines := strings.Count(run(t, s.owner, "events", "--task=T-1", "--type=action.recorded").exits(0, "action.recorded T-1 reserve-a").stdout, "\n"); lines != 15 {
		t.Errorf("15 actions gave %d lines", lines)
	}
}

func TestFollowingEventsOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	target, _ := url.Parse(s.URL)
	var down atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "no upstream", http.StatusBadGateway)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer front.Close()
	s.reserve("first", "T-1")
	following := start(t, s.owner, "events", "--follow", "--json", "--task=T-1", "--type=action.succeeded", "--url", front.URL)
	following.waitForOutput(`"first"`)
	down.Store(true)
	following.waitForOutput("still trying")
	s.reserve("second", "T-1")
	down.Store(false)
	following.waitForOutput(`"second"`)
	if got := events(t, following.stop().exits(0).stdout); len(got) != 2 {
		t.Errorf("two writes gave %+v", got)
	}
}

func TestUsersTextNeverReachesTheTerminalRaw(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	const nasty = "a\x1b[2J\x1b[31m\r\nTask forged\u009b\u202e\x07\x7fz"
	const task = "T-\u202e1"
	reservation := s.reserve("reserve", task)
	if _, err := s.Inventory.EditNote(t.Context(), reservation, nasty); err != nil {
		t.Fatal(err)
	}
	undo := run(t, s.agent, "task", "undo", task, "--reason", nasty, "--json").exits(3)
	id := decoded[model.Task](undo).Handoff
	noted := run(t, s.owner, "handoff", "note", id, nasty, "--json").exits(0)
	if got := decoded[model.Handoff](noted).Notes[0].Text; got != nasty {
		t.Errorf("--json changed the note to %q", got)
	}
	const spelled = `a\x1b[2J\x1b[31m\r\nTask forged\u009b\u202e\a\x7fz`
	for _, o := range []outcome{
		undo, noted,
		run(t, s.owner, "handoff", "show", id).exits(0, spelled),
		run(t, s.owner, "handoff", "list").exits(0, `T-\u202e1`),
		run(t, s.owner, "task", "preview", task).exits(0),
		run(t, s.owner, "task", "list").exits(0),
		run(t, s.owner, "events", "--task", task).exits(0, spelled),
		run(t, s.owner, "events", "--task", task, "--json").exits(0),
		run(t, s.owner, "batch", "preview", "--agent=agent-1", "--since=1h").exits(0),
		run(t, s.admin, "suspension", "put", "agent-9", "--reason", nasty).exits(0, spelled),
		run(t, s.owner, "handoff", "resolve", id, s.etag(id), "--decision=keep", "--reason", nasty).exits(0, spelled),
		run(t, s.owner, "handoff", "claim", id).exits(1, spelled),
		run(t, s.owner, nasty).exits(2, spelled),
	} {
		text := o.stdout + o.stderr
		if strings.Contains(text, "\nTask forged") || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
			t.Errorf("guard %q printed %q", o.args, text)
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	t.Parallel()
	s := newFixture(t)
	run(t, variables{"GUARD_URL": s.URL}, "task", "list").exits(1, "GUARD_TOKEN")
	run(t, s.owner, "task", "list", "--url=guard.example").exits(1, "must look like")
	run(t, s.owner, "task", "list", "--token", s.Owner.Token+"\r\n", "--url", s.URL+"/").exits(0)
	if o := run(t, s.owner, "task", "list", "--token=a-wrong-secret").exits(1, "401"); strings.Contains(o.stderr, "a-wrong-secret") {
		t.Errorf("the token was printed: %s", o.stderr)
	}
	if p := decoded[model.Problem](run(t, s.owner, "task", "show", "T-9", "--json").exits(1)); p.Status != http.StatusNotFound {
		t.Errorf("the problem is %+v", p)
	}
	run(t, s.owner, "task", "list", "--state=done").exits(1, "Field state")
	run(t, s.owner, "task", "undo", "T-1").exits(2, "--reason", "guard task undo --help")

	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		_, _ = w.Write([]byte("<html>"))
	}))
	run(t, s.admin, "grant", "list", "--url", other.URL).exits(1, "200 OK, and not as a guard does")
	run(t, s.admin, "grant", "delete", "agents", "--url", other.URL).exits(1, "302 Found")
	other.Close()

	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer silent.Close()
	run(t, s.owner, "events", "--follow", "--url", silent.URL).exits(1, "no answer from the guard")
}
