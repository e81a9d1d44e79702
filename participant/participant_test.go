package participant_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/participant"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// ledger is a service whose one write adds a row, then does as the test says.
type ledger struct {
	*participant.Service
	t    *testing.T
	pool *pgxpool.Pool
	url  string
	then atomic.Pointer[participant.Handler]
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newLedger(t *testing.T) *ledger {
	t.Parallel()
	l := &ledger{t: t, pool: must(pgxpool.New(t.Context(), pgtest.URL(t)))}
	t.Cleanup(l.pool.Close)
	for range 2 {
		if err := participant.Migrate(t.Context(), l.pool); err != nil {
			t.Fatal(err)
		}
	}
	must(l.pool.Exec(t.Context(), `CREATE TABLE entries (id serial, tenant text)`))
	l.Service = participant.New(l.pool, participant.Options{System: "ledger", MaxBody: 1000, Log: slog.New(slog.DiscardHandler)})
	add := func(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
		var id int
		if err := tx.QueryRow(ctx, `INSERT INTO entries (tenant) VALUES ($1) RETURNING id`, r.Tenant).Scan(&id); err != nil {
			return participant.Answer{}, err
		}
		if then := l.then.Load(); then != nil {
			if answer, err := (*then)(ctx, tx, r); err != nil || answer.Status != 0 {
				return answer, err
			}
		}
		return participant.Answer{Status: http.StatusCreated, ETag: `"v1"`, Body: map[string]int{"id": id}}, nil
	}
	l.Write("POST /entries", add)
	l.Read("GET /sneaky", add)
	server := httptest.NewServer(l.HTTP(func(r *http.Request) (string, bool) {
		tenant := r.Header.Get("Tenant")
		return tenant, tenant != ""
	}))
	t.Cleanup(server.Close)
	l.url = server.URL
	return l
}

func (l *ledger) after(h participant.Handler) { l.then.Store(&h) }

func (l *ledger) resetHandler() { l.then.Store(nil) }

func (l *ledger) count(query string) (n int) {
	l.t.Helper()
	if err := l.pool.QueryRow(l.t.Context(), `SELECT count(*) FROM `+query).Scan(&n); err != nil {
		l.t.Fatal(err)
	}
	return n
}

func (l *ledger) wantEntries(want int) {
	l.t.Helper()
	if got := l.count("entries"); got != want {
		l.t.Fatalf("%d entries, want %d", got, want)
	}
}

type response struct {
	status int
	header http.Header
	body   string
}

func (r response) want(t *testing.T, status int, text string) response {
	t.Helper()
	if r.status != status || !strings.Contains(r.body, text) {
		t.Fatalf("got %d %s, want %d with %s", r.status, r.body, status, text)
	}
	return r
}

func (l *ledger) call(method, path, body string, headers ...string) response {
	req := must(http.NewRequest(method, l.url+path, strings.NewReader(body)))
	req.Header.Set("Tenant", "a")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return response{body: err.Error()}
	}
	defer res.Body.Close()
	return response{res.StatusCode, res.Header, string(must(io.ReadAll(res.Body)))}
}

func (l *ledger) post(id, body string, headers ...string) response {
	return l.call("POST", "/entries", body, append(headers, "Idempotency-Key", id)...)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never: %s", what)
		}
	}
}

// blockNextWrite stops the next write inside its transaction, until it is sent the error to return.
func (l *ledger) blockNextWrite() (reached chan struct{}, verdict chan error) {
	reached, verdict = make(chan struct{}), make(chan error, 1)
	l.after(func(context.Context, pgx.Tx, *participant.Request) (participant.Answer, error) {
		l.resetHandler()
		close(reached)
		select {
		case err := <-verdict:
			return participant.Answer{}, err
		case <-l.t.Context().Done():
			return participant.Answer{}, context.Canceled
		}
	})
	return reached, verdict
}

func (l *ledger) awaitBlocked() {
	eventually(l.t, "a duplicate waits for the claim", func() bool {
		return l.count("pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'") > 0
	})
}

