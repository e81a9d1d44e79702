package broker_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/guard/internal/conditional/broker"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/demo/localnats"
	"example.com/guard/internal/testkit/transcript"
	"example.com/guard/internal/wire"
	"example.com/guard/participant/natswire"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never: %s", what)
		}
	}
}

type fixture struct {
	t      *testing.T
	server *localnats.Server
	system *connector.System
	js     jetstream.JetStream
}

var commands, results = natswire.Commands("pay"), natswire.Results("pay")

func start(t *testing.T) *fixture {
	t.Parallel()
	r := &fixture{t: t, server: must(localnats.Start(t.TempDir()))}
	t.Cleanup(r.server.Stop)
	r.system = &connector.System{Name: "pay", NATS: &connector.NATS{URL: r.server.URL()}}
	r.js = must(natswire.Connect(r.server.URL()))
	t.Cleanup(r.js.Conn().Close)
	return r
}

func (r *fixture) replica() *broker.Broker {
	b := broker.New(slog.New(slog.DiscardHandler))
	r.t.Cleanup(b.Close)
	return b
}

func (r *fixture) consume(handle func(context.Context, []byte) error) {
	b := r.replica()
	var running sync.WaitGroup
	running.Go(func() { b.Consume(r.t.Context(), r.system, handle) })
	r.t.Cleanup(running.Wait)
}

func (r *fixture) restart() {
	before := r.js.Conn().Stats().Reconnects
	check(r.t, r.server.Restart())
	eventually(r.t, "reconnected", func() bool { return r.js.Conn().Stats().Reconnects > before && r.js.Conn().IsConnected() })
}

func (r *fixture) stream(s natswire.Stream) jetstream.Stream {
	return must(r.js.Stream(r.t.Context(), s.Name))
}

func (r *fixture) waiting(s natswire.Stream) uint64 { return r.stream(s).CachedInfo().State.Msgs }

func command(tenant wire.Tenant, id wire.WriteID, attempt int) wire.Command {
	return wire.Command{Tenant: tenant, ID: id, Attempt: attempt, Request: wire.Request{
		Method: "POST", Path: "/x?y=1", Header: map[string]string{"If-Match": `"v1"`}, Body: []byte(`{"n": 1.10}`),
	}}
}

func TestEveryAttemptIsStoredUnderTheOperationID(t *testing.T) {
	r := start(t)
	b := r.replica()
	for _, c := range []wire.Command{command("a", "b/c", 1), command("a", "b/c", 2), command("a/b", "c", 1)} {
		check(t, b.Publish(t.Context(), r.system, c))
	}
	for i, id := range []string{"a/b%2Fc", "a/b%2Fc", "a%2Fb/c"} {
		if got := must(r.stream(commands).GetMsg(t.Context(), uint64(i+1))).Header.Get("Nats-Msg-Id"); got != id {
			t.Errorf("message %d has id %s, want %s", i+1, got, id)
		}
	}
	const want = `{"tenant":"a","id":"b/c","attempt":2,"method":"POST","path":"/x?y=1","headers":{"If-Match":"\"v1\""},"body":"{\"n\": 1.10}"}`
	if got := must(r.stream(commands).GetMsg(t.Context(), 2)).Data; string(got) != want {
		t.Fatalf("got %s", got)
	}

	check(t, r.js.DeleteStream(t.Context(), commands.Name))
	check(t, b.Publish(t.Context(), r.system, command("a", "again", 1)))
	if n := r.waiting(commands); n != 1 {
		t.Fatalf("%d commands in the new stream", n)
	}
}

func TestALongDuplicateWindowIsNamed(t *testing.T) {
	r := start(t)
	must(r.js.CreateStream(t.Context(), jetstream.StreamConfig{Name: commands.Name, Subjects: []string{commands.Subject}, Duplicates: time.Hour}))
	b := r.replica()
	check(t, b.Publish(t.Context(), r.system, command("a", "k", 1)))
	if err := b.Publish(t.Context(), r.system, command("a", "k", 2)); err == nil || !strings.Contains(err.Error(), "duplicate window") {
		t.Fatal(err)
	}
}

