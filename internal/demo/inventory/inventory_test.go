package inventory_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/inventory"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/participant"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type fixture struct {
	*inventory.System
	t       *testing.T
	options inventory.Options
	url     string
}

func start(t *testing.T, stock int) *fixture {
	t.Parallel()
	r := &fixture{t: t, options: inventory.Options{DatabaseURL: pgtest.URL(t), Token: "secret", Stock: stock}}
	r.System = must(inventory.New(t.Context(), r.options))
	server := httptest.NewServer(r.System)
	t.Cleanup(server.Close)
	t.Cleanup(r.Close)
	r.url = server.URL + "/teaching"
	return r
}

// call returns "STATUS ETAG BODY", or "lost".
func (r *fixture) call(ctx context.Context, method, path, key, ifMatch, body string) string {
	req := must(http.NewRequestWithContext(ctx, method, r.url+path, strings.NewReader(body)))
	req.Close = true // on a reused connection Go would resend by itself
	req.Header = http.Header{"Authorization": {"Bearer secret"}, "Idempotency-Key": {key}, "If-Match": {ifMatch}}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return "lost"
	}
	defer res.Body.Close()
	return fmt.Sprintf("%d %s %s", res.StatusCode, res.Header.Get("ETag"), must(io.ReadAll(res.Body)))
}

func (r *fixture) want(want, method, path, key, ifMatch, body string) {
	r.t.Helper()
	if got := r.call(r.t.Context(), method, path, key, ifMatch, body); !strings.HasPrefix(got, want) {
		r.t.Fatalf("%s %s %s: got %s, want %s", method, path, body, got, want)
	}
}

func (r *fixture) wantEffects(want int) {
	r.t.Helper()
	if got := must(r.Effects(r.t.Context())); len(got) != want {
		r.t.Fatalf("effects: %+v, want %d", got, want)
	}
}

const (
	reservations = "/reservations"
	res71        = "/reservations/RES-71"
	two          = `{"task":"T-71","qty":2}`
	cancel       = `{"action":"cancel","forwardRequestId":"A"}`
)

