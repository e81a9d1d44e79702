package cli

import (
	"context"
	"log/slog"
	"os/signal"
	"syscall"

	"example.com/guard/internal/demo"
	"example.com/guard/internal/demo/shop"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/internal/server"
)

type demoCommands struct {
	Demo demoCommand `cmd:"" help:"See the guard at work on this machine. It needs no set-up."`
}

// demoCommand reads no variable, so that one set for a real guard never sends the demo to its data or port.
type demoCommand struct {
	Story   demo.Scenario `default:"undo" enum:"undo,order" help:"undo: an agent's writes are taken back. order: a saga over three services."`
	Exit    bool          `help:"Stop when the stories end."`
	DataDir string        `placeholder:"DIR" help:"Keep the data here (default: a temporary folder, deleted on exit)."`
	Listen  string        `placeholder:"HOST:PORT" help:"Where the guard listens (default: 127.0.0.1:8080, or else a free port)."`

	Service demoServiceCommand `cmd:"" hidden:"" help:"Run one of the order story's services. The demo starts it, as the process that it kills."`
}

// demoServiceCommand has no Run method, because kong would go on to call its parent's too.
type demoServiceCommand struct {
	Name shop.Name `arg:"" enum:"payment,stock,delivery" help:"payment, stock or delivery."`
}

func (c demoServiceCommand) serve(p *Process) error {
	if !shop.RunChild(c.Name, p.Stdin, p.Stdout, p.Stderr) {
		return exitFailed
	}
	return nil
}

func (c *demoCommand) Run(ctx context.Context, p *Process) error {
	if c.Service.Name != "" {
		return c.Service.serve(p)
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP) // a closed terminal gets the same tidy end as Ctrl-C
	defer stop()
	return demo.Run(ctx, demo.Options{
		Scenario: c.Story, Exit: c.Exit, DataDir: c.DataDir, Listen: c.Listen, Version: p.Version,
		Screen: terminal.New(p.Stdout, p.Env), Log: server.NewLogger(p.Stderr, config.Log{Level: slog.LevelError}),
	})
}
