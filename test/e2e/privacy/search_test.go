package privacy

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/model"
)

// dump returns every row of every table, those of the job queue too.
func (w *world) dump() string {
	return strings.Join(slices.Collect(maps.Values(pgtest.Rows(w.t, w.Config.DatabaseURL))), "\n")
}

func (w *world) mcp(caller *guardtest.Caller, tool string, arguments map[string]any) string {
	w.t.Helper()
	call := map[string]any{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": map[string]any{"name": tool, "arguments": arguments}}
	answer := caller.Do(http.MethodPost, "/mcp", string(jsonvalue.Must(call)), "Accept", "application/json, text/event-stream")
	if answer.Status != http.StatusOK || !strings.Contains(string(answer.Body), `"result"`) {
		w.t.Fatalf("%s: %d %s", tool, answer.Status, answer.Body)
	}
	return string(answer.Body)
}

// shown returns what the API and the MCP tools tell an owner of every task.
func (w *world) shown() (api, mcp string) {
	w.t.Helper()
	get := func(path string) { api += string(w.Owner.Do(http.MethodGet, path, nil).Body) + "\n" }
	for _, list := range []string{"actions", "intents", "tasks", "handoffs", "changes"} {
		get("/v1/" + list + "?limit=200")
	}
	for _, task := range guardtest.Get[model.TaskList](w.Owner, "/v1/tasks?limit=200").Items {
		get("/v1/tasks/" + task.ID)
		get("/v1/tasks/" + task.ID + "/compensation/preview")
		get("/v1/events?limit=200&task=" + task.ID)
		mcp += w.mcp(w.Owner, "get_task", map[string]any{"task": task.ID}) + w.mcp(w.Owner, "preview_undo", map[string]any{"task": task.ID})
	}
	for _, h := range guardtest.Get[model.HandoffList](w.Owner, "/v1/handoffs?limit=200").Items {
		get("/v1/handoffs/" + h.ID)
	}
	get("/v1/events?limit=200")
	get("/v1/batches/batch")
	get("/metrics")
	return api, mcp
}

var link = regexp.MustCompile(`href="(/console/[^"#?]*)`)

// pages signs an owner in to the console, and returns every page that its links lead to.
func (w *world) pages() string { return w.pagesIn("en") }

func (w *world) pagesIn(language string) string {
	w.t.Helper()
	jar, _ := cookiejar.New(nil) // it never fails
	fetch := func(method, address string) string {
		req, err := http.NewRequestWithContext(w.t.Context(), method, address, nil)
		must(w.t, err)
		req.Header.Set("Sec-Fetch-Site", "same-origin")
		req.Header.Set("Accept-Language", language)
		resp, err := (&http.Client{Jar: jar}).Do(req)
		must(w.t, err)
		defer func() { _ = resp.Body.Close() }()
		body, err := io.ReadAll(resp.Body)
		if must(w.t, err); resp.StatusCode >= http.StatusInternalServerError {
			w.t.Errorf("%s: %s", address, resp.Status)
		}
		return string(body)
	}
	all := []string{fetch(http.MethodPost, strings.TrimSpace(w.guard("console", "--sub", "owner-1", "--groups", "owners,finance", "--url", w.URL)))}
	seen := map[string]bool{}
	for i := 0; i < len(all); i++ {
		for _, m := range link.FindAllStringSubmatch(all[i], -1) {
			if !seen[m[1]] && !strings.Contains(m[1], "/assets/") {
				seen[m[1]], all = true, append(all, fetch(http.MethodGet, w.URL+m[1]))
			}
		}
	}
	return strings.Join(all, "\n")
}

// stored returns each place where the guard holds or shows what it has recorded.
func (w *world) stored() map[string]string {
	api, mcp := w.shown()
	return map[string]string{"dump": w.dump(), "export": w.guard("export"), "API": api, "MCP": mcp, "console": w.pages()}
}

var (
	encoded = regexp.MustCompile(`[A-Za-z0-9+/_-]{12,}`)
	escaped = regexp.MustCompile(`\\+u[0-9a-fA-F]{4}|%[0-9a-fA-F]{2}`)
	filler  = strings.NewReplacer(" ", "", "+", "", `\`, "")
)

// decode returns a text with what it encodes, in one spelling: JSON, URL and HTML escapes, base64 and hexadecimal, nested.
func decode(text string) string {
	var all []string
	for range 3 {
		text = escaped.ReplaceAllStringFunc(html.UnescapeString(text), func(escape string) string {
			n, _ := strconv.ParseUint(strings.TrimLeft(escape, `\u%`), 16, 16) // the pattern has matched
			return string(rune(n))
		})
		all = append(all, text)
		var inner strings.Builder
		for _, run := range encoded.FindAllString(text, -1) {
			raw, _ := hex.DecodeString(strings.TrimPrefix(run, "x")) // each gives what it could decode
			inner.Write(append(raw, '\n'))
			raw, _ = base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(run))
			inner.Write(append(raw, '\n'))
		}
		text = strings.ToValidUTF8(inner.String(), "?")
	}
	return plain(strings.Join(all, "\n"))
}

func plain(text string) string { return filler.Replace(strings.ToLower(text)) }

// expectNone fails for each place that has one of the values.
func expectNone(t *testing.T, places map[string]string, values []string) {
	t.Helper()
	for place, text := range places {
		text = decode(text)
		for _, value := range values {
			if at := strings.Index(text, plain(value)); at >= 0 {
				t.Errorf("the %s has %q: …%s…", place, value, text[max(at-160, 0):min(at+80, len(text))])
				break
			}
		}
	}
}

// expectEach shows that the search would have found a value in each place.
func expectEach(t *testing.T, places map[string]string, value string) {
	t.Helper()
	for place, text := range places {
		if !strings.Contains(decode(text), plain(value)) {
			t.Errorf("the %s lacks %q, so a search of it proves nothing", place, value)
		}
	}
}

func TestTheSearchSeesThroughEncodings(t *testing.T) {
	const value = "DE89 <3704>&0044"
	body := base64.StdEncoding.EncodeToString(jsonvalue.Must(map[string]string{"iban": value}))
	expectEach(t, map[string]string{
		"JSON": string(jsonvalue.Must(string(jsonvalue.Must(value)))), "URL": url.QueryEscape(value), "HTML": html.EscapeString(value),
		"request": body, "bytea": fmt.Sprintf(`\\x%x`, `"`+body+`"`), "lower case": strings.ToLower(value),
	}, value)
}