func TestNotSentMeansNeverStored(t *testing.T) {
	r := start(t)
	b := r.replica()
	publish := func(c wire.Command) error { return b.Publish(t.Context(), r.system, c) }
	notSent := func(err error) {
		t.Helper()
		if !errors.Is(err, wire.ErrNotSent) {
			t.Fatalf("got %v, want ErrNotSent", err)
		}
	}
	stored := uint64(0)
	for round := range 2 { // down from the start, then down after use
		r.server.Stop()
		eventually(t, "the outage is noticed", func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			defer cancel()
			_, err := b.Query(ctx, r.system, "a", wire.Request{Method: "GET", Path: "/"})
			return errors.Is(err, wire.ErrNotSent)
		})
		notSent(publish(command("a", "during", 1)))
		r.restart()
		eventually(t, "a publish works", func() bool { return publish(command("a", "after", round+1)) == nil })
		if stored++; r.waiting(commands) != stored {
			t.Fatalf("%d commands are stored, want %d", r.waiting(commands), stored)
		}
	}
	for _, body := range [][]byte{bytes.Repeat([]byte("x"), 2<<20), {0xff}} {
		c := command("a", "odd", 1)
		c.Request.Body = body
		notSent(publish(c))
	}
	b.Close()
	notSent(publish(command("a", "closed", 1)))
}

func TestAnUnacknowledgedPublishMayHaveBeenStored(t *testing.T) {
	r := start(t)
	b := r.replica()
	check(t, b.Publish(t.Context(), r.system, command("a", "first", 1)))
	check(t, r.js.DeleteStream(t.Context(), commands.Name))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	must(r.js.Conn().Subscribe(commands.Subject, func(*nats.Msg) { cancel() })) // takes it, and never acknowledges
	check(t, r.js.Conn().Flush())
	if err := b.Publish(ctx, r.system, command("a", "k", 1)); err == nil || errors.Is(err, wire.ErrNotSent) {
		t.Fatal(err)
	}
}

func TestQuery(t *testing.T) {
	r := start(t)
	b := r.replica()
	ask := func(path string) (wire.Response, error) {
		return b.Query(t.Context(), r.system, "a", wire.Request{Method: "GET", Path: path})
	}
	if _, err := ask("/x"); !errors.Is(err, wire.ErrNotSent) {
		t.Fatalf("with no service: %v", err)
	}
	must(r.js.Conn().Subscribe("guard.queries.pay", func(m *nats.Msg) {
		if string(m.Data) == `{"tenant":"a","method":"GET","path":"/x"}` {
			_ = m.Respond([]byte(`{"status":200,"headers":{"etag":"\"v1\""},"body":"{}"}`))
		} else {
			_ = m.Respond([]byte(`{}`))
		}
	}))
	check(t, r.js.Conn().Flush())
	if got := must(ask("/x")); got.Status != 200 || got.Header.Get("ETag") != `"v1"` || string(got.Body) != "{}" {
		t.Fatalf("%+v", got)
	}
	if _, err := ask("/odd"); err == nil || errors.Is(err, wire.ErrNotSent) {
		t.Fatalf("with an odd answer: %v", err)
	}
}

