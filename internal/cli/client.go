package cli

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.com/guard/client"
	"example.com/guard/internal/platform/remote"
	"example.com/guard/internal/platform/terminal"
)

type clientCommands struct {
	Task       taskCommands       `cmd:"" help:"List, show, preview, undo and complete tasks."`
	Action     actionCommands     `cmd:"" help:"List and show single writes."`
	Batch      batchCommands      `cmd:"" help:"Undo what one agent wrote in a time window."`
	Handoff    handoffCommands    `cmd:"" help:"Work on the queue of what needs a person."`
	Events     eventsCommand      `cmd:"" help:"Print the history, oldest first."`
	Grant      grantCommands      `cmd:"" help:"Manage who may do what."`
	Suspension suspensionCommands `cmd:"" help:"Take every permission from a subject, or give them back."`
}

// connectionFlags say which guard to call, and as whom.
type connectionFlags struct {
	URL   string `default:"http://127.0.0.1:8080" env:"GUARD_URL" placeholder:"URL" help:"The guard (default ${default})."`
	Token string `env:"GUARD_TOKEN" placeholder:"JWT" help:"Your token. The variable keeps it out of the process list."`
}

func (f connectionFlags) connect() (*client.Client, error) {
	token := strings.TrimSpace(f.Token)
	if token == "" {
		return nil, errors.New("there is no token: set GUARD_TOKEN or pass --token; `guard token` prints a local one")
	}
	return remote.New(strings.TrimSpace(f.URL), token)
}

// callFlags belong to every command that calls a guard and prints its answer.
type callFlags struct {
	connectionFlags
	JSON bool `help:"Print the API's JSON instead of tables."`
}

// ProvideCaller is how kong gives a command's Run its caller.
func (f callFlags) ProvideCaller(p *Process) (*caller, error) {
	api, err := f.connect()
	return &caller{api: api, json: f.JSON, process: p, out: terminal.New(p.Stdout, p.Env), stderr: terminal.New(p.Stderr, p.Env)}, err
}

// caller is the API client and the output streams of one command.
type caller struct {
	api     *client.Client
	json    bool
	process *Process
	// out gets the result; stderr gets progress, questions and hints.
	out, stderr *terminal.Screen
}

const jsonIndent = "  "

// show prints an answer, as JSON or through render.
func show[T any](c *caller, value T, render func(*terminal.Screen, T)) error {
	if c.json {
		c.out.JSON(value, jsonIndent)
	} else {
		render(c.out, value)
	}
	return c.out.Err()
}

// hint suggests a command to a person.
func (c *caller) hint(what, command terminal.Text) {
	if !c.json {
		c.stderr.Say("\n%s\n  %s", what, terminal.Command(command))
	}
}

// confirm asks the person at the terminal about what was just shown. With nobody there, it names the flag that
// pins a second run to the same facts.
func (c *caller) confirm(ctx context.Context, question, flag terminal.Text) error {
	if !terminal.Interactive(c.process.Stdin) || !terminal.Interactive(c.process.Stderr) {
		c.stderr.Say("\nguard: nothing was done. Review the above, then run this again with %s", flag)
		return exitUsage
	}
	c.stderr.Print("\n" + question + " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.process.Stdin).ReadString('\n') // the end of input is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case said := <-answer:
		if said == "y" || said == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was done")
}

// pageFlags choose a part of a list.
type pageFlags struct {
	Limit  int    `placeholder:"N" help:"Items a page (default 50)."`
	Cursor string `placeholder:"CURSOR" help:"Continue where an earlier page ended."`
	All    bool   `help:"Read every page."`
}

// originFlags narrow a list by what callers said of their writes.
type originFlags struct {
	Metadata   []string `sep:"none" placeholder:"KEY=VALUE" help:"Only what has this metadata. Repeat it to ask for several."`
	OnBehalfOf string   `placeholder:"PERSON" help:"Only what was done on this person's behalf."`
}

// list is any of the API's lists.
type list[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor"`
	// Unreadable names the tasks whose items are missing from the list.
	Unreadable []string `json:"unreadable,omitempty"`
}

// readPages reads the page at a cursor or, with toEnd, all from there as one.
func readPages[T any](cursor string, toEnd bool, fetch func(cursor string) (list[T], error)) (list[T], error) {
	all, err := fetch(cursor)
	for err == nil && toEnd && all.NextCursor != nil {
		var page list[T]
		page, err = fetch(*all.NextCursor)
		all = list[T]{append(all.Items, page.Items...), page.NextCursor, append(all.Unreadable, page.Unreadable...)}
	}
	slices.Sort(all.Unreadable)
	all.Unreadable = slices.Compact(all.Unreadable)
	return all, err
}

func (c *caller) warnUnreadable(tasks []string) {
	for _, id := range tasks {
		c.stderr.Say("Task %s is left out, because the guard cannot read it.", id)
	}
}

// showList prints one page, or all of them as one.
func showList[T any](c *caller, f pageFlags, fetch func(cursor string) (list[T], error), render func([]T) *terminal.Table) error {
	all, err := readPages(f.Cursor, f.All, fetch)
	if err != nil {
		return err
	}
	return show(c, all, func(s *terminal.Screen, all list[T]) {
		s.Table("", render(all.Items))
		c.warnUnreadable(all.Unreadable)
		if all.NextCursor != nil {
			c.stderr.Say("There may be more: add --all, or --cursor=%s", terminal.Word(*all.NextCursor))
		} else if len(all.Items) == 0 {
			c.stderr.Say("Nothing to list.")
		}
	})
}

// formatCounts formats the API's counts: "2 undone, 1 paused".
func formatCounts(counts map[string]int) terminal.Text {
	var parts []terminal.Text
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, terminal.Format("%s %s", counts[name], terminal.State(name)))
	}
	return terminal.Join(parts)
}

// newKey returns an idempotency key. A repeated command gets another, which is safe: an action has one undo.
func newKey() string { return "cli-" + strings.ToLower(rand.Text()) }
