// Package expr compiles and evaluates the CEL expressions and {{ }} templates in connector and saga files. Numbers
// from JSON stay exact: they pass through digit for digit, and compare and compute as decimals.
//
// [NewEnv] declares the names that one part of a file may use, so that a wrong name fails at load. Compile an
// [Expr], [Template] or [Document] with that [Env], and evaluate it with [Values]. Every evaluation is
// metered, so no value can make it take unbounded time or memory.
package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	lru "github.com/hashicorp/golang-lru/v2"

	"example.com/guard/internal/platform/yamlfile"
)

// Env is the set of names that expressions may use in one part of a file.
type Env struct {
	// members lists the fields of each name; nil means that any is allowed.
	members map[string][]string
	// shadowable are the names that a loop's variable may have too.
	shadowable []string
	celEnv     func() (*cel.Env, error)
	// compiled serves the expressions that every entity of a connector repeats.
	compiled *lru.Cache[sourceKey, *Expr]
}

type sourceKey struct {
	source    string
	condition bool
}

const cachedExprs = 256

// NewEnv declares names. "input" allows anything under input; "request.id" allows only the listed fields of request.
func NewEnv(names ...string) *Env {
	env := &Env{members: map[string][]string{}}
	env.compiled, _ = lru.New[sourceKey, *Expr](cachedExprs) // it fails only for a size below 1
	for _, name := range names {
		if root, member, dotted := strings.Cut(name, "."); dotted {
			env.members[root] = append(env.members[root], member)
		} else {
			env.members[root] = nil
		}
	}
	env.celEnv = sync.OnceValues(func() (*cel.Env, error) {
		base, err := library()
		if err != nil {
			return nil, err
		}
		var variables []cel.EnvOption
		for name := range env.members {
			variables = append(variables, cel.Variable(name, cel.DynType))
		}
		return base.Extend(variables...)
	})
	return env
}

// Shadowable lets a loop's variable have one of these names. The Refs of such an expression leave the name out.
func (env *Env) Shadowable(names ...string) *Env {
	env.shadowable = names
	return env
}

// Expr is a compiled expression. It is safe for concurrent use.
type Expr struct {
	Refs
	source  string
	program cel.Program
	// call is the outermost function, if any.
	call string
}

var undeclared = regexp.MustCompile(`^undeclared reference to '([^']+)'`)

// Expr compiles an expression.
func (env *Env) Expr(source string) (*Expr, error) { return env.compile(source, false) }

// Condition compiles an expression that must give true or false.
func (env *Env) Condition(source string) (*Expr, error) { return env.compile(source, true) }

func (env *Env) compile(source string, condition bool) (*Expr, error) {
	source = strings.TrimSpace(source)
	if strings.HasPrefix(source, "{{") {
		return nil, errors.New("this is an expression, not a template; remove the {{ }}")
	}
	key := sourceKey{source, condition}
	if e, ok := env.compiled.Get(key); ok {
		return e, nil
	}
	celEnv, err := env.celEnv()
	if err != nil {
		return nil, err
	}
	checked, issues := celEnv.Parse(source)
	if issues.Err() == nil {
		useExactOperators(checked.NativeRep())
		meterKeys(checked.NativeRep())
		checked, issues = celEnv.Check(checked)
	}
	if issues.Err() != nil {
		return nil, env.explain(issues.Errors()[0].Message)
	}
	if kind := checked.OutputType().Kind(); condition && kind != types.BoolKind && kind != types.DynKind {
		return nil, errors.New("the expression must give true or false; compare it with something")
	}
	e := &Expr{source: source}
	if err := env.inspect(e, checked.NativeRep()); err != nil {
		return nil, err
	}
	if e.program, err = newProgram(celEnv, checked); err != nil {
		return nil, fmt.Errorf("the expression is not valid: %w", err)
	}
	e.Refs = slices.Clip(e.Refs) // it is shared from here on, and callers append to it
	env.compiled.Add(key, e)
	return e, nil
}

