package expr

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"example.com/guard/internal/platform/jsonvalue"
)

// decimal is a JSON number that is not an int64, stored as it was written. To CEL it is a double.
type decimal string

// repeatingPlaces is where a quotient that never ends is rounded.
const repeatingPlaces = 18

func number(digits string) ref.Val {
	if len(digits) > len("-9223372036854775808") { // a failed ParseInt copies its input
		return decimal(digits)
	}
	if i, err := strconv.ParseInt(digits, 10, 64); err == nil && digits != "-0" {
		return types.Int(i)
	}
	return decimal(digits)
}

func numberText(val ref.Val) (string, bool) {
	switch v := val.(type) {
	case decimal:
		return string(v), true
	case types.Int:
		return strconv.FormatInt(int64(v), 10), true
	case types.Uint:
		return strconv.FormatUint(uint64(v), 10), true
	case types.Double:
		f := float64(v)
		return strconv.FormatFloat(f, 'f', -1, 64), !math.IsNaN(f) && !math.IsInf(f, 0)
	default:
		return "", false
	}
}

func rational(val ref.Val) (*big.Rat, bool) {
	digits, ok := numberText(val)
	if !ok || !jsonvalue.IsBounded(json.Number(digits)) {
		return nil, false
	}
	return new(big.Rat).SetString(digits)
}

// fromRational writes the shortest exact decimal. It stays a decimal, so that a later division is not integer division.
func fromRational(r *big.Rat) decimal {
	places, exact := r.FloatPrec()
	if !exact {
		places = repeatingPlaces
	}
	return decimal(r.FloatString(places))
}

func (d decimal) ConvertToNative(target reflect.Type) (any, error) {
	return nil, fmt.Errorf("a decimal cannot become a %s", target)
}

func (d decimal) ConvertToType(target ref.Type) ref.Val {
	switch target {
	case types.StringType:
		return types.String(d)
	case types.DoubleType:
		return d
	case types.TypeType:
		return types.DoubleType
	case types.IntType:
		if r, ok := rational(d); ok {
			if whole := new(big.Int).Quo(r.Num(), r.Denom()); whole.IsInt64() {
				return types.Int(whole.Int64())
			}
		}
	}
	return types.NewErr("the number cannot become a %s", target.TypeName())
}

func (d decimal) Equal(other ref.Val) ref.Val {
	return types.Bool(equalScalars(d, unwrapOptional(other)))
}
func (decimal) Type() ref.Type { return types.DoubleType }
func (d decimal) Value() any   { return json.Number(d) }

func (d decimal) Negate() ref.Val {
	if positive, negative := strings.CutPrefix(string(d), "-"); negative {
		return decimal(positive)
	}
	return "-" + d
}
