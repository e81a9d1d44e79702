// Package inventory is the reservation system that the demo and the end-to-end tests run against: a real HTTP service
// on PostgreSQL, with atomic If-Match, dedupe and lookup, a log of its effects, and fault gates.
//
// [New] returns an http.Handler, which [Connector] describes to the guard. Tests change a record as a person would
// with [System.EditQty], and check what really happened with [System.Effects].
package inventory

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/jackc/pgx/v5/pgxpool"

	"example.com/guard/internal/demo/faults"
	"example.com/guard/internal/demo/sampledb"
	"example.com/guard/participant"
)

var (
	// Connector is inventory.yaml, which describes this system to the guard.
	//go:embed inventory.yaml
	Connector []byte
	// Config is guard.yaml, which loads Connector.
	//go:embed guard.yaml
	Config []byte
	// Saga is reserve-pair.yaml, a saga of two reservations.
	//go:embed reserve-pair.yaml
	Saga []byte

	//go:embed schema.sql
	tables string
)

// Tenant is the one tenant that Connector serves.
const Tenant = "tenant-demo"

// Options configure a System.
type Options struct {
	DatabaseURL string
	// Schema holds the system's tables. The default is "teaching".
	Schema string
	// Token is the bearer token that every request needs.
	Token string
	// Stock is how many units there are when the schema is first used. With 0 there is no limit.
	Stock int
	// Log is slog.Default() if nil.
	Log *slog.Logger
}

// System is the service. Its gates and request log see HTTP requests only, not its Go methods.
type System struct {
	faults.Gates

	pool    *pgxpool.Pool
	limited bool
	// public is behind the gates and the token; direct bypasses both, for EditQty and EditNote.
	public, direct http.Handler
}

// New opens the system, creating its tables if they are missing.
func New(ctx context.Context, options Options) (*System, error) {
	if options.Token == "" || options.Stock < 0 {
		return nil, errors.New("the inventory system needs a token, and a stock of 0 or more")
	}
	pool, err := sampledb.Open(ctx, options.DatabaseURL, cmp.Or(options.Schema, "teaching"), tables)
	if err != nil {
		return nil, err
	}
	s := &System{pool: pool}
	if err := s.initStock(ctx, options.Stock); err != nil {
		pool.Close()
		return nil, fmt.Errorf("set the stock: %w", err)
	}
	service := participant.New(pool, participant.Options{System: "inventory", Prefix: "/teaching", Log: options.Log})
	service.Write("POST /teaching/reservations", s.reserve)
	service.Read("GET /teaching/reservations/{id}", read)
	service.Write("PATCH /teaching/reservations/{id}", s.change)
	service.Write("POST /teaching/notices", notify)
	s.public = s.Wrap(withDefaultKey(service.HTTP(participant.Bearer(options.Token, Tenant))))
	s.direct = withDefaultKey(service.HTTP(func(*http.Request) (string, bool) { return Tenant, true }))
	return s, nil
}

// withDefaultKey makes a write without an Idempotency-Key, such as a person's, a new request each time.
func withDefaultKey(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Header.Get("Idempotency-Key") == "" {
			r = r.Clone(r.Context())
			r.Header.Set("Idempotency-Key", "unkeyed-"+rand.Text())
		}
		next.ServeHTTP(w, r)
	})
}

func (s *System) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.public.ServeHTTP(w, r) }

// Close releases the gates and closes the database. Call it before a server's Close, which waits for blocked requests.
func (s *System) Close() {
	s.ReleaseAll()
	s.pool.Close()
}
