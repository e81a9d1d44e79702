package cli_test

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/transcript"
	"example.com/guard/model"
)

// fixture is a guard, with the environments of the people who call it.
type fixture struct {
	*guardtest.World
	t                   *testing.T
	agent, owner, admin variables
}

func newFixture(t *testing.T, connectorEdits ...string) *fixture {
	t.Helper()
	return newFixtureWith(t, guardtest.Options{Edits: connectorEdits})
}

func newFixtureWith(t *testing.T, opts guardtest.Options) *fixture {
	t.Helper()
	opts.Edits = append(opts.Edits, "timeout: 1s", "timeout: 50s")
	opts.ConfigEdits = append(opts.ConfigEdits, "lease: 4s", "lease: 2m")
	w := guardtest.Start(t, opts)
	as := func(c *guardtest.Caller) variables { return variables{"GUARD_URL": w.URL, "GUARD_TOKEN": c.Token} }
	return &fixture{World: w, t: t, agent: as(w.Agent), owner: as(w.Owner), admin: as(w.Admin)}
}

// reserve has the agent reserve 2 units, and returns the reservation's id.
func (s *fixture) reserve(action, task string) string {
	s.t.Helper()
	return s.Agent.Act(action, guardtest.Reserve(task, 2)).Evidence.Object
}

func (s *fixture) edit(reservation string, qty int) {
	s.t.Helper()
	if _, err := s.Inventory.EditQty(s.t.Context(), reservation, qty); err != nil {
		s.t.Fatal(err)
	}
}

// conflict returns a handoff about a reservation that a person changed to 3 units.
func (s *fixture) conflict(task string) model.Handoff {
	s.t.Helper()
	s.edit(s.reserve("reserve-"+task, task), 3)
	return s.Owner.Handoff(guardtest.Read[model.Intent](s.Agent.Undo("undo-"+task, "reserve-"+task), http.StatusCreated).Handoff)
}

func (s *fixture) wantRecord(id string, state inventory.State, qty int) {
	s.t.Helper()
	if got, err := s.Inventory.Reservation(s.t.Context(), id); err != nil || got.State != state || got.Qty != qty {
		s.t.Fatalf("%s is %+v (%v), want %s with %d units", id, got, err, state, qty)
	}
}

// find returns the first group of a pattern that must match.
func find(t *testing.T, pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in:\n%s", pattern, text)
	}
	return match[1]
}

// suggested returns the arguments of the command that a hint gave. Its values hold no white space.
func (o outcome) suggested() []string {
	o.t.Helper()
	return strings.Fields(strings.ReplaceAll(find(o.t, `(?m)^  guard (.*)$`, o.stderr), "'", ""))
}

// running is a command that has not been waited for.
type running struct {
	t              *testing.T
	args           []string
	stdout, stderr transcript.Buffer
	interrupt      context.CancelFunc
	ended          chan struct{}
	code           int
}

func start(t *testing.T, env variables, args ...string) *running {
	r := &running{t: t, args: args}
	r.launch(&cli.Process{Stdin: strings.NewReader(""), Stdout: &r.stdout, Stderr: &r.stderr, Env: env.lookup})
	return r
}

// startOnTerminal also returns the keyboard. Questions and progress go to the terminal, and so into stderr.
func startOnTerminal(t *testing.T, env variables, args ...string) (*running, io.Writer) {
	keyboard, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = tty.Close(), keyboard.Close() })
	r := &running{t: t, args: args}
	go func() { _, _ = io.Copy(&r.stderr, keyboard) }()
	r.launch(&cli.Process{Stdin: tty, Stdout: &r.stdout, Stderr: tty, Env: env.lookup})
	return r, keyboard
}

func (r *running) launch(p *cli.Process) {
	var ctx context.Context
	ctx, r.interrupt = context.WithCancel(r.t.Context())
	r.ended = make(chan struct{})
	go func() {
		defer close(r.ended)
		r.code = cli.Run(ctx, r.args, p)
	}()
	r.t.Cleanup(func() { <-r.ended })
}

// waitForOutput waits for a text in the output, and returns the output so far.
func (r *running) waitForOutput(text string) string {
	r.t.Helper()
	said := func() bool { return strings.Contains(r.stdout.String()+r.stderr.String(), text) }
	for deadline := time.After(4 * guardtest.Patience); !said(); {
		select {
		case <-r.ended:
			guardtest.Eventually(r.t, text+" in:\n"+r.stdout.String()+r.stderr.String(), said) // a terminal's last bytes come late
		case <-deadline:
			r.t.Fatalf("guard %q never said %q:\n%s%s", r.args, text, &r.stdout, &r.stderr)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return r.stdout.String() + r.stderr.String()
}

func (r *running) wait() outcome {
	<-r.ended
	return outcome{r.t, r.args, r.code, r.stdout.String(), r.stderr.String()}
}

// stop is Ctrl-C.
func (r *running) stop() outcome {
	r.interrupt()
	return r.wait()
}
