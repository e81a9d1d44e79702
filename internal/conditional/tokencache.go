package conditional

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"
)

// fetchedToken is a token that the guard fetched, and the cookies that came with it.
type fetchedToken struct {
	value   string
	cookies []*http.Cookie
	// expires is zero if it lasts until it is refused.
	expires time.Time
}

func (t *fetchedToken) valid() bool {
	return t != nil && (t.expires.IsZero() || time.Now().Before(t.expires))
}

// tokenCache caches a token. When concurrent requests find it missing, only one fetches it.
type tokenCache struct {
	current  atomic.Pointer[fetchedToken]
	fetching chan struct{}
}

func newTokenCache() tokenCache { return tokenCache{fetching: make(chan struct{}, 1)} }

func (r *tokenCache) get(ctx context.Context, fetch func(context.Context) (*fetchedToken, error)) (*fetchedToken, error) {
	if current := r.current.Load(); current.valid() {
		return current, nil
	}
	select {
	case r.fetching <- struct{}{}:
		defer func() { <-r.fetching }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if current := r.current.Load(); current.valid() {
		return current, nil
	}
	fresh, err := fetch(ctx)
	r.current.Store(fresh)
	return fresh, err
}

// drop forgets a refused token, unless another request has already replaced it.
func (r *tokenCache) drop(refused *fetchedToken) { r.current.CompareAndSwap(refused, nil) }
