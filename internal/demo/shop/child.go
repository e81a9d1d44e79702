package shop

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"os"
	"sync"

	"example.com/guard/internal/demo/faults"
)

// serviceVariable tells a spawned program which service to be.
const serviceVariable = "GUARD_SHOP_SERVICE"

// cue goes from parent to child, after the Options: a gate to arm, or else the number of one to release.
type cue struct {
	Arm     *faults.Rule
	Release int
}

// notice goes from child to parent: first its Address or Error, then that a Gate is armed or Reached.
type notice struct {
	Address, Error string
	Gate           int
	Reached        bool
}

// RunIfSpawned returns at once, unless Spawn started this process: then it runs the service and never returns.
func RunIfSpawned() {
	if name := os.Getenv(serviceVariable); name != "" {
		os.Exit(runChild(Name(name), os.Stdin, os.Stdout))
	}
}

func runChild(name Name, stdin io.Reader, stdout io.Writer) int {
	var mu sync.Mutex
	tell := func(n notice) {
		mu.Lock()
		defer mu.Unlock()
		_ = json.NewEncoder(stdout).Encode(n) // if the parent is gone, the next read ends this process
	}
	cues := json.NewDecoder(stdin)
	options := Options{Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))}
	if err := cues.Decode(&options); err != nil {
		tell(notice{Error: "read the options: " + err.Error()})
		return 1
	}
	service, err := Start(context.Background(), name, options)
	if err != nil {
		tell(notice{Error: err.Error()})
		return 1
	}
	tell(notice{Address: service.Address()})
	var gates []*faults.Gate
	for {
		var next cue
		if cues.Decode(&next) != nil {
			return 0
		}
		if next.Arm == nil {
			gates[next.Release].Release()
			continue
		}
		number, gate := len(gates), service.Arm(*next.Arm)
		gates = append(gates, gate)
		tell(notice{Gate: number})
		go func() {
			<-gate.Reached()
			tell(notice{Gate: number, Reached: true})
		}()
	}
}
