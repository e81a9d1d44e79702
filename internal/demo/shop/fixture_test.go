package shop_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"example.com/guard/internal/cli"
	"example.com/guard/internal/conditional/broker"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/demo/localnats"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/pgtest"
	"example.com/guard/internal/wire"
)

func TestMain(m *testing.M) {
	if args := os.Args[1:]; shop.IsChild(args) {
		os.Exit(cli.Run(context.Background(), args, &cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: os.LookupEnv}))
	}
	pgtest.Main(m)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// fixture replaces the guard: it sends what the shop's own connectors render, and reads answers by them.
type fixture struct {
	t          *testing.T
	options    shop.Options
	nats       *localnats.Server
	services   map[shop.Name]*shop.Service
	dir        string
	connectors *connector.Set
	broker     *broker.Broker
	awaited    sync.Map // of attempt, to chan wire.Response
}

type attempt struct {
	id     wire.WriteID
	number int
}

func open(t *testing.T, names ...shop.Name) *fixture {
	t.Parallel()
	quiet := slog.New(slog.DiscardHandler)
	r := &fixture{t: t, nats: must(localnats.Start(t.TempDir())), services: map[shop.Name]*shop.Service{}, dir: t.TempDir(), broker: broker.New(quiet)}
	t.Cleanup(r.nats.Stop)
	t.Cleanup(r.broker.Close)
	r.options = shop.Options{DatabaseURL: pgtest.URL(t), NATSURL: r.nats.URL(), Token: "secret", Funds: 1000, Items: map[string]int64{"widget": 20}, Log: quiet}
	for _, name := range append(names, shop.Delivery) {
		r.services[name] = must(shop.Start(t.Context(), name, r.options))
		t.Cleanup(r.services[name].Stop)
	}
	if err := os.CopyFS(r.dir, shop.Files); err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, name := range shop.Connectors {
		paths = append(paths, filepath.Join(r.dir, name))
	}
	r.connectors = must(connector.Load(paths, r.env))

	var consumers sync.WaitGroup
	t.Cleanup(consumers.Wait)
	for _, system := range r.connectors.Systems() {
		if system.NATS != nil {
			consumers.Go(func() { r.broker.Consume(t.Context(), system, r.receive) })
		}
	}
	return r
}

func (r *fixture) env(name string) (string, bool) {
	value, ok := shop.Env(r.nats.URL(), r.services[shop.Delivery].URL(), r.options.Token)[name]
	return value, ok
}

func (r *fixture) receive(_ context.Context, data []byte) error {
	reply := must(broker.ParseReply(data))
	if waiter, ok := r.awaited.LoadAndDelete(attempt{reply.ID, reply.Attempt}); ok {
		waiter.(chan wire.Response) <- reply.Response
	}
	return nil
}

func (r *fixture) overHTTP(ctx context.Context, system *connector.System, request wire.Request) (wire.Response, error) {
	req := must(http.NewRequestWithContext(ctx, request.Method, system.BaseURL+request.Path, bytes.NewReader(request.Body)))
	req.Header.Set("Authorization", "Bearer "+r.options.Token)
	for name, value := range request.Header {
		req.Header.Set(name, value)
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return wire.Response{}, err
	}
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	return wire.Response{Status: res.StatusCode, Header: res.Header, Body: body}, err
}

// write is one action or compensation.
type write struct {
	*fixture
	action   *connector.Action
	op       *connector.Operation
	vars     wire.Vars
	attempts int
}

func (r *fixture) write(order string, actionType wire.ActionType, input map[string]any) *write {
	action, ok := r.connectors.Action(shop.Tenant, actionType)
	if !ok {
		panic(actionType)
	}
	vars := wire.Vars{Tenant: shop.Tenant, Task: wire.TaskID(order), RequestID: wire.WriteID(order + "/" + string(actionType)), Input: must(json.Marshal(input))}
	return &write{fixture: r, action: action, op: &action.Operation, vars: vars}
}

