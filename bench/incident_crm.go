package main

import (
	"net/http"
	"path"
	"sync"
	"time"
)

// slowCRM is the incident's business system. Once it has been slowed down, it counts its calls.
type slowCRM struct {
	*crm
	// bystander is the record of the other agent, whose calls count only among those at once.
	bystander string

	counting                  sync.Mutex
	slow                      bool
	latency                   time.Duration
	calls, atOnce, mostAtOnce int
}

func (c *slowCRM) handler() http.Handler {
	answer := c.crm.handler()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.counting.Lock()
		latency := c.latency
		if c.atOnce++; c.slow {
			if c.mostAtOnce = max(c.mostAtOnce, c.atOnce); path.Base(r.URL.Path) != c.bystander {
				c.calls++
			}
		}
		c.counting.Unlock()
		time.Sleep(latency)
		answer.ServeHTTP(w, r) // it is small, so it is sent only when this returns
		c.counting.Lock()
		defer c.counting.Unlock()
		c.atOnce--
	})
}

func (c *slowCRM) slowDown(latency time.Duration) {
	c.counting.Lock()
	defer c.counting.Unlock()
	c.slow, c.latency = true, latency
}

func (c *slowCRM) batchCalls() int {
	c.counting.Lock()
	defer c.counting.Unlock()
	return c.calls
}

// edit has a person change the records, which must then stay so.
func (c *slowCRM) edit(ids []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range ids {
		o := c.orders[id]
		o.apply(fields{"quantity": float64(-1)})
		o.want = o.business()
	}
}
