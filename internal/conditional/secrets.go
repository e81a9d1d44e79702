package conditional

import (
	"cmp"
	"encoding/base64"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/jsonvalue"
)

// rememberedTokens is how many fetched secrets are still scrubbed after newer ones have replaced them.
const rememberedTokens = 16

// secrets are the credentials that a system could echo.
type secrets struct {
	mu             sync.Mutex
	fixed, fetched []string
	// undeclared are the values of requests' other variables.
	undeclared []string
	forms      atomic.Pointer[secretForms]
}

// secretForms has every encoding of every secret, longest first. possible adds the undeclared values.
type secretForms struct{ known, possible []string }

func (s *secrets) init(system *connector.System) {
	auth := system.Auth
	s.fixed, s.undeclared = system.Carried()
	s.fixed = append(s.fixed, auth.Bearer)
	for _, value := range auth.Headers {
		s.fixed = append(s.fixed, value, withoutScheme(value))
	}
	sas, _ := url.ParseQuery(auth.SAS)
	for name, value := range auth.Query {
		// A signature's other parts are dates and flags. Scrubbing those would falsify records that hold the same.
		if name == "sig" || !sas.Has(name) {
			s.fixed = append(s.fixed, value)
		}
	}
	if b := auth.Basic; b != nil {
		// With no password, the user name is the key.
		s.fixed = append(s.fixed, cmp.Or(b.Password, b.Username), basic(b.Username, b.Password))
	}
	if o := auth.OAuth2; o != nil {
		s.fixed = append(s.fixed, o.ClientSecret, o.RefreshToken, basic(url.QueryEscape(o.ClientID), url.QueryEscape(o.ClientSecret)))
	}
	if system.MCP != nil {
		s.fixed = append(s.fixed, system.MCP.Secrets...)
	}
	if system.NATS != nil {
		s.fixed = append(s.fixed, system.NATS.Token)
		for address := range strings.SplitSeq(system.NATS.URL, ",") {
			if u, err := url.Parse(strings.TrimSpace(address)); err == nil && u.User != nil {
				password, _ := u.User.Password()
				s.fixed = append(s.fixed, cmp.Or(password, u.User.Username()))
			}
		}
	}
	s.rebuildForms()
}

func withoutScheme(header string) string { return header[strings.LastIndex(header, " ")+1:] }

func basic(user, password string) string {
	return base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
}

func queryEscape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// add remembers a secret, and forgets the one that was added longest ago.
func (s *secrets) add(secret string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.fetched, secret); i >= 0 {
		s.fetched = append(slices.Delete(s.fetched, i, i+1), secret)
		return
	}
	s.fetched = append(s.fetched[max(0, len(s.fetched)-rememberedTokens+1):], secret)
	s.rebuildForms()
}

func (s *secrets) rebuildForms() {
	known := slices.Concat(s.fixed, s.fetched)
	for _, token := range s.fetched {
		known = append(known, withoutScheme(token))
	}
	s.forms.Store(&secretForms{encodings(known), encodings(slices.Concat(known, s.undeclared))})
}

var (
	xmlText  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	xmlNamed = strings.NewReplacer("&#34;", "&quot;", "&#39;", "&apos;")
)

// inJSON returns the ways in which encoders write text in a string: plainly, or with escapes for all but ASCII, for
// markup, or for slashes.
func inJSON(text string) []string {
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	ascii := inner(strconv.QuoteToASCII(text))
	return []string{inner(strconv.Quote(text)), ascii, inner(string(jsonvalue.Must(text))), strings.ReplaceAll(ascii, "/", `\/`)}
}

func encodings(secrets []string) (forms []string) {
	for _, secret := range secrets {
		if secret == "" {
			continue
		}
		markup := html.EscapeString(secret)
		forms = append(forms, secret, "Bearer "+secret, queryEscape(secret), url.QueryEscape(secret), markup, xmlNamed.Replace(markup), xmlText.Replace(secret))
		for _, once := range inJSON(secret) { // and twice, where an answer in JSON quotes a request in JSON
			forms = append(append(forms, once), inJSON(once)...)
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(forms)
}
