package conditional_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/mcptest"
	"example.com/guard/internal/wire"
)

func pidIn(t *testing.T, o wire.Observation) int {
	t.Helper()
	if o.Outcome != wire.Applied {
		t.Fatalf("got %s: %s", o.Outcome, o.Reason)
	}
	pid, err := strconv.Atoi(string(o.Receipt.Body))
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); mcptest.Alive(pid); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("process %d still runs", pid)
		}
	}
}

func TestACommandGetsItsOwnVariablesAndNoneOfTheGuards(t *testing.T) {
	t.Setenv("GUARD_JWT_SECRET", "the guard's own")
	calls := make(chan mcptest.Call, 1)
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	u := front(t, command(t, func(_ context.Context, call mcptest.Call) mcptest.Answer {
		calls <- call
		return mcptest.Answer{Text: "your key is " + notesKey}
	})+"  args: ['a b; $(c)']\n  env: { KEY: 'x-${NOTES}' }\n  cwd: "+dir+"\n")

	o, call := u.want(u.put(fine), wire.Applied, ""), <-calls

	if !slices.Contains(call.Env, "KEY=x-"+notesKey) || !slices.Contains(call.Env, "PATH="+os.Getenv("PATH")) || strings.Contains(strings.Join(call.Env, " "), "GUARD_") {
		t.Errorf("its environment is %q", call.Env)
	}
	if call.Dir != dir || call.Args[len(call.Args)-1] != "a b; $(c)" {
		t.Errorf("it runs in %s as %q", call.Dir, call.Args)
	}
	if string(o.Receipt.Body) != `"your key is [redacted]"` {
		t.Errorf("the receipt has %s", o.Receipt.Body)
	}
}

func TestADyingServersLastWordsAreBoundedAndScrubbed(t *testing.T) {
	u := front(t, command(t, obey(new(atomic.Int32)))+"  env: { KEY: '${NOTES}' }\n")
	o := u.put(mcptest.Answer{Die: true, Stderr: strings.Repeat("noise\n", 100_000) + "fatal: bad key " + notesKey + "\n"})
	u.want(o, wire.Unknown, "it ended (exit status 3)")
	u.want(o, wire.Unknown, "fatal: bad key [redacted].")
}

func TestLinesThatAreNoMessagesArePassedOver(t *testing.T) {
	u := front(t, command(t, obey(new(atomic.Int32))))
	u.want(u.put(mcptest.Answer{Stdout: "listening...\r\n\n{\"level\":\"info\"}\n"}), wire.Applied, "")
}

func TestACommandThatDoesNotStartHasWrittenNothing(t *testing.T) {
	for keys, reason := range map[string]string{
		`{ command: no-such-mcp-server }`:                      "no-such-mcp-server is not in the guard's PATH",
		`{ command: ./missing }`:                               "missing: no such file",
		`{ command: "true", cwd: nowhere }`:                    "nowhere: no such file",
		`{ command: [sh, -c, "echo no database >&2; exit 7"]}`: "it ended (exit status 7), and its last output was: no database.",
	} {
		u := front(t, "mcp: "+keys)
		u.want(u.put(fine), wire.Retry, reason)
	}
	mute := front(t, `mcp: { command: [sh, -c, "cat >/dev/null"] }`)
	mute.want(mute.within(100*time.Millisecond).put(fine), wire.Retry, "handshake")
}

func TestAServerThatEndedWhileIdleCostsNoWrite(t *testing.T) {
	u := front(t, command(t, hang(t, new(atomic.Int32))))
	first := pidIn(t, u.put(fine))
	process, _ := os.FindProcess(first)
	if err := process.Kill(); err != nil {
		t.Fatal(err)
	}
	for process.Signal(syscall.Signal(0)) == nil { // until it is reaped
		time.Sleep(time.Millisecond)
	}
	o := u.put(fine)
	if o.Outcome == wire.Retry { // the guard may learn of it only from the pipe
		o = u.put(fine)
	}
	if pidIn(t, o) == first {
		t.Error("the dead server answered")
	}
}

func TestRestartsAreBounded(t *testing.T) {
	starts := filepath.Join(t.TempDir(), "starts")
	u := front(t, "mcp: { command: "+string(jsonvalue.Must([]string{"sh", "-c", `echo >>"$0"; exit 1`, starts}))+" }")
	const calls = 200
	began := time.Now()
	for range calls {
		u.want(u.put(fine), wire.Retry, "exit status 1")
	}
	lines, _ := os.ReadFile(starts)
	if allowed := 5 + int(time.Since(began)/(5*time.Second)); len(lines) < 5 || len(lines) > allowed {
		t.Errorf("%d calls started it %d times", calls, len(lines))
	}
}

func TestAHungServerIsReplacedAndASlowOneIsNot(t *testing.T) {
	u := front(t, command(t, hang(t, new(atomic.Int32))))
	timeOut := func(times int) {
		for range times {
			u.want(u.within(300*time.Millisecond).put(mcptest.Answer{Text: "hang"}), wire.Unknown, "the time ran out")
		}
	}
	first := pidIn(t, u.put(fine))
	for range 2 {
		if timeOut(2); pidIn(t, u.put(fine)) != first {
			t.Fatal("two timeouts replaced it")
		}
	}
	if timeOut(3); pidIn(t, u.put(fine)) == first {
		t.Fatal("three timeouts did not replace it")
	}
	awaitEnd(t, first)
}

func TestAReloadEndsAServerAfterItsLastCall(t *testing.T) {
	arrived, gate := make(chan int, 2), make(chan struct{})
	keys := command(t, func(_ context.Context, call mcptest.Call) mcptest.Answer {
		arrived <- call.PID
		<-gate
		return fine
	})
	u, inFlight := front(t, keys), make(chan wire.Observation)
	go func() { inFlight <- u.put(fine) }()
	pid := <-arrived

	u.Retain(load(t, keys))
	close(gate)

	u.want(<-inFlight, wire.Applied, "")
	awaitEnd(t, pid)
	u.want(u.put(fine), wire.Applied, "") // it was decided before the reload
	awaitEnd(t, <-arrived)
}

func TestCloseLeavesNoProcessBehind(t *testing.T) {
	var server atomic.Int64
	u := front(t, command(t, func(_ context.Context, call mcptest.Call) mcptest.Answer {
		server.Store(int64(call.PID))
		return mcptest.Answer{Linger: true}
	}))
	itsOwn := pidIn(t, u.put(fine))

	u.Close()

	if mcptest.Alive(int(server.Load())) {
		t.Error("the server has outlived Close")
	}
	awaitEnd(t, itsOwn)
	u.want(u.put(fine), wire.Retry, "stopping")
}
