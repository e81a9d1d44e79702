package conditional_test

import (
	"context"
	"net/http"
	"sync"
	"testing"

	"example.com/guard/internal/conditional"
	"example.com/guard/internal/wire"
)

func TestACallIsNotQueuedForTheRateBehindThoseThatGiveWay(t *testing.T) {
	const backlog = 60
	arrived := make(chan struct{}, backlog+1)
	r := serve(t, "limits: { rate: 10, burst: 1 }", func(http.ResponseWriter, *http.Request) { arrived <- struct{}{} })
	var batch sync.WaitGroup
	defer batch.Wait()
	ctx, cancel := context.WithCancel(conditional.GivingWay(t.Context(), true))
	defer cancel()
	for range backlog {
		batch.Go(func() { r.sendIn(ctx) })
	}
	for range 3 {
		<-arrived
	}

	r.send(wire.Applied)

	if ahead := len(arrived) - 1; ahead > backlog/2 {
		t.Errorf("%d more of the %d calls that give way went first", ahead, backlog)
	}
}
