package connector

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Guarantee is what keeps a compensation from overwriting someone else's work.
type Guarantee string

// The guarantees, strongest first.
const (
	// GuaranteeVersion is an atomic check of a version that never repeats.
	GuaranteeVersion Guarantee = "version"
	// GuaranteeServerRule is a system that checks its own state and dedupes, as for a refund.
	GuaranteeServerRule Guarantee = "server_rule"
	// GuaranteeContent is a hash, which cannot detect an edit that was reverted.
	GuaranteeContent Guarantee = "content"
	// GuaranteeCoarse is a timestamp, which cannot detect an edit in the same tick.
	GuaranteeCoarse Guarantee = "coarse"
	// GuaranteeNone is no check at all.
	GuaranteeNone Guarantee = "none"
)

// Versioned reports whether the guarantee rests on sending the expected version.
func (g Guarantee) Versioned() bool {
	return g == GuaranteeVersion || g == GuaranteeContent || g == GuaranteeCoarse
}

// Compensation is one way to take an action back.
type Compensation struct {
	Operation
	Guarantee Guarantee
	OwnerOnly bool
	// Restores promises that it leaves the record as it was before the action.
	Restores bool
	// UsesBefore is set when its expressions mention forward.before or restore, and SendsBefore when its request does.
	UsesBefore, SendsBefore bool
	// HandlesAbsent lists the fields of forward.before that its expressions test for. Those are not filled with null.
	HandlesAbsent []string
	// Tolerance is nil where any change conflicts.
	Tolerance *Tolerance
	// Recheck is how long its result is checked again, in case the system reverses it.
	Recheck time.Duration

	action          *Action
	require, ensure *expr.Expr
}

// Action returns the action that it takes back.
func (c *Compensation) Action() *Action { return c.action }

// HasRequire reports whether the record must be read and checked before sending.
func (c *Compensation) HasRequire() bool { return c.require != nil }

// Require checks the connector's `require` against vars.Current.
func (c *Compensation) Require(vars wire.Vars) (bool, error) {
	if !c.HasRequire() {
		return true, nil
	}
	return c.condition(c.require, vars)
}

// NeedsVersion reports that the undo is checked against the action's version, so evidence without one cannot serve.
func (c *Compensation) NeedsVersion() bool {
	return c.UsesVersion || c.ReadsVersion() && c.action.givesVersion()
}

// ReadsVersion reports that the read for `require` shows a version, which the guard can compare.
func (c *Compensation) ReadsVersion() bool { return c.HasRequire() && c.Object.HasVersion() }

// ComparesFields reports that the system's own check is too weak to show an untouched record, so a read must.
func (c *Compensation) ComparesFields() bool {
	weak := c.Guarantee == GuaranteeContent || c.Guarantee == GuaranteeCoarse || c.Restores && !c.UsesVersion
	return weak && c.Object.Readable() && !c.action.Removes
}

// Reads reports that the record is read, and judged, before every try.
func (c *Compensation) Reads() bool {
	return c.HasRequire() || c.Tolerance != nil || c.ComparesFields() || c.Object.HasParts() || c.Recreates() ||
		c.Guarantee == GuaranteeNone && c.Object.Readable() && !c.action.Removes
}

// Recreates reports that it makes a deleted record anew, which must therefore still be absent.
func (c *Compensation) Recreates() bool {
	upserts := c.Replaces() || c.request.method == http.MethodPost && c.request.source == c.action.request.source
	addressesRecord := !upserts && strings.Contains(c.request.source, "{{object}}") // as one does that takes it out of the trash
	return c.action.Deletes || c.action.Removes && c.SendsBefore && !c.UsesVersion && !c.HasRequire() && !addressesRecord
}

// NeedsAnchor reports that the lookup could take the record as it was before the action for the undo's work. A read
// that has shown the action's own write rules that out.
func (c *Compensation) NeedsAnchor() bool {
	switch l := c.Lookup; {
	case !l.Unmarked() || !c.Object.Readable() || c.action.Removes:
		return false
	case c.action.IsUpdate():
		return l.interpreter.version == nil || !c.Object.HasUniqueVersions()
	default:
		return l.takesAbsence
	}
}

// TakesAbsence reports that its outcomes call a missing record applied, as a delete's may.
func (c *Compensation) TakesAbsence() bool { return c.interpreter.takesAbsence() }

// HasEnsure reports whether the connector has a condition on the result.
func (c *Compensation) HasEnsure() bool { return c.ensure != nil }

// Ensure checks the connector's `ensure` against vars.Current.
func (c *Compensation) Ensure(vars wire.Vars) (bool, error) { return c.condition(c.ensure, vars) }

// Patches reports that the request's method says that its body holds the record's new values.
func (c *Compensation) Patches() bool {
	return slices.Contains([]string{http.MethodPatch, http.MethodPut, "MERGE"}, c.request.method)
}

