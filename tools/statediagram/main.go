// Command statediagram draws the table of package delivery, and puts the drawing between the markers in a page.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/guard/internal/delivery"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
)

const (
	begin = "<!-- The diagrams are generated from internal/delivery/table.go. -->\n"
	end   = "<!-- End of the generated diagrams. -->\n"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "statediagram:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("give the page to update")
	}
	page, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s lacks the lines\n%s%s", args[0], begin, end)
	}
	return os.WriteFile(args[0], []byte(before+begin+diagrams()+end+after), 0o600)
}

// diagrams draws the edges in three parts, by the state that they leave, since one drawing of them all is unreadable.
func diagrams() string {
	var pending, unknown, settled []delivery.Edge
	for _, e := range delivery.Edges() {
		switch state := task.StateOf(e.From); {
		case !slices.ContainsFunc(e.Triggers, func(t string) bool { return !strings.HasPrefix(t, "applied") }) && e.From != phase.Sending && e.From != phase.LookingUp:
			// `applied` counts everywhere, which the page says once.
		case state == task.Pending || state == task.Held:
			pending = append(pending, e)
		case state == task.Unknown:
			unknown = append(unknown, e)
		default:
			settled = append(settled, e)
		}
	}
	return draw("From the phases of a `pending` or `held` write:", pending) + draw("From those of an `unknown` one:", unknown) + draw("From those of a settled one:", settled)
}

func draw(caption string, edges []delivery.Edge) string {
	var out strings.Builder
	fmt.Fprintf(&out, "\n%s\n\n```mermaid\nstateDiagram-v2\n", caption)
	for _, e := range edges {
		label := strings.ReplaceAll(strings.Join(e.Triggers, ", "), ":", "") // a colon would end Mermaid's label
		fmt.Fprintf(&out, "    %s --> %s: %s\n", name(e.From), name(e.To), label)
	}
	return out.String() + "```\n"
}

// name spells a phase as its Go constant does.
func name(p phase.Phase) string {
	if p == phase.New {
		return "[*]"
	}
	words := strings.Split(string(p), "_")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}