func TestTheRunningExample(t *testing.T) {
	r, ctx := start(t, 5), t.Context()
	const created = `{"id":"RES-71","task":"T-71","qty":2,"note":"","state":"reserved"}`
	r.want(`201 "res-v18" `+created, "POST", reservations, "A", "", two)
	r.want(`200 "res-v18" `+created, "GET", res71, "", "", "")
	if edited := must(r.EditQty(ctx, "RES-71", 3)); edited.ETag != `"res-v19"` || edited.Qty != 3 {
		t.Fatalf("%+v", edited)
	}
	r.want(`201 "res-v18" `+created, "POST", reservations, "A", "", two)
	r.want(`200  {"status":201,"etag":"\"res-v18\""`, "GET", "/requests/A", "", "", "")
	r.want("404", "GET", "/requests/B", "", "", "")
	r.want("412", "PATCH", res71, "B", `"res-v18"`, cancel)
	r.want(`200  {"status":412`, "GET", "/requests/B", "", "", "")
	r.want("428", "PATCH", res71, "C", "", cancel)
	r.want("404", "PATCH", "/reservations/RES-9", "D", `"res-v19"`, cancel)
	r.want("422", "POST", reservations, "E", "", `{"task":"T","qty":3}`)
	r.want("422", "PATCH", res71, "F", `"res-v19"`, `{"action":"amend","qty":6}`)
	r.want(`200 "res-v20"`, "PATCH", res71, "G", `"res-v19"`, `{"action":"amend","qty":5}`)
	r.want(`200 "res-v21"`, "PATCH", res71, "", "", `{"action":"edit","note":"call first"}`)
	r.want(`200 "res-v22"`, "PATCH", res71, "H", `"res-v21"`, cancel)
	r.want("409", "PATCH", res71, "I", `"res-v22"`, cancel)
	r.want(`201  {"id":"NOTICE-1"}`, "POST", "/notices", "J", "", `{"text":"sorry"}`)
	_, err := r.EditNote(ctx, "RES-71", "late")
	if refused, ok := errors.AsType[*participant.RefusalError](err); !ok || refused.Status != 409 {
		t.Fatal(err)
	}

	var log []string
	for _, e := range must(r.Effects(ctx, "RES-71")) {
		key, _, _ := strings.Cut(e.RequestID, "-")
		log = append(log, fmt.Sprintf("%s %s %s if=%s %s>%s %d>%d %s", e.Who, e.Kind, key, e.IfMatch, e.Before.ETag, e.After.ETag, e.Before.Qty, e.After.Qty, e.ForwardID))
	}
	if want := []string{
		`client reserve A if= >"res-v18" 0>2 `,
		`person edit unkeyed if= "res-v18">"res-v19" 2>3 `,
		`client amend G if="res-v19" "res-v19">"res-v20" 3>5 `,
		`person edit unkeyed if= "res-v20">"res-v21" 5>5 `,
		`client cancel H if="res-v21" "res-v21">"res-v22" 5>5 A`,
	}; !reflect.DeepEqual(log, want) {
		t.Fatalf("the effect log:\n%s", strings.Join(log, "\n"))
	}
	if notices := must(r.Notices(ctx)); len(notices) != 1 || notices[0].Text != "sorry" {
		t.Fatal(notices)
	}

	again := must(inventory.New(ctx, r.options))
	defer again.Close()
	want := []inventory.Reservation{{ID: "RES-71", Task: "T-71", Qty: 5, Note: "call first", State: inventory.Cancelled, ETag: `"res-v22"`}}
	if got, free := must(again.Reservations(ctx)), must(again.Stock(ctx)); !reflect.DeepEqual(got, want) || free != 5 {
		t.Fatalf("after a restart: %+v, %d free", got, free)
	}
	conn := must(pgx.Connect(ctx, r.options.DatabaseURL))
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `DELETE FROM teaching.effects`); err == nil || !strings.Contains(err.Error(), "append-only") {
		t.Fatal(err)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	r := start(t, 0)
	r.want("201", "POST", reservations, "", "", two)
	for _, body := range []string{"", "null", `{"task":"T"}`, `{"task":"T","qty":1.5}`, `{"task":"\u0000","qty":1}`, `{"task":"T","qty":1e30}`} {
		r.want("422", "POST", reservations, "", "", body)
	}
	for _, body := range []string{`{}`, `{"action":"reserve"}`, `{"action":"amend"}`, `{"action":"amend","qty":0}`, `{"action":"cancel","qty":1}`, `{"action":"edit"}`} {
		r.want("422", "PATCH", res71, "", `"res-v18"`, body)
	}
	r.want("422", "POST", "/notices", "", "", `{}`)
	r.want("404", "GET", "/reservations/%00", "", "", "")
	res, err := http.Get(r.url + res71)
	if err != nil {
		t.Fatal(err)
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusUnauthorized {
		t.Fatal(res.Status)
	}
	r.wantEffects(1)
}

func TestRacesHaveOneWinnerAndNeverOversell(t *testing.T) {
	r := start(t, 10)
	r.want("201", "POST", reservations, "", "", two)
	race := func(method, path, ifMatch, body string) int {
		var wins atomic.Int64
		var calls sync.WaitGroup
		for range 20 {
			calls.Go(func() {
				if strings.HasPrefix(r.call(t.Context(), method, path, "", ifMatch, body), "20") {
					wins.Add(1)
				}
			})
		}
		calls.Wait()
		return int(wins.Load())
	}
	if wins := race("PATCH", res71, `"res-v18"`, `{"action":"amend","qty":2}`); wins != 1 {
		t.Fatalf("%d writes won on one version", wins)
	}
	if wins := race("POST", reservations, "", two); wins != 4 {
		t.Fatalf("%d reservations of 2 fitted in 8 units", wins)
	}
}

func TestGates(t *testing.T) {
	r := start(t, 0)

	blocked := r.HoldBefore(faults.Match{Key: "A"})
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { <-blocked.Reached(); hangUp() }()
	if got := r.call(ctx, "POST", reservations, "A", "", two); got != "lost" {
		t.Fatal(got)
	}
	r.wantEffects(0)
	blocked.Release()
	<-blocked.Done()
	r.wantEffects(1)

	blocked = r.HoldAfter(faults.Match{Method: "POST"})
	answer := make(chan string)
	go func() { answer <- r.call(t.Context(), "POST", reservations, "B", "", two) }()
	<-blocked.Reached()
	r.wantEffects(2)
	blocked.Release()
	if got := <-answer; !strings.HasPrefix(got, "201") {
		t.Fatal(got)
	}

	r.DropBefore(faults.Match{Key: "C"})
	r.DropReply(faults.Match{Key: "C"})
	r.want("lost", "POST", reservations, "C", "", two)
	r.wantEffects(2)
	r.want("lost", "POST", reservations, "C", "", two)
	r.wantEffects(3)
	r.want("201", "POST", reservations, "C", "", two)
	r.wantEffects(3)
	var seen []string
	for _, request := range r.Requests(faults.Match{Key: "C"}) {
		seen = append(seen, fmt.Sprint(request.Fault, " ", request.Status))
	}
	if want := []string{"drop_before 0", "drop_reply 201", " 201"}; !reflect.DeepEqual(seen, want) {
		t.Fatalf("%q", seen)
	}

	gate := r.Answer(faults.Match{Path: res71, Skip: 1, Times: 2}, faults.Response{Status: 429, Header: map[string]string{"ETag": "x"}, Body: "slow"})
	for _, want := range []string{"200", "429 x slow", "429 x slow", "200"} {
		r.want(want, "GET", res71, "", "", "")
	}
	if gate.Hits() != 2 || r.Count(faults.Match{Method: "GET"}) != 4 {
		t.Fatal(gate.Hits(), r.Requests(faults.Match{}))
	}

	down := r.LookupsDown()
	r.want("503", "GET", "/requests/A", "", "", "")
	r.want("503", "GET", "/requests/B", "", "", "")
	down.Release()
	r.want("200", "GET", "/requests/A", "", "", "")
}
