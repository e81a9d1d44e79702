package admission

import (
	"sync"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// Lane names what a request may come to wait for, such as one system. Requests that pile up in one lane leave room
// for the others.
type Lane string

// uploading is the lane of a request until its body has arrived, since the body may say where it goes.
const uploading Lane = "upload"

// party is whom a request is counted against. The tenant is empty for somebody who is not yet known.
type party struct {
	tenant  wire.Tenant
	lane    Lane
	subject access.Subject
}

// scope is one of the groups that a party belongs to.
type scope int

const (
	wholeTenant scope = iota
	wholeLane
	wholeSubject
	subjectInLane
	scopes
)

type accountKey struct {
	scope
	party
}

func (p party) accountKeys() [scopes]accountKey {
	return [scopes]accountKey{
		{wholeTenant, party{tenant: p.tenant}},
		{wholeLane, party{tenant: p.tenant, lane: p.lane}},
		{wholeSubject, party{tenant: p.tenant, subject: p.subject}},
		{subjectInLane, p},
	}
}

// account is what one group holds of a pool, and how much of that is in the reserve.
type account struct {
	key             accountKey
	total, reserved int
}

// claim is what one request holds of a pool. The pool's lock guards it.
type claim struct {
	accounts  [scopes]*account
	amount    int
	inReserve bool
	evicted   bool
}

// upload is a claim whose body is still arriving. Nothing has been done for it, so it can be refused after all.
type upload struct {
	order     uint64
	interrupt func()
}

// pool shares out one resource, requests or bytes. The limit goes to whoever comes first, so a lone caller can use all
// of it. Past the limit there is a reserve for those who hold little. Past that, uploads of those who hold more give way.
type pool struct {
	limit, reserve int

	mu             sync.Mutex
	used, reserved int
	accounts       map[accountKey]*account
	uploads        map[*claim]upload
	uploadsBegun   uint64
}

func newPool(limit, reserve int) *pool {
	return &pool{limit: limit, reserve: reserve, accounts: map[accountKey]*account{}, uploads: map[*claim]upload{}}
}

// hold replaces what the claim holds by amount, counted against who. If there is no room, the claim holds nothing.
func (p *pool) hold(c *claim, who party, amount int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remove(c)
	for keys := who.accountKeys(); !c.evicted; {
		if full := p.used+amount > p.limit; !full || p.fitsReserve(keys, amount) {
			p.add(c, keys, amount, full)
			return true
		}
		if !p.evictFor(keys, amount) {
			break
		}
	}
	return false
}

// release gives back what the claim holds.
func (p *pool) release(c *claim) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remove(c)
}

// beginUpload lets the claim be evicted until endUpload. interrupt is called under the pool's lock.
func (p *pool) beginUpload(c *claim, interrupt func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.uploadsBegun++
	p.uploads[c] = upload{p.uploadsBegun, interrupt}
}

func (p *pool) endUpload(c *claim) (evicted bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.uploads, c)
	return c.evicted
}

// fitsReserve admits a party while its groups hold no more than would remain free. So each greedy tenant, lane or
// subject gets a fraction of what the earlier ones left, and leaves the rest.
func (p *pool) fitsReserve(keys [scopes]accountKey, amount int) bool {
	own := p.held(keys[subjectInLane]).total + amount
	groups := p.held(keys[wholeTenant]).reserved + p.held(keys[wholeLane]).reserved + p.held(keys[wholeSubject]).reserved
	return own <= p.limit && own+groups <= p.reserve-p.reserved-amount
}

// evictFor ends the oldest upload of whoever holds most, if that is at least what the asker would hold. The two are
// compared by the widest groups that tell them apart, so that many subjects give a tenant or a lane no advantage.
func (p *pool) evictFor(keys [scopes]accountKey, amount int) bool {
	var asker [scopes]int
	for s, key := range keys {
		asker[s] = p.held(key).total + amount
	}
	var victim *claim
	for c := range p.uploads {
		if c.amount == 0 {
			continue
		}
		s := c.widestApartFrom(keys)
		if c.accounts[s].total >= asker[s] && (victim == nil || p.evictsBefore(c, victim)) {
			victim = c
		}
	}
	if victim == nil {
		return false
	}
	p.remove(victim)
	victim.evicted = true
	p.uploads[victim].interrupt()
	return true
}

func (c *claim) widestApartFrom(keys [scopes]accountKey) scope {
	for _, s := range [...]scope{wholeTenant, wholeLane} {
		if c.accounts[s].key != keys[s] {
			return s
		}
	}
	return subjectInLane
}

func (p *pool) evictsBefore(a, b *claim) bool {
	for _, s := range [...]scope{wholeTenant, subjectInLane} {
		if x, y := a.accounts[s].total, b.accounts[s].total; x != y {
			return x > y
		}
	}
	return p.uploads[a].order < p.uploads[b].order
}

func (p *pool) held(key accountKey) account {
	if a := p.accounts[key]; a != nil {
		return *a
	}
	return account{}
}

func (p *pool) add(c *claim, keys [scopes]accountKey, amount int, inReserve bool) {
	c.amount, c.inReserve = amount, inReserve
	for s, key := range keys {
		if c.accounts[s] = p.accounts[key]; c.accounts[s] == nil {
			c.accounts[s] = &account{key: key}
			p.accounts[key] = c.accounts[s]
		}
	}
	p.count(c, amount)
}

func (p *pool) remove(c *claim) {
	if c.amount > 0 {
		p.count(c, -c.amount)
		c.amount = 0
	}
}

func (p *pool) count(c *claim, change int) {
	reserved := 0
	if c.inReserve {
		reserved = change
	}
	p.used, p.reserved = p.used+change-reserved, p.reserved+reserved
	for _, a := range c.accounts {
		if a.total, a.reserved = a.total+change, a.reserved+reserved; a.total == 0 {
			delete(p.accounts, a.key)
		}
	}
}
