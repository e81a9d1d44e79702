package connector

import (
	"fmt"

	"example.com/guard/internal/platform/expr"
)

// maxRequestBytes bounds a request's path, headers and body together. The request is stored, and read for every resend.
const maxRequestBytes = expr.MaxBytes

var errRequestTooLarge = fmt.Errorf("the request would have more than %d MiB", maxRequestBytes>>20)

// requestText collects one part of a request, and refuses to grow past the limit of the whole.
type requestText []byte

func (t *requestText) add(pieces ...string) error {
	for _, piece := range pieces {
		if len(*t)+len(piece) > maxRequestBytes {
			return errRequestTooLarge
		}
		*t = append(*t, piece...)
	}
	return nil
}
