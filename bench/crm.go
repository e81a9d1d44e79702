package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"
)

//go:embed crm.yaml
var crmConnector []byte

type fields map[string]any

// order is one record of the CRM.
type order struct {
	fields  fields
	version int
	// patches counts the writes that came through the API. A person makes personsEdit straight after number editAfter.
	patches, editAfter int
	personsEdit        fields
	// want is what the undo must leave: the first state, or else the state that the person left.
	want fields
}

// apply merges a patch, in which null removes a field.
func (o *order) apply(patch fields) {
	maps.Copy(o.fields, patch)
	maps.DeleteFunc(o.fields, func(_ string, value any) bool { return value == nil })
	o.version++
	o.fields["modified_at"] = time.Now().Format(time.RFC3339Nano)
}

// business returns the fields that neither the scoring job nor the clock sets.
func (o *order) business() fields {
	own := maps.Clone(o.fields)
	delete(own, "score")
	delete(own, "modified_at")
	return own
}

func (o *order) etag() string { return `"` + strconv.Itoa(o.version) + `"` }

// snapshot is an order as one request saw it.
type snapshot struct {
	etag   string
	fields fields
}

func (o *order) snapshot() snapshot { return snapshot{o.etag(), maps.Clone(o.fields)} }

// crm is the runaway scenario's business system. It keeps its orders in memory, and checks If-Match in the same step
// as the write.
type crm struct {
	mu     sync.Mutex
	orders map[string]*order
	// applied holds the reply to each write, by its key.
	applied           map[string]snapshot
	rescored, refused int
}

func orderID(i int) string { return fmt.Sprintf("ORD-%03d", i) }

func newCRM(orders int) *crm {
	c := &crm{orders: map[string]*order{}, applied: map[string]snapshot{}}
	for i := range orders {
		o := &order{fields: fields{}}
		o.apply(fields{"id": orderID(i), "quantity": float64(1 + i%9), "note": "", "score": 0})
		o.want, c.orders[orderID(i)] = o.business(), o
	}
	return c
}

func (c *crm) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, answer := range map[string]func(*http.Request, fields) (int, snapshot){
		"GET /orders/{id}": c.read, "PATCH /orders/{id}": c.patch, "GET /requests/{key}": c.lookUp,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			var body fields
			_ = json.NewDecoder(r.Body).Decode(&body) // a read has none
			c.mu.Lock()
			status, out := answer(r, body)
			c.mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("ETag", out.etag)
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(out.fields) // the guard looks up a reply that it lost
		})
	}
	return mux
}

func (c *crm) read(r *http.Request, _ fields) (int, snapshot) {
	if o := c.orders[r.PathValue("id")]; o != nil {
		return http.StatusOK, o.snapshot()
	}
	return http.StatusNotFound, snapshot{}
}

func (c *crm) lookUp(r *http.Request, _ fields) (int, snapshot) {
	if first, ok := c.applied[r.PathValue("key")]; ok {
		return http.StatusOK, first
	}
	return http.StatusNotFound, snapshot{}
}

func (c *crm) patch(r *http.Request, patch fields) (int, snapshot) {
	key, o := r.Header.Get("Idempotency-Key"), c.orders[r.PathValue("id")]
	switch first, repeated := c.applied[key]; {
	case repeated:
		return http.StatusOK, first
	case o == nil:
		return http.StatusNotFound, snapshot{}
	case r.Header.Get("If-Match") != o.etag():
		c.refused++
		return http.StatusPreconditionFailed, snapshot{}
	}
	o.apply(patch)
	c.applied[key] = o.snapshot()
	if o.patches++; o.patches == o.editAfter {
		o.apply(o.personsEdit)
		o.want = o.business()
	}
	return http.StatusOK, c.applied[key]
}

func (c *crm) rescore(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rescored++
	c.orders[id].apply(fields{"score": c.rescored})
}

// runScoringJob rewrites each order's score in turn, once in every period, until ctx ends.
func (c *crm) runScoringJob(ctx context.Context, period time.Duration) {
	tick := time.NewTicker(period / time.Duration(len(c.orders)))
	defer tick.Stop()
	for i := 0; ; i++ {
		select {
		case <-tick.C:
			c.rescore(orderID(i % len(c.orders)))
		case <-ctx.Done():
			return
		}
	}
}

// totals returns how many writes the job has made, and how many of the guard's were refused for their version.
func (c *crm) totals() (rescored, refused int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.rescored, c.refused
}
