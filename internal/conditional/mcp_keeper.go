package conditional

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A command is started up to startBurst times at once, and after that once in startEvery.
	startBurst = 5
	startEvery = 5 * time.Second
	// hungAfter is how many calls must time out, one after another, before a server counts as hung. One is too few: to
	// end a server that is only slow could leave a write half done.
	hungAfter = 3
)

// sessionKeeper keeps one session open for a system. It opens the first, and each later one, when a call needs it.
type sessionKeeper struct {
	transport *mcpTransport
	group     *sessionGroup
	starts    *rate.Limiter

	mu      sync.Mutex
	current *session
	// failure says why the last session could not be opened.
	failure string
	retired bool
}

func newSessionKeeper(t *mcpTransport, group *sessionGroup) *sessionKeeper {
	every := rate.Every(startEvery)
	if t.web != nil {
		every = rate.Inf
	}
	return &sessionKeeper{transport: t, group: group, starts: rate.NewLimiter(every, startBurst)}
}

// acquire returns a session that has opened or has failed to. The caller releases it.
func (k *sessionKeeper) acquire(ctx context.Context) (*session, error) {
	s, err := k.join()
	if err != nil {
		return nil, err
	}
	select {
	case <-s.opened:
		return s, nil
	case <-ctx.Done():
		k.release(s)
		return nil, k.transport.notSent("%s has not yet answered the guard's handshake, so the call was not sent.", k.transport.system.Name)
	}
}

func (k *sessionKeeper) join() (*session, error) {
	t := k.transport
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.current != nil && k.current.tap.broken.Load() {
		k.dropLocked(k.current)
	}
	if k.current == nil {
		if !k.starts.Allow() {
			return nil, t.notSent("%s is started at most every %s now: %s.", t.system.Name, startEvery, cmp.Or(k.failure, "it keeps ending"))
		}
		if k.current = k.group.start(k.run); k.current == nil {
			return nil, t.notSent("The guard is stopping, so the call to %s was not sent.", t.system.Name)
		}
	}
	k.current.calls++
	return k.current, nil
}

func (k *sessionKeeper) run(ctx context.Context, s *session) {
	defer k.drop(s)
	k.transport.serve(ctx, s, func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		if k.failure = s.failure; s.client == nil {
			k.dropLocked(s)
		}
	})
}

func (k *sessionKeeper) release(s *session) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if s.calls--; s != k.current || k.retired && s.calls == 0 {
		k.dropLocked(s)
	}
}

// drop gives later calls another session. This one ends with its last call.
func (k *sessionKeeper) drop(s *session) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.dropLocked(s)
}

func (k *sessionKeeper) dropLocked(s *session) {
	if k.current == s {
		k.current = nil
	}
	if s.calls == 0 {
		s.end()
	}
}

// retire keeps no session open from now on, but for calls in flight.
func (k *sessionKeeper) retire() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.retired = true; k.current != nil && k.current.calls == 0 {
		k.dropLocked(k.current)
	}
}

func (k *sessionKeeper) noteAnswer(s *session) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s.timeouts = 0
}

// noteTimeout counts calls that were in flight together as one.
func (k *sessionKeeper) noteTimeout(s *session, began time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if began.After(s.lastTimeout) {
		s.timeouts, s.lastTimeout = s.timeouts+1, time.Now()
	}
	if s.timeouts >= hungAfter {
		k.dropLocked(s)
	}
}
