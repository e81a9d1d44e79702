package expr

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// newProgram plans a checked expression so that every call and every turn of a loop is charged to the [meter].
func newProgram(env *cel.Env, checked *cel.Ast) (cel.Program, error) {
	tree := checked.NativeRep()
	// A loop's condition runs once for each turn.
	turns := map[int64]cost{}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.ComprehensionKind {
			loop := e.AsComprehension()
			turns[loop.LoopCondition().ID()] = turnCost(loop)
			appendInPlace(tree, loop)
		}
	}))
	return env.Program(checked, cel.EvalOptions(cel.OptOptimize), cel.CustomDecoratorV2(func(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
		if c, isCondition := turns[node.ID()]; isCondition {
			return &meteredTurn{node, c}, nil
		}
		if call, ok := node.(interpreter.InterpretableCall); ok {
			return meterCall(call)
		}
		return node, nil
	}))
}

// appendInPlace gives map() and filter() back CEL's own +. CEL extends the result in place only if it finds that
// operator, and else takes quadratic time. This follows the type check, which the exact + keeps lenient.
func appendInPlace(tree *ast.AST, loop ast.ComprehensionExpr) {
	step := loop.LoopStep()
	if step.AsCall().FunctionName() == operators.Conditional {
		step = step.AsCall().Args()[1]
	}
	if call := step.AsCall(); loop.AccuInit().Kind() == ast.ListKind && call.FunctionName() == exactName(operators.Add) {
		step.SetKindCase(ast.NewExprFactory().NewCall(step.ID(), operators.Add, call.Args()...))
		tree.SetReference(step.ID(), ast.NewFunctionReference(overloads.AddList))
	}
}

// turnCost is for the nodes of a loop's body, and the lists and maps that it writes out.
func turnCost(loop ast.ComprehensionExpr) (c cost) {
	ast.PostOrderVisit(loop.LoopStep(), ast.NewExprVisitor(func(e ast.Expr) {
		switch c += stepCost; e.Kind() {
		case ast.ListKind:
			c += itemCost
		case ast.MapKind:
			c += mapCost + cost(e.AsMap().Size())*itemCost
		default:
		}
	}))
	return c
}

// keyFunction returns its argument. Looking a key up is not a call, yet reads all of the key, so one is put around it.
const keyFunction = "@key"

func meterKeys(tree *ast.AST) {
	factory, id := ast.NewExprFactory(), ast.MaxID(tree)
	wrap := func(key ast.Expr) {
		if key.Kind() != ast.LiteralKind {
			id++
			inner := factory.NewUnspecifiedExpr(id)
			inner.SetKindCase(key)
			key.SetKindCase(factory.NewCall(key.ID(), keyFunction, inner))
		}
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if name := e.AsCall().FunctionName(); name == operators.Index || name == operators.OptIndex {
			wrap(e.AsCall().Args()[1])
		}
		for _, entry := range e.AsMap().Entries() {
			wrap(entry.AsMapEntry().Key())
		}
	}))
}

type meteredTurn struct {
	interpreter.InterpretableV2
	cost cost
}

func (t *meteredTurn) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	meterOf(frame, "a loop").spend(t.cost)
	return t.InterpretableV2.Exec(frame)
}

func (t *meteredTurn) Eval(vars interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(vars, t.Exec)
}
