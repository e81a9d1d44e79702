package admission

import (
	"strconv"
	"strings"
	"time"
)

// Key returns the id in an Idempotency-Key header, which is a structured-field string or bare.
func Key(header string) string {
	header = strings.TrimSpace(header)
	if len(header) < 2 || header[0] != '"' || header[len(header)-1] != '"' {
		return header
	}
	return unescaper.Replace(header[1 : len(header)-1])
}

var unescaper = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// MaxWait is the longest that a request waits for a result.
const MaxWait = time.Minute

// Wait returns how long a Prefer header asks to wait. As RFC 7240 has it, what is not understood is ignored,
// and `wait` says how long `respond-async` may take.
func Wait(prefer string, fallback time.Duration) time.Duration {
	for preference := range strings.SplitSeq(strings.ToLower(prefer), ",") {
		preference, _, _ = strings.Cut(preference, ";")
		name, value, _ := strings.Cut(preference, "=")
		switch strings.TrimSpace(name) {
		case "respond-async":
			fallback = 0
		case "wait":
			if seconds, err := strconv.ParseUint(strings.Trim(value, ` "`), 10, 32); err == nil {
				return min(time.Duration(seconds)*time.Second, MaxWait)
			}
		}
	}
	return fallback
}
