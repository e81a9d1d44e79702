package admission

import (
	"container/list"
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

// connections bounds a server's open connections. A new one is always taken, and the one that has been quiet longest
// is closed for it, unless that serves an admitted request. The configuration allows more connections than such
// requests, so no kind of connection can keep a newcomer out.
type connections struct {
	limit int

	mu   sync.Mutex
	open map[net.Conn]*connection
	// closable are those with no admitted request, in the order in which they last began or ended a request.
	closable list.List
}

// connection is one that is open. Its methods do nothing on nil, as for a request that came through no server.
type connection struct {
	net.Conn
	all *connections
	// place is nil while it serves an admitted request.
	place *list.Element
}

type connectionKey struct{}

// LimitConnections makes the server keep to the configured number of open connections.
func (c *Controller) LimitConnections(server *http.Server) {
	all := &connections{limit: c.limits.MaxConnections(), open: map[net.Conn]*connection{}}
	server.ConnState = all.changed
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		accepted, surplus := all.accept(conn)
		if surplus != nil {
			_ = surplus.Close() // it may have closed itself
		}
		return context.WithValue(ctx, connectionKey{}, accepted)
	}
}

func connectionOf(r *http.Request) *connection {
	c, _ := r.Context().Value(connectionKey{}).(*connection)
	return c
}

func (all *connections) accept(conn net.Conn) (accepted, surplus *connection) {
	all.mu.Lock()
	defer all.mu.Unlock()
	accepted = &connection{Conn: conn, all: all}
	all.open[conn], accepted.place = accepted, all.closable.PushBack(accepted)
	if len(all.open) > all.limit {
		surplus = all.closable.Front().Value.(*connection)
		all.unlist(surplus)
		delete(all.open, surplus.Conn)
	}
	return accepted, surplus
}

func (all *connections) changed(conn net.Conn, state http.ConnState) {
	all.mu.Lock()
	defer all.mu.Unlock()
	switch c := all.open[conn]; {
	case c == nil:
	case state == http.StateClosed || state == http.StateHijacked:
		all.unlist(c)
		delete(all.open, conn)
	case c.place != nil:
		all.closable.MoveToBack(c.place)
	}
}

func (all *connections) unlist(c *connection) {
	if c.place != nil {
		all.closable.Remove(c.place)
		c.place = nil
	}
}

// pin keeps the connection open until unpin.
func (c *connection) pin() {
	if c == nil {
		return
	}
	c.all.mu.Lock()
	defer c.all.mu.Unlock()
	c.all.unlist(c)
}

func (c *connection) unpin() {
	if c == nil {
		return
	}
	c.all.mu.Lock()
	defer c.all.mu.Unlock()
	if c.place == nil && c.all.open[c.Conn] != nil {
		c.place = c.all.closable.PushBack(c)
	}
}

// interruptRead fails the read under way, and leaves the connection able to carry an answer.
func (c *connection) interruptRead() {
	if c != nil {
		_ = c.SetReadDeadline(time.Unix(1, 0)) // a closed connection has no read under way
	}
}
