package shop

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"sync"

	"example.com/guard/internal/demo/faults"
)

// controlMessage goes from parent to child, after the Options: a gate to arm, or else the number of one to release.
type controlMessage struct {
	Arm     *faults.Rule
	Release int
}

// statusMessage goes from child to parent: first its Address or Error, then that a Gate is armed or Reached.
type statusMessage struct {
	Address, Error string
	Gate           int
	Reached        bool
}

// RunChild is the child's side of Spawn. It runs one service until stdin closes, and reports whether the service
// started. If it did not, the parent has been told why.
func RunChild(name Name, stdin io.Reader, stdout, stderr io.Writer) (started bool) {
	var mu sync.Mutex
	send := func(n statusMessage) {
		mu.Lock()
		defer mu.Unlock()
		_ = json.NewEncoder(stdout).Encode(n) // if the parent is gone, the next read ends this process
	}
	control := json.NewDecoder(stdin)
	options := Options{Log: slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelError}))}
	if err := control.Decode(&options); err != nil {
		send(statusMessage{Error: "read the options: " + err.Error()})
		return false
	}
	service, err := Start(context.Background(), name, options)
	if err != nil {
		send(statusMessage{Error: err.Error()})
		return false
	}
	send(statusMessage{Address: service.Address()})
	var gates []*faults.Gate
	for {
		var next controlMessage
		if control.Decode(&next) != nil {
			return true
		}
		if next.Arm == nil {
			gates[next.Release].Release()
			continue
		}
		number, gate := len(gates), service.Arm(*next.Arm)
		gates = append(gates, gate)
		send(statusMessage{Gate: number})
		go func() {
			<-gate.Reached()
			send(statusMessage{Gate: number, Reached: true})
		}()
	}
}
