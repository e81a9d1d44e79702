package architecture

import (
	"fmt"
	"go/ast"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// A large write is in memory only as an outline, whose large fields are empty. So a rule reads those through
// Write.Values and Evidence.Whole. An Evidence value, unlike a pointer, is always whole.
var largeFields = map[string][]string{
	"Write":    {"Input", "Request", "Receipt", "Encrypted"},
	"Delivery": {"Request", "Receipt", "Encrypted"},
	"Evidence": {"Written", "Before", "OutOfScope", "OutOfScopeBefore", "Receipt", "Footprint", "Parts", "PartsBefore"},
}

// outlineUses returns a line for each place in the package that would take an outline for the whole.
func outlineUses(p *packages.Package) (found []string) {
	mayBeOutline := func(e ast.Expr) bool {
		_, pointer := p.TypesInfo.TypeOf(e).(*types.Pointer)
		if strings.HasSuffix(types.ExprString(e), ".Whole()") {
			return false
		}
		return pointer || recordName(p.TypesInfo.TypeOf(e)) != "Evidence"
	}
	for _, file := range p.Syntax {
		ast.Inspect(file, func(n ast.Node) bool {
			wrong := false
			switch e := n.(type) {
			case *ast.SelectorExpr:
				wrong = slices.Contains(largeFields[recordName(p.TypesInfo.TypeOf(e.X))], e.Sel.Name) && mayBeOutline(e.X)
			case *ast.StarExpr:
				wrong = p.TypesInfo.Types[e].IsValue() && recordName(p.TypesInfo.TypeOf(e)) == "Evidence" && mayBeOutline(e.X)
			}
			if e, ok := n.(ast.Expr); ok && wrong {
				position := p.Fset.Position(e.End())
				found = append(found, fmt.Sprintf("%s:%d: %s may be of an outline", filepath.Base(position.Filename), position.Line, types.ExprString(e)))
			}
			return true
		})
	}
	return found
}

func TestEachUseOfAnOutlineIsFound(t *testing.T) {
	wantFound(t, outlineUses, `package handoff

import "example.com/guard/internal/task"

func uses(w *task.Write) {
	_ = w.Input // leak
	_ = w.Delivery.Request // leak
	_ = w.Evidence.Written // leak
	_ = *w.Evidence // leak
	_, _, _ = w.Values().Input, w.Evidence.Whole().Written, w.Evidence.Object
	whole := *w.Evidence.Whole()
	_ = whole.Before
}
`)
}
