package cli

import (
	"cmp"
	"fmt"
	"time"

	"example.com/guard/internal/platform/terminal"
	"example.com/guard/internal/seal"
	"example.com/guard/internal/wire"
)

// verdictContext is what was checked, and against what.
type verdictContext struct {
	file, checkpoints bool
	unreadable        int
}

// lateSeal is a wait that a running guard does not explain.
const lateSeal = time.Minute

func showVerdict(p *Process, tenant wire.Tenant, r seal.Report, checked verdictContext) error {
	s := terminal.New(p.Stdout, p.Env)
	switch {
	case r.Problem != nil:
		s.Say("The history of tenant %s is NOT as it was sealed.", tenant)
		s.Say("First problem: %s.", r.Problem.Text)
		if checked.unreadable > 0 {
			s.Say("The export has %s lines of kind unreadable_task, and all that it lacks of such a task counts as removed. Verify the database to find the record at fault.", checked.unreadable)
		}
		return exitFailed
	case r.Head.Number == 0 && r.Unsealed == 0:
		return fmt.Errorf("tenant %q has no history", tenant)
	case r.Head.Number == 0:
		s.Say("Nothing of tenant %s is sealed yet, so its %s records are not proved. A running guard seals them within seconds.", tenant, r.Unsealed)
		return exitUnfinished
	}
	// Whoever can write to the database can have an event sealed. Whoever has only a file cannot, so there it must be.
	undecided := checked.file && r.Provisional > 0
	broken := len(r.Breaks) > 0 && !r.Breaks[len(r.Breaks)-1].Accepted
	switch {
	case broken:
		s.Say("The history of tenant %s matches its seals, but the chain has a BREAK that a person must account for.", tenant)
	case undecided:
		s.Say("The history of tenant %s cannot be proved from this export. Export it again in a few seconds.", tenant)
	default:
		s.Say("The history of tenant %s is as it was sealed.", tenant)
	}
	facts := new(terminal.Table)
	facts.Fact("Sealed", fmt.Sprintf("%d events, %d pieces of evidence, %d decisions", r.Present[seal.Event], r.Present[seal.Evidence], r.Present[seal.Decision]))
	facts.Fact("Erased", fmt.Sprint(r.Erased, " records"))
	facts.Fact("Retired", fmt.Sprint(r.Retired, " records"))
	facts.Fact("Not yet sealed", fmt.Sprint(r.Unsealed, " records"))
	facts.Fact("Last block", fmt.Sprintf("%d, sealed at %s", r.Head.Number, stamp(r.Head.SealedAt)))
	facts.Fact("Hash", r.Head.Hash.String())
	facts.Fact("Signed by", cmp.Or(r.Head.Key.String(), "no key"))
	s.Table("  ", facts)
	for _, caveat := range caveats(r, checked) {
		s.Say("%s", caveat)
	}
	if broken {
		s.Say("If each break has such a cause, add --accept %s", r.Breaks[len(r.Breaks)-1].Hash.String())
	}
	if broken || undecided {
		return exitUnfinished
	}
	return s.Err()
}

func stamp(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// caveats says what the check has not proved.
func caveats(r seal.Report, checked verdictContext) (lines []string) {
	add := func(applies bool, format string, values ...any) {
		if applies {
			lines = append(lines, fmt.Sprintf(format, values...))
		}
	}
	add(r.Provisional > 0, "%d sealed records were erased, retired or replaced on the word of events that are not sealed yet. The first is %s.", r.Provisional, r.FirstProvisional)
	add(!r.Head.Signed(), "The seals are NOT SIGNED, because the guard has no data key. Whoever could change the history could have sealed it again. Only a checkpoint kept elsewhere would show that.")
	for _, b := range r.Breaks {
		add(b.Lost == 0, "The blocks before block %d of %s are NOT SIGNED. Unless the guard got its first data key then, they were rewritten.", b.Number, stamp(b.SealedAt))
		add(b.Lost != 0, "The chain had LOST its block %d when block %d was sealed at %s. Unless the database failed over or was restored then, history was cut off or rewritten.", b.Lost, b.Number, stamp(b.SealedAt))
	}
	add(r.Released > 0, "%d records are from before the upgrade to sealing. They are proved only since %s.", r.Released, stamp(r.ReleasedAt))
	add(r.LongestWait > lateSeal, "Some events waited %s to be sealed, and are not proved for that time.", r.LongestWait.Round(time.Second))
	add(!r.UnsealedSince.IsZero(), "The records that are not yet sealed begin at %s, and are not proved.", stamp(r.UnsealedSince))
	add(!checked.checkpoints, "With no --checkpoint, history that was cut off at its end, or cut off and sealed again, would not show.")
	add(checked.file, "Covered in the export: event lines, each action's evidence, and each resolution but for its compensation, input and adjusts. "+
		"Not covered: all other fields of tasks, actions, intents and handoffs, such as states, inputs, diffs and notes; and grants, suspensions and batches.")
	return lines
}
