// Package shop is the sample system for sagas: payment and stock services on NATS and a delivery service on HTTP, each
// with its own schema, and the connectors and saga that take an order through all three.
//
// [Start] runs a service in this process, and [Spawn] in a child process that can be killed. [Audit] reads their
// tables, so that the demo and tests can check that no money or stock was lost.
package shop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/sampledb"
	"example.com/guard/participant"
	"example.com/guard/participant/natswire"
)

// Name is a service, and its connector's `system`.
type Name string

// The services.
const (
	Payment  Name = "payment"
	Stock    Name = "stock"
	Delivery Name = "delivery"
)

// Tenant is the one tenant that the shop serves.
const Tenant = "tenant-demo"

// Options configure a service. All three can be given the same.
type Options struct {
	// DatabaseURL is where the schemas shop_payment, shop_stock and shop_delivery live.
	DatabaseURL string
	// NATSURL is the broker of payment and stock.
	NATSURL string
	// Listen is delivery's address: a free loopback port by default. Token is its bearer token.
	Listen, Token string
	// Funds is what each new customer has, in cents: 100,000 by default. A larger charge is declined.
	Funds int64
	// Items is the units of each SKU when it is first seen: 100 of "widget" by default.
	Items map[string]int64
	// Rules are armed before the first request is taken.
	Rules []faults.Rule
	// Log is slog.Default() if nil. A Process logs to standard error.
	Log *slog.Logger `json:"-"`
}

// Service is one running service.
type Service struct {
	faults.Gates

	pool    *pgxpool.Pool
	address string
	stop    func()
}

// serviceDef is what differs between the services.
type serviceDef struct {
	tables string
	routes func(context.Context, *pgxpool.Pool, router, Options) error
}

var serviceDefs = map[Name]serviceDef{
	Payment:  {paymentTables, paymentRoutes},
	Stock:    {stockTables, stockRoutes},
	Delivery: {deliveryTables, deliveryRoutes},
}

// Start runs one service until Stop; ctx bounds only the start. It carries on from what its schema holds.
func Start(ctx context.Context, name Name, options Options) (*Service, error) {
	b, ok := serviceDefs[name]
	if !ok {
		return nil, fmt.Errorf("the shop has no service %q: choose payment, stock or delivery", name)
	}
	pool, err := sampledb.Open(ctx, options.DatabaseURL, "shop_"+string(name), b.tables+effectTable)
	if err != nil {
		return nil, err
	}
	options.Log = cmp.Or(options.Log, slog.Default())
	s := &Service{pool: pool}
	for _, rule := range options.Rules {
		s.Arm(rule)
	}
	service := participant.New(pool, participant.Options{System: string(name), Log: options.Log})
	serve := s.serveNATS
	if name == Delivery {
		serve = s.serveHTTP
	}
	if err = b.routes(ctx, pool, router{service}, options); err == nil {
		err = serve(ctx, service, options)
	}
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("start the %s service: %w", name, err)
	}
	return s, nil
}

func (s *Service) serveNATS(ctx context.Context, service *participant.Service, options Options) error {
	if options.NATSURL == "" {
		return errors.New("it needs a NATS URL")
	}
	js, err := natswire.Connect(options.NATSURL, nats.Name("shop"))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := service.ServeNATS(ctx, s.WrapResults(js), s.Wrap); err != nil {
			options.Log.Error("the service stopped", "error", err)
		}
	}()
	s.stop = func() {
		cancel()
		<-done
		js.Conn().Close()
	}
	return nil
}

func (s *Service) serveHTTP(ctx context.Context, service *participant.Service, options Options) error {
	if options.Token == "" {
		return errors.New("it needs a token")
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(options.Listen, "127.0.0.1:0"))
	if err != nil {
		return err
	}
	server := &http.Server{Handler: s.Wrap(service.HTTP(participant.Bearer(options.Token, Tenant))), ReadHeaderTimeout: 10 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			options.Log.Error("the service stopped", "error", err)
		}
	}()
	s.address = listener.Addr().String()
	s.stop = func() { _ = errors.Join(server.Close(), listener.Close()) } // the port is free even if Serve has not begun
	return nil
}

// Address is where delivery listens. Pass it as Options.Listen to start it again on the same port.
func (s *Service) Address() string { return s.address }

// URL is delivery's base URL.
func (s *Service) URL() string { return "http://" + s.address }

// Stop releases the gates and ends the service. It may be called again.
func (s *Service) Stop() {
	s.ReleaseAll()
	s.stop()
	s.pool.Close()
}

// router registers handlers that serve only the shop's tenant, since a NATS message may name any.
type router struct{ service *participant.Service }

func (r router) write(pattern string, h participant.Handler) { r.service.Write(pattern, ownTenant(h)) }
func (r router) read(pattern string, h participant.Handler)  { r.service.Read(pattern, ownTenant(h)) }

func ownTenant(next participant.Handler) participant.Handler {
	return func(ctx context.Context, tx pgx.Tx, r *participant.Request) (participant.Answer, error) {
		if r.Tenant != Tenant {
			return participant.Answer{}, participant.Refuse(http.StatusForbidden, "other_tenant", "The shop serves only "+Tenant+".")
		}
		if !participant.IsText(r.PathValue("id")) {
			return participant.Answer{}, errNotFound
		}
		return next(ctx, tx, r)
	}
}
