// Package refusal defines the error that tells a caller why a request was refused and what to do about it. Domain code
// returns it without knowing the protocol, and REST, MCP and the console each map its few kinds once. Build one with
// [New] or a helper such as [Field], add context with [Error.In] and [Error.Try], and test for one with [Is] or [As].
package refusal

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Kind is the class of a refusal.
type Kind int

// The kinds.
const (
	Malformed Kind = iota + 1
	Unauthenticated
	Forbidden
	NotFound
	NotAllowed
	Conflict
	Gone
	Stale
	TooLarge
	Invalid
	NeedsPrecondition
	RateLimited
	Unavailable
)

// Error tells a caller what was refused, why, and what to do about it.
type Error struct {
	Kind Kind
	// Code is a stable name for the cause.
	Code   string
	Detail string
	Field  string
	Remedy string
	// Intent and Handoff name the records that the refusal is about.
	Intent, Handoff string
	// Empty is set when a task is not found because nothing is recorded in it for the caller.
	Empty bool
	// RetryAfter is how long to wait, if that is known.
	RetryAfter time.Duration
}

// New returns a refusal with a formatted detail.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Field returns an Invalid refusal about one field of the request.
func Field(field, format string, args ...any) *Error {
	return New(Invalid, "invalid_field", format, args...).In(field)
}

// Missing refuses a record that does not exist or that the caller may not read. The two look alike, so that ids do not
// leak.
func Missing[ID ~string](what string, id ID) *Error {
	return New(NotFound, "not_found", "There is no %s %q.", what, id).Try("Check the id, and that your grants cover it.")
}

// KeyReused refuses an idempotency key that was already used with other parameters.
func KeyReused[ID ~string](key ID) *Error {
	return New(Invalid, "key_reused", "The key %q was already used with other parameters.", key).
		In("Idempotency-Key").Try("Repeat the first request exactly, or use a new key for a new request.")
}

// In names the field at fault.
func (e *Error) In(field string) *Error {
	e.Field = field
	return e
}

// Try adds the remedy.
func (e *Error) Try(format string, args ...any) *Error {
	e.Remedy = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Remedy == "" {
		return e.Detail
	}
	return e.Detail + " " + e.Remedy
}

// Is reports whether err is a refusal of the kind.
func Is(err error, kind Kind) bool {
	e := As(err)
	return e != nil && e.Kind == kind
}

// As returns the refusal in err, or nil.
func As(err error) *Error {
	e, _ := errors.AsType[*Error](err)
	return e
}

// NoPermission refuses a caller who lacks a permission on a system.
func NoPermission[P, S ~string](permission P, system S) *Error {
	return New(Forbidden, "forbidden", "You have no %s permission on %s for this task.", permission, system).
		Try("Ask an administrator for a grant. Do not try another way.")
}

// Retired refuses a request about a task whose records retention has removed. Only its ids remain.
func Retired[ID ~string](task ID) *Error {
	return New(Gone, "retired", "Task %q has passed the retention period, and its records are gone.", task).
		Try("Its ids stay used. New work needs a new task and new keys.")
}

// KeyTaken refuses an idempotency key that a request about another task has used.
func KeyTaken() *Error {
	return New(Invalid, "key_reused", "The key was already used with other parameters.").
		In("Idempotency-Key").Try("Repeat the first request exactly, or use a new key for a new request.")
}

// TypeGone refuses a request about a write whose action type this replica's connectors do not define.
func TypeGone[T ~string](actionType T) *Error {
	return New(Conflict, "type_gone", "The connectors no longer define %s.", actionType).Try("Repeat the request once its connector is back.")
}

// Within says that a refusal is about one item of a list in the request. Any other error is returned as it is.
func Within(err error, item string) error {
	refused := As(err)
	if refused == nil {
		return err
	}
	inner := *refused
	if inner.Detail = item + ": " + inner.Detail; inner.Field != "task" {
		inner.Field = strings.TrimSuffix(item+"."+strings.Replace(inner.Field, "Idempotency-Key", "id", 1), ".")
	}
	return &inner
}
