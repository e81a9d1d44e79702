package embeddedpg

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// account is who the server runs as. PostgreSQL refuses root, so root uses an unprivileged account;
// for everyone else the credential is nil.
type account struct{ credential *syscall.Credential }

// chooseAccount prefers the owner of an existing cluster.
func chooseAccount(cluster string) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	if info, err := os.Stat(cluster); err == nil {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
			return account{&syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}, nil
		}
	}
	for _, name := range []string{"postgres", "nobody"} {
		u, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(u.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(u.Gid, 10, 32)
		if uidErr == nil && gidErr == nil {
			a := account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
			// A cluster that root copied back from a backup belongs to root.
			if err := a.chown(cluster); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return account{}, err
			}
			return a, nil
		}
	}
	return account{}, errors.New("PostgreSQL does not run as root, and there is no account postgres or nobody; run the guard as another user")
}

// chown makes the account the owner of a directory tree.
func (a account) chown(dir string) error {
	if a.credential == nil {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return root.Lchown(filepath.FromSlash(path), int(a.credential.Uid), int(a.credential.Gid))
	})
}

// pathTo returns the path by which a command finds dir, which must be its first extra file. An unprivileged
// account may not pass through the parents, such as /root; going through the open file needs no
// permission on them and changes none.
func (a account) pathTo(dir *os.File) string {
	if a.credential != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3"
	}
	return dir.Name()
}

// command runs a program as the account, in a session of its own, so that Ctrl-C reaches only the
// guard. The guard's environment holds connector credentials, so almost none of it is passed on.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: a.credential}
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if slices.Contains([]string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"}, name) {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	return cmd
}
