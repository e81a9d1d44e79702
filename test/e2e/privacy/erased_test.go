package privacy

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/testkit/transcript"
	"example.com/guard/model"
)

// erase takes the command line or the API by chance.
func (c *customer) erase(officer *guardtest.Caller) {
	c.t.Helper()
	r, what := model.ErasureRequest{System: "bank", Object: c.id, Reason: "Request 4711."}, []string{"--object", c.id}
	if c.id == "" {
		action := guardtest.Get[model.ActionList](c.Agent, "/v1/actions?task="+c.task).Items[0].ID
		r.Actions, what = []string{action}, []string{"--action", action}
	}
	if c.rand.IntN(2) == 0 {
		c.guard(append([]string{"erase", "--system", r.System, "--reason", r.Reason, "--yes"}, what...)...)
	} else {
		guardtest.Read[model.Erasure](officer.Do(http.MethodPost, "/v1/erasures", r), http.StatusOK)
	}
}

// Each run erases the stories that the other leaves. What it leaves shows that the search finds values, and that erasure takes
// no more than it was asked to.
func TestNoErasedValueIsAnywhere(t *testing.T) {
	t.Parallel()
	for half, name := range []string{"one role and no data key", "a serving role and a data key"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var w *world
			if half == 0 {
				w = prepare(t, "")
			} else {
				w = prepareOn(t, guardtest.Permitted(t, time.Hour).Serving.URL, "retention: 1h\ndata_key: "+firstKey)
			}
			w.receiverDown.Store(true)
			customers := tell(w, 7, &transcript.Buffer{})
			w.Admin.PutGrant("privacy", "group:privacy", model.ReachAny, "erase", "bank")
			before := w.stored()

			var erased, all []string
			var left []*customer
			for i, c := range customers {
				if all = append(all, c.personal...); i%2 != half {
					left = append(left, c)
					continue
				}
				c.erase(w.As("officer-1", "privacy"))
				erased = append(append(erased, c.personal...), c.redacted...)
			}

			expectNone(t, map[string]string{"dump with the queue": w.dump()}, erased)
			w.awaitNotices()
			places := w.stored()
			for place, text := range places {
				was, is, found := decode(before[place]), decode(text), 0
				for _, c := range left {
					for _, value := range c.personal {
						if !strings.Contains(was, plain(value)) {
							continue
						}
						if found++; !strings.Contains(is, plain(value)) {
							t.Errorf("the %s has lost %q of %s, which was not erased", place, value, c.task)
						}
					}
				}
				if found == 0 {
					t.Errorf("the %s shows no planted value, so a search of it proves nothing", place)
				}
			}
			places["webhook"] = w.hooks.String()
			expectEach(t, places, "[erased]")
			expectNone(t, places, erased)
			// Nothing can be erased from a log, so none may get there.
			expectNone(t, map[string]string{"log": w.log.String()}, all)
			w.verify()
		})
	}
}

// An outage is told to every write that waits for the system, whichever record or tenant that is about.
func TestAnOutageQuotesNoRecord(t *testing.T) {
	t.Parallel()
	w := prepare(t, "", "timeout: 5s", "timeout: 5s\ncircuit_breaker: { failures: 1 }", "first_delay: 20ms, max_delay: 50ms", "first_delay: 1m, max_delay: 1m")
	w.start()
	w.bank.answer("first", http.StatusTooManyRequests)
	w.Agent.Post("/v1/actions", "first", request("first", "open", payeeInput("4821")), guardtest.Async...)
	guardtest.Eventually(t, "the bank has named the payee", func() bool { return strings.Contains(string(jsonvalue.Must(w.Agent.Action("first").Attempts)), "Acme") })

	w.Agent.Post("/v1/actions", "second", request("second", "open", map[string]string{"name": "Other"}), guardtest.Async...)

	places := map[string]string{"other write": w.Agent.Action("second").Reason, "outage": pgtest.Rows(t, w.Config.DatabaseURL)["outages"], "log": w.log.String()}
	expectEach(t, places, "bank answered 429.")
	expectNone(t, places, []string{"Acme"})
}

func TestTheConsoleSaysThatARecordWasErased(t *testing.T) {
	t.Parallel()
	w := prepare(t, "")
	w.start()
	id := w.Agent.Act("a", request("T", "open", payeeInput("4821"))).Evidence.Object
	w.guard("erase", "--system", "bank", "--object", id, "--reason", "Request 4711.", "--yes")
	w.Agent.Undo("u", "a")

	if pages := w.pages(); !strings.Contains(pages, "can no longer show, compare or undo") || strings.Contains(pages, "could not read") || strings.Contains(pages, "Check again") {
		t.Error(pages)
	}
}
