package embeddedpg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// TestMain doubles as a guard that holds a server until its input closes.
func TestMain(m *testing.M) {
	dir := os.Getenv("POSTGRES_TEST_OWNER_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	s, err := StartDisposable(context.Background(), dir)
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(s.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// privateDir is a data directory whose parent no other account can pass through.
func privateDir(t *testing.T) string {
	t.Helper()
	parent := t.TempDir()
	must(t, os.Chmod(parent, 0o700))
	return filepath.Join(parent, "guard's data")
}

func started(t *testing.T, dir string) *Server {
	t.Helper()
	s, err := Start(t.Context(), dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Stop()) })
	return s
}

func query(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	must(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

func TestDataSurvivesCrashAndStop(t *testing.T) {
	t.Parallel()
	dir := privateDir(t)
	ctx, cancel := context.WithCancel(t.Context())
	s, err := Start(ctx, dir)
	cancel() // Ending the start's context must not end the server.
	must(t, err)
	defer s.Stop()
	url, err := s.EnsureDatabase(t.Context(), `odd "name"`)
	must(t, err)
	query(t, url, `create table sample as select 71 as n`)

	if _, err := Start(t.Context(), dir); !errors.Is(err, ErrInUse) {
		t.Errorf("second start: %v", err)
	}
	if got := query(t, url, `select current_setting('fsync') || ' ' || current_setting('listen_addresses')`); got != "on 127.0.0.1" {
		t.Errorf("settings = %s", got)
	}
	if _, err := pgx.Connect(t.Context(), strings.Replace(url, s.password, "wrong", 1)); err == nil {
		t.Error("a wrong password was accepted")
	}
	if info, err := os.Stat(s.path(passwordFile)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("password file: %v, %v", info, err)
	}

	must(t, s.Crash())
	if _, err := pgx.Connect(t.Context(), url); err == nil {
		t.Error("a crashed server took a connection")
	}
	must(t, s.Restart(t.Context()))
	if got := query(t, url, `table sample`); got != "71" {
		t.Errorf("after a crash: %q", got)
	}
	if log, _ := os.ReadFile(s.path(logFile)); !strings.Contains(string(log), "automatic recovery") {
		t.Errorf("no recovery in the log:\n%s", log)
	}

	must(t, s.Stop())
	url, err = started(t, dir).EnsureDatabase(t.Context(), `odd "name"`)
	must(t, err)
	if got := query(t, url, `table sample`); got != "71" {
		t.Errorf("after a stop: %q", got)
	}
}

func TestServerEndsWithItsKilledOwner(t *testing.T) {
	t.Parallel()
	dir := privateDir(t)
	owner := exec.CommandContext(t.Context(), os.Args[0])
	owner.Env = append(os.Environ(), "POSTGRES_TEST_OWNER_DIR="+dir)
	owner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, err := owner.StdinPipe()
	must(t, err)
	output, err := owner.StdoutPipe()
	must(t, err)
	must(t, owner.Start())
	url, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	query(t, strings.TrimSpace(url), `create table sample as select 71 as n`)

	group, err := syscall.Getpgid(readPID(filepath.Join(dir, pidFile)))
	must(t, err)
	if group == owner.Process.Pid {
		t.Error("the server is in its owner's process group, where Ctrl-C would reach it")
	}
	must(t, syscall.Kill(-owner.Process.Pid, syscall.SIGKILL))
	_ = owner.Wait()
	for deadline := time.Now().Add(time.Minute); readPID(filepath.Join(dir, clusterDir, "postmaster.pid")) != 0; time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Error("the server outlived its owner")
			break
		}
	}
	if got := query(t, started(t, dir).URL(), `table sample`); got != "71" {
		t.Errorf("after the kill: %q", got)
	}
}

func TestNextStartCopesWithWhatWasLeft(t *testing.T) {
	t.Parallel()
	dir := privateDir(t)
	must(t, os.MkdirAll(filepath.Join(dir, stagingPrefix+"interrupted", clusterDir), 0o700))
	orphan := started(t, dir)
	query(t, orphan.URL(), `create table sample as select 71 as n`)

	// The owner is gone, and its watchdog did nothing.
	must(t, orphan.lock.Unlock())
	next := started(t, dir)
	<-orphan.process.exited
	if got := query(t, next.URL(), `table sample`); got != "71" {
		t.Errorf("after an orphan: %q", got)
	}

	// A power cut left the pid file, and the id now belongs to an unrelated process of the same account.
	must(t, next.Stop())
	bystander := next.account.command(t.Context(), "sleep", "600")
	must(t, bystander.Start())
	pid := []byte(strconv.Itoa(bystander.Process.Pid) + "\n")
	must(t, os.WriteFile(filepath.Join(dir, pidFile), pid, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, clusterDir, "postmaster.pid"), pid, 0o644))
	last := started(t, dir)
	must(t, bystander.Process.Kill())
	if err := bystander.Wait(); !strings.Contains(fmt.Sprint(err), "killed") {
		t.Errorf("the bystander was signalled: %v", err)
	}

	// Another program took the port while the server was down.
	must(t, last.Crash())
	squatter, err := new(net.ListenConfig).Listen(t.Context(), "tcp", last.address())
	must(t, err)
	defer squatter.Close()
	if err := last.Restart(t.Context()); !errors.Is(err, errPortTaken) {
		t.Errorf("restart on a taken port: %v", err)
	}
}

