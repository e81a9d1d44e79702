package realservers

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// nobody is the id of Debian's user and group without privileges.
const nobody = 65534

const giteaConfig = `[server]
HTTP_ADDR = 127.0.0.1
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`

// Tracker is a running Gitea with one repository, which has no issues yet.
type Tracker struct {
	// URL is the repository in the API.
	URL   string
	token string
}

// Gitea starts the issue tracker.
func Gitea(t testing.TB) *Tracker {
	t.Helper()
	gitea := giteaCommand(t)
	run := func(args ...string) string {
		output, err := gitea(args...).CombinedOutput()
		if err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, output)
		}
		return strings.TrimSpace(string(output))
	}
	// The server creates the tables, so it comes before the user.
	origin := start(t, func(_, port string) *exec.Cmd { return gitea("web", "--port", port) })
	run("admin", "user", "create", "--username", "guard", "--email", "guard@example.com", "--random-password", "--must-change-password=false")
	said := strings.Fields(run("admin", "user", "generate-access-token", "--username", "guard", "--scopes", "all", "--raw"))
	tracker := &Tracker{URL: origin + "/api/v1/repos/guard/tickets", token: said[len(said)-1]}
	Do(t, http.MethodPost, origin+"/api/v1/user/repos", `{"name":"tickets"}`, tracker.headers()...).Must(t)
	return tracker
}

// giteaCommand returns a maker of commands that share a new folder. Gitea refuses to run as root, so root runs it as
// nobody. That account may not reach the checkout or a test's own folders, so the program is copied to this one.
func giteaCommand(t testing.TB) func(args ...string) *exec.Cmd {
	t.Helper()
	installed := cached(t, "gitea.sh", "gitea/bin/gitea")
	home, err := os.MkdirTemp("", "guard-gitea-") //nolint:usetesting // only its creator may enter a t.TempDir
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	program, config := filepath.Join(home, "gitea"), filepath.Join(home, "app.ini")
	copyFile(t, installed, program, 0o700)
	if err := os.WriteFile(config, []byte(giteaConfig), 0o600); err != nil {
		t.Fatal(err)
	}
	var account *syscall.Credential
	if os.Geteuid() == 0 {
		account = &syscall.Credential{Uid: nobody, Gid: nobody}
		for _, path := range []string{home, program, config} {
			if err := os.Chown(path, nobody, nobody); err != nil {
				t.Fatal(err)
			}
		}
	}
	return func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"--work-path", home, "--config", config}, args...)...)
		cmd.Dir, cmd.Env = home, []string{"HOME=" + home, "PATH=/usr/local/bin:/usr/bin:/bin"}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: account}
		return cmd
	}
}

// Env holds the variables of the gitea template.
func (g *Tracker) Env() map[string]string {
	return map[string]string{"GITEA_URL": g.URL, "GITEA_TOKEN": g.token}
}

// Do makes a JSON request for a path under the repository.
func (g *Tracker) Do(t testing.TB, method, path, body string) Answer {
	t.Helper()
	return Do(t, method, g.URL+path, body, g.headers()...)
}

func (g *Tracker) headers() []string {
	return []string{"Authorization", "token " + g.token, "Content-Type", "application/json"}
}
