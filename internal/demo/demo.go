// Package demo shows the guard at work. It starts PostgreSQL, business systems and a guard on this machine and
// plays stories against them over HTTP. What it prints is what they answered, and a wrong ending is an error.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"example.com/guard/internal/platform/terminal"
)

// Story names a set of scenes.
type Story string

// The stories.
const (
	Undo  Story = "undo"
	Order Story = "order"
)

// Options say what to play, and where.
type Options struct {
	Story Story
	// Exit ends the demo with its last scene. Otherwise it stays up until its context ends.
	Exit bool
	// DataDir is empty for a temporary one.
	DataDir string
	// Listen is empty for the guard's default address, or a free port if that is taken.
	Listen  string
	Version string
	Screen  *terminal.Screen
	Log     *slog.Logger
}

// play is a story whose business systems are running.
type play struct {
	// cast says what is running.
	cast   terminal.Text
	scenes []scene
	// next are commands to try afterwards. They are made last, so they may name what the scenes made.
	next func() []suggestion
}

type scene struct {
	title terminal.Text
	run   func(context.Context) error
}

var stories = map[Story]func(context.Context, *stage) (play, error){Undo: undoPlay, Order: orderPlay}

// Run plays a story. When it returns, all that it started has ended.
func Run(ctx context.Context, opts Options) error {
	s := &stage{Options: opts}
	defer s.close()
	err := s.run(ctx)
	if err != nil && ctx.Err() != nil {
		return errors.New("the demo was interrupted")
	}
	return err
}

func (s *stage) run(ctx context.Context) error {
	s.Screen.Status("Starting PostgreSQL...")
	p, err := s.open(ctx, stories[s.Story])
	if s.Screen.Status(""); err != nil {
		return err
	}
	s.Screen.Say("%s takes back an AI agent's writes without destroying anyone else's work.", terminal.Bold("Guard"))
	s.Screen.Say("%s", terminal.Dim(p.cast))
	for i, scene := range p.scenes {
		s.Screen.Say("\n%s", terminal.Bold(terminal.Format("%s. %s", i+1, scene.title)))
		if err := perform(ctx, scene); err != nil {
			return err
		}
	}
	if s.Exit {
		s.Screen.Say("\nAll ended as it should.")
		return s.Screen.Err()
	}
	if err := s.invite(ctx, p.next()); err != nil {
		return err
	}
	<-ctx.Done()
	s.Screen.Say("\nStopping.")
	return nil
}

func perform(ctx context.Context, scene scene) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := scene.run(ctx); err != nil {
		return fmt.Errorf("%q did not end as it should: %w", scene.title, err)
	}
	return nil
}
