package conditional

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"golang.org/x/time/rate"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/datakey"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/wire"
)

// peer is the state of one loaded system: its transport and its limits.
type peer struct {
	keys *datakey.Ring
	endpoint
	transport transport
	// limiter and slots are nil where there is no limit.
	limiter *rate.Limiter
	slots   chan struct{}
	// nextToYield is held by the one call that gives way and may wait for the rate, so that others never queue behind more.
	nextToYield chan struct{}
	// outlived is set when a reload had already dropped the system.
	outlived bool
}

func newPeer(system *connector.System, c *Client) *peer {
	p := &peer{keys: c.keys, endpoint: endpoint{system: system}}
	p.transport = newTransport(&p.endpoint, c)
	if limits := system.Limits; limits.Rate > 0 {
		burst := limits.Burst
		if burst == 0 {
			burst = int(math.Ceil(min(limits.Rate, math.MaxInt32)))
		}
		p.limiter, p.nextToYield = rate.NewLimiter(rate.Limit(limits.Rate), burst), make(chan struct{}, 1)
	}
	if system.Limits.Concurrency > 0 {
		p.slots = make(chan struct{}, system.Limits.Concurrency)
	}
	p.secrets.init(system)
	return p
}

// send delivers a write at most once.
func (p *peer) send(ctx context.Context, cmd wire.Command, timeout time.Duration) (_ reply, err error) {
	if cmd.Request, err = p.system.Fill(cmd.ID, cmd.Request); err != nil {
		f := p.notSent("The request to %s was not sent: %v.", p.system.Name, err)
		f.own = true // another replica may have the variable
		return reply{}, f
	}
	return p.withinLimits(ctx, cmd.Request, timeout, func(limit timeLimit) (reply, error) { return p.transport.send(ctx, cmd, limit) })
}

// query delivers a request once, and waits for its answer.
func (p *peer) query(ctx context.Context, tenant wire.Tenant, request wire.Request, timeout time.Duration) (reply, error) {
	return p.withinLimits(ctx, request, timeout, func(limit timeLimit) (reply, error) { return p.transport.query(ctx, tenant, request, limit) })
}

// queryWithRetry makes a query that is safe to repeat. If the credential was stale, it retries once with a new one.
func (p *peer) queryWithRetry(ctx context.Context, tenant wire.Tenant, request wire.Request, timeout time.Duration) (reply, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*timeout)
	defer cancel()
	answer, err := p.query(ctx, tenant, request, timeout)
	if answer.stale {
		answer, err = p.query(ctx, tenant, request, timeout)
	}
	return answer, err
}

// withinLimits makes an exchange once the system's concurrency and rate limits allow it.
func (p *peer) withinLimits(ctx context.Context, request wire.Request, timeout time.Duration, exchange func(timeLimit) (reply, error)) (reply, error) {
	if err := connector.CheckPath(request.Path); err != nil {
		return reply{}, p.unsendable("The request to %s was not sent: %v.", p.system.Name, err)
	}
	limit := newTimeLimit(timeout)
	if err := p.acquire(ctx, limit.readyBy); err != nil {
		return reply{}, err
	}
	defer p.release()
	return exchange(limit)
}

type givesWay struct{}

// GivingWay returns, if wanted, a context whose calls let others go first under a system's rate limit.
func GivingWay(ctx context.Context, wanted bool) context.Context {
	if !wanted {
		return ctx
	}
	return context.WithValue(ctx, givesWay{}, true)
}

func (p *peer) acquire(ctx context.Context, deadline time.Time) error {
	if p.slots == nil && p.limiter == nil {
		return nil
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	throttled := func(limit string) error {
		f := p.notSent("The guard's own %s limit for %s was reached, so the request was not sent.", limit, p.system.Name)
		f.throttled, f.own = true, true
		return f
	}
	if p.limiter != nil && ctx.Value(givesWay{}) != nil {
		select {
		case p.nextToYield <- struct{}{}:
			defer func() { <-p.nextToYield }()
		case <-ctx.Done():
			return throttled("rate")
		}
	}
	if p.slots != nil {
		select {
		case p.slots <- struct{}{}:
		case <-ctx.Done():
			return throttled("concurrency")
		}
	}
	if p.limiter != nil && p.limiter.Wait(ctx) != nil {
		p.release()
		return throttled("rate")
	}
	return nil
}

func (p *peer) release() {
	if p.slots != nil {
		<-p.slots
	}
}

// refusal is the observation of an answer that refused the guard's credential, and so says nothing of any record.
func (p *peer) refusal(vars wire.Vars, response wire.Response) wire.Observation {
	reason := fmt.Sprintf("%s answered %d: it refused the guard's credential.", p.system.Name, response.Status)
	return p.sanitize(wire.Observation{Outcome: wire.Denied, Reason: reason}, vars, response)
}

// scrubberFor is for an error about a call that was not made.
func (p *peer) scrubberFor(vars wire.Vars) scrubber {
	s := p.scrubber()
	s.quotes = p.system.Quotes(p.keys, vars).Error
	return s
}

// sanitize removes secrets and redacted values from an observation, and adds its receipt and Retry-After.
func (p *peer) sanitize(o wire.Observation, vars wire.Vars, response wire.Response) wire.Observation {
	documents := p.system.Documents(response)
	if documents != nil {
		documents = append(documents, jsonvalue.Must(o.Fields)) // `fields` may have given a value its redacted name
	}
	vars.Object = cmp.Or(o.Object, vars.Object)
	s, quotes := p.scrubber(), p.system.Quotes(p.keys, vars, documents...)
	s.quotes = quotes.Error
	o.Reason, o.NoVersion = s.sentence(o.Reason), s.sentence(o.NoVersion)
	if o.Outcome == wire.Applied {
		s = p.recordScrubber()
		s.quotes = quotes.Record
		o.Fields, o.Fingerprints = quotes.Fields(s.fields(o.Fields)), quotes.Answered()
	} else {
		o.Fields, o.RetryAfter = quotes.Error.Fields(s.fields(o.Fields)), retryAfter(response.Header, time.Now())
	}
	o.Receipt = s.receipt(response)
	return o
}