func TestConsumeSharesRedeliversAndOutlastsOutages(t *testing.T) {
	r := start(t)
	r.server.Stop()
	var seen sync.Map
	var handled, failed atomic.Int64
	for range 3 {
		r.consume(func(_ context.Context, data []byte) error {
			switch before, _ := seen.LoadOrStore(string(data), new(atomic.Int64)); before.(*atomic.Int64).Add(1) {
			case 1:
				failed.Add(1)
				return errors.New("the database is down")
			case 2:
				handled.Add(1)
			}
			return nil
		})
	}
	for round := range 3 {
		r.restart()
		if round == 2 { // as after a restart that lost its disk
			check(t, r.js.DeleteStream(t.Context(), results.Name))
		}
		for i := range 20 {
			must(results.Publish(t.Context(), r.js, fmt.Append(nil, round, i)))
		}
		want := int64(20 * (round + 1))
		eventually(t, "all are handled and acknowledged", func() bool { return handled.Load() == want && r.waiting(results) == 0 })
		if failed.Load() != want {
			t.Fatalf("%d first deliveries, want %d", failed.Load(), want)
		}
	}
}

func TestConsumeIsConcurrentAndAcknowledgesLast(t *testing.T) {
	r := start(t)
	var inside atomic.Int64
	release := make(chan struct{})
	r.consume(func(ctx context.Context, _ []byte) error {
		inside.Add(1)
		select {
		case <-release:
		case <-ctx.Done():
		}
		return nil
	})
	for range 40 {
		must(results.Publish(t.Context(), r.js, []byte("x")))
	}
	eventually(t, "several are in hand", func() bool { return inside.Load() >= 8 })
	if n := r.waiting(results); n != 40 {
		t.Fatalf("only %d are unacknowledged", n)
	}
	close(release)
	eventually(t, "all are acknowledged", func() bool { return r.waiting(results) == 0 })
}

func TestCredentialsWorkAndNeverShow(t *testing.T) {
	t.Parallel()
	locked := must(server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, Authorization: "right",
	}))
	locked.Start()
	defer locked.WaitForShutdown()
	defer locked.Shutdown()
	eventually(t, "the server is up", func() bool { return locked.ReadyForConnections(time.Second) })
	var log transcript.Buffer
	b := broker.New(slog.New(slog.NewTextHandler(&log, nil)))
	defer b.Close()
	publish := func(n connector.NATS) error {
		return b.Publish(t.Context(), &connector.System{Name: "pay", NATS: &n}, command("a", "k", 1))
	}
	address := locked.Addr().String()
	check(t, publish(connector.NATS{URL: address, Token: "right"}))
	for _, n := range []connector.NATS{
		{URL: address, Token: "hunter2"},
		{URL: "nats://user:hunter2@" + address},
		{URL: "nats://user:hunter2%@" + address},
		{URL: "nats://user:hunter2,x@" + address},
		{URL: address, CredentialsFile: filepath.Join(t.TempDir(), "missing.creds")},
		{},
	} {
		if err := publish(n); !errors.Is(err, wire.ErrNotSent) || strings.Contains(err.Error()+log.String(), "hunter2") {
			t.Errorf("%+v: %v\n%s", n, err, log.String())
		}
	}
}

func TestParseReply(t *testing.T) {
	got := must(broker.ParseReply([]byte(`{"tenant":"a","id":"k","attempt":2,"status":201,"headers":{"ETAG":"v"},"body":"{}","new":1}`)))
	if got.Tenant != "a" || got.ID != "k" || got.Attempt != 2 || got.Response.Status != 201 ||
		got.Response.Header.Get("ETag") != "v" || string(got.Response.Body) != "{}" {
		t.Fatalf("%+v", got)
	}
	for message, cause := range map[string]string{
		``:                                    "JSON",
		`null`:                                "`status`",
		`{"id":"k","attempt":1,"status":200}`: "`tenant`",
		`{"tenant":"a","attempt":1,"status":200}`:                    "`id`",
		`{"tenant":"a","id":"k","status":200}`:                       "`attempt`",
		`{"tenant":"a","id":"\u0000","attempt":1,"status":200}`:      "NUL",
		`{"tenant":"a","id":"k","attempt":1,"status":200,"body":{}}`: "body",
	} {
		if _, err := broker.ParseReply([]byte(message)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %s", message, err, cause)
		}
	}
}
