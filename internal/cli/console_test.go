package cli_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
)

func TestConsoleLinksToAGuardThatRunsTheEmbeddedDatabase(t *testing.T) {
	t.Parallel()
	env := examples(t)
	link := []string{"console", "--sub=owner-1", "--tenant=tenant-demo", "--groups=owners"}
	run(t, env, link...).exits(1, "--url")
	run(t, env, append(link, "--url=guard.example")...).exits(1, "http://")
	run(t, env, append(link, "--url=http://guard.example")...).exits(1, "--data-dir")

	server, url := serve(t, env)
	run(t, env, "console", "--sub=", "--tenant=tenant-demo", "--url="+url).exits(1, "is empty")
	jar, _ := cookiejar.New(nil)
	response, err := (&http.Client{Jar: jar}).PostForm(strings.TrimSpace(run(t, env, append(link, "--url="+url+"/")...).exits(0).stdout), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if page, _ := io.ReadAll(response.Body); response.Request.URL.Path != "/console/" || !strings.Contains(string(page), "owner-1") {
		t.Errorf("the link led to %s: %s", response.Request.URL, page)
	}
	env["GUARD_LISTEN"] = ":8080"
	run(t, env, link...).exits(0, "http://localhost:8080/console/link?token=")
	server.stop().exits(0)
}
