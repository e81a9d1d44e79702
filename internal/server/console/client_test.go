package console_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// htmlClient uses the console as a browser without scripts does.
type htmlClient struct {
	t      testing.TB
	base   string
	client *http.Client
	header http.Header
}

func newHTMLClient(t testing.TB, base string) *htmlClient {
	return &htmlClient{t: t, base: base + "/console", client: &http.Client{Jar: must(cookiejar.New(nil))}, header: http.Header{}}
}

func (w *fixture) signIn(link string) *htmlClient {
	w.t.Helper()
	r := newHTMLClient(w.t, w.URL)
	r.open(link).submit("#continue").wantText(http.StatusOK, "Handoffs")
	return r
}

func (w *fixture) owner() *htmlClient { return w.signIn(w.ownerLink()) }

// page is an answer, after redirects.
type page struct {
	*htmlClient
	URL    *url.URL
	Status int
	Header http.Header
	Source string
	root   *html.Node
}

func (r *htmlClient) do(method, address string, form url.Values) *page {
	r.t.Helper()
	request := must(http.NewRequest(method, address, strings.NewReader(form.Encode())))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	maps.Copy(request.Header, r.header)
	response, err := r.client.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	p := &page{htmlClient: r, URL: response.Request.URL, Status: response.StatusCode, Header: response.Header, Source: string(must(io.ReadAll(response.Body)))}
	p.root = must(html.Parse(strings.NewReader(p.Source)))
	if _, key, found := strings.Cut(p.Source, "⟦"); found || p.Status == http.StatusInternalServerError {
		r.t.Fatalf("%s %s answered %d, or lacks the text %.40s", method, address, p.Status, key)
	}
	return p
}

func (r *htmlClient) open(address string) *page {
	r.t.Helper()
	return r.do(http.MethodGet, address, nil)
}
func (r *htmlClient) get(path string) *page { r.t.Helper(); return r.open(r.base + path) }

func attr(n *html.Node, name string) (string, bool) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return n.Attr[i].Val, true
}

// matches knows the selectors `tag`, `#id`, `.class` and `attribute=value`.
func matches(n *html.Node, selector string) bool {
	if name, want, ok := strings.Cut(strings.Replace(selector, "#", "id=", 1), "="); ok {
		got, _ := attr(n, name)
		return got == want
	}
	class, _ := attr(n, "class")
	return n.Type == html.ElementNode && (n.Data == selector || selector[0] == '.' && slices.Contains(strings.Fields(class), selector[1:]))
}

// all finds the elements that match each of the selectors in turn, one inside the other.
func (p *page) all(selectors string) []*html.Node {
	found := []*html.Node{p.root}
	for selector := range strings.FieldsSeq(selectors) {
		var inner []*html.Node
		for _, outer := range found {
			for n := range outer.Descendants() {
				if matches(n, selector) {
					inner = append(inner, n)
				}
			}
		}
		found = inner
	}
	return found
}

func (p *page) one(selectors string) *html.Node {
	p.t.Helper()
	found := p.all(selectors)
	if len(found) == 0 {
		p.t.Fatalf("%s has no %s: %s", p.URL, selectors, textOf(p.root))
	}
	return found[0]
}

func rawText(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return text.String()
}

func textOf(n *html.Node) string { return strings.Join(strings.Fields(rawText(n)), " ") }

// texts joins the text of each match with bars.
func (p *page) texts(selectors string) string {
	var texts []string
	for _, n := range p.all(selectors) {
		texts = append(texts, textOf(n))
	}
	return strings.Join(texts, "|")
}

func (p *page) wantText(status int, texts ...string) *page {
	p.t.Helper()
	shown := p.texts("main")
	if p.Status != status {
		p.t.Fatalf("%s: got %d, want %d: %s", p.URL, p.Status, status, shown)
	}
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			p.t.Errorf("%s does not say %q: %s", p.URL, text, shown)
		}
	}
	return p
}

func (p *page) follow(selectors string) *page {
	p.t.Helper()
	href, _ := attr(p.one(selectors), "href")
	return p.open(must(p.URL.Parse(href)).String())
}

// form returns what a browser would send for a button, and where.
func (p *page) form(button string) (method string, action *url.URL, values url.Values) {
	p.t.Helper()
	pressed := p.one(button)
	form := pressed
	if id, ok := attr(pressed, "form"); ok {
		form = p.one("#" + id)
	}
	for form.Data != "form" {
		form = form.Parent
	}
	values = url.Values{}
	for _, n := range append(slices.Collect(form.Descendants()), pressed) {
		name, named := attr(n, "name")
		value, _ := attr(n, "value")
		kind, _ := attr(n, "type")
		_, checked := attr(n, "checked")
		_, selected := attr(n, "selected")
		switch {
		case selected:
			name, _ = attr(n.Parent, "name")
			values.Set(name, value)
		case !named || (kind == "radio" || kind == "checkbox") && !checked:
		case n.Data == "textarea":
			values.Add(name, rawText(n))
		case n == pressed:
			values.Set(name, value)
		case n.Data == "input":
			values.Add(name, value)
		}
	}
	method, _ = attr(form, "method")
	address, _ := attr(form, "action")
	return method, must(p.URL.Parse(address)), values
}

// submit presses a button, after typing pairs of name and value.
func (p *page) submit(button string, typed ...string) *page {
	p.t.Helper()
	method, action, values := p.form(button)
	for pair := range slices.Chunk(typed, 2) {
		values.Del(pair[0])
	}
	for pair := range slices.Chunk(typed, 2) {
		values.Add(pair[0], pair[1])
	}
	if method != "post" {
		action.RawQuery = values.Encode()
		return p.open(action.String())
	}
	return p.do(http.MethodPost, action.String(), values)
}

func (p *page) decide(option string, typed ...string) *page {
	p.t.Helper()
	return p.submit("data-option="+option+" button", typed...)
}

// options joins the ids of the decisions on offer.
func (p *page) options() string {
	var ids []string
	for _, n := range p.all(".option") {
		id, _ := attr(n, "data-option")
		ids = append(ids, id)
	}
	return strings.Join(ids, " ")
}
