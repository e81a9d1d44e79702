package cli_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"example.com/guard/model"
)

const freePort = "--listen=127.0.0.1:0"

// paste runs, in one shell, the demo's commands from the line that loads its settings up to the text `until`.
func paste(t *testing.T, said, until string) string {
	t.Helper()
	script := find(t, `(?s)\n +(\. .*?)\n *`+until, said)
	shell := exec.Command("/bin/sh", "-ec", script)
	shell.Dir = t.TempDir()
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v:\n%s", script, err, output)
	}
	return string(output)
}

// ownerOf reads the variables that the demo gives a shell.
func ownerOf(t *testing.T, script string) variables {
	t.Helper()
	text, err := os.ReadFile(script)
	if err != nil {
		t.Fatal(err)
	}
	return variables{"GUARD_URL": find(t, `GUARD_URL=(\S+)`, string(text)), "GUARD_TOKEN": find(t, `GUARD_TOKEN=(\S+)`, string(text))}
}

// signIn presses a login link's button, and returns the page that follows.
func signIn(t *testing.T, link string) string {
	t.Helper()
	jar, _ := cookiejar.New(nil)
	response, err := (&http.Client{Jar: jar}).PostForm(link, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestDemoRunsStaysUpAndPreservesItsData(t *testing.T) {
	t.Parallel()
	if taken, err := net.Listen("tcp", "127.0.0.1:8080"); err == nil { // or else it is taken already
		defer taken.Close()
	}
	dir := filepath.Join(t.TempDir(), "it's a folder")
	script := filepath.Join(dir, "undo", "env.sh")
	first := start(t, nil, "demo", "--data-dir", dir)
	said := first.waitForOutput("Ctrl-C")
	owner := ownerOf(t, script)
	if strings.HasSuffix(owner["GUARD_URL"], ":8080") {
		t.Fatal("the demo names a port that is taken")
	}
	for _, kind := range []string{"conflict", "unknown", "denied", "failed", "manual", "partial"} {
		queue := decoded[model.HandoffList](run(t, owner, "handoff", "list", "--json", "--kind", kind).exits(0))
		if len(queue.Items) == 0 || len(queue.Items[0].Decisions) == 0 {
			t.Fatalf("there is no %s handoff that the owner can decide: %+v", kind, queue)
		}
		if h := queue.Items[0]; kind == "denied" || kind == "failed" {
			run(t, owner, "handoff", "resolve", h.ID, "--etag", h.Etag, "--decision=redrive", "--reason=It is back.").exits(0, "is compensated")
		}
	}
	another := run(t, nil, "console", "--config", filepath.Join(dir, "undo", "guard.yaml"), "--sub=owner-1", "--tenant=tenant-demo", "--groups=owners,reservations").exits(0)
	for _, text := range []string{said, another.stdout} {
		if queue := signIn(t, find(t, `(http://\S+/console/\S+)`, text)); !strings.Contains(queue, "T-72") {
			t.Errorf("the login link does not lead to the queue:\n%s", queue)
		}
	}
	if output := paste(t, said, "# As the agent"); !strings.Contains(output, "Task T-72 is resolved") {
		t.Errorf("the pasted commands said:\n%s", output)
	}
	run(t, nil, "demo", "--data-dir", dir, freePort).exits(1, "another guard is using this data directory")
	run(t, owner, "suspension", "put", "agent-1", "--reason=Trying it.").exits(0)
	first.stop().exits(0, `RES-71 at version "res-v18"`, "RES-71 is cancelled", "qty 2 3 changed", "RES-72 is reserved, with 3 units",
		"guard unknown", "(sends: 1)", "guard partial", "guard resolved",
		"in 20 tasks, from 2 units to 200", "guard undone: 20 writes", "is reserved, with 5 units (writes: reserve, amend, edit)",
		"guard held", "has sent 0 emails", "guard refuses write 6", "is now suspended")

	second := start(t, nil, "demo", "--data-dir", dir, freePort)
	if said := second.waitForOutput("Ctrl-C"); strings.Contains(said, "RES-71") {
		t.Errorf("the second run began anew:\n%s", said)
	}
	run(t, ownerOf(t, script), "task", "show", "T-72").exits(0, "is resolved", "RES-72 kept")
	second.stop().exits(0)
}

func TestOrderDemoLeavesNothingAfterCtrlC(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	program, temp := filepath.Join(t.TempDir(), "guard"), t.TempDir()
	if err = errors.Join(err, os.Symlink(self, program)); err != nil {
		t.Fatal(err)
	}
	demo := exec.CommandContext(t.Context(), program, "demo", "--story=order", freePort)
	r := &running{t: t, args: demo.Args[1:], ended: make(chan struct{})}
	demo.Env, demo.Stdout, demo.Stderr = append(os.Environ(), "TMPDIR="+temp), &r.stdout, &r.stderr
	demo.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := demo.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(r.ended)
		_ = demo.Wait() // the exit code is checked
		r.code = demo.ProcessState.ExitCode()
	}()
	script := find(t, `\. (\S+)`, find(t, `(?s)Your turn(.*)`, r.waitForOutput("Ctrl-C")))
	pid, _ := os.ReadFile(filepath.Join(script, "..", "..", "postgres.pid"))
	database, err := strconv.Atoi(string(pid))
	if err != nil {
		t.Fatal(err)
	}
	group := -demo.Process.Pid
	r.interrupt = func() { _ = syscall.Kill(group, syscall.SIGINT) } // a terminal signals the whole group
	r.stop().exits(0, "guard completed", "guard compensated", "0 cents paid, 0 units reserved (charged, refunded)", "guard unknown")
	if syscall.Kill(group, 0) == nil || syscall.Kill(database, 0) == nil {
		t.Error("a process is left")
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("%v is left (%v)", left, err)
	}
}

func TestDemoRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	run(t, nil, "demo", "--listen", taken.Addr().String()).exits(1, "cannot listen", "in use")
	run(t, nil, "demo", "--story=refund").exits(2, "order")
	early := start(t, nil, "demo", "--exit", freePort)
	early.waitForOutput("Starting")
	early.stop().exits(1, "interrupted")
}
