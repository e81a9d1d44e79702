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

// fault is an exchange that gave no answer. Its text is a sentence that is fit to show.
type fault struct {
	reason             string
	notSent, throttled bool
}

func (f *fault) Error() string { return f.reason }

func (f *fault) Is(target error) bool { return f.notSent && target == wire.ErrNotSent }

// lost is a request that may have arrived.
func (e *endpoint) lost(format string, args ...any) *fault {
	return &fault{reason: e.scrubber().sentence(fmt.Sprintf(format, args...))}
}

// unsent is a request that surely did not leave.
func (e *endpoint) unsent(format string, args ...any) *fault {
	f := e.lost(format, args...)
	f.notSent = true
	return f
}

func (e *endpoint) tooLarge(status int) *fault {
	return e.lost("%s answered %d with more than the %d bytes that max_reply_bytes allows.", e.system.Name, status, e.system.MaxReplyBytes)
}

func failure(err error) wire.Observation {
	o := wire.Observation{Outcome: wire.Unknown, Reason: err.Error()}
	if f, ok := errors.AsType[*fault](err); ok && f.notSent {
		o.Outcome, o.Throttled = wire.Retry, f.throttled
	}
	return o
}

// cause puts a transport's error in plain words, and leaves out the URL and any bytes that it quotes.
func cause(err error) string {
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
