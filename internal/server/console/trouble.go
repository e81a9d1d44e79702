package console

import (
	"net/http"
	"strconv"

	"example.com/guard/internal/server/console/words"
	"example.com/guard/internal/server/problem"
)

// trouble is an error in a person's words.
type trouble struct {
	Status      int
	Code, Field string
	Title, Help words.Phrase
	// Detail is the guard's own sentence, where the words above do not give the cause.
	Detail string
}

// trouble is the console's one mapping of errors: by a refusal's code where there are words for it, else by status.
func (v *visit) trouble(err error) *trouble {
	p := problem.Of(v.ctx(), v.log, err)
	t := &trouble{Status: p.Status, Code: p.Code, Field: p.Field}
	key := "error." + p.Code
	if !v.language.Has(key) {
		key, t.Detail = "error."+strconv.Itoa(p.Status), p.Detail
	}
	if !v.language.Has(key) {
		key = "error.400"
	}
	t.Title, t.Help = words.P(key), words.P(key+".help")
	return t
}

func (t *trouble) status() int {
	if t == nil {
		return http.StatusOK
	}
	return t.Status
}

func (v *visit) fail(err error) {
	t := v.trouble(err)
	if err := show(v, t.Status, "error", t.Title, t); err != nil {
		v.log.ErrorContext(v.ctx(), "the console cannot show an error", "error", err)
		http.Error(v.w, http.StatusText(t.Status), t.Status)
	}
}
