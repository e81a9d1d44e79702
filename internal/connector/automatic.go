package connector

import (
	"fmt"
	"strings"

	"example.com/guard/internal/wire"
)

// Proof is what an action's evidence can offer its undo.
type Proof struct {
	// NoVersion says why there is no version. It is empty if there is one.
	NoVersion string
	// UnpinnedBefore is set when the earlier values were read, but the write was not conditional on that read.
	UnpinnedBefore bool
}

// Allows says whether the compensation may be sent on such evidence without a person's review, and why. It is the
// rule that the engine follows. Who may ask for the compensation is a separate matter: see OwnerOnly.
func (c *Compensation) Allows(p Proof) (ok bool, why string) {
	var risk string
	switch {
	case c.Guarantee == GuaranteeNone:
		return false, "The system checks no condition, so the undo could overwrite someone's edit."
	case c.NeedsVersion() && p.NoVersion != "":
		return false, p.NoVersion
	case c.UsesBefore && p.UnpinnedBefore:
		return false, "The undo needs the values from before the write, and the write was not conditional on their read."
	case c.Guarantee == GuaranteeContent:
		risk = "The version is a hash of the content, which misses an edit that was reverted"
	case c.Guarantee == GuaranteeCoarse:
		risk = "The version is a timestamp, which misses an edit made in the same tick"
	case c.Lookup == nil:
		risk = "The undo has no lookup, so a lost reply may stay unknown"
	case c.Guarantee == GuaranteeServerRule:
		return true, "The system checks its own state and dedupes, and a lookup settles a lost reply."
	default:
		return true, "The system checks the version in the same write, and a lookup settles a lost reply."
	}
	if c.AcceptRisk == "" {
		return false, risk + ", and the connector has no `accept_risk`."
	}
	return true, fmt.Sprintf("%s, but the connector accepts that: %s.", risk, strings.TrimRight(c.AcceptRisk, "."))
}

// Automatic is Allows for the evidence that the action gives when the guard executes it and all goes well.
func (c *Compensation) Automatic() (ok bool, why string) {
	p := Proof{UnpinnedBefore: c.action.IsUpdate() && !c.action.UsesVersion}
	if c.UsesBefore && !c.action.IsUpdate() {
		return false, "The undo needs the values from before the write, and a create has none."
	}
	if !c.action.answersWithVersion() {
		p.NoVersion = "The action's answer gives no version to make the undo conditional on, and it has no `read_back`."
	}
	return c.Allows(p)
}

// answersWithVersion reports whether a write that the guard executes gets a version when no reply is lost.
func (a *Action) answersWithVersion() bool {
	return a.ReadBack || a.interpreter.version != nil && a.interpreter.has(wire.Applied) || a.interpreter.has(wire.Accepted) && a.Lookup.givesVersion()
}

// givesVersion reports whether the action's evidence can ever hold a version.
func (a *Action) givesVersion() bool {
	return a.ReadBack || a.interpreter.version != nil || a.TrustReported || a.Lookup.givesVersion()
}

func (l *Lookup) givesVersion() bool { return l != nil && !l.Current && l.interpreter.version != nil }
