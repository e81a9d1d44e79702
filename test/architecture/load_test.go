package architecture

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const internal = "example.com/guard/internal/"

// load parses the packages without their tests. overlay adds files that do not exist, by absolute path.
func load(t *testing.T, mode packages.LoadMode, overlay map[string][]byte, patterns ...string) []*packages.Package {
	t.Helper()
	watchSources(t)
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: mode, Overlay: overlay}, patterns...)
	if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("%d packages match %q, or they do not compile: %v", len(loaded), patterns, err)
	}
	return loaded
}

// watchSources makes go test's cache depend on the source, which otherwise only a child process would read.
func watchSources(t *testing.T) {
	t.Helper()
	err := filepath.WalkDir("../../internal", func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			_, err = os.Stat(path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// folder returns the folder under internal that holds a package, or "".
func folder(path string) string {
	rest, ok := strings.CutPrefix(path, internal)
	if !ok {
		return ""
	}
	name, _, _ := strings.Cut(rest, "/")
	return name
}
