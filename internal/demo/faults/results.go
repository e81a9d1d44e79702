package faults

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"example.com/guard/participant"
	"example.com/guard/participant/natswire"
)

// attempt names one send of a NATS command.
type attempt struct {
	tenant, id string
	number     int
}

// blockResult notes a command whose result the gate must block, since the outbox would publish it regardless.
func (s *Gates) blockResult(ctx context.Context, g *Gate) {
	command, ok := participant.CommandOf(ctx)
	if !ok || g.rule.Fault != DropReply && g.rule.Fault != HoldAfter {
		return
	}
	if s.blockedResults == nil {
		s.blockedResults = map[attempt]*Gate{}
	}
	s.blockedResults[attempt{command.Tenant, command.ID, command.Attempt}] = g
}

// WrapResults returns js with DropReply and HoldAfter applied to the results published through it.
func (s *Gates) WrapResults(js jetstream.JetStream) jetstream.JetStream {
	return gatedResults{JetStream: js, gates: s}
}

type gatedResults struct {
	jetstream.JetStream
	gates *Gates
}

func (p gatedResults) Publish(ctx context.Context, subject string, data []byte, options ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	result, err := natswire.ParseResult(data)
	if err != nil {
		return nil, err
	}
	p.gates.mu.Lock()
	g := p.gates.blockedResults[attempt{result.Tenant, result.ID, result.Attempt}]
	p.gates.mu.Unlock()
	switch {
	case g != nil && g.rule.Fault == DropReply:
		return &jetstream.PubAck{}, nil
	case g != nil && !g.released.fired():
		return nil, errors.New("a gate blocks the result")
	}
	return p.JetStream.Publish(ctx, subject, data, options...)
}
