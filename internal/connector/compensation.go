package connector

import (
	"fmt"
	"slices"
	"strings"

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
	// UsesBefore is set when its expressions mention forward.before.
	UsesBefore bool
	// AcceptRisk is the connector's reason for running it on a weaker guarantee.
	AcceptRisk string

	action  *Action
	require *expr.Expr
}

// HasRequire reports whether the record must be read and checked before sending.
func (c *Compensation) HasRequire() bool { return c.require != nil }

// Require checks the connector's `require` against vars.Current.
func (c *Compensation) Require(vars wire.Vars) (bool, error) {
	if !c.HasRequire() {
		return true, nil
	}
	return c.require.Bool(values(vars))
}

// NeedsVersion reports that the undo is checked against the action's version, so evidence without one cannot serve.
func (c *Compensation) NeedsVersion() bool {
	return c.UsesVersion || c.ReadsVersion() && c.action.givesVersion()
}

// ReadsVersion reports that the read for `require` shows a version, which the guard can compare.
func (c *Compensation) ReadsVersion() bool { return c.HasRequire() && c.Object.HasVersion() }

// Automatic says whether the compensation is safe enough to send without a person's review, and why.
// Who may ask for it is a separate matter: see OwnerOnly.
func (c *Compensation) Automatic() (ok bool, why string) {
	var risk string
	switch {
	case c.Guarantee == GuaranteeNone:
		return false, "The system checks no condition, so the undo could overwrite someone's edit."
	case c.UsesVersion && !c.action.givesVersion():
		return false, "The action's answer gives no version to make the undo conditional on."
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

func (c *compiler) compensation(own *yamlfile.Node, action *Action) *Compensation {
	at, f := c.withDefaults(own), CompensationFile{OperationFile: c.inherited()}
	c.setErr(yamlfile.Decode(at, &f))
	oneOf(c, at, "guarantee", f.Guarantee, GuaranteeVersion, GuaranteeServerRule, GuaranteeContent, GuaranteeCoarse, GuaranteeNone)
	c.checkCondition(at, &f)
	if f.Guarantee.Versioned() && at.Get("matches") == nil && own.Get("result") == nil {
		// The default result names the record that was written. If that is another record, the key was first used for another
		// write.
		f.Matches = "result.object == object"
	}
	u := &Compensation{
		Operation: c.operation(at, kindCompensation, &f.OperationFile, action.Object),
		Guarantee: f.Guarantee, OwnerOnly: f.OwnerOnly, Restores: f.Restores, AcceptRisk: strings.TrimSpace(f.AcceptRisk),
		action: action, require: c.expression(at.At("require"), compensationEnvs.request.Condition, f.Require),
	}
	u.Contract.Guarantee, u.Contract.AcceptedRisk, u.Contract.Restores, u.Contract.OwnerOnly = u.Guarantee, u.AcceptRisk, u.Restores, u.OwnerOnly
	u.UsesBefore = slices.Concat(u.refs(), refs(u.require)).Uses("forward.before")

	c.check(f.Guarantee != GuaranteeNone || f.AcceptRisk == "", at.At("accept_risk"), "with `guarantee: none` the undo never runs automatically; remove accept_risk")
	c.check(!u.HasRequire() || u.Object.Readable(), at.At("require"), "`require` is checked on a read; give the action an `object` that has a `read`")
	c.check(!u.HasRequire() || !u.UsesVersion || u.Object.HasVersion(), at.At("require"), "the read for `require` must show the version; add `version` to the object")
	c.check(u.HasRequire() || !u.request.Uses("current"), at.At("request"), "`current` is known only after the read for `require`; add a `require`, or use forward.written")
	c.check(!u.Restores || action.IsUpdate(), at.At("restores"), "only an update has an earlier state to restore; remove this, or give the action a `target`")
	c.check(!u.request.Uses("forward.before") || action.IsUpdate(), at.At("request"), "only an update has forward.before; give the action a `target`")
	c.check(!u.Restores && !u.UsesBefore || !f.Guarantee.Versioned() || action.UsesVersion, at,
		"forward.before is true only if the update itself is conditional; put {{ version }} in the action's request")
	c.checkNoRedacted(at.At("request"), u.request.Refs, "forward", "current")
	c.checkNoRedacted(at.At("require"), refs(u.require), "forward", "current")
	return u
}

// checkCondition refuses a versioned compensation that would not be checked against the evidence's version.
func (c *compiler) checkCondition(at *yamlfile.Node, f *CompensationFile) {
	r := c.request(at, "request", compensationEnvs.request, f.Request)
	if !f.Guarantee.Versioned() {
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
