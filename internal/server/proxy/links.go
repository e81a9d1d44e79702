package proxy

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
)

// links points a system's URLs at the proxy. An SDK that followed one to the system would take the guard's
// token there, and its request would not be recorded.
type links struct {
	system *connector.System
	// proxy stands in for the system's base URL. path is the request's, under either.
	proxy, path string
}

func isCredential(system *connector.System, parameter string) bool {
	_, ok := system.Auth.Query[parameter]
	return ok
}

var webURL = regexp.MustCompile(`(?is)^(https?://[^/?#]+)(.*)$`)

// normalizeOrigin gives every spelling of an origin the same text.
func normalizeOrigin(origin string) string {
	if origin = strings.ToLower(origin); strings.HasPrefix(origin, "https:") {
		return strings.TrimSuffix(origin, ":443")
	}
	return strings.TrimSuffix(origin, ":80")
}

// rewrite turns a URL under the system's base URL into the proxy's, without the system's credentials.
func (l links) rewrite(link string) (string, bool) {
	base, given := webURL.FindStringSubmatch(l.system.BaseURL), webURL.FindStringSubmatch(link)
	if base == nil || given == nil || normalizeOrigin(base[1]) != normalizeOrigin(given[1]) {
		return link, false
	}
	rest, under := strings.CutPrefix(given[2], base[2])
	if !under || rest != "" && !strings.ContainsAny(rest[:1], "/?#") {
		return link, false
	}
	path, query, _ := strings.Cut(rest, "?")
	params := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		escaped, _, _ := strings.Cut(strings.TrimPrefix(pair, "amp;"), "=")
		name, _ := url.QueryUnescape(escaped)
		return pair == "" || isCredential(l.system, name)
	})
	if len(params) > 0 {
		path += "?" + strings.TrimPrefix(strings.Join(params, "&"), "amp;") // XML writes & as &amp;
	}
	return l.proxy + path, true
}

// resolve is rewrite for a reference that may be relative.
func (l links) resolve(reference string) (string, bool) {
	base, err := url.Parse(l.system.BaseURL + l.path)
	if err == nil {
		base, err = base.Parse(reference)
	}
	if err != nil {
		return "", false
	}
	return l.rewrite(base.String())
}

var linkEntry = regexp.MustCompile(`<([^>]*)>((?:"[^"]*"|[^,"])*)`)

// header rewrites a header's links. One that clients follow is dropped if it leads elsewhere.
func (l links) header(name, value string) (_ string, keep bool) {
	switch {
	case strings.HasSuffix(name, "Location"):
		return l.resolve(value)
	case name == "Link":
		var entries []string
		for _, entry := range linkEntry.FindAllStringSubmatch(value, -1) {
			if link, ok := l.resolve(entry[1]); ok {
				entries = append(entries, "<"+link+">"+entry[2])
			}
		}
		return strings.Join(entries, ", "), len(entries) > 0
	}
	value, _ = l.rewrite(value)
	return value, true
}

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	urlInText  = regexp.MustCompile(`(?i)https?://[^\s"<>]+`)
)

// body rewrites the JSON strings that are links, or the links in text. Every other byte stays.
func (l links) body(body []byte) []byte {
	if !bytes.Contains(body, []byte("http")) || !utf8.Valid(body) {
		return body
	}
	if _, isJSON := connector.JSONBody(body); !isJSON {
		return urlInText.ReplaceAllFunc(body, func(link []byte) []byte {
			rewritten, _ := l.rewrite(string(link))
			return []byte(rewritten)
		})
	}
	return jsonString.ReplaceAllFunc(body, func(quoted []byte) []byte {
		var text string
		if bytes.HasPrefix(quoted, []byte(`"http`)) && json.Unmarshal(quoted, &text) == nil {
			if link, ok := l.rewrite(text); ok {
				return jsonvalue.Must(link)
			}
		}
		return quoted
	})
}
