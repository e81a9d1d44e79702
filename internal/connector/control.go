package connector

import (
	"cmp"
	"time"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Hold says until when an action is kept from being sent.
type Hold string

// UntilComplete is the one value of `hold`.
const UntilComplete Hold = "until_complete"

// ApprovalFile says which of an action's writes need a person's approval, and whose.
type ApprovalFile struct {
	When    string        `yaml:"when"`
	By      wire.Team     `yaml:"by"`
	Expires time.Duration `yaml:"expires"`
}

// Approval is a compiled ApprovalFile.
type Approval struct {
	By      wire.Team
	Expires time.Duration
	// When is the condition as the file has it, or "".
	When string

	when *expr.Expr
}

const defaultApprovalExpiry = 24 * time.Hour

// Needed reports whether the write needs approval. One whose condition cannot be evaluated does. It may be called on nil.
func (a *Approval) Needed(vars wire.Vars) bool {
	if a == nil || a.when == nil {
		return a != nil
	}
	holds, err := a.when.Bool(values(vars))
	return holds || err != nil
}

func (c *compiler) hold(action *yamlfile.Node, hold Hold) Hold {
	c.check(hold == UntilComplete || action.Get("hold") == nil, action.At("hold"), "the one value is %s; use that, or remove this", UntilComplete)
	return hold
}

func (c *compiler) approval(at *yamlfile.Node, action *ActionFile) *Approval {
	f := action.Approval
	if f == nil {
		return nil
	}
	c.need(f.By != "", at, "by", "name the team whose members approve")
	a := &Approval{By: f.By, Expires: cmp.Or(f.Expires, defaultApprovalExpiry), When: f.When, when: c.expression(at.At("when"), approvalEnv.Condition, f.When)}
	c.checkInputFields(at.At("when"), refs(a.when), "input", action.InputSchema)
	return a
}
