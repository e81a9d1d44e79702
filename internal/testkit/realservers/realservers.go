// Package realservers starts third-party servers on loopback, for tests that have the build tag `external`.
// The scripts in .ci/install.d install them. Each server ends with its test.
package realservers

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// patience is how long a server may take to start on a busy machine.
const patience = 3 * time.Minute

// cached returns the path of a program that an install script has put under .cache.
func cached(t testing.TB, script, path string) string {
	t.Helper()
	module, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	path = filepath.Join(filepath.Dir(strings.TrimSpace(string(module))), ".cache", path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run .ci/install.d/%s", err, script)
	}
	return path
}

func copyFile(t testing.TB, from, to string, mode os.FileMode) {
	t.Helper()
	// Another process writes it: a fork of this one could hold the file open, and a program in that state cannot be run.
	if output, err := exec.CommandContext(t.Context(), "install", "-m", strconv.FormatUint(uint64(mode), 8), from, to).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// start runs the command for a free port, and returns the server's URL once it answers.
func start(t testing.TB, command func(dir, port string) *exec.Cmd) string {
	t.Helper()
	var said []byte
	for range 3 { // another process may take the port first
		dir, port := t.TempDir(), freePort(t)
		log, err := os.Create(filepath.Join(dir, "output"))
		if err != nil {
			t.Fatal(err)
		}
		cmd := command(dir, port)
		cmd.Dir, cmd.Stdout, cmd.Stderr = cmp.Or(cmd.Dir, dir), log, log
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		running, exited := context.WithCancel(context.Background())
		go func() { _, _ = cmd.Wait(), log.Close(); exited() }()
		t.Cleanup(func() { <-running.Done() }) // the test's context has killed it by then
		if url := "http://127.0.0.1:" + port; answers(running, url) {
			return url
		}
		said, _ = os.ReadFile(log.Name())
	}
	t.Fatalf("the server did not start; are the scripts in .ci/install.d run? It said:\n%s", said)
	return ""
}

func freePort(t testing.TB) string {
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	_, port, _ := net.SplitHostPort(l.Addr().String())
	return port
}

func answers(running context.Context, url string) bool {
	ctx, cancel := context.WithTimeout(running, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if _, err := do(ctx, http.MethodOptions, url, ""); err == nil {
			return true
		}
	}
	return false
}

// Answer is a server's reply to a request that was made directly, not through the guard.
type Answer struct {
	Status int
	Header http.Header
	Body   string
}

// Do makes a request as a person's own program would. headers are pairs of name and value.
func Do(t testing.TB, method, url, body string, headers ...string) Answer {
	t.Helper()
	answer, err := do(t.Context(), method, url, body, headers...)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

// Must fails the test unless the answer is a success.
func (a Answer) Must(t testing.TB) Answer {
	t.Helper()
	if a.Status/100 != 2 {
		t.Fatalf("the server answered %d: %s", a.Status, a.Body)
	}
	return a
}

func do(ctx context.Context, method, url, body string, headers ...string) (Answer, error) {
	r, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return Answer{}, err
	}
	r.Close = true
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Answer{response.StatusCode, response.Header, string(text)}, err
}
