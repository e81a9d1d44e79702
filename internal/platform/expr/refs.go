package expr

import (
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"example.com/guard/internal/platform/yamlfile"
)

// Refs are the paths that an expression or template mentions, such as forward.before.qty or body.lines.0.sku.
type Refs []string

// Uses reports whether the value at the path can reach the result: it, a part of it or its whole is mentioned.
func (r Refs) Uses(path string) bool {
	return slices.ContainsFunc(r, func(ref string) bool { return within(ref, path) || within(path, ref) })
}

// presence ends a further ref to a path that the expression does not take for granted.
const presence = ".?"

// Tested returns the fields of parent for which the expressions provide, should they be missing.
func (r Refs) Tested(parent string) (fields []string) {
	for _, ref := range r {
		if field, ok := strings.CutPrefix(ref, parent+"."); ok && strings.HasSuffix(field, presence) {
			fields = append(fields, strings.TrimSuffix(field, presence))
		}
	}
	return fields
}

func within(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.')
}

// inspect notes what the expression mentions, and refuses fields that the environment does not declare.
func (env *Env) inspect(e *Expr, tree *ast.AST) error {
	root := ast.NavigateAST(tree)
	if root.Kind() == ast.CallKind {
		e.call = root.AsCall().FunctionName()
	}
	loopVariables := map[string]bool{}
	for _, node := range ast.MatchDescendants(root, ast.KindMatcher(ast.ComprehensionKind)) {
		loop := node.AsComprehension()
		for _, name := range []string{loop.IterVar(), loop.IterVar2(), loop.AccuVar()} {
			loopVariables[name] = true
			if _, taken := env.members[name]; taken && !slices.Contains(env.shadowable, name) {
				return fmt.Errorf("%q already has a meaning here; give the loop's variable another name", name)
			}
		}
	}
	for _, node := range ast.MatchDescendants(root, ast.KindMatcher(ast.IdentKind)) {
		members, declared := env.members[node.AsIdent()]
		if !declared || loopVariables[node.AsIdent()] {
			continue
		}
		path, last := pathFrom(node)
		if members != nil && len(path) > 1 && !slices.Contains(members, path[1]) {
			return fmt.Errorf("%s has no field %q here; %s", path[0], path[1], yamlfile.Suggest(path[1], members))
		}
		if e.Refs = append(e.Refs, strings.Join(path, ".")); testsPresence(last) {
			e.Refs = append(e.Refs, strings.Join(path, ".")+presence)
		}
	}
	return nil
}

// testsPresence reports that the selection is the argument of has(), or is given a default.
func testsPresence(selection ast.NavigableExpr) bool {
	if selection.Kind() == ast.SelectKind && selection.AsSelect().IsTestOnly() {
		return true
	}
	parent, ok := selection.Parent()
	return ok && parent.Kind() == ast.CallKind && slices.Contains([]string{"or", "orValue", "hasValue"}, parent.AsCall().FunctionName())
}

// pathFrom climbs from a name through the fields that are selected from it, and returns the last selection too.
func pathFrom(node ast.NavigableExpr) ([]string, ast.NavigableExpr) {
	path := []string{node.AsIdent()}
	for {
		parent, ok := node.Parent()
		if !ok {
			return path, node
		}
		field, ok := selected(parent, node.ID())
		if !ok {
			return path, node
		}
		path, node = append(path, field), parent
	}
}

func selected(parent ast.Expr, operand int64) (string, bool) {
	if parent.Kind() == ast.SelectKind {
		return parent.AsSelect().FieldName(), true
	}
	call := parent.AsCall()
	switch call.FunctionName() {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		key := call.Args()[1].AsLiteral()
		if index, ok := key.(types.Int); ok {
			key = index.ConvertToType(types.StringType)
		}
		field, ok := key.(types.String)
		return string(field), ok && call.Args()[0].ID() == operand
	default:
		return "", false
	}
}
