package connector

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
)

// urlTemplate is a template for a URL or a part of one. Each {{ }} is escaped for its position in the URL.
type urlTemplate []urlPart

type urlPart struct {
	literal string
	expr    *expr.Expr
	urlContext
}

// urlContext is a position in a URL, which decides how a value there is escaped.
type urlContext struct {
	inQuery, inQuotes bool
	// odata is set in the value of a parameter such as $filter.
	odata bool
}

func (position *urlContext) advance(literal string) {
	for i, r := range literal {
		switch {
		case r == '\'':
			position.inQuotes = !position.inQuotes
		case r == '?' && !position.inQuery, r == '&' && position.inQuery:
			*position = urlContext{inQuery: true, odata: strings.HasPrefix(literal[i+1:], "$")}
		}
	}
}

// urlTemplate compiles a template that starts in the given context. escape is applied to its literal text.
func (c *compiler) urlTemplate(at *yamlfile.Node, t *expr.Template, position urlContext, escape func(string) string) urlTemplate {
	var a urlTemplate
	for _, part := range t.Parts {
		if part.Expr == nil {
			position.advance(part.Literal)
			a = append(a, urlPart{literal: escape(part.Literal)})
			continue
		}
		c.check(!position.inQuotes || !part.Expr.Calls("odata", "soql"), at, "odata() and soql() add the quotes themselves; remove the ones around {{ }}")
		a = append(a, urlPart{expr: part.Expr, urlContext: position})
	}
	return a
}

func (a urlTemplate) render(v expr.Values) (string, error) {
	var out requestText
	for _, part := range a {
		value, err := part.value(v)
		if err == nil {
			err = out.add(part.literal, value)
		}
		if err != nil {
			return "", err
		}
	}
	return string(out), nil
}

func (p urlPart) value(v expr.Values) (string, error) {
	if p.expr == nil {
		return "", nil
	}
	s, err := p.expr.Text(v)
	if err != nil {
		return "", err
	}
	return p.escape(s)
}

var errPathValue = errors.New(`a value in the path is empty, "." or "..", so it would name another resource`)

func (p urlPart) escape(s string) (string, error) {
	switch {
	case !p.inQuotes || p.expr.Calls("raw"):
	case !p.inQuery || p.odata:
		s = expr.EscapeOData(s)
	case strings.ContainsAny(s, `'\`):
		return "", errors.New("a value between quotes in the query holds a quote or backslash; the connector should use soql() or odata()")
	}
	if p.inQuery {
		return escapeValue(s), nil
	}
	// Some servers decode %2F before they resolve dots.
	if strings.TrimSpace(s) == "" || hasDotSegment(s) {
		return "", errPathValue
	}
	escaped := strings.ReplaceAll(escapeValue(s), "%27", "'")
	if p.expr.Calls("raw") {
		if slices.Contains(strings.Split(s, "/"), "") {
			return "", errPathValue
		}
		escaped = keyPunctuation.Replace(escaped)
	}
	return escaped, nil
}

// keyPunctuation is what raw() leaves unescaped in a path: slashes, and the punctuation of OData's compound keys.
var keyPunctuation = strings.NewReplacer("%2F", "/", "%2C", ",", "%3D", "=", "%28", "(", "%29", ")")

func hasDotSegment(path string) bool {
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if segment == "." || segment == ".." {
			return true
		}
	}
	return false
}

// escapeValue leaves only unreserved characters. A space is %20, which unlike + means the same everywhere.
func escapeValue(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// escapeLiteral escapes what is not allowed in a URL, and leaves its punctuation and existing escapes.
func escapeLiteral(s string) string {
	var out strings.Builder
	for i := range len(s) {
		b := s[i]
		keep := b > ' ' && b < 0x7f && !strings.ContainsRune("\"#<>\\^`{|}", rune(b))
		if b == '%' {
			_, err := url.PathUnescape(s[i:min(i+3, len(s))])
			keep = err == nil
		}
		if keep {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

// CheckPath refuses an escaped path and query that would not stay under a base URL.
func CheckPath(target string) error {
	path, _, _ := strings.Cut(target, "?")
	plain, err := url.PathUnescape(path)
	if err != nil || !strings.HasPrefix(path, "/") || hasDotSegment(plain) || strings.ContainsAny(target, "# ") {
		return errors.New(`the path must be escaped, begin with / and have no "." or ".." in it`)
	}
	return nil
}

// relative turns a URL from a reply into a path under the base URL, and refuses one that lies elsewhere.
func (s *System) relative(reference string) (string, error) {
	base, baseErr := url.Parse(s.BaseURL + "/")
	given, err := url.Parse(reference)
	if err != nil || baseErr != nil || reference == "" {
		return "", errors.New("the job is not a URL")
	}
	u := base.ResolveReference(given)
	rest, under := strings.CutPrefix(u.EscapedPath(), base.EscapedPath())
	if !under || origin(u) != origin(base) {
		return "", errors.New("the job's URL is not under base_url, so it is not followed")
	}
	if u.RawQuery != "" {
		rest += "?" + escapeLiteral(u.RawQuery)
	}
	return "/" + rest, nil
}

func origin(u *url.URL) string {
	defaultPort := ":80"
	if u.Scheme == "https" {
		defaultPort = ":443"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}
