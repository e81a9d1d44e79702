package entity

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/yamlfile"
)

// control returns an action's `hold` or `approval`: its own, or else its verb's. Null or false switches it off.
func (e *entity) control(in input, key string) *yamlfile.Node {
	n := given(cmp.Or(in.further.Get(key), e.filled(nil, string(in.verb), key)))
	if n != nil && n.Kind == yamlfile.Bool && n.Text == "false" {
		return nil
	}
	return n
}

// standardName matches input.fields and input.id with the field that follows, and before those the strings, which only look like them.
var standardName = regexp.MustCompile(`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|\.\??input\b|\binput((?:\.\??|\[\??['"])(fields|id)\b(?:['"]\])?(?:\.\??(\w+)(\(?))?)`)

// approval returns an action's `approval`. One `when` may serve actions with different inputs, so in each of them
// input.fields is what it writes and input.id its record. A further action is then no way around the rule.
func (e *entity) approval(in input) *yamlfile.Node {
	approval := e.control(in, "approval")
	when := approval.Get("when")
	if when.IsNull() {
		return approval
	}
	unknowable := false
	text := standardName.ReplaceAllStringFunc(when.Text, func(match string) string {
		found := standardName.FindStringSubmatch(match)
		rest, name, field, isCall := found[1], found[2], found[3], found[4] != ""
		if name == "fields" && field != "" && !isCall && in.further == nil && in.verb != Delete && e.schemas.Get(field) == nil && !e.writtenByFurther(field) {
			e.fail(when, "%s has no field %q; %s", e.name, field, yamlfile.Suggest(field, keysOf(e.schemas)))
		}
		source := map[string]string{"fields": in.values, "id": in.target}[name]
		if name == "fields" && in.verb == Delete {
			source = ""
		}
		declared := in.schema.Get("properties").Get(name) != nil
		switch {
		case name == "", source == "input."+name, declared && (source == "" || in.further.Get("approval") != nil):
			return match
		case source == "":
			return "dyn({})" + rest
		}
		unknowable = unknowable || uses(source, "current", "object", "version", "request")
		return fmt.Sprintf("{ '%s': %s }%s", name, source, rest)
	})
	if unknowable { // it cannot be evaluated before the write is built, so it needs approval
		return approval.With("when", nil)
	}
	if text != when.Text && approval.Get("description") == nil {
		approval = approval.With("description", when.NewScalar(yamlfile.String, when.Text))
	}
	return approval.With("when", when.NewScalar(yamlfile.String, text))
}

// writes returns a further action's fields as an expression on its input, so that a limit on them counts it too.
func (e *entity) writes(in input) *yamlfile.Node {
	if in.further == nil || in.verb == Delete || uses(in.values, "current", "object", "version", "request", "task", "tenant", "subject", "claims") {
		return nil
	}
	return e.text(in.values)
}

// writtenByFurther reports a field that only a further action writes.
func (e *entity) writtenByFurther(field string) bool {
	for _, a := range e.file.Actions {
		if slices.Contains(a.Scope, field) || strings.Contains(a.Values, field) {
			return true
		}
	}
	return false
}
