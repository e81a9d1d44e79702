package embeddedpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const stagingPrefix = "postgres.init-"

// prepareCluster finds the account, binaries and password, and creates the cluster if there is none.
func (s *Server) prepareCluster(ctx context.Context) error {
	major, err := clusterMajor(s.path(clusterDir))
	if err != nil {
		return err
	}
	if s.account, err = chooseAccount(s.path(clusterDir)); err != nil {
		return err
	}
	if s.binaries, err = findBinaries(ctx, s.account, major); err != nil {
		return err
	}
	if major == anyMajor {
		return s.createCluster(ctx)
	}
	password, err := os.ReadFile(s.path(passwordFile))
	s.password = strings.TrimSpace(string(password))
	return err
}

// clusterMajor returns the major version that made the cluster, or anyMajor if there is no cluster.
func clusterMajor(cluster string) (int, error) {
	text, err := os.ReadFile(filepath.Join(cluster, "PG_VERSION"))
	if errors.Is(err, os.ErrNotExist) {
		if entries, _ := os.ReadDir(cluster); len(entries) > 0 {
			return 0, fmt.Errorf("%s is not a PostgreSQL cluster; move it away or choose another --data-dir", cluster)
		}
		return anyMajor, nil
	}
	if err != nil {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || major < oldestMajor {
		return 0, fmt.Errorf("%s was not made by PostgreSQL %d or later", cluster, oldestMajor)
	}
	return major, nil
}

// createCluster builds the cluster in a temporary directory and renames it, so an interrupt leaves no partial cluster.
func (s *Server) createCluster(ctx context.Context) error {
	entries, err := os.ReadDir(s.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), stagingPrefix) {
			_ = os.RemoveAll(s.path(entry.Name())) // A failure only wastes disk space.
		}
	}
	staging, err := os.MkdirTemp(s.dir, stagingPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)

	s.password = rand.Text()
	if err := s.initdb(ctx, staging); err != nil {
		return err
	}
	if err := writeDurably(s.path(passwordFile), s.password+"\n"); err != nil {
		return err
	}
	// Unlike os.Rename, this replaces an empty directory.
	if err := syscall.Rename(filepath.Join(staging, clusterDir), s.path(clusterDir)); err != nil {
		return fmt.Errorf("move the new cluster into place: %w", err)
	}
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (s *Server) initdb(ctx context.Context, staging string) error {
	if err := errors.Join(
		os.WriteFile(filepath.Join(staging, passwordFile), []byte(s.password), 0o600),
		os.Mkdir(filepath.Join(staging, clusterDir), 0o700),
		s.account.chown(staging),
	); err != nil {
		return err
	}
	dir, err := os.Open(staging)
	if err != nil {
		return err
	}
	defer dir.Close()
	args := []string{
		"--pgdata", filepath.Join(s.account.pathTo(dir), clusterDir),
		"--pwfile", filepath.Join(s.account.pathTo(dir), passwordFile),
		"--username", superuser, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-instructions",
	}
	if s.disposable {
		args = append(args, "--no-sync")
	} else {
		args = append(args, "--data-checksums")
	}
	cmd := s.account.command(ctx, s.binaries.path("initdb"), args...)
	cmd.ExtraFiles = []*os.File{dir}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if output, err := cmd.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("initdb: %w:\n%s", err, output)
	}
	return nil
}

func writeDurably(path, text string) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Sync(), f.Close())
}
