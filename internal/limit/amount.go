package limit

import (
	"encoding/json"
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/access"
	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/task"
)

var sumEnv = expr.NewEnv("input")

// Fields returns the paths in the input that a `sum` adds up, or why it cannot be used.
func Fields(sum string) (paths [][]string, err error) {
	e, err := sumEnv.Expr(sum)
	if err != nil {
		return nil, err
	}
	for _, ref := range e.Refs {
		if !strings.HasSuffix(ref, ".?") {
			paths = append(paths, strings.Split(ref, ".")[1:])
		}
	}
	return paths, nil
}

// decimal bounds a number, so that no input can make a total costly to add to.
var decimal = regexp.MustCompile(`^\d{1,40}(\.\d{1,40})?([eE][+-]?\d{1,2})?$`)

// IsAmount reports whether the text can be a limit's maximum.
func IsAmount(text string) bool { return decimal.MatchString(text) }

// amountOf returns what a write adds under the limit, or "" if its input has none of the fields that are summed. A
// negative amount counts by its size, or one write could make room for any other.
func amountOf(l access.Limit, input json.RawMessage) (string, error) {
	if l.Sum == "" {
		return "1", nil
	}
	paths, err := Fields(l.Sum)
	if err != nil {
		return "", err
	}
	if len(paths) > 0 && !slices.ContainsFunc(paths, func(path []string) bool { return !lacks(input, path) }) {
		return "", nil
	}
	e, _ := sumEnv.Expr(l.Sum) // Fields has compiled it
	text, err := e.Text(expr.Values{"input": expr.JSON(input)})
	if amount := strings.TrimPrefix(text, "-"); err == nil && IsAmount(amount) {
		return amount, nil
	}
	return "", errors.New("it is not a number")
}

// lacks reports that the value has nothing, or null, at the path.
func lacks(value json.RawMessage, path []string) bool {
	var members map[string]json.RawMessage
	switch {
	case value == nil || string(value) == "null":
		return true
	case len(path) == 0 || json.Unmarshal(value, &members) != nil:
		return false
	}
	return lacks(members[path[0]], path[1:])
}

func exceedsAlone(c task.Charge) bool {
	amount, _ := new(big.Rat).SetString(c.Amount) // both have passed IsAmount
	maximum, _ := new(big.Rat).SetString(c.Limit.Max.String())
	return amount.Cmp(maximum) > 0
}
