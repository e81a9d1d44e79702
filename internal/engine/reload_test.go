package engine

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"example.com/guard/internal/connector"
)

func TestOnlyAReloadThatRemovesSomethingWarnsAndRestartsTheWait(t *testing.T) {
	f, log := newFixture(t), &bytes.Buffer{}
	r := f.replica(t, func(o *Options) { o.Log = slog.New(slog.NewTextHandler(log, nil)) })
	started := r.connectors.Load().reducedAt

	r.Reload(f.connectors)
	if at := r.connectors.Load().reducedAt; !at.Equal(started) || log.Len() > 0 {
		t.Errorf("an unchanged reload moved the wait by %s, and logged %q", at.Sub(started), log)
	}

	r.Reload(&connector.Set{})
	if at := r.connectors.Load().reducedAt; at.Equal(started) || !strings.Contains(log.String(), "tenant-demo/inventory.reserve") {
		t.Errorf("a removal moved the wait by %s, and logged %q", at.Sub(started), log)
	}
}
