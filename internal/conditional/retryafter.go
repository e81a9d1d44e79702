package conditional

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const longestRetryAfter = 24 * time.Hour

var seconds = regexp.MustCompile(`^\d+(\.\d+)?$`)

// retryAfter reads whole seconds, decimal seconds or a date. Anything else gives zero.
func retryAfter(header http.Header, now time.Time) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds.MatchString(value) {
		n, _ := strconv.ParseFloat(value, 64) // too many digits give infinity, which is capped
		return time.Duration(min(n, longestRetryAfter.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil { // the server's clock may differ from the guard's
		now = theirs
	}
	return min(max(until.Sub(now), 0), longestRetryAfter)
}
