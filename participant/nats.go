package participant

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"example.com/guard/participant/natswire"
)

// maxQueries is how many queries one replica answers at once.
const maxQueries = 32

// ServeNATS answers the system's commands and queries until ctx ends, then waits for those in progress. It outlasts
// broker outages if js's connection does; see natswire.Connect. Messages pass through the middleware as HTTP
// requests. The tenant is the one that a message names, so the broker's permissions decide who may call.
func (s *Service) ServeNATS(ctx context.Context, js jetstream.JetStream, middleware ...func(http.Handler) http.Handler) error {
	system := s.options.System
	if err := natswire.CheckSystem(system); err != nil {
		return err
	}
	n := &natsServer{Service: s, js: js, handler: s.mux}
	for _, wrap := range slices.Backward(middleware) {
		n.handler = wrap(n.handler)
	}
	queries, err := js.Conn().QueueSubscribeSync(natswire.QuerySubject(system), natswire.ServiceConsumer)
	if err != nil {
		return fmt.Errorf("subscribe to queries: %w", err)
	}
	defer func() { _ = queries.Unsubscribe() }() // fails only on a closed connection

	var running sync.WaitGroup
	running.Go(func() { n.sweep(ctx) })
	for range maxQueries {
		running.Go(func() { n.answerQueries(ctx, queries) })
	}
	natswire.Consume(ctx, js, natswire.Commands(system), s.options.Log, n.command)
	running.Wait()
	return nil
}

type natsServer struct {
	*Service
	js      jetstream.JetStream
	handler http.Handler
}

// delivery travels with a request that came over NATS.
type delivery struct {
	command natswire.Request
	query   bool
	// result is set once the command's result is committed to the outbox.
	result atomic.Pointer[outgoing]
}

type deliveryKey struct{}

func deliveryOf(ctx context.Context) *delivery {
	d, _ := ctx.Value(deliveryKey{}).(*delivery)
	return d
}

// CommandOf returns the NATS command that a handler or middleware is serving, if it is serving one.
func CommandOf(ctx context.Context) (natswire.Request, bool) {
	if d := deliveryOf(ctx); d != nil && !d.query {
		return d.command, true
	}
	return natswire.Request{}, false
}

func (n *natsServer) command(ctx context.Context, msg jetstream.Msg) {
	received := time.Now()
	command, err := natswire.ParseCommand(msg.Data())
	if err != nil {
		n.options.Log.ErrorContext(ctx, "dropped an unreadable command", "error", err)
		_ = msg.Term() // if this is lost, the command comes again and is dropped again
		return
	}
	ctx = context.WithoutCancel(ctx)
	d := &delivery{command: command}
	answer, answered := n.serve(ctx, d)
	if result := d.result.Load(); result != nil {
		_ = msg.Ack() // if this is lost, the inbox answers the redelivery
		n.flush(ctx, *result)
		return
	}
	// The inbox holds nothing, so the answer says "this attempt did nothing". That is sure only if no other
	// delivery of it ran or ever will. Otherwise publish nothing, and the guard looks the id up.
	ctx, cancel := context.WithTimeout(ctx, natswire.AckWait)
	defer cancel()
	if msg.DoubleAck(ctx) != nil || !answered || !onlyDelivery(msg, received) {
		return
	}
	if err := n.publish(ctx, resultOf(command, answer)); err != nil {
		n.options.Log.WarnContext(ctx, "a result was not published; the guard will look it up", "error", err)
	}
}

func onlyDelivery(msg jetstream.Msg, received time.Time) bool {
	meta, err := msg.Metadata()
	return err == nil && meta.NumDelivered == 1 && time.Since(received) < natswire.AckWait/2
}

func (n *natsServer) answerQueries(ctx context.Context, queries *nats.Subscription) {
	for ctx.Err() == nil && queries.IsValid() {
		msg, err := queries.NextMsgWithContext(ctx)
		if err == nil {
			err = n.query(ctx, msg)
		}
		if err != nil && ctx.Err() == nil {
			n.options.Log.WarnContext(ctx, "a query was not answered; its sender will ask again", "error", err)
			select { // the error may persist, as a missing permission does
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	}
}

func (n *natsServer) query(ctx context.Context, msg *nats.Msg) error {
	query, err := natswire.ParseQuery(msg.Data)
	if err != nil {
		return msg.Respond(resultOf(query, refusal(http.StatusBadRequest, "invalid_message", err.Error()).reply()))
	}
	answer, answered := n.serve(ctx, &delivery{command: query, query: true})
	if !answered {
		return nil
	}
	return msg.Respond(resultOf(query, answer))
}

// serve runs a message through the routes. As in net/http, a panic with http.ErrAbortHandler gives no answer.
func (n *natsServer) serve(ctx context.Context, d *delivery) (answer reply, answered bool) {
	defer func() {
		cause := recover()
		if err, _ := cause.(error); cause != nil && !errors.Is(err, http.ErrAbortHandler) {
			n.options.Log.ErrorContext(ctx, "a handler panicked", "cause", cause, "stack", string(debug.Stack()))
			answer, answered = internalError(), true
		}
	}()
	m := d.command
	ctx = context.WithValue(context.WithValue(ctx, tenantKey{}, m.Tenant), deliveryKey{}, d)
	r, err := http.NewRequestWithContext(ctx, m.Method, m.Path, strings.NewReader(m.Body))
	if err != nil || !strings.HasPrefix(m.Path, "/") {
		return refusal(http.StatusBadRequest, "invalid_message", "The method or the path is not valid HTTP.").reply(), true
	}
	for name, value := range m.Headers {
		r.Header.Set(name, value)
	}
	if key := cmp.Or(r.Header.Get("Idempotency-Key"), m.ID); key != "" {
		r.Header.Set("Idempotency-Key", key)
	}
	recorded := httptest.NewRecorder()
	n.handler.ServeHTTP(recorded, r)
	return reply{status: recorded.Code, headers: natswire.Headers(recorded.Header()), body: recorded.Body.Bytes()}, true
}

func resultOf(command natswire.Request, answer reply) []byte {
	data, _ := json.Marshal(natswire.Result{ // strings and numbers always encode
		Tenant: command.Tenant, ID: command.ID, Attempt: command.Attempt,
		Status: answer.status, Headers: answer.headers, Body: string(answer.body),
	})
	return data
}
