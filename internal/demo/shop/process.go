package shop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"

	"example.com/guard/internal/demo/faults"
)

// Process is a service in an OS process of its own, so that it can really be killed. It ends with its parent.
type Process struct {
	address string
	kill    func()
	exited  chan struct{}

	mu      sync.Mutex
	control *json.Encoder
	gates   []*RemoteGate
}

// RemoteGate is a gate inside a Process.
type RemoteGate struct {
	process        *Process
	number         int
	armed, reached chan struct{}
}

// childCommand is the hidden subcommand that calls RunChild.
var childCommand = []string{"demo", "service"}

// IsChild reports whether a command line, without the program's name, is one that Spawn gives its child.
func IsChild(args []string) bool {
	return len(args) > len(childCommand) && slices.Equal(args[:len(childCommand)], childCommand)
}

// Spawn runs this program again as `demo service NAME`. A TestMain must pass that command to cli.Run: see IsChild.
// To bring a killed service back, spawn it again, with its Address as Options.Listen.
func Spawn(ctx context.Context, name Name, options Options) (*Process, error) {
	if IsChild(os.Args[1:]) { // or a test binary would run its tests again, and spawn without end
		return nil, errors.New("this program was spawned as a service, and did not run `demo service`")
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	p := &Process{exited: make(chan struct{})}
	p.kill = func() {
		end()
		<-p.exited
	}
	cmd := exec.CommandContext(life, self, slices.Concat(childCommand, []string{string(name)})...)
	cmd.Stderr = os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err = errors.Join(inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		end()
		return nil, fmt.Errorf("spawn the %s service: %w", name, err)
	}
	p.control = json.NewEncoder(stdin)
	started := make(chan statusMessage, 1)
	go func() {
		defer close(p.exited)
		p.listen(stdout, started)
		end()
		_ = cmd.Wait() // being killed is how it ends
	}()
	if err = p.control.Encode(options); err == nil { // by pipe, so that no secret shows in the process list
		err = p.await(ctx, started)
	}
	if err != nil {
		p.Kill()
		return nil, fmt.Errorf("spawn the %s service: %w", name, err)
	}
	return p, nil
}

func (p *Process) await(ctx context.Context, started <-chan statusMessage) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case first, ok := <-started:
		switch {
		case !ok:
			return errors.New("it exited without reporting its status; does the program run `demo service`?")
		case first.Error != "":
			return errors.New(first.Error)
		}
		p.address = first.Address
		return nil
	}
}

func (p *Process) listen(stdout io.Reader, started chan<- statusMessage) {
	defer close(started)
	statuses := json.NewDecoder(stdout)
	var first statusMessage
	if statuses.Decode(&first) != nil {
		return
	}
	started <- first
	for {
		var n statusMessage
		if statuses.Decode(&n) != nil {
			return
		}
		p.mu.Lock()
		gate := p.gates[n.Gate]
		p.mu.Unlock()
		if n.Reached {
			close(gate.reached)
		} else {
			close(gate.armed)
		}
	}
}

// Address is where delivery listens.
func (p *Process) Address() string { return p.address }

// URL is delivery's base URL.
func (p *Process) URL() string { return "http://" + p.address }

// Kill ends the process as kill -9 does, and waits for it. It may be called again.
func (p *Process) Kill() { p.kill() }

var errExited = errors.New("the service's process has ended")

// Arm adds a gate, and returns once it is in place.
func (p *Process) Arm(rule faults.Rule) (*RemoteGate, error) {
	p.mu.Lock()
	gate := &RemoteGate{process: p, number: len(p.gates), armed: make(chan struct{}), reached: make(chan struct{})}
	p.gates = append(p.gates, gate)
	err := p.control.Encode(controlMessage{Arm: &rule})
	p.mu.Unlock()
	if err != nil {
		return nil, errors.Join(errExited, err)
	}
	select {
	case <-gate.armed:
		return gate, nil
	case <-p.exited:
		return nil, errExited
	}
}

// Reached is closed when the first request is at the gate, as with faults.Gate.
func (g *RemoteGate) Reached() <-chan struct{} { return g.reached }

// Release tells the process to release the gate, without waiting for it.
func (g *RemoteGate) Release() {
	g.process.mu.Lock()
	defer g.process.mu.Unlock()
	_ = g.process.control.Encode(controlMessage{Release: g.number}) // a process that has ended holds nothing
}
