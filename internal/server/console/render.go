package console

import (
	"bytes"
	"cmp"
	"html/template"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/guard/internal/server/console/words"
	"example.com/guard/internal/service"
)

// pages holds each page's template in each language.
type pages map[words.Tag]map[string]*template.Template

func (c *console) loadPages() (pages, error) {
	names, err := fs.Glob(files, "templates/*.html")
	if err != nil {
		return nil, err
	}
	all := pages{}
	for _, l := range words.Languages {
		shared, err := template.New("").Funcs(c.funcs(l)).ParseFS(files, "templates/parts/*.html")
		if err != nil {
			return nil, err
		}
		all[l.Tag] = map[string]*template.Template{}
		for _, name := range names {
			page, err := shared.Clone()
			if err == nil {
				page, err = page.ParseFS(files, name)
			}
			if err != nil {
				return nil, err
			}
			all[l.Tag][strings.TrimSuffix(path.Base(name), ".html")] = page
		}
	}
	return all, nil
}

// frame is what surrounds every page.
type frame struct {
	Title      words.Phrase
	Name       string
	Here, CSRF string
	Language   *words.Language
	Languages  []*words.Language
	Theme      string
	Themes     []string
	// Person is nil for somebody who is not signed in.
	Person *service.Person
	// Done tells what the request before this one did.
	Done *words.Phrase
}

func (v *visit) frame(name string, title words.Phrase) frame {
	f := frame{Title: title, Name: name, Here: v.here(), Language: v.language, Languages: words.Languages, Theme: themes[0], Themes: themes}
	if theme := v.cookie(themeCookie); slices.Contains(themes, theme) {
		f.Theme = theme
	}
	if v.session != "" {
		f.Person, f.CSRF = &service.Person{Identity: v.caller(), Name: cmp.Or(v.person.Name, string(v.person.Subject))}, csrfToken(v.session)
	}
	if key := "done." + v.query.Get("done"); v.form == nil && v.language.Has(key) {
		n, _ := strconv.Atoi(v.query.Get("n")) // only a number, so that a link cannot put words on the page
		f.Done = new(words.P(key, "n", strconv.Itoa(n)))
	}
	return f
}

// show renders a whole page before it sends any, so that a fault gives an error page and not half of one.
func show[Page any](v *visit, status int, name string, title words.Phrase, page Page) error {
	var body bytes.Buffer
	all, err := v.pages()
	if err != nil {
		return err
	}
	err = all[v.language.Tag][name].ExecuteTemplate(&body, "layout", struct {
		frame
		Page Page
	}{v.frame(name, title), page})
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = body.WriteTo(v.w) // the browser is gone
	return nil
}
