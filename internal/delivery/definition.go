package delivery

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"

	"example.com/guard/internal/connector"
	"example.com/guard/internal/task"
	"example.com/guard/internal/task/phase"
	"example.com/guard/internal/wire"
)

// definition is what governs a write: its frozen contract if it has one, and the current connector for all else.
type definition struct {
	// action and compensation are the current connector's, or nil.
	action       *connector.Action
	compensation *connector.Compensation
	// contract is the frozen one, or else the one that a send would freeze now.
	contract connector.Contract
	// adopted is set when the write was sent before contracts were stored, and is to be given this one.
	adopted bool
	// op is the current operation under the contract and the saga step's limits. If it is nil, missing says why.
	op      *connector.Operation
	missing string
}

func define(v task.View, w *task.Write) definition {
	d := definition{contract: w.Contract}
	var current *connector.Operation
	if d.action, _ = v.Env.Connectors.Action(v.Task.Tenant, w.Type); d.action == nil {
		d.missing = fmt.Sprintf("The connectors no longer define %s.", w.Type)
		return d
	}
	if current = &d.action.Operation; w.Intent != nil {
		if d.compensation, _ = d.action.Compensation(w.Intent.Compensation); d.compensation == nil {
			d.missing = fmt.Sprintf("The connectors no longer define compensation %s of %s.", w.Intent.Compensation, w.Type)
			return d
		}
		current = &d.compensation.Operation
	}
	switch {
	case frozen(w):
	case needsContract(w):
		d.contract, d.adopted = adopt(v, w, current), true
	default:
		d.contract = current.Contract
	}
	op, err := current.Under(d.contract)
	if err != nil {
		d.missing = fmt.Sprintf("The contract that it was sent under cannot be used: %v.", err)
		return d
	}
	if d.op = op; w.Timeout != 0 || w.Retry != nil {
		d.op = new(*op)
		d.op.Timeout, d.op.Retry = cmp.Or(w.Timeout, op.Timeout), *cmp.Or(w.Retry, &op.Retry)
	}
	return d
}

func frozen(w *task.Write) bool { return w.Contract.Answers != nil }

// needsContract reports that the write has left, by the guard or an agent, and may yet get an answer.
func needsContract(w *task.Write) bool {
	byAgent := w.Action != nil && w.Action.Mode != task.Execute && w.Phase != phase.New
	return (byAgent || len(w.Attempts) > 0) && w.Phase != phase.Succeeded
}

// adopt makes a contract for a write that left under a release without contracts. The current connector is the best
// guess. But its dedupe window, fence and lookup may rest on a key that never left, and would then double an applied
// write or call it refused. So the first two need proof that it still renders the very request that was sent, and the
// lookup is dropped on proof that it does not.
func adopt(v task.View, w *task.Write, current *connector.Operation) connector.Contract {
	contract := w.Contract
	contract.Owner, contract.Answers, contract.Scope = current.Contract.Owner, current.Contract.Answers, current.Contract.Scope
	if len(w.Attempts) == 0 {
		return contract // the agent sent it, under the action's id
	}
	vars, guessed := Vars(v, w), w.Intent != nil && current.UsesCurrent
	if e := v.Task.ActionOf(w).Evidence; guessed && e != nil {
		vars.Current = wire.Fields{} // the undo's read was not stored, but an unedited record is as the action left it
		maps.Copy(vars.Current, e.Whole().OutOfScope)
		maps.Copy(vars.Current, e.Whole().Written)
	}
	sent := w.Values().Request
	now, err := current.Render(vars)
	if err == nil {
		now, err = current.System.Fill(w.ID, now) // that release stored the values of variables
	}
	if sent == nil || err != nil {
		return contract.WithoutFence()
	}
	sameBody := bytes.Equal(now.Body, sent.Body)
	if now.Method != sent.Method || now.Path != sent.Path || !maps.Equal(now.Header, sent.Header) || !sameBody && !guessed {
		return contract.WithoutFence().WithoutLookup()
	}
	if contract.Conditional = current.UsesVersion; !sameBody {
		return contract.WithoutFence() // the guess may be all that differs
	}
	contract.DedupeWindow = current.DedupeWindow
	return contract
}

// ScopeOf returns the fields that the action writes, as its contract says. No fields means all of them. The scope is
// not known if the action has neither a frozen contract nor a connector.
func ScopeOf(v task.View, action *task.Write) (scope []string, known bool) {
	if frozen(action) {
		return action.Contract.Scope, true
	}
	if current, ok := v.Env.Connectors.Action(v.Task.Tenant, action.Type); ok {
		return current.Scope, true
	}
	return nil, false
}

// Interpreter returns the operation that gives an answer to the write its meaning, or nil. A frozen contract serves
// even when the system no longer has the action.
func Interpreter(v task.View, w *task.Write, system *connector.System) *connector.Operation {
	if !frozen(w) {
		return define(v, w).op
	}
	op, _ := system.Answers(w.Contract)
	return op
}

// lookup returns what to ask the system, or nil. Once nobody wants a write, the fence turns "not yet" into "never".
func (t *transition) lookup() *connector.Lookup {
	if t.op.Fence != nil && (t.write.State() == task.Unknown || t.write.Phase == phase.Accepted) && undoRequested(t.View, t.write) {
		return t.op.Fence
	}
	return t.op.Lookup
}

// storedRequest returns the bytes of the write's first send, or nil if this process does not have them.
func storedRequest(v task.View, w *task.Write) *wire.Request {
	if u := unredacted(v, w); u != nil {
		return u.Request
	}
	return w.Values().Request
}
