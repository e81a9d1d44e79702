package yamlfile

import (
	"errors"
	"math"
	"strings"
	"time"
)

var errDuration = errors.New("expected a length of time with its unit, such as 200ms, 5s, 24h or 30d")

// ParseDuration reads Go's durations, and days before them: 30d, 1d12h. Negative ones are refused.
func ParseDuration(text string) (time.Duration, error) {
	var days time.Duration
	if count, rest, found := strings.Cut(text, "d"); found {
		hours, err := time.ParseDuration(count + "h")
		if err != nil || strings.Trim(count, "0123456789.") != "" || hours > math.MaxInt64/24 {
			return 0, errDuration
		}
		days, text = 24*hours, "0"+rest
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || days+d < 0 {
		return 0, errDuration
	}
	return days + d, nil
}
