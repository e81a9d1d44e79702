//go:build external

package realsystems

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync/atomic"
	"testing"

	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/realservers"
)

const (
	parties   = "party.party"
	addresses = "party.address"
	contacts  = "party.contact_mechanism"
	sales     = "sale.sale"
	lines     = "sale.line"
)

// The cases take turns, because SQLite has one writer at a time.
func TestExternalTryton(t *testing.T) {
	t.Parallel()
	erp := realservers.Tryton(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, *realservers.ERP)
	}{
		{"an untouched update is undone", anUntouchedUpdateIsUndone},
		{"two updates in one task are undone", twoUpdatesInOneTaskAreUndone},
		{"updates in two tasks are undone", updatesInTwoTasksAreUndone},
		{"a sale and a party with one id are two records", aSaleAndAPartyWithOneID},
		{"an edit in the same second stands", anEditInTheSameSecondStands},
		{"an edit before the read-back stands", anEditBeforeTheReadBackStands},
		{"an edit just before the undo stands", anEditJustBeforeTheUndoStands},
		{"a lost answer to an undo is looked up", aLostAnswerIsLookedUp},
		{"the guide's task on ten models is undone", theGuidesTaskIsUndone},
		{"a person's work in that task stands", aPersonsWorkInTheGuidesTaskStands},
		{"a model is searched, but not written, as a read", aModelIsSearchedThroughTheProxy},
		{"a party is found, read and changed with tools", aPartyIsFoundReadAndChanged},
		{"an untouched sale is deleted", anUntouchedSaleIsDeleted},
		{"an edited line stands", anEditedLineStands},
		{"a sale edited just before its undo stands", aSaleEditedJustBeforeItsUndoStands},
		{"a deleted party comes back under a new id", aDeletedPartyComesBack},
		{"what did not come back is named", whatDidNotComeBackIsNamed},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, erp) })
	}
}

// tryton is a guard that reaches the ERP through a proxy, where a test can step in. People reach it directly.
type tryton struct {
	guard
	erp  *realservers.ERP
	trap *atomic.Pointer[trap]
}

// trap runs in place of the guard's next call of a method. send passes the call on.
type trap struct {
	method string
	run    func(send func())
}

func serveTryton(t *testing.T, erp *realservers.ERP, edits ...string) tryton {
	t.Helper()
	origin, err := url.Parse(erp.Origin)
	if err != nil {
		t.Fatal(err)
	}
	upstream, next := httputil.NewSingleHostReverseProxy(origin), new(atomic.Pointer[trap])
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		// The answer is held back until the trap has returned.
		answer := httptest.NewRecorder()
		send := func() { upstream.ServeHTTP(answer, r) }
		if set := next.Load(); set != nil && bytes.Contains(body, []byte(`"model.`+set.method+`"`)) && next.CompareAndSwap(set, nil) {
			set.run(send)
		} else {
			send()
		}
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	t.Cleanup(func() {
		proxy.Close()
		if set := next.Load(); set != nil {
			t.Errorf("the guard never called %s", set.method)
		}
	})
	env := erp.Env()
	env["TRYTON_URL"], env["TRYTON_ACCEPT_RISK"] = proxy.URL+"/erp", "People seldom edit a record while an agent does."
	return tryton{serve(t, "tryton", env, edits...), erp, next}
}

func (g tryton) onNext(method string, run func(send func())) { g.trap.Store(&trap{method, run}) }

// party makes a party with one address, as a person would.
func (g tryton) party(name string) int {
	g.t.Helper()
	return g.erp.Create(g.t, parties, fmt.Sprintf(`{"name":%q,"addresses":[["create",[{"street":"1 High Street","city":"Leeds"}]]]}`, name))
}

// stored returns a field as Tryton has it, or nil if the record is gone.
func (g tryton) stored(model string, id int, field string) any {
	g.t.Helper()
	for _, record := range g.erp.Find(g.t, model, "id", id, field) {
		return record[field]
	}
	return nil
}

// editInALaterSecond repeats a person's edit until the record's timestamp has moved.
func (g tryton) editInALaterSecond(model string, id int, values string) {
	first := g.stored(model, id, "_timestamp")
	guardtest.Eventually(g.t, "a new timestamp", func() bool {
		g.erp.Write(g.t, model, id, values)
		return g.stored(model, id, "_timestamp") != first
	})
}

func number(t *testing.T, id string) int {
	t.Helper()
	n, err := strconv.Atoi(id)
	if err != nil {
		t.Fatal(err)
	}
	return n
}
