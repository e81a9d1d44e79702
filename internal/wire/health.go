package wire

import (
	"net/http"
	"time"
)

// Health is what an exchange tells of the system as a whole.
type Health int

// The healths.
const (
	// Untold is that of an exchange which the guard itself ended, or whose answer is yet to come.
	Untold Health = iota
	Up
	Down
)

// Health tells whether the system did its work. A refusal shows that it is up.
func (o Observation) Health() Health {
	switch {
	case o.Unreachable:
		return Down
	case o.Receipt == nil:
		return Untold
	case o.Outcome == Retry, o.Outcome == Unknown && !o.Foreign && (o.Receipt.Status >= http.StatusInternalServerError || o.Receipt.Status == http.StatusTooManyRequests):
		return Down
	}
	return Up
}

// maxRetryAfter caps how long a system's Retry-After may delay a write before a person hears of it.
const maxRetryAfter = time.Hour

// Pause returns how long the guard waits for the answer's RetryAfter.
func (o Observation) Pause() time.Duration { return min(o.RetryAfter, maxRetryAfter) }

// AsksForPause reports that the system has asked for no calls at all until RetryAfter. With other statuses, that is
// about the one request.
func (o Observation) AsksForPause() bool {
	return o.Health() == Down && o.RetryAfter > 0 && (o.Receipt.Status == http.StatusTooManyRequests || o.Receipt.Status == http.StatusServiceUnavailable)
}
