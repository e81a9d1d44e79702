package connector

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
)

// pattern is a path that the proxy recognises. Each {name} stands for a part of one segment.
type pattern struct {
	// literals surround the names, so there is one more of them.
	literals, names []string
	// quoted is set for a name between quotes, which is an OData string.
	quoted []bool
	regexp *regexp.Regexp
}

var placeholder = regexp.MustCompile(`\{([A-Za-z_]\w*)\}`)

func (c *compiler) pattern(at *yamlfile.Node, source string) pattern {
	p := pattern{literals: placeholder.Split(source, -1)}
	for _, match := range placeholder.FindAllStringSubmatch(source, -1) {
		c.check(!slices.Contains(p.names, match[1]), at, "{%s} is there twice; give each its own name", match[1])
		p.names = append(p.names, match[1])
	}
	_, err := PlainPath(source)
	c.check(err == nil && !strings.ContainsAny(strings.Join(p.literals, ""), "{}?#"), at,
		`expected a path under base_url such as /orders/{id}, with single braces and no query, "." or ".."`)
	var position urlContext
	expression := "^"
	for i, literal := range p.literals {
		plain, _ := url.PathUnescape(literal) // PlainPath has checked it
		position.advance(plain)
		if expression += regexp.QuoteMeta(strings.ToValidUTF8(plain, "")); i == len(p.names) {
			break
		}
		c.check(literal != "", at, "two names side by side cannot be told apart; keep one")
		if p.quoted = append(p.quoted, position.inQuotes); position.inQuotes {
			expression += `((?:[^/']|'')*)`
		} else {
			expression += `([^/]+)`
		}
	}
	p.regexp = regexp.MustCompile(expression + "$")
	return p
}

// match returns the values of the names in a plain path.
func (p pattern) match(path string) (map[string]string, bool) {
	found := p.regexp.FindStringSubmatch(path)
	if found == nil {
		return nil, false
	}
	values := make(map[string]string, len(p.names))
	for i, name := range p.names {
		if values[name] = found[i+1]; p.quoted[i] {
			values[name] = strings.ReplaceAll(found[i+1], "''", "'")
		}
	}
	return values, true
}

// render writes the path anew, so that the system reads it as the guard did.
func (p pattern) render(values map[string]string) string {
	path := escapeLiteral(p.literals[0])
	for i, name := range p.names {
		value := values[name]
		if p.quoted[i] {
			value = expr.EscapeOData(value)
		}
		path += strings.ReplaceAll(escapeValue(value), "%27", "'") + escapeLiteral(p.literals[i+1])
	}
	return path
}

// PlainPath unescapes a caller's path. It refuses one that a system could take for another: some servers
// unescape twice, treat \ as /, or drop what follows a ; before they resolve dots.
func PlainPath(escaped string) (string, error) {
	plain, err := url.PathUnescape(escaped)
	if err != nil || !strings.HasPrefix(escaped, "/") || !utf8.ValidString(plain) || strings.ContainsFunc(plain, unicode.IsControl) {
		return "", errors.New("it is not escaped UTF-8 text that begins with /")
	}
	again := separators.Replace(plain)
	if strings.Count(again, "/") != strings.Count(escaped, "/") {
		return "", errors.New("it holds a backslash or an encoded slash")
	}
	for segment := range strings.SplitSeq(again, "/") {
		if name, _, _ := strings.Cut(segment, ";"); strings.TrimSpace(name) == "." || strings.TrimSpace(name) == ".." {
			return "", errors.New(`it holds "." or ".."`)
		}
	}
	return plain, nil
}

var separators = strings.NewReplacer(`\`, "/", "%2F", "/", "%2f", "/", "%5C", "/", "%5c", "/", "%2E", ".", "%2e", ".")