// undo returns the default compensation of a write that applied.
func (w *write) undo(evidence wire.Observation) *write {
	c, _ := w.action.Compensation("")
	if automatic, why := c.Automatic(); !automatic {
		w.t.Error(why)
	}
	vars := w.vars
	vars.RequestID, vars.Object, vars.Version = w.vars.RequestID+"/undo", evidence.Object, evidence.Version
	vars.Forward = &wire.Forward{ID: w.vars.RequestID, Input: w.vars.Input, Object: evidence.Object, Version: evidence.Version}
	return &write{fixture: w.fixture, op: &c.Operation, vars: vars}
}

// send makes one attempt.
func (w *write) send(ctx context.Context) wire.Observation {
	request := must(w.op.Render(w.vars))
	answered := make(chan wire.Response, 1)
	w.attempts++
	if w.op.System.NATS != nil {
		w.awaited.Store(attempt{w.vars.RequestID, w.attempts}, answered)
		// A failed publish is silence here, like a lost result.
		_ = w.broker.Publish(ctx, w.op.System, wire.Command{Tenant: w.vars.Tenant, ID: w.vars.RequestID, Attempt: w.attempts, Request: request})
	} else if response, err := w.overHTTP(ctx, w.op.System, request); err == nil {
		answered <- response
	}
	select {
	case response := <-answered:
		return w.op.Interpret(w.vars, response)
	case <-ctx.Done():
		return wire.Observation{Outcome: wire.Unknown}
	}
}

func (w *write) until(try func(context.Context) wire.Observation) wire.Observation {
	for began := time.Now(); time.Since(began) < 2*time.Minute; time.Sleep(10 * time.Millisecond) {
		// The timeout grows, so that a slow machine is not flooded with resends.
		ctx, cancel := context.WithTimeout(w.t.Context(), time.Second+time.Since(began)/2)
		answer := try(ctx)
		cancel()
		if answer.Outcome != wire.Unknown {
			return answer
		}
	}
	w.t.Errorf("%s never got an answer", w.vars.RequestID)
	return wire.Observation{Outcome: wire.Unknown}
}

// settle sends under the same id until an answer comes.
func (w *write) settle() wire.Observation { return w.until(w.send) }

func (w *write) query(request wire.Request, interpret func(wire.Vars, wire.Response) wire.Observation) wire.Observation {
	return w.until(func(ctx context.Context) wire.Observation {
		var response wire.Response
		var err error
		if w.op.System.NATS != nil {
			response, err = w.broker.Query(ctx, w.op.System, w.vars.Tenant, request)
		} else {
			response, err = w.overHTTP(ctx, w.op.System, request)
		}
		if err != nil {
			return wire.Observation{Outcome: wire.Unknown}
		}
		return interpret(w.vars, response)
	})
}

func (w *write) ask(l *connector.Lookup) wire.Observation {
	return w.query(must(l.Render(w.vars)), l.Interpret)
}

func (r *fixture) want(outcome wire.Outcome, got wire.Observation) wire.Observation {
	r.t.Helper()
	if got.Outcome != outcome {
		r.t.Fatalf("got %+v, want %s", got, outcome)
	}
	return got
}

func (r *fixture) steps(order string, in shop.Input) []*write {
	return []*write{
		r.write(order, "payment.charge", map[string]any{"customer": in.Customer, "amount": in.Amount}),
		r.write(order, "stock.reserve", map[string]any{"sku": in.SKU, "qty": in.Qty}),
		r.write(order, "delivery.schedule", map[string]any{"address": in.Address}),
	}
}

// order takes an order through the steps, and undoes them after a refusal.
func (r *fixture) order(id string, in shop.Input) {
	var undos []*write
	for _, step := range r.steps(id, in) {
		answer := step.settle()
		if answer.Outcome == wire.Applied {
			undos = append([]*write{step.undo(answer)}, undos...)
			continue
		}
		if answer.Outcome != wire.Rejected {
			r.t.Errorf("%s: %+v", step.vars.RequestID, answer)
		}
		for _, undo := range undos {
			if answer := undo.settle(); answer.Outcome != wire.Applied {
				r.t.Errorf("%s: %+v", undo.vars.RequestID, answer)
			}
		}
		return
	}
}

func (r *fixture) books() shop.Books {
	r.t.Helper()
	books := must(shop.Audit(r.t.Context(), r.options.DatabaseURL))
	if err := books.Check(); err != nil {
		r.t.Fatal(err)
	}
	return books
}