func (env *Env) explain(message string) error {
	if match := undeclared.FindStringSubmatch(message); match != nil {
		names := slices.Sorted(maps.Keys(env.members))
		return fmt.Errorf("%q is not a name or function that can be used here (text needs quotes, as in 'text'); %s",
			match[1], yamlfile.Suggest(match[1], names))
	}
	return fmt.Errorf("the expression is not valid CEL: %s; check its brackets, quotes and operators", message)
}

// String returns the expression as it was written.
func (e *Expr) String() string { return e.source }

// Calls reports whether the expression as a whole is a call of one of the functions.
func (e *Expr) Calls(functions ...string) bool { return slices.Contains(functions, e.call) }

// quoted matches the values that CEL repeats in its errors; they may be redacted ones.
var quoted = regexp.MustCompile(`"(\\.|[^"\\])*"`)

// unquoted matches those that it repeats at the end, as they are.
var unquoted = regexp.MustCompile(`(?s)(no such key:|index out of (?:bounds|range):|unknown time zone|error parsing regexp:) (.*)`)

// withoutValues spares a key that the expression itself names.
func (e *Expr) withoutValues(message string) string {
	if m := unquoted.FindStringSubmatch(message); m != nil && !strings.Contains(e.source, m[2]) {
		message = strings.TrimSuffix(message, m[2]) + "(a value)"
	}
	return quoted.ReplaceAllString(message, "(a value)")
}

// Eval returns the expression's value.
func (e *Expr) Eval(values Values) (Value, error) {
	out, _, err := e.program.Eval(&activation{values: values})
	if stated, ok := errors.AsType[statedError](err); ok {
		return Value{}, stated
	} else if err != nil {
		return Value{}, e.failed(errors.New(e.withoutValues(err.Error())))
	}
	return Value{out}, nil
}

func (e *Expr) failed(err error) error {
	return fmt.Errorf("`%s` failed: %w", strings.Join(strings.Fields(e.source), " "), err)
}

// Bool evaluates a condition.
func (e *Expr) Bool(values Values) (bool, error) {
	v, err := e.Eval(values)
	if err != nil {
		return false, err
	}
	b, ok := unwrapOptional(v.val).(types.Bool)
	if !ok {
		return false, e.failed(errors.New("it gave neither true nor false"))
	}
	return bool(b), nil
}

// Text evaluates an expression that must give text, a number, a boolean or a time.
func (e *Expr) Text(values Values) (string, error) {
	v, err := e.Eval(values)
	if err != nil {
		return "", err
	}
	text, err := v.Text()
	if err != nil {
		return "", e.failed(err)
	}
	return text, nil
}

// Value is what an expression gave.
type Value struct {
	val ref.Val
}

// Omitted reports an optional value that is not there, such as input.?note with no note.
func (v Value) Omitted() bool { return unwrapOptional(v.val) == nil }

// IsNull reports null or an omitted value.
func (v Value) IsNull() bool { return v.Omitted() || unwrapOptional(v.val) == types.NullValue }

// IsNumber reports a number of any size.
func (v Value) IsNumber() bool {
	_, ok := numberText(unwrapOptional(v.val))
	return ok
}

// IsString reports text.
func (v Value) IsString() bool {
	_, ok := unwrapOptional(v.val).(types.String)
	return ok
}

// Text returns a single value as it stands in a URL or header.
func (v Value) Text() (string, error) { return text(v.val) }

// JSON returns the value as JSON, with sorted keys.
func (v Value) JSON() (json.RawMessage, error) { return appendJSON(nil, v.val) }

// Fields returns a map's values as JSON.
func (v Value) Fields() (map[string]json.RawMessage, error) {
	items, err := entries(unwrapOptional(v.val))
	if err != nil {
		return nil, err
	}
	fields := make(map[string]json.RawMessage, len(items))
	var text []byte
	size := 0
	for key, item := range items {
		if text, err = appendJSON(text[:0], item); err != nil {
			return nil, err
		}
		if fields[key], size = slices.Clone(text), size+len(text); size > MaxBytes {
			return nil, ErrTooLarge
		}
	}
	return fields, nil
}