func TestConcurrentDuplicatesGetTheFirstAnswer(t *testing.T) {
	l := newLedger(t)
	reached, verdict := l.blockNextWrite()
	answers := make([]response, 50)
	var calls sync.WaitGroup
	calls.Go(func() { answers[0] = l.post("k", "{}") })
	<-reached
	calls.Go(func() { answers[1] = l.post("k", "{}") })
	l.awaitBlocked()
	for i := 2; i < len(answers); i++ {
		calls.Go(func() { answers[i] = l.post("k", "{}") })
	}
	verdict <- nil
	calls.Wait()
	for i, a := range answers {
		a.want(t, 201, `{"id":1}`)
		if a.header.Get("ETag") != `"v1"` || (a.header.Get("Idempotent-Replayed") == "true") != (i > 0) {
			t.Fatalf("answer %d has headers %v", i, a.header)
		}
	}
	l.wantEntries(1)
}

func TestAnIDBelongsToOneRequestOfOneTenant(t *testing.T) {
	l := newLedger(t)
	l.post("k", "{}").want(t, 201, `{"id":1}`)
	l.post("k", "{ }").want(t, 422, "id_reused")
	l.post("k", "{}", "If-Match", `"v1"`).want(t, 422, "id_reused")
	l.call("POST", "/entries?x=1", "{}", "Idempotency-Key", "k").want(t, 422, "id_reused")
	l.post("k", "{}", "Traceparent", "other").want(t, 201, `{"id":1}`)
	l.post("k", "{}", "Tenant", "").want(t, 401, "unauthorized")
	l.call("GET", "/requests/k", "", "Tenant", "").want(t, 401, "unauthorized")
	l.call("GET", "/requests/k", "", "Tenant", "b").want(t, 404, "unseen")
	l.post("k", "{}", "Tenant", "b").want(t, 201, `{"id":2}`)
	l.wantEntries(2)
}

func TestLookupFindsAnyID(t *testing.T) {
	l := newLedger(t)
	for i, id := range []string{"plain", "a/b", "/", "a b?#%", `"quoted"`, "x/fence", "émoji-🙂"} {
		path := "/requests/" + url.PathEscape(id)
		l.call("GET", path, "").want(t, 404, "unseen")
		l.post(id, "{}").want(t, 201, "")
		var got struct {
			Status int
			ETag   string
			Body   struct{ ID int }
		}
		body := l.call("GET", path, "").want(t, 200, "").body
		if json.Unmarshal([]byte(body), &got) != nil || got.Status != 201 || got.ETag != `"v1"` || got.Body.ID != i+1 {
			t.Fatalf("%q: %s", id, body)
		}
	}
}

func TestWhatIsRemembered(t *testing.T) {
	l := newLedger(t)
	entries := 0
	for status, remembered := range map[int]bool{400: true, 404: true, 409: true, 412: true, 422: true, 401: false, 403: false, 429: false, 500: false, 503: false} {
		for way, refuse := range map[string]participant.Handler{
			"refusal after a failed statement": func(ctx context.Context, tx pgx.Tx, _ *participant.Request) (participant.Answer, error) {
				_, err := tx.Exec(ctx, `SELECT 1/0`)
				return participant.Answer{}, fmt.Errorf("wrapped: %w", participant.Refuse(status, "no", err.Error()))
			},
			"answer": func(context.Context, pgx.Tx, *participant.Request) (participant.Answer, error) {
				return participant.Answer{Status: status}, nil
			},
		} {
			id := fmt.Sprint(way, status)
			l.after(refuse)
			l.post(id, "{}").want(t, status, "")
			l.wantEntries(entries)
			l.resetHandler()
			lookup := l.call("GET", "/requests/"+url.PathEscape(id), "")
			if remembered {
				lookup.want(t, 200, fmt.Sprintf(`{"status":%d`, status))
				l.post(id, "{}").want(t, status, "")
			} else {
				lookup.want(t, 404, "unseen")
				l.post(id, "{}").want(t, 201, "")
				entries++
			}
			l.wantEntries(entries)
		}
	}
}

