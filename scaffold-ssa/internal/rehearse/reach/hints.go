package reach

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
)

// Hints lists the fields, annotations and labels that either build reads from its custom resources.
func (c *Change) Hints() []vary.Hint {
	hints := map[string]*vary.Hint{}
	for _, b := range c.builds() {
		for st := range b.steps {
			if st.in.isCopied || !b.matters[st] {
				continue
			}
			add := func(f field, values []jsonobj.Value) *vary.Hint {
				if hints[f.String()] == nil {
					hints[f.String()] = &vary.Hint{Kind: f.kind, Path: f.path}
				}
				hint := hints[f.String()]
				for _, value := range values {
					if !slices.Contains(hint.Values, value) {
						hint.Values = append(hint.Values, value)
					}
				}
				return hint
			}
			for _, f := range slices.DeleteFunc(b.fieldsReadBy(st.parts, nil), isNotSetByUsers) {
				if hint := add(f, nil); c.isUrgent[st] {
					hint.IsUrgent = true
				}
			}
			b.comparisons(st, func(expr ast.Expr, constants ...ast.Expr) {
				for _, f := range slices.DeleteFunc(slices.Clone(b.fieldsOf(expr)), isNotSetByUsers) {
					add(f, b.jsonValues(constants))
				}
			})
		}
	}
	var list []vary.Hint
	for _, name := range slices.Sorted(maps.Keys(hints)) {
		list = append(list, *hints[name])
	}
	return list
}

func isNotSetByUsers(f field) bool { return !f.isSetByUsers() }

// DataKeys returns the constant keys that either build reads from the data of Secrets, and of ConfigMaps.
func (c *Change) DataKeys() (secrets, configMaps []string) {
	keys := map[string][]string{}
	for _, b := range c.builds() {
		for st := range b.steps {
			for _, f := range b.fieldsReadBy(st.parts, nil) {
				isData := len(f.path) == 2 && (f.path[0] == "data" || f.path[0] == "binaryData")
				if isData && f.path[1] != crdschema.Each {
					keys[f.kind] = append(keys[f.kind], f.path[1])
				}
			}
		}
	}
	sorted := func(kind string) []string { return slices.Compact(slices.Sorted(slices.Values(keys[kind]))) }
	return sorted("Secret"), sorted("ConfigMap")
}

func (f fieldFinder) fieldsReadBy(nodes []ast.Node, isSkipped func(ast.Node) bool) []field {
	return slices.Concat(f.readsOf(nodes, isSkipped)...)
}

// readsOf returns the fields that some nodes read, without the structs that they only select from. A read may be of any
// of several fields, as that of a parameter is. isSkipped may be nil.
func (f fieldFinder) readsOf(nodes []ast.Node, isSkipped func(ast.Node) bool) [][]field {
	var fields [][]field
	var visit func(node ast.Node) bool
	visit = func(node ast.Node) bool {
		if isSkipped != nil && isSkipped(node) {
			return false
		}
		if assignment, ok := node.(*ast.AssignStmt); ok {
			for _, from := range assignment.Rhs {
				inspect(from, visit)
			}
			return false
		}
		expr, ok := node.(ast.Expr)
		if pair, isPair := node.(*ast.KeyValueExpr); isPair && is[*ast.Ident](pair.Key) {
			inspect(pair.Value, visit)
			return false
		} else if !ok {
			return true
		}
		found := f.fieldsOf(expr)
		if found != nil {
			fields = append(fields, found)
		}
		if index, ok := expr.(*ast.IndexExpr); ok && found != nil {
			inspect(index.Index, visit)
		}
		return found == nil || is[*ast.CallExpr](expr) || is[*ast.CompositeLit](expr) || is[*ast.UnaryExpr](expr)
	}
	for _, node := range nodes {
		inspect(node, visit)
	}
	return fields
}

// comparisons yields the expressions that a step compares, each with what it is compared with. For the length of a
// list, it yields the list.
func (s *Source) comparisons(st *step, yield func(expr ast.Expr, with ...ast.Expr)) {
	if clause, ok := st.node.(*ast.CaseClause); ok {
		if choice, ok := st.parent.node.(*ast.SwitchStmt); ok && choice.Tag != nil {
			yield(choice.Tag, clause.List...)
		}
	}
	both := func(a, b ast.Expr) {
		for _, pair := range [][2]ast.Expr{{a, b}, {b, a}} {
			if call, ok := pair[0].(*ast.CallExpr); ok && fullName(s.objectOf(call.Fun)) == ".len" {
				pair[0] = call.Args[0]
			}
			yield(pair[0], s.itemsOf(pair[1])...)
		}
	}
	for node := range st.nodes {
		switch n := node.(type) {
		case *ast.BinaryExpr:
			if n.Op.Precedence() == token.EQL.Precedence() {
				both(n.X, n.Y)
			}
		case *ast.IndexExpr:
			yield(n.Index, s.itemsOf(n.X)...)
		case *ast.CallExpr:
			names := []string{"strings.EqualFold", "strings.HasPrefix", "strings.Contains", "slices.Contains"}
			if slices.Contains(names, fullName(s.objectOf(n.Fun))) && len(n.Args) == 2 {
				both(n.Args[0], n.Args[1])
			}
		}
	}
}

// itemsOf returns an expression, or the keys or items of the literal that it is. It looks through one variable.
func (s *Source) itemsOf(expr ast.Expr) []ast.Expr {
	values := []ast.Expr{expr}
	if variable, ok := s.objectOf(expr).(*types.Var); ok {
		for _, from := range s.valuesOf(variable) {
			values = append(values, from.expr)
		}
	}
	for _, value := range slices.Clone(values) {
		if literal, ok := value.(*ast.CompositeLit); ok {
			for _, element := range literal.Elts {
				if pair, ok := element.(*ast.KeyValueExpr); ok {
					element = pair.Key
				}
				values = append(values, element)
			}
		}
	}
	return values
}

// jsonValues returns the values of those expressions that are constants.
func (s *Source) jsonValues(exprs []ast.Expr) []jsonobj.Value {
	var values []jsonobj.Value
	for _, expr := range exprs {
		if value := s.info.Types[expr].Value; value != nil {
			switch plain := constant.Val(value).(type) {
			case string, bool, int64:
				values = append(values, plain)
			}
		}
	}
	return values
}
