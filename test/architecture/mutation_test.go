package architecture

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// A task's records are shared pointers, and Go has no read-only pointer. So these tests find every assignment that
// reaches a record through one. It must be to the parameter of a function that a task.Tx's Update method runs: only
// then is the change stored, and taken back by a rollback.

var (
	// records are the types of package task that a transaction tracks, or that those lead to.
	records = []string{
		"Task", "Header", "Undo", "Saga", "Write", "Delivery", "Budget", "Review", "StepLimits", "Attempt", "Unredacted", "Action", "Intent",
		"Evidence", "Snapshot", "Cause", "Handoff", "Note", "Resolution", "DeadLetter",
	}
	// cloned are the pointers and slices that a transaction copies before an update. Others lead to immutable values.
	cloned = []string{"Action", "Intent", "Attempts", "Saga"}
	// owners may assign freely: one defines the transaction, and the other decodes rows.
	owners = []string{"task", "store"}
)

// target is what an assignment's left side goes through.
type target struct {
	root types.Object
	// record is set when a field of a record is on the way, and delivery when it is one of task.Delivery.
	record, delivery bool
	// indirections lists the fields that were followed as a pointer, slice or map. "" stands for the root.
	indirections []string
}

func recordName(t types.Type) string {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := t.(*types.Named); ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == internal+"task" && slices.Contains(records, named.Obj().Name()) {
		return named.Obj().Name()
	}
	return ""
}

func targetOf(info *types.Info, e ast.Expr) target {
	var inner ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return target{root: info.ObjectOf(e)}
	case *ast.SelectorExpr:
		inner = e.X
	case *ast.IndexExpr:
		inner = e.X
	case *ast.StarExpr:
		inner = e.X
	default:
		return target{}
	}
	t, from := targetOf(info, inner), info.TypeOf(inner)
	if from == nil {
		return t // a package's variable
	}
	t.record = t.record || recordName(from) != ""
	switch from.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		field := ""
		if selector, ok := inner.(*ast.SelectorExpr); ok {
			field = selector.Sel.Name
		}
		if t.record {
			t.indirections = append(t.indirections, field)
		}
	}
	if selector, ok := e.(*ast.SelectorExpr); ok && recordName(from) == "Write" {
		first := recordStruct(from).Field(info.Selections[selector].Index()[0])
		t.delivery = t.delivery || first.Name() == "Delivery"
	}
	return t
}

func recordStruct(t types.Type) *types.Struct {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	s, _ := t.Underlying().(*types.Struct)
	return s
}

// untracked returns a line for each assignment in the package that its transaction would not know of.
func untracked(p *packages.Package) (found []string) {
	updated := map[types.Object]bool{}
	check := func(e ast.Expr) {
		t := targetOf(p.TypesInfo, e)
		shared := slices.ContainsFunc(t.indirections, func(field string) bool {
			return !updated[t.root] || field != "" && !slices.Contains(cloned, field)
		})
		position := p.Fset.Position(e.Pos())
		switch at := fmt.Sprintf("%s:%d: %s", filepath.Base(position.Filename), position.Line, types.ExprString(e)); {
		case strings.HasSuffix(at, ".UndoOrder"): // a cache, which is never stored
		case shared:
			found = append(found, at+" is assigned outside an update")
		case t.delivery && folder(p.PkgPath) != "delivery":
			found = append(found, at+" belongs to package delivery")
		}
	}
	for _, file := range p.Syntax {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.CallExpr:
				name := types.ExprString(n.Fun)
				if slices.Contains([]string{"delete", "clear", "copy", "maps.Copy", "slices.SortFunc", "slices.DeleteFunc"}, name) {
					check(&ast.IndexExpr{X: n.Args[0], Index: &ast.Ident{Name: "_"}})
				}
				if method, ok := n.Fun.(*ast.SelectorExpr); ok && strings.HasPrefix(method.Sel.Name, "Update") && isTx(p.TypesInfo.TypeOf(method.X)) {
					if change, ok := n.Args[len(n.Args)-1].(*ast.FuncLit); ok && len(change.Type.Params.List[0].Names) > 0 {
						updated[p.TypesInfo.ObjectOf(change.Type.Params.List[0].Names[0])] = true
					}
				}
			case *ast.AssignStmt:
				for _, left := range n.Lhs {
					if n.Tok != token.DEFINE {
						check(left)
					}
				}
			case *ast.IncDecStmt:
				check(n.X)
			}
			return true
		})
	}
	return found
}

func isTx(t types.Type) bool { return t != nil && t.String() == "*"+internal+"task.Tx" }

func TestRecordsChangeOnlyThroughTheirTransaction(t *testing.T) {
	var users []string
	for _, p := range load(t, packages.NeedName|packages.NeedImports, nil, internal+"...") {
		if p.Imports[internal+"task"] != nil && !slices.Contains(owners, folder(p.PkgPath)) {
			users = append(users, p.PkgPath)
		}
	}
	for _, p := range load(t, packages.LoadSyntax, nil, users...) {
		for _, line := range slices.Concat(untracked(p), outlineUses(p)) {
			t.Errorf("%s: %s", p.PkgPath, line)
		}
	}
}

func TestThatCheckFindsEachKindOfLeak(t *testing.T) {
	const source = `package handoff

import "example.com/guard/internal/task"

func leaks(tx *task.Tx, v task.View, w, other *task.Write, h *task.Handoff) {
	h.Revision++ // leak
	v.Task.Completed = true // leak
	*h = task.Handoff{} // leak
	delete(v.Task.Writes, w.ID) // leak
	copied := *w
	copied.Object = "a copy is private"
	copied.Action.Bypassed = true // leak
	tx.UpdateWrite(w, func(w *task.Write) {
		w.Action.Bypassed = true
		other.Object = "another write" // leak
		w.Evidence.Object = "not cloned" // leak
		w.Phase = "succeeded" // leak
		w.Tries++ // leak
	})
}
`
	wantFound(t, untracked, source)
}

// wantFound runs a check on a further file of package handoff. It must report just the lines that end in "// leak".
func wantFound(t *testing.T, check func(*packages.Package) []string, source string) {
	t.Helper()
	path, err := filepath.Abs("../../internal/handoff/leaks.go")
	if err != nil {
		t.Fatal(err)
	}
	found := check(load(t, packages.LoadSyntax, map[string][]byte{path: []byte(source)}, internal+"handoff")[0])
	for i, line := range strings.Split(source, "\n") {
		reported := slices.ContainsFunc(found, func(f string) bool { return strings.HasPrefix(f, fmt.Sprintf("leaks.go:%d:", i+1)) })
		if reported != strings.HasSuffix(line, "// leak") {
			t.Errorf("reported is %t for: %s", reported, line)
		}
	}
}
