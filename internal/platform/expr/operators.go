package expr

import (
	"math/big"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// maxJoined bounds the text that + builds.
const maxJoined = 16 << 20

type binary = func(a, b ref.Val) ref.Val

// exactOperators replace CEL's own, which would round a decimal or a long id to a float64.
var exactOperators = map[string]binary{
	operators.Equals:        equal,
	operators.NotEquals:     func(a, b ref.Val) ref.Val { return types.Bool(equal(a, b) != types.True) },
	operators.In:            contains,
	operators.Less:          ordering(func(c types.Int) bool { return c < 0 }),
	operators.LessEquals:    ordering(func(c types.Int) bool { return c <= 0 }),
	operators.Greater:       ordering(func(c types.Int) bool { return c > 0 }),
	operators.GreaterEquals: ordering(func(c types.Int) bool { return c >= 0 }),
	operators.Add:           bounded(arithmetic((*big.Rat).Add, traits.Adder.Add)),
	operators.Subtract:      arithmetic((*big.Rat).Sub, traits.Subtractor.Subtract),
	operators.Multiply:      arithmetic((*big.Rat).Mul, traits.Multiplier.Multiply),
	operators.Divide:        divide,
}

func exactName(operator string) string { return "exact" + operator }

func useExactOperators(tree *ast.AST) {
	factory := ast.NewExprFactory()
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if call := e.AsCall(); exactOperators[call.FunctionName()] != nil {
			e.SetKindCase(factory.NewCall(e.ID(), exactName(call.FunctionName()), call.Args()...))
		}
	}))
}

// rationals returns two numbers, unless both are ints, which CEL already treats exactly.
func rationals(a, b ref.Val) (x, y *big.Rat, ok bool) {
	if a.Type() == types.IntType && b.Type() == types.IntType {
		return nil, nil, false
	}
	if x, ok = rational(a); ok {
		y, ok = rational(b)
	}
	return x, y, ok
}

// equal lets an optional that is there equal its value, so that `fields.?marker == request.uuid` reads as it
// should. One that is not there equals nothing.
func equal(a, b ref.Val) ref.Val {
	if a, b = unwrapOptional(a), unwrapOptional(b); a == nil || b == nil {
		return types.False
	}
	if x, y, ok := rationals(a, b); ok {
		return types.Bool(x.Cmp(y) == 0)
	}
	switch x := a.(type) {
	case decimal:
		y, ok := b.(decimal)
		return types.Bool(ok && x == y)
	case traits.Mapper:
		y, ok := b.(traits.Mapper)
		return types.Bool(ok && equalMaps(x, y))
	case traits.Lister:
		y, ok := b.(traits.Lister)
		return types.Bool(ok && equalLists(x, y))
	}
	return types.Equal(a, b)
}

func equalMaps(a, b traits.Mapper) bool {
	for it := a.Iterator(); it.HasNext() == types.True; {
		key := it.Next()
		if other, found := b.Find(key); !found || equal(a.Get(key), other) != types.True {
			return false
		}
	}
	return a.Size() == b.Size()
}

func equalLists(a, b traits.Lister) bool {
	if a.Size() != b.Size() {
		return false
	}
	for x, y := a.Iterator(), b.Iterator(); x.HasNext() == types.True; {
		if equal(x.Next(), y.Next()) != types.True {
			return false
		}
	}
	return true
}

func contains(item, container ref.Val) ref.Val {
	switch c := container.(type) {
	case traits.Mapper:
		return c.Contains(item)
	case traits.Lister:
		for it := c.Iterator(); it.HasNext() == types.True; {
			if equal(item, it.Next()) == types.True {
				return types.True
			}
		}
		return types.False
	default:
		return mismatch(item, container)
	}
}

func ordering(holds func(types.Int) bool) binary {
	return func(a, b ref.Val) ref.Val {
		if x, y, ok := rationals(a, b); ok {
			return types.Bool(holds(types.Int(x.Cmp(y))))
		}
		if x, ok := a.(traits.Comparer); ok {
			if c, ok := x.Compare(b).(types.Int); ok {
				return types.Bool(holds(c))
			}
		}
		return mismatch(a, b)
	}
}

func arithmetic[T any](exact func(z, x, y *big.Rat) *big.Rat, standard func(T, ref.Val) ref.Val) binary {
	return func(a, b ref.Val) ref.Val {
		if x, y, ok := rationals(a, b); ok {
			return fromRational(exact(x, x, y))
		}
		if x, ok := a.(T); ok {
			return standard(x, b)
		}
		return mismatch(a, b)
	}
}

func bounded(join binary) binary {
	return func(a, b ref.Val) ref.Val {
		joined := join(a, b)
		if s, ok := joined.(types.String); ok && len(s) > maxJoined {
			return types.NewErr("the text grew too long")
		}
		return joined
	}
}

func divide(a, b ref.Val) ref.Val {
	if y, ok := rational(b); ok && y.Sign() == 0 {
		return types.NewErr("division by zero")
	}
	return arithmetic((*big.Rat).Quo, traits.Divider.Divide)(a, b)
}

func mismatch(a, b ref.Val) ref.Val {
	return types.NewErr("the operator does not apply to %s and %s", a.Type().TypeName(), b.Type().TypeName())
}
