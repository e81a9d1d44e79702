// Package faults injects faults into a sample business system, and logs the requests that it receives. Tests use it to
// force a race or a lost reply without sleeping, over HTTP and NATS alike.
//
// Put [Gates.Wrap] in front of the system's handler and arm a [Gate], for example with [Gates.HoldBefore]. Wait for
// [Gate.Reached], do what should happen meanwhile, and call [Gate.Release].
package faults

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
)

// Always is the Match.Times that keeps a gate armed until it is released.
const Always = -1

// Match picks requests. An empty field matches all.
type Match struct {
	Method string
	// Path and Body match a request that contains them. The path is not escaped.
	Path, Body string
	// Key is the whole Idempotency-Key.
	Key string
	// Skip lets that many matching requests pass first. Times is how many are then caught: one by default.
	Skip, Times int
}

func (m Match) covers(r Request) bool {
	return (m.Method == "" || m.Method == r.Method) && (m.Key == "" || m.Key == r.Key) &&
		strings.Contains(r.Path, m.Path) && strings.Contains(r.Body, m.Body)
}

// Fault is what a gate does to a request.
type Fault string

// The faults. Each has a method of Gates that says what it does.
const (
	HoldBefore Fault = "hold_before"
	HoldAfter  Fault = "hold_after"
	DropBefore Fault = "drop_before"
	DropReply  Fault = "drop_reply"
	Answer     Fault = "answer"
)

// Rule is a gate as plain data, which can be passed to another process.
type Rule struct {
	Fault Fault
	Match Match
	// Response is what Answer gives.
	Response Response
}

// Response is an answer given instead of the system's.
type Response struct {
	Status int
	Header map[string]string
	Body   string
}

// Gate is an armed rule.
type Gate struct {
	rule Rule
	seen int // guarded by Gates.mu
	hits atomic.Int64

	reached, released, done signal
}

// Reached is closed when the first request is at the gate: before it applies, or for HoldAfter and DropReply after.
func (g *Gate) Reached() <-chan struct{} { return g.reached.c }

// Done is closed when the system has finished with the first request to leave the gate.
func (g *Gate) Done() <-chan struct{} { return g.done.c }

// Release lets blocked requests continue, and disarms the gate. It may be called again.
func (g *Gate) Release() { g.released.fire() }

// Hits is how many requests the gate has caught.
func (g *Gate) Hits() int { return int(g.hits.Load()) }

func (g *Gate) catches(r Request) bool {
	m := g.rule.Match
	if g.released.fired() || !m.covers(r) {
		return false
	}
	g.seen++
	if g.seen <= m.Skip || m.Times != Always && g.seen > m.Skip+max(m.Times, 1) {
		return false
	}
	g.hits.Add(1)
	return true
}

type signal struct {
	c    chan struct{}
	fire func()
}

func newSignal() signal {
	c := make(chan struct{})
	return signal{c: c, fire: sync.OnceFunc(func() { close(c) })}
}

func (s signal) fired() bool {
	select {
	case <-s.c:
		return true
	default:
		return false
	}
}

// Gates are one system's gates and request log. The zero value has none.
// A request is caught by at most one gate: the earliest armed one that matches.
type Gates struct {
	mu             sync.Mutex
	gates          []*Gate
	requests       []*Request
	blockedResults map[attempt]*Gate
}

// Arm adds a gate.
func (s *Gates) Arm(rule Rule) *Gate {
	g := &Gate{rule: rule, reached: newSignal(), released: newSignal(), done: newSignal()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gates = append(s.gates, g)
	return g
}

// HoldBefore keeps a request from applying until Release. It then applies, even if its client has hung up.
func (s *Gates) HoldBefore(m Match) *Gate { return s.Arm(Rule{Fault: HoldBefore, Match: m}) }

// HoldAfter applies a request, and delays its reply until Release.
func (s *Gates) HoldAfter(m Match) *Gate { return s.Arm(Rule{Fault: HoldAfter, Match: m}) }

// DropBefore loses a request: nothing applies, and no reply comes.
func (s *Gates) DropBefore(m Match) *Gate { return s.Arm(Rule{Fault: DropBefore, Match: m}) }

// DropReply applies a request and loses its reply. HTTP closes the connection; NATS never publishes the result.
func (s *Gates) DropReply(m Match) *Gate { return s.Arm(Rule{Fault: DropReply, Match: m}) }

// Answer gives the response instead. Nothing applies, and nothing is remembered.
func (s *Gates) Answer(m Match, r Response) *Gate {
	return s.Arm(Rule{Fault: Answer, Match: m, Response: r})
}

// Lookups matches every lookup and fence.
func Lookups() Match { return Match{Path: "/requests/", Times: Always} }

// LookupsDown answers 503 to every lookup and fence until Release.
func (s *Gates) LookupsDown() *Gate {
	return s.Answer(Lookups(), Response{Status: http.StatusServiceUnavailable})
}

// ReleaseAll releases every gate.
func (s *Gates) ReleaseAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.gates {
		g.Release()
	}
	s.gates = nil
}
