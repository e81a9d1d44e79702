package pgtest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
)

// What embeddedpg keeps in a data directory.
const (
	clusterDir   = "postgres"
	passwordFile = "postgres.password"
)

// baseBackup copies the running cluster in from, as a standby with further settings. It does the work of
// pg_basebackup, which a downloaded PostgreSQL may lack.
func baseBackup(ctx context.Context, url, from, to, slot, settings string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `select pg_create_physical_replication_slot($1, immediately_reserve => true)`, slot); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, `select pg_backup_start('pgtest', fast => true)`); err != nil {
		return err
	}
	if err := copyCluster(from, to); err != nil {
		return err
	}
	var label string
	if err := conn.QueryRow(ctx, `select labelfile from pg_backup_stop(wait_for_archive => false)`).Scan(&label); err != nil {
		return err
	}
	for name, text := range map[string]string{"backup_label": label, "standby.signal": "", "postgresql.auto.conf": settings} {
		if err := appendTo(filepath.Join(to, name), strings.NewReader(text)); err != nil {
			return err
		}
	}
	return copyOwner(from, to)
}

func copyCluster(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && belongsToPrimary(path):
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(filepath.Join(to, path), 0o700)
		case !belongsToPrimary(path):
			err = copyFile(filepath.Join(from, path), filepath.Join(to, path))
		}
		if errors.Is(err, fs.ErrNotExist) { // The server removed it meanwhile, and the log says so.
			return nil
		}
		return err
	})
}

// belongsToPrimary reports whether a backup leaves the path out. The log itself is streamed.
func belongsToPrimary(path string) bool {
	switch folder, name := filepath.Split(path); folder {
	case "":
		return name == "postmaster.pid" || name == "postmaster.opts"
	case "pg_wal/":
		return name != "archive_status" && name != "summaries" && filepath.Ext(name) != ".history"
	case "pg_replslot/", "pg_dynshmem/", "pg_stat_tmp/":
		return true
	default:
		return name == "pg_internal.init"
	}
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return appendTo(to, source)
}

func appendTo(path string, content io.Reader) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600) // O_APPEND would rule out the kernel's own copy.
	if err != nil {
		return err
	}
	if _, err = f.Seek(0, io.SeekEnd); err == nil {
		_, err = io.Copy(f, content)
	}
	return errors.Join(err, f.Close())
}

// copyOwner gives the tree at to the owner of from. Under root, that is the account that the server runs as.
func copyOwner(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	if !ok || os.Geteuid() != 0 {
		return nil
	}
	return chownTree(to, int(owner.Uid), int(owner.Gid))
}

func chownTree(dir string, uid, gid int) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(filepath.Join(dir, path), uid, gid)
	})
}
