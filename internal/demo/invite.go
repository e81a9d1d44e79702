package demo

import (
	"context"
	"errors"
	"os"
	"strings"

	"example.com/guard/internal/platform/terminal"
)

// suggestion is commands to paste, in order.
type suggestion struct {
	title    terminal.Text
	commands []terminal.Text
}

func curl(path, key string, body terminal.Text) terminal.Text {
	return terminal.Format(`curl -sS "$GUARD_URL%s" -H "Authorization: Bearer $AGENT_TOKEN" \
     -H 'Idempotency-Key: %s' -H 'Content-Type: application/json' \
     -d '%s'`, path, key, body)
}

// invite hands the running guard to the user.
func (s *stage) invite(ctx context.Context, suggestions []suggestion) error {
	link, err := s.guard.LoginLink(ctx, ownerID)
	if err != nil {
		return err
	}
	script, err := s.writeScript()
	if err != nil {
		return err
	}
	s.Screen.Say("\n%s", terminal.Bold("Your turn"))
	for _, next := range append([]suggestion{
		{"Open the console (the link works once)", []terminal.Text{terminal.Safe(link)}},
		{"Or, in another terminal, load the address, the tokens and the guard command", []terminal.Text{". " + terminal.Word(script)}},
	}, suggestions...) {
		s.Screen.Say("   %s", terminal.Dim("# "+next.title))
		for _, command := range next.commands {
			s.Screen.Say("   %s", terminal.Command(command))
		}
		s.Screen.Say("")
	}
	s.Screen.Say("MCP is at %s, with $AGENT_TOKEN as the bearer token.", terminal.Command(s.guard.PublicURL()+"/mcp"))
	s.Screen.Say("The API's reference is at %s.", terminal.Command(s.guard.PublicURL()+"/docs"))
	if s.DataDir == "" {
		s.Screen.Say("Ctrl-C stops the demo and deletes its data.")
	} else {
		s.Screen.Say("Ctrl-C stops the demo. Its data stays in %s.", s.DataDir)
	}
	return s.Screen.Err()
}

// writeScript writes what a shell needs for the suggestions. It puts this very program on the PATH as `guard`,
// so they work under `go run` too.
func (s *stage) writeScript() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	link := s.path("bin/guard")
	if err := errors.Join(os.MkdirAll(s.path("bin"), 0o700), os.RemoveAll(link), os.Symlink(self, link)); err != nil {
		return "", err
	}
	lines := []string{"export PATH=" + string(terminal.Word(s.path("bin"))) + `:"$PATH"`}
	for _, variable := range [][2]string{{"GUARD_URL", s.guard.PublicURL()}, {"GUARD_TOKEN", s.owner.token}, {"AGENT_TOKEN", s.agent.token}} {
		lines = append(lines, "export "+variable[0]+"="+string(terminal.Word(variable[1])))
	}
	const name = "env.sh"
	return s.path(name), s.write(name, []byte(strings.Join(lines, "\n")+"\n"))
}
