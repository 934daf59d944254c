package calls

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// CacheSelector is a selector on the manager's cache. A Get returns NotFound for an object that it leaves out.
type CacheSelector struct {
	report.Position
	// Kind has no name if the selector is for all Kinds, or if the source does not show which.
	Kind Kind
}

// selectorFields are the fields of the cache's options that hold a selector, in any release of controller-runtime.
var selectorFields = []string{
	"Label", "Field", "DefaultLabelSelector", "DefaultFieldSelector", "LabelSelector", "FieldSelector",
}

// findCacheSelector records a selector if the identifier is one of selectorFields. The Kind is the key of the map entry
// around it.
func (m *model) findCacheSelector(pkg *typecheck.Package, file *ast.File, name *ast.Ident) {
	if !is(pkg.TypesInfo.Uses[name], cachePackage, selectorFields...) {
		return
	}
	var selector CacheSelector
	selector.Position, _ = m.source.locate(pkg, name.Pos())
	around, _ := astutil.PathEnclosingInterval(file, name.Pos(), name.End())
	for _, node := range around {
		var key ast.Expr
		switch node := node.(type) {
		case *ast.KeyValueExpr:
			// A selector on metadata.name or metadata.namespace is harmless: it cannot tell two objects of one name
			// apart.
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
			selector.Kind = kind
		}
	}
	m.all.CacheSelectors = append(m.all.CacheSelectors, selector)
}