func TestAFailureLeavesNothingAndTellsNothing(t *testing.T) {
	l := newLedger(t)
	l.after(func(ctx context.Context, tx pgx.Tx, _ *participant.Request) (participant.Answer, error) {
		return participant.Answer{}, errors.Join(tx.Commit(ctx), errors.New("secret"))
	})
	if got := l.post("k", "{}").want(t, 500, "internal"); strings.Contains(got.body, "secret") {
		t.Fatal(got.body)
	}
	l.resetHandler()
	l.call("GET", "/sneaky", "").want(t, 500, "internal")
	l.post("", "{}").want(t, 400, "invalid_id")
	l.post(strings.Repeat("k", 513), "{}").want(t, 400, "invalid_id")
	l.post("\xff", "{}").want(t, 400, "invalid_id")
	l.call("GET", "/requests/%00", "").want(t, 400, "invalid_id")
	l.post("k", strings.Repeat(" ", 1001)).want(t, 413, "body_too_large")
	l.wantEntries(0)
	l.post("k", "{}").want(t, 201, "")

	l.pool.Close()
	l.post("j", "{}").want(t, 503, "unavailable")
	l.call("GET", "/requests/k", "").want(t, 503, "unavailable")
	l.call("POST", "/requests/k/fence", "").want(t, 503, "unavailable")
}

func TestVersionAndBodyChecks(t *testing.T) {
	l := newLedger(t)
	l.after(func(_ context.Context, _ pgx.Tx, r *participant.Request) (participant.Answer, error) {
		if err := r.Decode(&struct{ N int }{}); err != nil {
			return participant.Answer{}, err
		}
		return participant.Answer{}, r.CheckVersion(`"v0"`)
	})
	l.post("none", "{}").want(t, 428, "version_required")
	for _, tag := range []string{"*", `"v1"`, `W/"v0"`, "v0"} {
		l.post(tag, "{}", "If-Match", tag).want(t, 412, "stale_version")
	}
	for i, body := range []string{"", "{", `{"n":"1"}`, `{"m":1}`, "{}{}", "{}]"} {
		l.post(fmt.Sprint(i), body, "If-Match", `"v0"`).want(t, 422, "invalid_body")
	}
	l.post("right", "{\"n\":1}\r\n", "If-Match", `"v0"`).want(t, 201, "")
	l.wantEntries(1)
}

func TestFence(t *testing.T) {
	l := newLedger(t)
	fence := func(id string) response { return l.call("POST", "/requests/"+id+"/fence", "") }
	fence("late").want(t, 200, `"code":"fenced"`)
	fence("late").want(t, 200, `{"status":422`)
	l.post("late", "{}").want(t, 422, "fenced")
	l.call("GET", "/requests/late", "").want(t, 200, "fenced")
	l.wantEntries(0)
	l.post("late", "{}", "Tenant", "b").want(t, 201, "")

	// A fence that meets its request in flight waits for the outcome.
	for id, c := range map[string]struct {
		verdict error
		fence   string
		resend  int
	}{"lands": {nil, `{"status":201`, 201}, "fails": {errors.New("crash"), "fenced", 422}} {
		reached, verdict := l.blockNextWrite()
		var calls sync.WaitGroup
		var fenced response
		calls.Go(func() { l.post(id, "{}") })
		<-reached
		calls.Go(func() { fenced = fence(id) })
		l.awaitBlocked()
		verdict <- c.verdict
		calls.Wait()
		fenced.want(t, 200, c.fence)
		l.post(id, "{}").want(t, c.resend, "")
	}
	l.wantEntries(2)
}

func TestForgetDropsOnlyOldAnswers(t *testing.T) {
	l := newLedger(t)
	l.post("old", "{}")
	must(l.pool.Exec(t.Context(), `UPDATE guard_inbox SET at = now() - interval '2 hours'`))
	l.post("new", "{}")
	if n := must(l.Forget(t.Context(), time.Hour)); n != 1 {
		t.Fatalf("forgot %d", n)
	}
	l.call("GET", "/requests/old", "").want(t, 404, "")
	l.call("GET", "/requests/new", "").want(t, 200, "")
}

func TestBearer(t *testing.T) {
	for _, c := range []struct {
		token, header string
		ok            bool
	}{{"s", "Bearer s", true}, {"s", "bearer s", true}, {"s", "Bearer t", false}, {"s", "Basic s", false}, {"s", "", false}, {"", "Bearer ", false}} {
		if _, ok := participant.Bearer(c.token, "a")(&http.Request{Header: http.Header{"Authorization": {c.header}}}); ok != c.ok {
			t.Errorf("%+v: got %v", c, ok)
		}
	}
}
