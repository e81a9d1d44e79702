package connector

import (
	"regexp"
	"slices"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
)

// compiler turns one File into a System. It records the first error and continues, so its methods need not return
// errors.
type compiler struct {
	root   *yamlfile.Node
	file   *File
	system *System
	// entities are those that root has been expanded from.
	entities *yamlfile.Node
	// carried are the variables of the requests so far.
	carried []variable
	err     error
}

func (c *compiler) setErr(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *compiler) fail(at *yamlfile.Node, format string, args ...any) {
	c.setErr(at.Errorf(format, args...))
}

// check fails unless the rule holds.
func (c *compiler) check(holds bool, at *yamlfile.Node, format string, args ...any) {
	if !holds {
		c.fail(at, format, args...)
	}
}

// need fails unless the key has a value.
func (c *compiler) need(given bool, parent *yamlfile.Node, key, remedy string) bool {
	c.check(given, parent.At(key), "`%s` is missing or empty; %s", key, remedy)
	return given
}

// without fails if the parent, which may be nil, has one of the keys.
func (c *compiler) without(parent *yamlfile.Node, remedy string, keys ...string) {
	for _, key := range keys {
		c.check(parent.Get(key) == nil, parent.Get(key), "%s", remedy)
	}
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,99}$`)

func (c *compiler) name(at *yamlfile.Node, name string) {
	c.check(plainName.MatchString(name), at, "a name is made of up to 100 letters, digits, _ and -; rename it")
}

func oneOf[T ~string](c *compiler, parent *yamlfile.Node, key string, value T, choices ...T) {
	if slices.Contains(choices, value) {
		return
	}
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	if c.need(value != "", parent, key, yamlfile.Suggest("?", words)) {
		c.fail(parent.At(key), "%q is not possible here; %s", value, yamlfile.Suggest(string(value), words))
	}
}

// expression compiles with Env.Expr or Env.Condition. An empty source gives nil.
func (c *compiler) expression(at *yamlfile.Node, compile func(string) (*expr.Expr, error), source string) *expr.Expr {
	if source == "" {
		return nil
	}
	e, err := compile(source)
	c.check(err == nil, at, "%v", err)
	c.checkNames(at, refs(e))
	return e
}

func (c *compiler) template(at *yamlfile.Node, env *expr.Env, source string) *expr.Template {
	t, err := env.Template(source)
	if err != nil {
		c.fail(at, "%v", err)
		return &expr.Template{}
	}
	c.checkNames(at, t.Refs)
	return t
}

func refs(e *expr.Expr) expr.Refs {
	if e == nil {
		return nil
	}
	return e.Refs
}