func TestUnusableDataIsReportedAndPreserved(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, text, want string }{
		{"PG_VERSION", "99\n", "PostgreSQL 99, which made this data, is not installed"},
		{"PG_VERSION", "14\n", "not made by PostgreSQL 15 or later"},
		{"notes.txt", "mine", "is not a PostgreSQL cluster"},
	} {
		dir := t.TempDir()
		file := filepath.Join(dir, clusterDir, c.file)
		must(t, os.Mkdir(filepath.Dir(file), 0o700))
		must(t, os.WriteFile(file, []byte(c.text), 0o600))
		if _, err := Start(t.Context(), dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		if text, _ := os.ReadFile(file); string(text) != c.text {
			t.Errorf("%s was changed", c.file)
		}
	}
}

// Not parallel: a script cannot be run while a fork elsewhere still holds it open for writing.
func TestInstalledPicksByVersion(t *testing.T) {
	var folders []string
	for _, version := range []string{"14.9", "16.2 (Debian)", "15.1"} {
		folder := t.TempDir()
		for _, program := range []string{"postgres", "initdb"} {
			must(t, os.WriteFile(filepath.Join(folder, program), []byte("#!/bin/sh\necho 'postgres (PostgreSQL) "+version+"'\n"), 0o700))
		}
		folders = append(folders, folder)
	}
	for major, want := range map[int]string{anyMajor: folders[1], 15: folders[2], 17: ""} {
		if got, _ := installed(t.Context(), account{}, folders, major); string(got) != want {
			t.Errorf("major %d: got %q, want %q", major, got, want)
		}
	}
}

func TestDownloadIsReadableByTheUnprivilegedAccount(t *testing.T) {
	cache := t.TempDir()
	must(t, os.Mkdir(filepath.Join(cache, "bin"), 0o700))
	must(t, os.WriteFile(filepath.Join(cache, "bin/postgres"), nil, 0o700))
	must(t, os.WriteFile(filepath.Join(cache, "data"), nil, 0o600))
	must(t, os.Symlink("missing", filepath.Join(cache, "link")))
	must(t, makeWorldReadable(cache))
	for name, want := range map[string]os.FileMode{".": 0o755, "bin": 0o755, "bin/postgres": 0o755, "data": 0o644} {
		if info, err := os.Stat(filepath.Join(cache, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}
