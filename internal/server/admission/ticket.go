package admission

import (
	"context"
	"net/http"

	"example.com/guard/internal/access"
	"example.com/guard/internal/refusal"
)

// Ticket is a request's place among those under way.
type Ticket struct {
	controller *Controller
	caller     access.Identity
	party      party
	connection *connection
	// request and body are its claims on the pools of requests and of bytes.
	request, body claim
}

type ticketKey struct{}

func ticketOf(ctx context.Context) *Ticket {
	t, _ := ctx.Value(ticketKey{}).(*Ticket)
	return t
}

// Caller returns who made a request that [Controller.Admit] let through.
func Caller(ctx context.Context) access.Identity {
	if t := ticketOf(ctx); t != nil {
		return t.caller
	}
	return access.Identity{}
}

// AdmitAnonymous admits a request whose caller is not yet known. All such requests count as one tenant, and each
// connection as a subject, since behind a proxy an address tells nobody apart. The ticket must be released.
func (c *Controller) AdmitAnonymous(w http.ResponseWriter, r *http.Request) (*Ticket, error) {
	return c.enter(w, r, access.Identity{Subject: access.Subject(r.RemoteAddr)})
}

func (c *Controller) enter(w http.ResponseWriter, r *http.Request, caller access.Identity) (*Ticket, error) {
	t := &Ticket{controller: c, party: party{lane: uploading}, connection: connectionOf(r)}
	if r.ContentLength == 0 {
		t.party.lane = c.LaneOf(r, nil)
	}
	if err := t.Identify(w, caller); err != nil {
		return nil, err
	}
	t.connection.pin()
	return t, nil
}

// Identify counts the request against the caller from now on, or sheds it.
func (t *Ticket) Identify(w http.ResponseWriter, caller access.Identity) error {
	t.caller, t.party.tenant, t.party.subject = caller, caller.Tenant, caller.Subject
	if !t.controller.requests.hold(&t.request, t.party, 1) {
		return shed(w)
	}
	return nil
}

// Release ends the request.
func (t *Ticket) Release() {
	t.connection.unpin()
	t.controller.requests.release(&t.request)
	t.controller.bytes.release(&t.body)
}

// shed refuses a request for lack of room. Its connection closes, so the answer need not wait for the rest of a body.
func shed(w http.ResponseWriter) error {
	w.Header().Set("Connection", "close")
	w.Header().Set("Retry-After", "1")
	return refusal.New(refusal.Unavailable, "overloaded", "The guard has too many requests under way. Nothing was done.").Try("Repeat the request shortly, with the same key.")
}
