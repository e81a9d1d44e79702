package pgtest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"example.com/guard/internal/platform/embeddedpg"
)

const (
	scratchPrefix = "guard-pgtest-"
	ownerFile     = "owner.lock"
)

// startScratch starts a server in a temporary directory. remove ends the server and deletes its data.
func startScratch(start func(context.Context, string) (*embeddedpg.Server, error)) (server *embeddedpg.Server, remove func() error, err error) {
	sweep()
	dir, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, nil, err
	}
	owner := flock.New(filepath.Join(dir, ownerFile))
	release := func() error { return errors.Join(os.RemoveAll(dir), owner.Unlock()) }
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if err = owner.Lock(); err == nil {
		server, err = start(ctx, dir)
	}
	if err != nil {
		return nil, nil, errors.Join(err, release())
	}
	// Crash skips a checkpoint of data that is about to be deleted.
	return server, func() error { return errors.Join(server.Crash(), server.Stop(), release()) }, nil
}

// sweep deletes the directories of test binaries that were killed. Their servers have ended already.
func sweep() {
	owners, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPrefix+"*", ownerFile))
	for _, path := range owners {
		// A new directory's owner may be about to take its lock.
		if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) < time.Minute {
			continue
		}
		owner := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if abandoned, _ := owner.TryLock(); abandoned {
			_ = os.RemoveAll(filepath.Dir(path)) // A failure only wastes disk space.
			_ = owner.Unlock()
		}
	}
}
