package embeddedpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Attach returns the URL of a database in the cluster under dir, for a tool that runs beside a guard. If a guard
// holds the cluster, that guard's server is used; otherwise one runs until release. It creates nothing.
func Attach(ctx context.Context, dir, database string) (url string, release func(), err error) {
	if _, err := os.Stat(filepath.Join(dir, clusterDir)); err != nil {
		return "", nil, fmt.Errorf("there is no database in %s; name the guard's --data-dir, or set database_url: %w", dir, err)
	}
	s, err := Start(ctx, dir)
	if err == nil {
		return s.databaseURL(database), func() { _ = s.Stop() }, nil // it wrote nothing that could be lost
	}
	if !errors.Is(err, ErrInUse) {
		return "", nil, err
	}
	s = &Server{dir: dir}
	if err := s.readAddress(); err != nil {
		return "", nil, fmt.Errorf("a guard holds %s, and its database is not up; try again once it serves: %w", dir, err)
	}
	return s.databaseURL(database), func() {}, nil
}

// readAddress learns the port and password of a server that another process runs.
func (s *Server) readAddress() error {
	password, err := os.ReadFile(s.path(passwordFile))
	if err != nil {
		return err
	}
	s.password = strings.TrimSpace(string(password))
	postmaster, err := os.ReadFile(filepath.Join(s.path(clusterDir), "postmaster.pid"))
	if err != nil {
		return err
	}
	const portLine = 3
	lines := strings.Split(string(postmaster), "\n")
	if len(lines) <= portLine {
		return errors.New("postmaster.pid names no port")
	}
	s.port, err = strconv.Atoi(lines[portLine])
	return err
}
