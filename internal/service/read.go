package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/inputschema"
	"example.com/guard/internal/refusal"
	"example.com/guard/internal/wire"
)

// Record is one record as its system has it now, without credentials or redacted fields.
type Record struct {
	Version       string
	Fields, Parts wire.Fields
}

// GetRecord reads a record for the caller. It returns nil if there is none.
func (s *Service) GetRecord(ctx context.Context, caller access.Identity, get *connector.Get, id wire.ObjectID) (*Record, error) {
	vars, err := s.readVars(ctx, caller, get.System)
	if err != nil {
		return nil, err
	}
	vars.Object = id
	if err := get.Check(vars); err != nil {
		return nil, s.refuseRead(ctx, caller, get.System, get.Name, err)
	}
	seen := s.engine.Client().Get(ctx, get, vars)
	if seen.Outcome == wire.Absent {
		return nil, nil
	}
	if seen.Outcome != wire.Applied {
		return nil, readFailure(seen)
	}
	return &Record{Version: seen.Version.Text, Fields: seen.Fields, Parts: seen.Parts}, nil
}

// ReadNamed runs a named read for the caller. Its result has no credential or redacted field.
func (s *Service) ReadNamed(ctx context.Context, caller access.Identity, read *connector.NamedRead, input json.RawMessage) (json.RawMessage, error) {
	vars, err := s.readVars(ctx, caller, read.System)
	if err != nil {
		return nil, err
	}
	vars.Input = input
	if _, err := read.RenderRead(vars); err != nil {
		return nil, s.refuseRead(ctx, caller, read.System, read.Name, err)
	}
	seen := s.engine.Client().ReadNamed(ctx, read, vars)
	if seen.Outcome != wire.Applied {
		return nil, readFailure(seen)
	}
	return seen.Fields[connector.ResultField], nil
}

// readVars checks that the caller may read the system, and says who it is for the read's templates.
func (s *Service) readVars(ctx context.Context, caller access.Identity, system *connector.System) (wire.Vars, error) {
	scope, err := s.Scope(ctx, caller, access.Read)
	if err != nil {
		return wire.Vars{}, err
	}
	if !system.Serves(caller.Tenant) || !scope.CoversOwn(system.Name) {
		return wire.Vars{}, s.toRefusal(ctx, caller, refusal.Missing("system", system.Name))
	}
	return wire.Vars{Tenant: caller.Tenant, Subject: string(caller.Subject), Claims: caller.Claims}, nil
}

// refuseRead explains why a read was not sent.
func (s *Service) refuseRead(ctx context.Context, caller access.Identity, system *connector.System, name string, err error) error {
	const remedy = "Nothing was read. Correct the arguments, and call again."
	if errors.Is(err, connector.ErrNotAllowed) {
		return s.toRefusal(ctx, caller, refusal.New(refusal.Forbidden, "read_not_allowed", "%s of %s was not sent: %v.", name, system.Name, err).
			Try("Nothing was read. Check the arguments, and do not reach the system another way."))
	}
	if invalid, ok := errors.AsType[*inputschema.Invalid](err); ok {
		field := fmt.Sprintf("%.200s", strings.TrimPrefix(invalid.Field, "input."))
		return refusal.Field(field, "`%s`: %.*s.", field, maxReadReason, invalid.Detail).Try(remedy)
	}
	return refusal.Field("", "The request cannot be built: %.*s.", maxReadReason, err.Error()).Try(remedy)
}

// maxReadReason is how many characters of a system's or a validator's own words a refusal repeats.
const maxReadReason = 1000

// readFailure explains an answer that is no result. It never quotes a 2xx, which may hold what the connector's
// `outcomes` or `result` keep from this caller.
func readFailure(seen wire.Observation) error {
	detail, status := seen.Reason, 0
	if r := seen.Receipt; r != nil {
		if status = r.Status; status/100 != 2 && len(r.Body) > 0 {
			detail += fmt.Sprintf(" It said: %.*s", maxReadReason, r.Body)
		}
	}
	switch {
	case seen.Outcome == wire.Absent:
		return refusal.New(refusal.NotFound, "no_such_record", "%s", detail).Try("Check the arguments, or search for the record.")
	case seen.Outcome == wire.Denied:
		return refusal.New(refusal.Forbidden, "read_denied", "%s", detail).Try("The system does not allow this read: tell the user.")
	case status == 0, status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable, status == http.StatusGatewayTimeout:
		return refusal.New(refusal.Unavailable, "system_unavailable", "%s", detail).Try("Repeat the read later, or ask for less if the answer was too large.")
	}
	return refusal.New(refusal.Invalid, "read_failed", "%s", detail).Try("Correct the arguments if they are the cause. Otherwise repeat the read once, and then tell the user.")
}
