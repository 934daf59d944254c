package calls

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const cachePackage = gomod.ControllerRuntime + "/pkg/cache"

// Filter is a selector of the manager's cache. To a Get, an object that it leaves out is missing.
type Filter struct {
	report.Position
	// Kind has no name if it is for all, or if the source does not show for which.
	Kind Kind
}

// selectorFields are those of the cache's options, in all of its releases.
var selectorFields = []string{
	"Label", "Field", "DefaultLabelSelector", "DefaultFieldSelector", "LabelSelector", "FieldSelector",
}

// findFilter notes a name that is one of selectorFields.
func (m *model) findFilter(pkg *typecheck.Package, file *ast.File, name *ast.Ident) {
	if !is(pkg.TypesInfo.Uses[name], cachePackage, selectorFields...) {
		return
	}
	var filter Filter
	filter.Position, _ = m.source.locate(pkg, name.Pos())
	around, _ := astutil.PathEnclosingInterval(file, name.Pos(), name.End())
	for _, node := range around {
		var key ast.Expr
		switch node := node.(type) {
		case *ast.KeyValueExpr:
			// A selector by name or by namespace hides no namesake.
			if node.Key == name && strings.Contains(types.ExprString(node.Value), `"metadata.name`) {
				return
			}
			key = node.Key
		case *ast.AssignStmt:
			if entry, ok := node.Lhs[0].(*ast.IndexExpr); ok {
				key = entry.Index
			}
		}
		if kind := m.kindOfType(pkg.TypesInfo.TypeOf(key)); kind.Name != "" {
			filter.Kind = kind
		}
	}
	m.all.Filters = append(m.all.Filters, filter)
}
