package embeddedpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	anyMajor     = 0
	oldestMajor  = 15
	defaultMajor = 17
)

// binaries is a folder that holds postgres and initdb.
type binaries string

func (b binaries) path(program string) string { return filepath.Join(string(b), program) }

// packagedFolders are where package managers put a server without adding it to PATH.
var packagedFolders = []string{
	"/usr/lib/postgresql/*/bin",
	"/usr/pgsql-*/bin",
	"/usr/libexec/postgresql*",
	"/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findBinaries returns an installed server of the major version, and downloads one only if there is none.
func findBinaries(ctx context.Context, a account, major int) (binaries, error) {
	if b, ok := installed(ctx, a, installFolders(), major); ok {
		return b, nil
	}
	b, err := download(ctx, a, major)
	if err == nil {
		return b, nil
	}
	wanted := fmt.Sprintf("PostgreSQL %d or later", oldestMajor)
	if major != anyMajor {
		wanted = fmt.Sprintf("PostgreSQL %d, which made this data,", major)
	}
	return "", fmt.Errorf("%s is not installed and could not be downloaded; install it or set database_url: %w", wanted, err)
}

// installFolders lists PATH, then each package manager's folders, newest first.
func installFolders() []string {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range packagedFolders {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		folders = append(folders, matches...)
	}
	return folders
}

// installed tries each folder as the account, so a copy that the account cannot run is passed over.
func installed(ctx context.Context, a account, folders []string, major int) (binaries, bool) {
	for _, folder := range folders {
		b := binaries(folder)
		if _, err := os.Stat(b.path("initdb")); err != nil || !filepath.IsAbs(folder) {
			continue
		}
		output, err := a.command(ctx, b.path("postgres"), "--version").Output()
		match := versionLine.FindSubmatch(output)
		if err != nil || match == nil {
			continue
		}
		if found, _ := strconv.Atoi(string(match[1])); found == major || major == anyMajor && found >= oldestMajor {
			return b, true
		}
	}
	return "", false
}

// download uses only the library's provider, which checks a pinned digest and keeps a cache. Its
// launcher would fetch a supervisor as well.
func download(ctx context.Context, a account, major int) (binaries, error) {
	if major == anyMajor {
		major = defaultMajor
	}
	version, ok := map[int]embedded.PostgresVersion{15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}[major]
	if !ok {
		return "", fmt.Errorf("no download of version %d is known", major)
	}
	// Root's own cache is closed to the unprivileged account.
	cache := "/var/cache"
	if a.credential == nil {
		var err error
		if cache, err = os.UserCacheDir(); err != nil {
			return "", err
		}
	}
	provider := embedded.DownloadProvider{CacheDir: filepath.Join(cache, "guard-postgres")}
	installation, err := provider.Acquire(ctx, embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	if a.credential != nil {
		err = makeWorldReadable(provider.CacheDir)
	}
	// The lease only holds off pruning, and nothing prunes this cache.
	return binaries(filepath.Join(installation.Dir, "bin")), errors.Join(err, installation.Release())
}

// makeWorldReadable lets the unprivileged account read and run what root downloaded, which the library keeps private.
func makeWorldReadable(cache string) error {
	root, err := os.OpenRoot(cache)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if info.Mode()&0o100 != 0 {
			return root.Chmod(path, 0o755)
		}
		return root.Chmod(path, 0o644)
	})
}
