package embeddedpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// claimCluster opens and locks the cluster's directory, first stopping any server that a killed guard
// left behind. Every server process inherits the open directory, so its lock is held exactly as long
// as one of them lives. A process id alone proves nothing: after a reboot it may belong to another process.
func (s *Server) claimCluster(ctx context.Context) (*os.File, error) {
	cluster, err := os.Open(s.path(clusterDir))
	if err != nil {
		return nil, err
	}
	if err := s.stopOrphan(ctx, cluster); err != nil {
		return nil, errors.Join(err, cluster.Close())
	}
	return cluster, nil
}

func (s *Server) stopOrphan(ctx context.Context, cluster *os.File) error {
	postmasterFile := filepath.Join(cluster.Name(), "postmaster.pid")
	for {
		err := syscall.Flock(int(cluster.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			break
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return fmt.Errorf("lock %s: %w", cluster.Name(), err)
		}
		if pid := readPID(postmasterFile); pid > 0 {
			_ = syscall.Kill(pid, syscall.SIGINT) // It may be gone already; the lock tells.
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for the previous server to exit: %w", ctx.Err())
		case <-time.After(5 * pollInterval):
		}
	}
	// PostgreSQL would take a zombie or a reused id for a live server. The file of a server that
	// somebody started by hand stays, and stops ours.
	if pid := readPID(postmasterFile); pid > 0 && pid == readPID(s.path(pidFile)) {
		return os.Remove(postmasterFile)
	}
	return nil
}

// readPID returns the number on a file's first line, or 0.
func readPID(path string) int {
	text, _ := os.ReadFile(path)
	line, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(line)
	return pid
}
