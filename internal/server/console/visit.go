package console

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/console/words"
	"example.com/guard/internal/service"
)

// visit is one request.
type visit struct {
	*console
	w           http.ResponseWriter
	r           *http.Request
	query, form url.Values
	language    *words.Language
	// session is empty until the person is known.
	session string
	person  service.Person
}

func (v *visit) ctx() context.Context    { return v.r.Context() }
func (v *visit) caller() access.Identity { return v.person.Identity }

func (c *console) serve(handle func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{console: c, w: w, r: r, query: r.URL.Query()}
		v.language = words.Choose(words.Tag(v.cookie(languageCookie)), r.Header.Get("Accept-Language"))
		if err := handle(v); err != nil {
			v.fail(err)
		}
	}
}

// publicFormBytes is all that somebody who has not signed in can make a replica hold. It fits a page's address.
const publicFormBytes = 16 << 10

// public serves a page that needs no session.
func (c *console) public(handle func(*visit) error) http.HandlerFunc {
	return c.serve(func(v *visit) error {
		if err := v.readForm(publicFormBytes); err != nil {
			return err
		}
		return handle(v)
	})
}

// private serves a page to somebody who is signed in, and sends others to sign in first.
func (c *console) private(handle func(*visit) error) http.HandlerFunc {
	return c.serve(func(v *visit) error {
		err := v.identify()
		if err == nil {
			err = v.readForm(c.cfg.Limits.BodyBytes)
		}
		switch {
		case refusal.Is(err, refusal.Unauthenticated):
			return v.toLogin()
		case err != nil:
			return err
		case v.r.Method == http.MethodPost && !same(csrfToken(v.session), v.form.Get("csrf")):
			return forged()
		}
		return handle(v)
	})
}

func (v *visit) identify() (err error) {
	session := v.cookie(sessionCookie)
	if session == "" {
		return refusal.New(refusal.Unauthenticated, "no_session", "Nobody is signed in.")
	}
	if v.person, err = v.service.SignedIn(v.ctx(), session); err == nil {
		v.session = session
	}
	return err
}

// id returns the path's id. The router leaves it escaped only if the path needed that.
func (v *visit) id() string {
	id := chi.URLParam(v.r, "id")
	if v.r.URL.RawPath != "" {
		id, _ = url.PathUnescape(id) // the server has parsed it before
	}
	return id
}

func (v *visit) path() string { return v.base + strings.TrimPrefix(v.r.URL.EscapedPath(), root) }

// here returns this page's address with pairs of parameter and value changed. An empty value removes its parameter.
func (v *visit) here(changes ...string) string {
	query := v.r.URL.Query()
	for change := range slices.Chunk(changes, 2) {
		query.Set(change[0], change[1])
	}
	for name := range query {
		if query.Get(name) == "" || name == "done" || name == "n" {
			query.Del(name)
		}
	}
	return strings.TrimSuffix(v.path()+"?"+query.Encode(), "?")
}

// inside returns the address if it is one of the console's, else the queue's.
func (c *console) inside(address string) string {
	page, _, _ := strings.Cut(address, "?")
	if _, err := url.Parse(address); err != nil || !strings.HasPrefix(path.Clean(page)+"/", c.base+"/") || !strings.HasPrefix(page, c.base) || strings.Contains(page, `\`) {
		return c.url("/")
	}
	return address
}

func (v *visit) redirect(address string) error {
	http.Redirect(v.w, v.r, address, http.StatusSeeOther)
	return nil
}

// themes are what a person can pick. The first follows the device.
var themes = []string{"auto", "light", "dark"}

func (v *visit) setPreferences() error {
	const year = 365 * 24 * time.Hour
	if tag := v.form.Get("language"); tag != "" {
		v.setCookie(languageCookie, string(words.Choose(words.Tag(tag), "").Tag), year)
	}
	if theme := v.form.Get("theme"); slices.Contains(themes, theme) {
		v.setCookie(themeCookie, theme, year)
	}
	return v.redirect(v.inside(v.form.Get("next")))
}
