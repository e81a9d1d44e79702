package service

import (
	"bytes"
	"context"
	"maps"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/record"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/task"
	"example.com/guard/internal/wire"
	"example.com/guard/model"
)

// Relay gives the proxy access to one system for one request. Its caller may read that system.
type Relay struct {
	System *connector.System

	service *Service
	caller  access.Identity
}

// Relay finds the caller's system of that name.
func (s *Service) Relay(ctx context.Context, caller access.Identity, name wire.SystemName) (*Relay, error) {
	if err := checkName("system", string(name)); err != nil {
		return nil, err
	}
	scope, err := s.Scope(ctx, caller, access.Read)
	if err != nil {
		return nil, err
	}
	system, ok := s.engine.Connectors().System(caller.Tenant, name)
	if !ok || !scope.CoversOwn(name) {
		return nil, s.toRefusal(ctx, caller, refusal.Missing("system", name))
	}
	return &Relay{System: system, service: s, caller: caller}, nil
}

// Read sends a request that one of the system's `reads` built. The answer has no credential or redacted field.
func (r *Relay) Read(ctx context.Context, request wire.Request) (wire.Response, error) {
	client := r.service.engine.Client()
	raw, err := client.Exchange(ctx, r.System, r.caller.Tenant, request, r.System.Timeout)
	if err != nil || !isFinal(raw.Status) {
		return wire.Response{}, refusal.New(refusal.Unavailable, "system_unavailable", "%s gave no complete answer in time, or the answer exceeded its size limit.", r.System.Name).Try("Repeat the read later.")
	}
	if encoding := raw.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return wire.Response{}, refusal.New(refusal.Unavailable, "answer_compressed", "%s compressed its answer although the guard did not ask for that, so it cannot be checked for credentials.", r.System.Name)
	}
	clean := client.Sanitize(r.System, raw)
	// Sanitize also replaces invalid UTF-8 and NUL bytes, which corrupts binary files. If it changed nothing else, the
	// body has no secret, so return the original.
	if bytes.Equal(clean.Body, bytes.ReplaceAll(bytes.ToValidUTF8(raw.Body, []byte("\ufffd")), []byte{0}, []byte("\ufffd"))) {
		clean.Body = raw.Body
	}
	return clean, nil
}

// Relayed is an executed action with what its caller would have seen of the system.
type Relayed struct {
	Acted
	// Answer is the system's whole reply to the write. It is nil if there was none, or it was lost.
	Answer *wire.Receipt
	// Record is every field that the evidence holds, in scope or not.
	Record wire.Fields
}

// Write executes an action.
func (r *Relay) Write(ctx context.Context, c Call, request model.ActionRequest) (out Relayed, err error) {
	out.Acted, err = r.service.act(ctx, c, request, func(w *task.Write) {
		out.Answer, out.Record = writeReceipt(w), wire.Fields{}
		if w.Evidence != nil {
			maps.Copy(out.Record, w.Evidence.Whole().OutOfScope)
			maps.Copy(out.Record, w.Evidence.Whole().Written)
			out.Record = record.ReadableFields(out.Record)
		}
	})
	return out, err
}

// isFinal reports whether an HTTP answer can end with the status.
func isFinal(status int) bool { return status >= 200 && status <= 599 }

// writeReceipt returns the system's reply to the write itself, or nil. It excludes the receipts of a lookup, of an
// owner's decision, and of a read that failed before any send.
func writeReceipt(w *task.Write) *wire.Receipt {
	receipt := w.Values().Receipt
	if w.State() == task.Succeeded && w.Evidence != nil {
		receipt = w.Evidence.Whole().Receipt
	}
	if w.State().Live() || receipt == nil || receipt.Truncated || receipt.Lookup || !isFinal(receipt.Status) || len(w.Attempts) == 0 {
		return nil
	}
	return receipt
}

// Keyed is Service.Keyed.
func (r *Relay) Keyed(c Call) Call { return r.service.Keyed(c) }
