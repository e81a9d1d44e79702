package guardtest

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/gcpacer"
	"example.com/guard/internal/server"
	"example.com/guard/internal/testkit/pgtest"
)

// replicaVariable holds the configuration's path in a test binary that is to be a replica.
const replicaVariable = "GUARDTEST_REPLICA"

// Main is TestMain for a package that calls Spawn.
func Main(m *testing.M) {
	path := os.Getenv(replicaVariable)
	if path == "" {
		pgtest.Main(m)
		return
	}
	if err := serve(path); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// serve runs a replica until SIGTERM, or until its standard input closes because the test has died.
func serve(path string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	cfg, err := config.Load(path, os.LookupEnv)
	if err != nil {
		return err
	}
	gcpacer.Tune()
	replica, err := server.Start(ctx, server.Options{Config: cfg, Env: os.LookupEnv, Log: server.NewLogger(os.Stderr, cfg.Log), Version: "test"})
	if err != nil {
		return err
	}
	defer replica.Stop()
	fmt.Println(replica.URL())
	go func() {
		_, _ = os.Stdin.Read(make([]byte, 1))
		stop()
	}()
	<-ctx.Done()
	return nil
}

// Process is a replica that can be killed.
type Process struct {
	URL string
	cmd *exec.Cmd
}

// Spawn starts a replica in a process of its own. It reads guard.yaml in Dir, so Options.Configure does not
// reach it and Options.ConfigEdits does. The package's TestMain must call Main.
func (w *World) Spawn() *Process {
	w.t.Helper()
	p := &Process{cmd: exec.CommandContext(context.WithoutCancel(w.t.Context()), os.Args[0])}
	p.cmd.Stderr, p.cmd.Env = w.t.Output(), append(os.Environ(), replicaVariable+"="+filepath.Join(w.Dir, "guard.yaml"))
	for name, value := range w.Env {
		p.cmd.Env = append(p.cmd.Env, name+"="+value)
	}
	if _, err := p.cmd.StdinPipe(); err != nil {
		w.t.Fatal(err)
	}
	stdout, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(p.Kill)
	lines := bufio.NewScanner(stdout)
	if !lines.Scan() {
		w.t.Fatal("the replica did not start")
	}
	p.URL = lines.Text()
	return p
}

// Signal sends the process a signal, such as SIGSTOP or SIGTERM.
func (p *Process) Signal(s os.Signal) { _ = p.cmd.Process.Signal(s) }

// PeakMemory returns the most bytes that the process has had resident. Only Linux tells it.
func (p *Process) PeakMemory() (bytes int64, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(line, &bytes)
	return bytes << 10, err
}

// Wait waits until the process has ended, and returns an error unless it ended cleanly.
func (p *Process) Wait() error { return p.cmd.Wait() }

// Kill is kill -9. It returns when the process is gone.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	_ = p.Wait()
}
