package connector

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

var (
	headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	// Credentials would be stored with the request, and the transport owns the rest.
	credentialHeaders = []string{"Authorization", "Proxy-Authorization", "Cookie"}
	transportHeaders  = []string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Accept-Encoding", "Upgrade", "Expect"}
)

// validHeaderValue refuses what would end the header, and outer spaces, which would be lost on the way.
func validHeaderValue(value string) bool {
	return strings.Trim(value, " \t") == value && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
}

// headerKey checks a header's name and returns its canonical spelling.
func (c *compiler) headerKey(at *yamlfile.Node, name string, secret bool) string {
	key := http.CanonicalHeaderKey(name)
	c.check(headerName.MatchString(name), at, "this is not a header's name; use letters, digits and -")
	c.check(!slices.Contains(transportHeaders, key), at, "the guard sets this header itself; remove it")
	c.check(secret || !slices.Contains(credentialHeaders, key), at, "a credential here would be stored and shown; move it under auth")
	return key
}

func (c *compiler) fixedHeaders(at *yamlfile.Node, given map[string]string, secret bool) map[string]string {
	headers := make(map[string]string, len(given))
	for name, value := range given {
		value = strings.TrimSpace(value)
		c.need(value != "", at, name, "give the header's value")
		c.check(validHeaderValue(value), at.At(name), "the value holds a line break or control character; remove it")
		c.check(secret || !strings.Contains(value, "{{"), at.At(name), "these headers are fixed; put a template in a request's own headers")
		headers[c.headerKey(at.At(name), name, secret)] = value
	}
	return headers
}
