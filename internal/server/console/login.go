package console

import (
	"net/http"
	"net/url"

	"example.com/guard/internal/refusal"
	"example.com/guard/internal/server/console/words"
	"example.com/guard/internal/service"
)

// LinkURL returns the address of a one-time link, for a guard that people reach at publicURL.
func LinkURL(publicURL, secret string) string { return publicURL + root + "/link?token=" + secret }

type loginPage struct {
	SSO     bool
	Next    string
	Trouble *trouble
	// Holder is who a one-time link will sign in.
	Holder *service.Person
}

func (v *visit) toLogin() error {
	query := url.Values{}
	if next := v.here(); next != v.url("/") && next != v.url("/logout") {
		query.Set("next", next)
	}
	if v.r.Method == http.MethodPost {
		query.Set("done", "expired")
	}
	if len(query) == 0 {
		return v.redirect(v.url("/login"))
	}
	return v.redirect(v.url("/login") + "?" + query.Encode())
}

func (v *visit) showLogin() error {
	if v.identify() == nil {
		return v.redirect(v.inside(v.query.Get("next")))
	}
	return v.loginPage(loginPage{Next: v.query.Get("next")})
}

func (v *visit) loginPage(p loginPage) error {
	p.SSO, p.Next = v.sso != nil, v.inside(p.Next)
	return show(v, p.Trouble.status(), "login", words.P("login.title"), p)
}

// showLink only asks, so that a chat program's preview of the link does not use it up.
func (v *visit) showLink() error {
	holder, err := v.service.LinkHolder(v.ctx(), v.query.Get("token"))
	if err != nil {
		return v.deadLink(err)
	}
	return v.loginPage(loginPage{Holder: &holder})
}

func (v *visit) useLink() error {
	holder, err := v.service.UseLink(v.ctx(), v.query.Get("token"))
	if err != nil {
		return v.deadLink(err)
	}
	return v.signIn(holder, "")
}

func (v *visit) deadLink(err error) error {
	switch {
	case !refusal.Is(err, refusal.Unauthenticated):
		return err
	case v.identify() == nil: // they have used it before, and are still in
		return v.redirect(v.url("/"))
	}
	return v.loginPage(loginPage{Trouble: v.trouble(err)})
}

func (v *visit) signIn(p service.Person, next string) error {
	if old := v.cookie(sessionCookie); old != "" {
		if err := v.service.SignOut(v.ctx(), old); err != nil {
			return err
		}
	}
	session, err := v.service.SignIn(v.ctx(), p)
	if err != nil {
		return err
	}
	v.log.InfoContext(v.ctx(), "signed in to the console", "tenant", p.Tenant, "subject", p.Subject)
	v.setCookie(sessionCookie, session, v.cfg.Console.SessionTTL)
	return v.redirect(v.inside(next))
}

func (v *visit) logout() error {
	if err := v.service.SignOut(v.ctx(), v.session); err != nil {
		return err
	}
	v.dropCookie(sessionCookie)
	return v.redirect(v.url("/login") + "?done=signed_out")
}
