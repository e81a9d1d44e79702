package expr

import (
	"encoding/json"
	"math/big"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"example.com/guard/internal/platform/jsonvalue"
)

// operator charges its own cost as it goes.
type operator func(m *meter, a, b ref.Val) ref.Val

// exactOperators replace CEL's own, which would round a decimal or a long id to a float64.
var exactOperators = map[string]operator{
	operators.Equals:        func(m *meter, a, b ref.Val) ref.Val { return types.Bool(equal(m, a, b)) },
	operators.NotEquals:     func(m *meter, a, b ref.Val) ref.Val { return types.Bool(!equal(m, a, b)) },
	operators.In:            contains,
	operators.Less:          ordering(func(c types.Int) bool { return c < 0 }),
	operators.LessEquals:    ordering(func(c types.Int) bool { return c <= 0 }),
	operators.Greater:       ordering(func(c types.Int) bool { return c > 0 }),
	operators.GreaterEquals: ordering(func(c types.Int) bool { return c >= 0 }),
	operators.Add:           add,
	operators.Subtract:      arithmetic((*big.Rat).Sub, traits.Subtractor.Subtract),
	operators.Multiply:      arithmetic((*big.Rat).Mul, traits.Multiplier.Multiply),
	operators.Divide:        divide,
}

const exactPrefix = "exact"

func exactName(symbol string) string { return exactPrefix + symbol }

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

// readOperands charges for comparing two single values, or computing with them.
func readOperands(m *meter, a, b ref.Val) {
	m.spend(cost(min(textSize(a), textSize(b)) / bytesPerComparison))
	m.readNumber(a)
	m.readNumber(b)
}

// equal lets an optional that is there equal its value, so that `fields.?marker == request.uuid` reads as it
// should. One that is not there equals nothing.
func equal(m *meter, a, b ref.Val) bool {
	m.spend(stepCost)
	a, b = unwrapOptional(a), unwrapOptional(b)
	switch x := a.(type) {
	case traits.Mapper:
		y, ok := b.(traits.Mapper)
		return ok && equalMaps(m, x, y)
	case traits.Lister:
		y, ok := b.(traits.Lister)
		return ok && equalLists(m, x, y)
	}
	readOperands(m, a, b)
	return equalScalars(a, b)
}

func equalScalars(a, b ref.Val) bool {
	if a == nil || b == nil {
		return false
	}
	if x, y, ok := rationals(a, b); ok {
		return x.Cmp(y) == 0
	}
	if x, ok := a.(decimal); ok {
		y, ok := b.(decimal)
		return ok && x == y
	}
	return types.Equal(a, b) == types.True
}

func equalMaps(m *meter, a, b traits.Mapper) bool {
	if a.Size() != b.Size() {
		return false
	}
	m.spend(cost(count(a)) * stepCost) // the iterator copies every key
	for it := a.Iterator(); it.HasNext() == types.True; {
		key := it.Next()
		m.read(key)
		if other, found := b.Find(key); !found || !equal(m, a.Get(key), other) {
			return false
		}
	}
	return true
}

func equalLists(m *meter, a, b traits.Lister) bool {
	if a.Size() != b.Size() {
		return false
	}
	for x, y := a.Iterator(), b.Iterator(); x.HasNext() == types.True; {
		if !equal(m, x.Next(), y.Next()) {
			return false
		}
	}
	return true
}

func contains(m *meter, item, container ref.Val) ref.Val {
	switch c := container.(type) {
	case traits.Mapper:
		m.read(item)
		return c.Contains(item)
	case traits.Lister:
		for it := c.Iterator(); it.HasNext() == types.True; {
			if equal(m, item, it.Next()) {
				return types.True
			}
		}
		return types.False
	default:
		m.readNumber(item)
		m.readNumber(container)
		return mismatch(item, container)
	}
}

func ordering(holds func(types.Int) bool) operator {
	return func(m *meter, a, b ref.Val) ref.Val {
		readOperands(m, a, b)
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

func arithmetic[T any](exact func(z, x, y *big.Rat) *big.Rat, standard func(T, ref.Val) ref.Val) operator {
	return func(m *meter, a, b ref.Val) ref.Val {
		readOperands(m, a, b)
		if x, y, ok := rationals(a, b); ok {
			return fromRational(exact(x, x, y))
		}
		if x, ok := a.(T); ok && !isOversized(b) {
			return standard(x, b)
		}
		return mismatch(a, b)
	}
}

var (
	sum      = arithmetic((*big.Rat).Add, traits.Adder.Add)
	quotient = arithmetic((*big.Rat).Quo, traits.Divider.Divide)
)

// add charges for joined lists, though CEL only links them, so that a list cannot double for free.
func add(m *meter, a, b ref.Val) ref.Val {
	m.allow(textSize(a) + textSize(b))
	m.spend(cost(count(a) + count(b)))
	return sum(m, a, b)
}

func divide(m *meter, a, b ref.Val) ref.Val {
	m.readNumber(b)
	if y, ok := rational(b); ok && y.Sign() == 0 {
		return types.NewErr("division by zero")
	}
	return quotient(m, a, b)
}

func isOversized(val ref.Val) bool {
	d, ok := val.(decimal)
	return ok && !jsonvalue.IsBounded(json.Number(d))
}

func mismatch(a, b ref.Val) ref.Val {
	if isOversized(a) || isOversized(b) {
		return types.NewErr("the operator does not apply to a number with so many digits or so large an exponent")
	}
	return types.NewErr("the operator does not apply to %s and %s", a.Type().TypeName(), b.Type().TypeName())
}
