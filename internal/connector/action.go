package connector

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// Action is a forward write.
type Action struct {
	Operation
	Type wire.ActionType
	// Scope lists the fields that it writes.
	Scope []string
	// Sets adds to those the fields that its request or an undo's spells out.
	Sets record.Names
	// Compensations are in file order.
	Compensations []*Compensation
	TrustReported bool
	// VersionsRepeat is set when two writes may give the same version: a content hash or a coarse timestamp.
	VersionsRepeat bool
	// Deletes is set when the connector says that it deletes its record. Removes is also set when it only looks so.
	Deletes, Removes bool
	// Route is nil when the proxy cannot reach the action, and NoRoute then says why.
	Route   *Route
	NoRoute string
	// Hold and Approval keep it from being sent at once. Either may be zero.
	Hold     Hold
	Approval *Approval

	target, writes *expr.Expr
}

// IsUpdate reports whether it changes a record that exists.
func (a *Action) IsUpdate() bool { return a.target != nil }

// Target returns the record that an update changes. It refuses an id that could never be read.
func (a *Action) Target(vars wire.Vars) (wire.ObjectID, error) {
	if !a.IsUpdate() {
		return "", errors.New("the action has no target")
	}
	id, err := objectID(a.target, values(vars))
	if vars.Object = id; err == nil {
		_, err = a.Object.RenderRead(vars)
	}
	return id, err
}

// Compensation returns the one of that name. No name means the first that is not for owners only.
func (a *Action) Compensation(name string) (*Compensation, bool) {
	for _, c := range a.Compensations {
		if c.Name == name || name == "" && !c.OwnerOnly {
			return c, true
		}
	}
	return nil, false
}

func (c *compiler) action(own *yamlfile.Node, objects map[string]*Object) *Action {
	at, f := c.withDefaults(own), ActionFile{OperationFile: c.inherited(), TrustReported: c.file.TrustReported}
	c.setErr(yamlfile.Decode(at, &f))
	object := objects[f.Object]
	if object == nil && f.Object != "" {
		c.fail(at.At("object"), "%q is not under `objects`; %s", f.Object, yamlfile.Suggest(f.Object, slices.Sorted(maps.Keys(objects))))
	}
	kind := kindCreate
	if f.Target != "" {
		kind = kindUpdate
		c.check(object.Readable(), at.At("target"), "an update reads its record first; name an `object` that has a `read`")
	}
	a := &Action{
		Operation: c.operation(at, kind, &f.OperationFile, object), Type: wire.ActionType(string(c.system.Name) + "." + own.Key),
		Scope: f.Scope, TrustReported: f.TrustReported, target: c.expression(at.At("target"), targetEnv.Expr, f.Target),
	}
	a.Contract.Scope = a.Scope
	a.Deletes, a.Removes = f.Deletes, f.Deletes || a.IsUpdate() && object.Readable() && a.request.method == http.MethodDelete && a.request.source == object.read.source
	c.check(!f.Deletes || a.IsUpdate(), at.At("deletes"), "a delete names its record; give the action a `target`")
	c.check(!f.Deletes || !f.ReadBack, at.At("read_back"), "a deleted record cannot be read back; remove this")
	c.check(!f.ReadBack || a.IsUpdate() || a.AcceptRisk != "", at.At("read_back"),
		"a create has no earlier record to compare the read with, so an edit just after it could be missed; say in `accept_risk` why that is acceptable")
	c.check(!f.ReadBack || !a.IsUpdate() || a.UsesVersion, at.At("read_back"), "the read is compared with `before`, which is true only if the update is conditional; put {{ version }} in the request")
	c.check(!a.UsesVersion || object.HasVersion(), at.At("request"), "the request uses `version`, but its object has no `version`; add it")
	c.checkInputFields(at.At("target"), refs(a.target), "input", f.InputSchema)
	c.checkNoRedacted(at.At("target"), refs(a.target), "input")
	c.checkNoRedacted(at.At("request"), a.request.Refs, "current")
	for _, n := range at.Get("compensations").Members() {
		compensation := c.compensation(n, a)
		c.checkInputFields(n.At("request"), compensation.request.Refs, "forward.input", f.InputSchema)
		a.Compensations = append(a.Compensations, compensation)
		a.VersionsRepeat = a.VersionsRepeat || compensation.Guarantee == GuaranteeContent || compensation.Guarantee == GuaranteeCoarse
		if !a.IsUpdate() && (compensation.request.Uses("object") || compensation.HasRequire()) {
			c.checkResultHasObject(at, a)
		}
	}
	a.Hold, a.Approval = c.hold(at, f.Hold), c.approval(at.At("approval"), &f)
	a.writes = c.expression(at.At("writes"), writesEnv.Expr, f.Writes)
	c.actionRoute(at, &f, a)
	a.Sets = a.alwaysWrites()
	c.checkKept(at, a)
	return a
}

// checkResultHasObject checks that every way in which a create can succeed gives the id of the new record.
func (c *compiler) checkResultHasObject(at *yamlfile.Node, a *Action) {
	const remedy = "a compensation needs the new record's id; add `object` to `result`"
	c.check(a.interpreter.object != nil || !a.interpreter.has(wire.Applied), at.At("result"), remedy)
	c.check(a.Lookup == nil || a.Lookup.interpreter.object != nil, at.At("lookup", "result"), remedy)
	c.check(a.Fence == nil || a.Fence.interpreter.object != nil, at.At("fence", "result"), remedy)
}

// Stamps returns the fields that comparisons leave out. Where a system compares a field's own value in place of a
// version, that field is no stamp for an action that writes it.
func (a *Action) Stamps(input json.RawMessage) record.Names {
	if a.Object == nil || a.Object.VersionsUnique || len(a.Object.versionFields) == 0 {
		return a.Object.Stamps()
	}
	return slices.DeleteFunc(slices.Clone(a.Object.Stamped), func(name string) bool {
		return slices.Contains(a.Object.versionFields, name) && (slices.Contains(a.Scope, name) || record.Mentions(input, name))
	})
}

// Tolerates reports whether any of its compensations has `tolerate`.
func (a *Action) Tolerates() bool {
	return slices.ContainsFunc(a.Compensations, func(c *Compensation) bool { return c.Tolerance != nil })
}

// judgeVersions notes, for each object, what the guarantees of all its compensations say about its versions.
func judgeVersions(actions []*Action) {
	repeat := map[*Object]bool{}
	for _, a := range actions {
		repeat[a.Object] = repeat[a.Object] || a.VersionsRepeat
	}
	for _, a := range actions {
		if a.Object != nil && !repeat[a.Object] && slices.ContainsFunc(a.Compensations, func(c *Compensation) bool { return c.Guarantee == GuaranteeVersion }) {
			a.Object.VersionsUnique = true
		}
	}
}
