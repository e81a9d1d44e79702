package participant_test

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/guard/internal/demo/localnats"
	"example.com/guard/participant"
	"example.com/guard/participant/natswire"
)

// bus plays the guard's side, and writes the documented JSON by hand.
type bus struct {
	*ledger
	server  *localnats.Server
	js      jetstream.JetStream
	results chan natswire.Result
}

func newBus(t *testing.T) *bus {
	b := &bus{ledger: newLedger(t), server: must(localnats.Start(t.TempDir())), results: make(chan natswire.Result, 100)}
	t.Cleanup(b.server.Stop)
	b.js = must(natswire.Connect(b.server.URL()))
	t.Cleanup(b.js.Conn().Close)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		natswire.Consume(t.Context(), b.js, natswire.Results("ledger"), slog.New(slog.DiscardHandler), func(_ context.Context, msg jetstream.Msg) {
			b.results <- must(natswire.ParseResult(msg.Data()))
			_ = msg.Ack()
		})
	})
	return b
}

func (b *bus) serve() (stop func()) {
	ctx, cancel := context.WithCancel(b.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := b.ServeNATS(ctx, b.js); err != nil {
			b.t.Error(err)
		}
	})
	b.t.Cleanup(running.Wait)
	return func() { cancel(); running.Wait() }
}

func (b *bus) send(message string) {
	must(natswire.Commands("ledger").Publish(b.t.Context(), b.js, []byte(message)))
}

func command(id, attempt string) string {
	return `{"tenant":"a","id":"` + id + `","attempt":` + attempt + `,"method":"POST","path":"/entries","body":"{}"}`
}

// expect waits for an attempt's result, past any repeats of earlier ones.
func (b *bus) expect(id string, attempt, status int, text string) natswire.Result {
	b.t.Helper()
	for limit := time.After(time.Minute); ; {
		select {
		case r := <-b.results:
			if r.ID != id || r.Attempt != attempt {
				continue
			}
			if r.Tenant != "a" || r.Status != status || !strings.Contains(r.Body, text) {
				b.t.Fatalf("got %+v, want %d with %s", r, status, text)
			}
			return r
		case <-limit:
			b.t.Fatalf("no result for %s, attempt %d", id, attempt)
		}
	}
}

func (b *bus) ask(message string) response {
	var r natswire.Result
	eventually(b.t, "a query is answered", func() bool {
		msg, err := b.js.Conn().Request("guard.queries.ledger", []byte(message), 10*time.Second)
		return err == nil && json.Unmarshal(msg.Data, &r) == nil
	})
	return response{status: r.Status, body: r.Body}
}

func (b *bus) drained() bool {
	stream, err := b.js.Stream(b.t.Context(), natswire.Commands("ledger").Name)
	return err == nil && stream.CachedInfo().State.Msgs == 0 && b.count("guard_outbox") == 0
}

func TestCommandsAndQueries(t *testing.T) {
	b := newBus(t)
	b.send("not json")
	b.send(command("k", "1")) // waits in the stream for the service
	b.serve()
	if r := b.expect("k", 1, 201, `{"id":1}`); r.Headers["etag"] != `"v1"` {
		t.Fatalf("headers %v", r.Headers)
	}
	b.send(command("k", "2"))
	b.expect("k", 2, 201, `{"id":1}`)
	b.post("k", "{}").want(t, 201, `{"id":1}`) // one inbox serves both transports

	b.ask(`{"tenant":"a","method":"GET","path":"/requests/k"}`).want(t, 200, `{"status":201`)
	b.ask(`{"tenant":"b","method":"GET","path":"/requests/k"}`).want(t, 404, "unseen")
	b.ask(`{"method":"GET","path":"/requests/k"}`).want(t, 400, "tenant")
	b.ask(`{"tenant":"a","method":"GET","path":"%"}`).want(t, 400, "invalid_message")
	b.ask(command("q", "1")).want(t, 405, "not_a_query")
	b.ask(`{"tenant":"a","method":"POST","path":"/requests/late/fence"}`).want(t, 200, "fenced")
	b.send(command("late", "1"))
	b.expect("late", 1, 422, "fenced")

	b.send(`{"tenant":"a","id":"op","attempt":1,"method":"POST","path":"/entries","headers":{"idempotency-key":"uuid"}}`)
	b.expect("op", 1, 201, `{"id":2}`)
	b.ask(`{"tenant":"a","method":"GET","path":"/requests/uuid"}`).want(t, 200, `{"id":2}`)
	eventually(t, "the stream and the outbox are empty", b.drained)
	b.wantEntries(2)
}

func TestAPanicIsA500ThatIsNotRemembered(t *testing.T) {
	b := newBus(t)
	b.serve()
	b.after(func(context.Context, pgx.Tx, *participant.Request) (participant.Answer, error) { panic("bug") })
	eventually(t, "a 500 comes", func() bool { // a delivery that stalls is answered with silence
		b.send(command("k", "1"))
		select {
		case r := <-b.results:
			return r.Status == 500
		case <-time.After(natswire.AckWait):
			return false
		}
	})
	b.wantEntries(0)
	b.resetHandler()
	b.send(command("k", "2"))
	b.expect("k", 2, 201, "")
}

// An earlier delivery may have committed, so "nothing was done" could be false.
func TestARedeliveryNeverSaysThatNothingWasDone(t *testing.T) {
	b := newBus(t)
	b.send(command("k", "1"))
	consumer := must(b.js.CreateConsumer(t.Context(), natswire.Commands("ledger").Name,
		jetstream.ConsumerConfig{Durable: natswire.ServiceConsumer, AckPolicy: jetstream.AckExplicitPolicy}))
	if err := must(consumer.Next()).Nak(); err != nil {
		t.Fatal(err)
	}
	b.after(func(context.Context, pgx.Tx, *participant.Request) (participant.Answer, error) {
		return participant.Answer{Status: 503}, nil
	})
	stop := b.serve()
	eventually(t, "the command is taken", b.drained)
	stop()
	results := natswire.Results("ledger")
	if err := results.Ensure(t.Context(), b.js); err != nil {
		t.Fatal(err)
	}
	if published := must(b.js.Stream(t.Context(), results.Name)).CachedInfo().State.LastSeq; published != 0 {
		t.Fatalf("%d results were published", published)
	}
}

func TestTheOutboxOutlastsTheBrokerAndTheService(t *testing.T) {
	b := newBus(t)
	stop := b.serve()
	reached, verdict := b.blockNextWrite()
	b.send(command("k", "1"))
	<-reached
	// Without the command no redelivery can answer, only the outbox.
	if err := b.js.DeleteStream(t.Context(), natswire.Commands("ledger").Name); err != nil {
		t.Fatal(err)
	}
	b.server.Stop()
	verdict <- nil
	stop()
	if n := b.count("guard_outbox"); n != 1 {
		t.Fatalf("%d results in the outbox", n)
	}
	b.serve()
	if err := b.server.Restart(); err != nil {
		t.Fatal(err)
	}
	b.expect("k", 1, 201, `{"id":1}`)
	eventually(t, "the outbox is empty", b.drained)
	b.ask(`{"tenant":"a","method":"GET","path":"/requests/k"}`).want(t, 200, "")
	b.wantEntries(1)
}
