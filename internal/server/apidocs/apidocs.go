// Package apidocs renders openapi.yaml as the /docs page. The page needs no script and nothing from another host, so it
// works offline and under a strict content security policy. Mount [Handler] on a route.
package apidocs

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"regexp"
	"strings"
	"sync"

	"example.com/guard/internal/platform/jsonvalue"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	style string
)

// Handler serves the page of an OpenAPI description. It renders on first use, so that startup does not pay for it.
func Handler(source []byte, fail func(http.ResponseWriter, *http.Request, error)) http.Handler {
	rendered := sync.OnceValues(func() ([]byte, error) { return render(source) })
	hash := sha256.Sum256([]byte(style))
	policy := fmt.Sprintf("default-src 'none'; style-src 'sha256-%s'; frame-ancestors 'none'", base64.StdEncoding.EncodeToString(hash[:]))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := rendered()
		if err != nil {
			fail(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", policy)
		_, _ = w.Write(body)
	})
}

func render(source []byte) ([]byte, error) {
	content, err := read(source)
	if err != nil {
		return nil, err
	}
	t, err := template.New("page").Funcs(template.FuncMap{
		"prose": prose, "json": indented, "lower": strings.ToLower, "fields": fields, "limits": limits,
		"style": func() template.CSS { return template.CSS(style) }, //nolint:gosec // It is the embedded file.
	}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = t.Execute(&out, content)
	return out.Bytes(), err
}

var codeSpan = regexp.MustCompile("`([^`]+)`")

// prose renders the little Markdown that descriptions use: paragraphs and code spans.
func prose(text string) template.HTML {
	marked := codeSpan.ReplaceAllString(template.HTMLEscapeString(strings.TrimSpace(text)), "<code>$1</code>")
	return template.HTML(strings.ReplaceAll(marked, "\n\n", "<br><br>")) //nolint:gosec // It was escaped above.
}

func indented(example json.RawMessage) (string, error) {
	text, err := json.MarshalIndent(jsonvalue.Canonical(example), "", "  ")
	return string(text), err
}
