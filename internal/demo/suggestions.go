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

// printSuggestions prints how to reach the running guard, and commands to try.
func (r *runner) printSuggestions(ctx context.Context, suggestions []suggestion) error {
	link, err := r.guard.LoginLink(ctx, ownerID)
	if err != nil {
		return err
	}
	script, err := r.writeEnvFile()
	if err != nil {
		return err
	}
	r.Screen.Say("\n%s", terminal.Bold("Your turn"))
	for _, next := range append([]suggestion{
		{"Open the console (the link works once)", []terminal.Text{terminal.Safe(link)}},
		{"Or, in another terminal, load the address, the tokens and the guard command", []terminal.Text{". " + terminal.Word(script)}},
	}, suggestions...) {
		r.Screen.Say("   %s", terminal.Dim("# "+next.title))
		for _, command := range next.commands {
			r.Screen.Say("   %s", terminal.Command(command))
		}
		r.Screen.Say("")
	}
	r.Screen.Say("MCP is at %s, with $AGENT_TOKEN as the bearer token.", terminal.Command(r.guard.PublicURL()+"/mcp"))
	r.Screen.Say("The API's reference is at %s.", terminal.Command(r.guard.PublicURL()+"/docs"))
	if r.DataDir == "" {
		r.Screen.Say("Ctrl-C stops the demo and deletes its data.")
	} else {
		r.Screen.Say("Ctrl-C stops the demo. Its data stays in %s.", r.DataDir)
	}
	return r.Screen.Err()
}

// writeEnvFile writes what a shell needs for the suggestions. It puts this very program on the PATH as `guard`,
// so they work under `go run` too.
func (r *runner) writeEnvFile() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	link := r.path("bin/guard")
	if err := errors.Join(os.MkdirAll(r.path("bin"), 0o700), os.RemoveAll(link), os.Symlink(self, link)); err != nil {
		return "", err
	}
	lines := []string{"export PATH=" + string(terminal.Word(r.path("bin"))) + `:"$PATH"`}
	for _, variable := range [][2]string{{"GUARD_URL", r.guard.PublicURL()}, {"GUARD_TOKEN", r.owner.token}, {"AGENT_TOKEN", r.agent.token}} {
		lines = append(lines, "export "+variable[0]+"="+string(terminal.Word(variable[1])))
	}
	const name = "env.sh"
	return r.path(name), r.write(name, []byte(strings.Join(lines, "\n")+"\n"))
}
