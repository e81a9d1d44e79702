package cli

import (
	"fmt"
	"maps"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/platform/config"
	"example.com/guard/internal/platform/terminal"
	"example.com/guard/internal/saga/sagafile"
	"example.com/guard/internal/server"
	"example.com/guard/internal/wire"
)

type checkCommand struct {
	configFlag
	JSON   bool `xor:"format" help:"Print JSON."`
	Expand bool `xor:"format" help:"Print the objects, actions and reads that each connector's entities stand for."`
}

type checkReport struct {
	Actions []checkedAction `json:"actions"`
	// Reads are the tools that read, by the file of their connector.
	Reads map[string][]string `json:"reads"`
	Sagas []checkedSaga       `json:"sagas"`
	// Unset are the variables that the files name and the environment lacks.
	Unset []string `json:"unset_variables"`
}

type checkedAction struct {
	Type    wire.ActionType `json:"type"`
	Tenants []wire.Tenant   `json:"tenants"`
	File    string          `json:"file"`
	// Automatic and Why describe the undo that an agent gets if it names no compensation.
	Automatic     bool          `json:"automatic"`
	Why           string        `json:"why"`
	Compensations []checkedUndo `json:"compensations"`
	NoRoute       string        `json:"no_route,omitempty"`
}

type checkedUndo struct {
	Name      string              `json:"name"`
	Guarantee connector.Guarantee `json:"guarantee"`
	Default   bool                `json:"default"`
	Automatic bool                `json:"automatic"`
	Why       string              `json:"why"`
	// Tolerates is its `tolerate` rule, in words.
	Tolerates string `json:"tolerates,omitempty"`
}

type checkedSaga struct {
	Name string `json:"name"`
	// Manual are the steps whose undo needs a person.
	Manual []string `json:"manual_steps"`
}

func (c *checkCommand) Run(p *Process) error {
	out := checkReport{Actions: []checkedAction{}, Reads: map[string][]string{}, Sagas: []checkedSaga{}, Unset: []string{}}
	env := func(name string) (string, bool) {
		value, ok := p.Env(name)
		if !ok && !slices.Contains(out.Unset, name) {
			out.Unset = append(out.Unset, name)
		}
		return value, ok
	}
	cfg, err := config.Load(c.Config, env)
	if err != nil {
		return err
	}
	definitions, err := server.LoadDefinitions(cfg, env)
	if err != nil {
		return err
	}
	if c.Expand {
		return showExpanded(p, definitions.Connectors)
	}
	for _, system := range definitions.Connectors.Systems() {
		if reads := system.ReadNames(); len(reads) > 0 {
			out.Reads[system.File] = reads
		}
		for _, action := range system.Actions {
			out.Actions = append(out.Actions, checkAction(action))
		}
	}
	for _, saga := range definitions.Sagas.All() {
		out.Sagas = append(out.Sagas, checkSaga(saga, out.Actions))
	}
	screen := terminal.New(p.Stdout, p.Env)
	if c.JSON {
		screen.JSON(out, jsonIndent)
		return screen.Err()
	}
	out.show(screen)
	screen.Say("%s is valid, with all that it names. Only `guard probe` can tell whether a system keeps its guarantees.", c.Config)
	return screen.Err()
}

// showExpanded prints one YAML document for each connector.
func showExpanded(p *Process, set *connector.Set) error {
	for _, system := range set.Systems() {
		long, err := connector.Expand(system.File, p.Env)
		if err == nil {
			_, err = fmt.Fprintf(p.Stdout, "--- # %s, from %q\n%s", system.Name, system.File, long)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkAction(a *connector.Action) checkedAction {
	out := checkedAction{
		Type: a.Type, Tenants: a.System.Tenants, File: a.System.File, NoRoute: a.NoRoute,
		Why: "It has no compensation, so it cannot be undone.", Compensations: []checkedUndo{},
	}
	if len(a.Compensations) > 0 {
		out.Why = "Only an owner may choose its compensations."
	}
	defaultUndo, _ := a.Compensation("")
	for _, c := range a.Compensations {
		undo := checkedUndo{Name: c.Name, Guarantee: c.Guarantee, Default: c == defaultUndo}
		switch undo.Automatic, undo.Why = c.Automatic(); {
		case c.OwnerOnly:
			undo.Automatic, undo.Why = false, "Only an owner may choose it, in a handoff."
		case undo.Automatic && c.ValidateInput(nil) != nil:
			undo.Automatic, undo.Why = false, "It needs an input, which the undo of a whole task cannot give."
		}
		if c.Tolerance != nil {
			undo.Tolerates = c.Tolerance.String()
		}
		if undo.Default {
			out.Automatic, out.Why = undo.Automatic, undo.Why
		}
		out.Compensations = append(out.Compensations, undo)
	}
	return out
}

func checkSaga(saga *sagafile.Definition, actions []checkedAction) checkedSaga {
	out := checkedSaga{Name: saga.Name, Manual: []string{}}
	for _, step := range saga.Steps {
		for ; step != nil; step = step.Otherwise {
			manual := slices.ContainsFunc(actions, func(a checkedAction) bool { return a.Type == step.Type && !a.Automatic })
			if manual && !slices.Contains(out.Manual, step.Name) {
				out.Manual = append(out.Manual, step.Name)
			}
		}
	}
	return out
}

func (c checkReport) show(screen *terminal.Screen) {
	runs := map[bool]terminal.Text{true: "automatic", false: terminal.State("manual")}
	var table *terminal.Table
	for i, a := range c.Actions {
		if i == 0 || a.File != c.Actions[i-1].File {
			screen.Say("%s, for %s", terminal.Bold(a.File), terminal.Join(a.Tenants))
			table = terminal.NewTable("ACTION", "UNDO", "GUARANTEE", "RUNS", "WHY")
		}
		if len(a.Compensations) == 0 {
			table.Row(a.Type, "-", "-", runs[false], a.Why)
		}
		for _, undo := range a.Compensations {
			table.Row(a.Type, undo.Name, undo.Guarantee, runs[undo.Automatic], undo.Why)
			if undo.Tolerates != "" {
				table.Row("", "", "", "", undo.Tolerates)
			}
		}
		if i == len(c.Actions)-1 || a.File != c.Actions[i+1].File {
			screen.Table("  ", table)
			screen.Print("\n")
		}
	}
	for _, file := range slices.Sorted(maps.Keys(c.Reads)) {
		screen.Say("%s lets anyone with `read` call: %s.", file, terminal.Join(c.Reads[file]))
	}
	for _, saga := range c.Sagas {
		if len(saga.Manual) == 0 {
			screen.Say("Saga %s: every step is undone automatically.", saga.Name)
		} else {
			screen.Say("Saga %s: undoing these steps needs a person: %s.", saga.Name, terminal.Join(saga.Manual))
		}
	}
	if len(c.Unset) > 0 {
		screen.Say("Not set, so their defaults apply: %s.", terminal.Join(c.Unset))
	}
}
