package probe

import (
	"fmt"
	"slices"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// Report is what a probe found.
type Report struct {
	System wire.SystemName `json:"system"`
	URL    string          `json:"url"`
	// Met is set when every verdict is Met and no check failed.
	Met      bool      `json:"met"`
	Verdicts []Verdict `json:"verdicts"`
	Checks   []Check   `json:"checks"`
	// Records counts the scratch records that were made, and LeftBehind lists those that may still exist.
	Records    int        `json:"records"`
	LeftBehind []Leftover `json:"left_behind"`
}

// Name is a kind of check.
type Name string

// The checks.
const (
	Write         Name = "write"
	VersionGiven  Name = "version_given"
	Parts         Name = "parts"
	Lookup        Name = "lookup"
	RepeatedKey   Name = "repeated_key"
	QuickWrites   Name = "quick_writes"
	EditAndRevert Name = "edit_and_revert"
	RightVersion  Name = "right_version"
	UndoResult    Name = "result"
	StaleVersion  Name = "stale_version"
	Race          Name = "race"
)

// Result is how a check ended.
type Result string

// The results.
const (
	Passed Result = "passed"
	// Weak is a weakness that the declared guarantee admits.
	Weak   Result = "weak"
	Failed Result = "failed"
	NotRun Result = "not_run"
	// NotNeeded means that the connector makes no such promise.
	NotNeeded Result = "not_needed"
)

// Check is one test of an action, of an undo (action/compensation) or of an object's versions.
type Check struct {
	Subject string `json:"subject"`
	Name    Name   `json:"check"`
	Result  Result `json:"result"`
	Detail  string `json:"detail"`

	// atMost is the strongest guarantee that a weakness leaves possible.
	atMost connector.Guarantee
}

func newCheck(result Result, format string, args ...any) Check {
	return Check{Result: result, Detail: fmt.Sprintf(format, args...)}
}

func notRun(why error) Check { return newCheck(NotRun, "%v", why) }

func weakness(atMost connector.Guarantee, format string, args ...any) Check {
	return Check{Result: Weak, Detail: fmt.Sprintf(format, args...), atMost: atMost}
}

// addCheck adds a check to the report. A weakness fails if one of the undos declares more than it leaves.
func (p *Probe) addCheck(subject string, name Name, c Check, undos ...undo) {
	c.Subject, c.Name = subject, name
	if c.Result == Weak && slices.ContainsFunc(undos, func(u undo) bool { return weaker(c.atMost, u.Guarantee) }) {
		c.Result = Failed
	}
	p.report.Checks = append(p.report.Checks, c)
}

func (p *Probe) addUndoCheck(u undo, name Name, c Check) { p.addCheck(u.name(), name, c, u) }

var strength = map[connector.Guarantee]int{
	connector.GuaranteeCoarse: 1, connector.GuaranteeContent: 2, connector.GuaranteeVersion: 3, connector.GuaranteeServerRule: 3,
}

func weaker(a, b connector.Guarantee) bool { return strength[a] < strength[b] }

// Conclusion says whether a declared guarantee holds.
type Conclusion string

// The conclusions.
const (
	Met    Conclusion = "met"
	NotMet Conclusion = "not_met"
	// Unproven means that a check on which every guarantee rests could not run.
	Unproven Conclusion = "unproven"
)

// Verdict is the conclusion for one undo.
type Verdict struct {
	Undo     string              `json:"undo"`
	Declared connector.Guarantee `json:"declared"`
	// Found is the strongest guarantee that no check contradicts. It is empty when nothing is proven.
	Found      connector.Guarantee `json:"found,omitempty"`
	Conclusion Conclusion          `json:"verdict"`
	Failed     []Name              `json:"failed,omitempty"`
	NotRun     []Name              `json:"not_run,omitempty"`
}

// verdictFor combines the checks of the undo, of its action and, if it is pinned to one, of the object's versions.
func verdictFor(u undo, checks []Check, versions string) Verdict {
	v := Verdict{Undo: u.name(), Declared: u.Guarantee, Found: u.Guarantee, Conclusion: Met}
	if u.dependsOnVersion() {
		v.Found = connector.GuaranteeVersion
	}
	proven := true
	for _, c := range checks {
		own := c.Subject == u.name()
		if !own && c.Subject != u.action.Name && (c.Subject != versions || !u.dependsOnVersion()) {
			continue
		}
		switch {
		case c.atMost != "" && weaker(c.atMost, v.Found):
			v.Found = c.atMost
		case c.Result == NotRun:
			v.NotRun = append(v.NotRun, c.Name)
			proven = proven && (!own || c.Name == Lookup || c.Name == RepeatedKey || c.Name == UndoResult)
		}
		if c.Result == Failed && (c.atMost == "" || weaker(c.atMost, u.Guarantee)) {
			v.Failed = append(v.Failed, c.Name)
		}
	}
	if !proven && v.Found != connector.GuaranteeNone {
		v.Found = ""
	}
	// If a check could not run, never report a stronger guarantee than the declared one.
	if len(v.NotRun) > 0 && weaker(u.Guarantee, v.Found) {
		v.Found = u.Guarantee
	}
	switch {
	case len(v.Failed) > 0:
		v.Conclusion = NotMet
	case !proven:
		v.Conclusion = Unproven
	}
	return v
}

func (u undo) dependsOnVersion() bool {
	return u.UsesVersion && !u.action.Deletes && u.Guarantee != connector.GuaranteeServerRule
}

func (r *Report) allMet() bool {
	return !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Result == Failed }) &&
		!slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return v.Conclusion != Met })
}

// LeftoverState is what became of a scratch record that is not known to be gone.
type LeftoverState string

// The states of a leftover record.
const (
	// Undone is a record that its compensation has cancelled but not removed.
	Undone   LeftoverState = "undone"
	Standing LeftoverState = "standing"
	// Unknown is a create whose answer was lost.
	Unknown LeftoverState = "unknown"
)

// Leftover is a scratch record that someone may want to remove.
type Leftover struct {
	Object wire.ObjectID `json:"object,omitempty"`
	State  LeftoverState `json:"state"`
	Detail string        `json:"detail,omitempty"`
	Link   string        `json:"link,omitempty"`
}
