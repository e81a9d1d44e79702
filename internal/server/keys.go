package server

import (
	"context"
	"slices"
	"time"

	"example.com/guard/internal/connector"
)

// warnOfNoKey says what a configuration gives up by having no data key, where that matters.
func (rep *Replica) warnOfNoKey() {
	if !rep.store.Keys().HasKey() && slices.ContainsFunc(rep.engine.Connectors().Systems(), (*connector.System).HasRedactions) {
		rep.log.Warn("no data_key is set: redacted input is lost with the process that took it, and a short value can be guessed from a dump")
	}
}

// keyReleasedDigests runs until none is left. A write that has work due keeps its digest until that is done.
func (rep *Replica) keyReleasedDigests(ctx context.Context) {
	for pause := time.Second; ; pause = min(2*pause, 10*time.Minute) {
		left, err := rep.store.KeyDigests(ctx)
		if rep.logFailure("keying released digests", err); err == nil && left == 0 {
			return
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}
