// Package stdio runs an MCP server as a child process, and exchanges messages with it on its standard streams.
//
// It stands in for the SDK's CommandTransport, which cannot tell whether a message left, blocks on a server that does
// not read, ends the connection at a long or stray line, and leaves the server's own children running.
package stdio

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"example.com/guard/internal/connector"
)

// inherited are the variables that a server gets from the guard's environment, which holds every system's secrets.
var inherited = []string{"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "TMPDIR", "TZ", "USER"}

// grace is how long a server has to end once its input is closed, and again after SIGTERM.
const grace = 2 * time.Second

// Process is a running server. It is an mcp.Connection.
type Process struct {
	cmd           *exec.Cmd
	input, output *os.File
	lines         *bufio.Reader
	maxLine       int64
	// writing is held by the one writer, and can be waited for with a deadline.
	writing chan struct{}
	stderr  tail
	exited  chan struct{}
	closing sync.Once
}

// Start runs the server's command. A message from it may have maxLine bytes.
func Start(server *connector.MCP, maxLine int64) (*Process, error) {
	if _, err := os.Stat(server.Dir); err != nil { // exec would blame the program
		return nil, err
	}
	theirInput, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirInput.Close()
	output, theirOutput, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	defer theirOutput.Close()
	p := &Process{input: input, output: output, lines: bufio.NewReader(output), maxLine: maxLine, writing: make(chan struct{}, 1), exited: make(chan struct{})}
	p.cmd = exec.Command(server.Command[0], server.Command[1:]...) //nolint:noctx // Close ends it
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = theirInput, theirOutput, &p.stderr
	p.cmd.Dir, p.cmd.Env, p.cmd.SysProcAttr, p.cmd.WaitDelay = server.Dir, environment(server.Env), attributes(), grace/4
	started := make(chan error)
	go p.run(started)
	if err := <-started; err != nil {
		return nil, errors.Join(err, input.Close(), output.Close())
	}
	return p, nil
}

func environment(own []string) []string {
	env := []string{} // nil would pass on everything
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return append(env, own...)
}

func (p *Process) run(started chan<- error) {
	runtime.LockOSThread() // Linux signals the child when the thread that started it ends
	defer runtime.UnlockOSThread()
	err := p.cmd.Start()
	if started <- err; err != nil {
		return
	}
	_ = p.cmd.Wait() // Ending reports it
	p.signal(syscall.SIGKILL)
	_ = p.output.SetReadDeadline(time.Now().Add(grace)) // a process that left the group may still hold the pipe
	close(p.exited)
}

// signal reaches the server's children too: a launcher such as npx is not the server itself.
func (p *Process) signal(s syscall.Signal) { _ = syscall.Kill(-p.cmd.Process.Pid, s) }

// Close ends the server, gently at first, and waits for that.
func (p *Process) Close() error {
	p.closing.Do(func() {
		_ = p.input.Close()
		for _, s := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
			if !p.endsWithin(grace) {
				p.signal(s)
			}
		}
		p.endsWithin(grace)
		_ = p.output.Close()
	})
	return nil
}

func (p *Process) endsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

// Ending describes a server whose connection has broken: how it ended, and the end of its standard error, which may
// hold secrets.
func (p *Process) Ending() (how, stderr string) {
	if !p.endsWithin(grace / 2) {
		return "it closed its standard streams", p.stderr.String()
	}
	return "it ended (" + p.cmd.ProcessState.String() + ")", p.stderr.String()
}

// tailBytes is far more than is ever shown, so that a secret which the cut has halved is not.
const tailBytes = 64 << 10

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, b...)
	t.text = t.text[max(0, len(t.text)-tailBytes):]
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
