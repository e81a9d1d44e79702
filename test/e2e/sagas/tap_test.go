package sagas

import (
	"slices"
	"sync"

	"github.com/nats-io/nats.go"

	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/testkit/guardtest"
	"example.com/guard/participant/natswire"
)

// tap copies what is published to a subject, and takes nothing from its stream.
type tap struct {
	mu   sync.Mutex
	seen []*nats.Msg
}

func (r *fixture) tap(subject string) *tap {
	r.t.Helper()
	p := &tap{}
	_, err := r.js.Conn().Subscribe(subject, func(msg *nats.Msg) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.seen = append(p.seen, msg)
	})
	must(r.t, err)
	must(r.t, r.js.Conn().FlushTimeout(guardtest.Patience))
	return p
}

func (p *tap) messages() []*nats.Msg {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.seen)
}

// reply publishes a message as the system's result.
func (r *fixture) reply(system shop.Name, data []byte) {
	r.t.Helper()
	_, err := natswire.Results(string(system)).Publish(r.t.Context(), r.js, data)
	must(r.t, err)
}

// awaitDrained waits until the guard has acknowledged every result of the systems.
func (r *fixture) awaitDrained(systems ...shop.Name) {
	r.t.Helper()
	for _, system := range systems {
		guardtest.Eventually(r.t, "the last result of "+string(system), func() bool {
			stream, err := r.js.Stream(r.t.Context(), natswire.Results(string(system)).Name)
			return err == nil && stream.CachedInfo().State.Msgs == 0
		})
	}
}
