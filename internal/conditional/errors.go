package conditional

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"syscall"

	"example.com/guard/internal/wire"
)

// transportError is an exchange that gave no answer. Its text has no secrets, so it may be stored and shown.
type transportError struct {
	reason             string
	notSent, throttled bool
	// own is set when the cause is the guard or the one request, and unsendable when that will never change.
	own, unsendable bool
}

func (f *transportError) Error() string { return f.reason }

func (f *transportError) Is(target error) bool { return f.notSent && target == wire.ErrNotSent }

// maybeSent returns the error for a request that may have arrived.
func (e *endpoint) maybeSent(format string, args ...any) *transportError {
	return &transportError{reason: e.scrubber().sentence(fmt.Sprintf(format, args...))}
}

// notSent returns the error for a request that certainly was not sent.
func (e *endpoint) notSent(format string, args ...any) *transportError {
	f := e.maybeSent(format, args...)
	f.notSent = true
	return f
}

func (e *endpoint) tooLarge(status int) *transportError {
	f := e.maybeSent("%s with more than the %d bytes that max_reply_bytes allows.", e.system.Answered(status), e.system.MaxReplyBytes)
	f.own = true
	return f
}

// unsendable returns the error for a request that no further try could send.
func (e *endpoint) unsendable(format string, args ...any) *transportError {
	f := e.notSent(format, args...)
	f.own, f.unsendable = true, true
	return f
}

func errorObservation(err error) wire.Observation {
	o := wire.Observation{Outcome: wire.Unknown, Reason: err.Error()}
	if f, ok := errors.AsType[*transportError](err); ok {
		if o.Unreachable = !f.own; f.notSent {
			o.Outcome, o.Throttled = wire.Retry, f.throttled
		}
	}
	return o
}

// describeError describes a network error for a person, without the URL or any bytes that the error quotes.
func describeError(err error) string {
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "the time ran out"
	case errors.Is(err, context.Canceled):
		return "the guard stopped waiting"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection was refused"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return "the connection was closed"
	default:
		text, _, _ := strings.Cut(err.Error(), `"`)
		return strings.TrimRight(text, ":. ")
	}
}
