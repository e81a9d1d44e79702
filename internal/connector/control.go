package connector

import (
	"cmp"
	"encoding/json"
	"time"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/wire"
)

// Hold says until when an action is kept from being sent.
type Hold string

// UntilComplete is the one value of `hold`.
const UntilComplete Hold = "until_complete"

// ApprovalFile says which of an action's writes need a person's approval, and whose.
type ApprovalFile struct {
	When        string         `yaml:"when"`
	By          wire.Team      `yaml:"by"`
	Expires     *time.Duration `yaml:"expires"`
	Description string         `yaml:"description"`
}

// Approval is a compiled ApprovalFile.
type Approval struct {
	By      wire.Team
	Expires time.Duration
	// When is the condition as people are told it, or "".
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

// NamesFields reports that the connector says which fields the action writes for an input.
func (a *Action) NamesFields() bool { return a.writes != nil }

// WithFields returns the input as limits see it: with what the action writes as `fields`, if the connector says that.
func (a *Action) WithFields(input json.RawMessage) json.RawMessage {
	var members wire.Fields
	if a.writes == nil || json.Unmarshal(input, &members) != nil {
		return input
	}
	written, err := a.writes.Eval(expr.Values{"input": expr.JSON(input)})
	if err == nil {
		members["fields"], err = written.JSON()
	}
	if err != nil {
		return input // its request cannot be built either
	}
	return jsonvalue.Must(members)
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
	a := &Approval{By: f.By, Expires: *cmp.Or(f.Expires, new(defaultApprovalExpiry)), When: cmp.Or(f.Description, f.When), when: c.expression(at.At("when"), approvalEnv.Condition, f.When)}
	c.check(a.Expires > 0, at.At("expires"), "nobody could approve in no time; give a longer one, such as 4h")
	c.checkInputFields(at.At("when"), refs(a.when), "input", action.InputSchema)
	return a
}