func (c *compiler) compensation(own *yamlfile.Node, action *Action) *Compensation {
	at, f := c.withDefaults(own), CompensationFile{OperationFile: c.inherited()}
	c.setErr(yamlfile.Decode(at, &f))
	oneOf(c, at, "guarantee", f.Guarantee, GuaranteeVersion, GuaranteeServerRule, GuaranteeContent, GuaranteeCoarse, GuaranteeNone)
	c.checkCondition(at, &f, action)
	if f.Guarantee.Versioned() && !action.Deletes && at.Get("matches") == nil && own.Get("result") == nil {
		// The default result names the record that was written. If that is another record, the key was first used for another
		// write.
		f.Matches = "result.object == object"
	}
	u := &Compensation{
		Operation: c.operation(at, kindCompensation, &f.OperationFile, action.Object),
		Guarantee: f.Guarantee, OwnerOnly: f.OwnerOnly, Restores: f.Restores,
		ensure: c.expression(at.At("ensure"), compensationEnvs.request.Condition, f.Ensure),
		action: action, require: c.expression(at.At("require"), compensationEnvs.request.Condition, f.Require),
	}
	u.Contract.Guarantee, u.Contract.AcceptedRisk, u.Contract.Restores, u.Contract.OwnerOnly = u.Guarantee, u.AcceptRisk, u.Restores, u.OwnerOnly
	all := slices.Concat(u.refs(), refs(u.require), refs(u.ensure))
	u.UsesBefore, u.SendsBefore, u.HandlesAbsent = usesBefore(all), usesBefore(u.request.Refs), all.Tested("forward.before")
	u.Tolerance, u.Recheck = c.tolerance(at.At("tolerate"), f.Tolerate, u), c.recheck(at, f.Recheck, u)
	c.system.ComparesRecords = c.system.ComparesRecords || u.Tolerance != nil || u.ComparesFields() || u.Object.HasParts()
	c.check(!action.Deletes || !u.HasRequire() && !u.UsesCurrent, at, "a deleted record has no `current`, and the guard itself checks that it is still absent; use forward.before")
	c.check(!u.HasEnsure() || u.Object.Readable() || u.interpreter.fields != nil, at.At("ensure"), "`ensure` is checked on the answer or a read; give `result` its `fields`, or the object a `read`")

	c.check(f.Guarantee != GuaranteeNone || f.AcceptRisk == "", at.At("accept_risk"), "with `guarantee: none` the undo never runs automatically; remove accept_risk")
	c.check(!u.HasRequire() || u.Object.Readable(), at.At("require"), "`require` is checked on a read; give the action an `object` that has a `read`")
	c.check(!u.HasRequire() || !u.UsesVersion || u.Object.HasVersion(), at.At("require"), "the read for `require` must show the version; add `version` to the object")
	c.check(u.HasRequire() || u.Tolerance != nil || !u.request.Uses("current"), at.At("request"), "`current` is known only after the read for `require`; add a `require`, or use forward.written")
	c.check(!u.Restores || action.IsUpdate(), at.At("restores"), "only an update has an earlier state to restore; remove this, or give the action a `target`")
	c.check(!u.SendsBefore || action.IsUpdate(), at.At("request"), "only an update has forward.before and restore; give the action a `target`")
	c.check(!u.Restores && !u.UsesBefore || !f.Guarantee.Versioned() || action.UsesVersion, at,
		"forward.before is true only if the update itself is conditional; put {{ version }} in the action's request")
	c.checkNoRedacted(at.At("request"), u.request.Refs, "forward", "current", "restore")
	c.checkNoRedacted(at.At("ensure"), refs(u.ensure), "forward", "current", "restore")
	c.checkNoRedacted(at.At("require"), refs(u.require), "forward", "current")
	return u
}

func usesBefore(used expr.Refs) bool { return used.Uses("forward.before") || used.Uses("restore") }

// defaultRecheck is for a result that the connector's own lookup says can turn into a refusal, as a refund's can.
const defaultRecheck = 72 * time.Hour

func (c *compiler) recheck(at *yamlfile.Node, given *time.Duration, u *Compensation) time.Duration {
	reversible := u.Lookup != nil && u.Lookup.Current && u.Lookup.interpreter.has(wire.Rejected)
	switch {
	case given != nil:
		c.check(*given == 0 || u.HasEnsure() && (u.Object.Readable() || u.Lookup != nil) || u.Lookup != nil && u.Lookup.interpreter.has(wire.Rejected), at.At("recheck"),
			"there is nothing to check again; add `ensure` and give the object a `read`, or give the lookup a `rejected` outcome")
		return *given
	case u.Guarantee == GuaranteeServerRule && reversible:
		return defaultRecheck
	}
	return 0
}

// checkCondition refuses a versioned compensation that would not be checked against the evidence's version.
func (c *compiler) checkCondition(at *yamlfile.Node, f *CompensationFile, action *Action) {
	r := c.request(at, "request", compensationEnvs.request, f.Request)
	if !f.Guarantee.Versioned() || action.Deletes && r.headers["If-None-Match"] != nil { // "no version yet" is the condition
		return
	}
	c.check(r.Uses("version"), at.At("request"),
		"`guarantee: %s` needs the expected version in the request; add it, as in If-Match: \"{{ version }}\", or say `guarantee: none`", f.Guarantee)
	if match := r.headers["If-Match"]; match != nil {
		c.check(match.Uses("version") || len(match.Refs) == 0, at.At("request", "headers"),
			"If-Match must come from {{ version }}: any other version may be that of someone's edit")
	}
}

// checkNoRedacted refuses an expression that needs a stored value which `redact` keeps from being stored.
func (c *compiler) checkNoRedacted(at *yamlfile.Node, used expr.Refs, stored ...string) {
	for _, ref := range used {
		path := strings.Split(ref, ".")
		if !slices.Contains(stored, path[0]) {
			continue
		}
		fields := path[1:]
		if path[0] == "forward" && len(fields) > 0 {
			fields = fields[1:]
		}
		for i := range fields {
			c.check(!c.system.Redacts(fields[:i+1]...), at, "%s is listed under `redact`, so it is never stored; do without it, or take it off that list", ref)
		}
	}
}
