package reach

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// transfer gives a value to a variable, a parameter, a result, or a field of the project's state.
type transfer struct {
	to   *types.Var
	from ast.Expr
}

func (s *Source) transfers() map[*step][]transfer {
	all := map[*step][]transfer{}
	for variable, assignments := range s.assignments {
		for _, a := range assignments {
			if a.call == nil && !a.isAnswer {
				all[a.step] = append(all[a.step], transfer{variable, a.from.expr})
			}
		}
	}
	for param, f := range s.parameters {
		for _, c := range f.callers {
			for _, arg := range s.arguments(c, f, param) {
				all[c.step] = append(all[c.step], transfer{param, arg.expr})
			}
		}
	}
	return all
}

// isPlain reports whether a type is a number, a text or a truth value, a selector, or a collection of those.
func isPlain(t types.Type) bool {
	_, ok := gotypes.Innermost(t).Underlying().(*types.Basic)
	return ok || isQuery(t)
}

// isCarrier reports whether a variable holds data, and not a function, a client or an error.
func isCarrier(t types.Type) bool {
	return isPlain(t) || gotypes.Fields(gotypes.Innermost(t)) != nil && !isLogger(t)
}

// variablesIn returns the variables that some nodes name, and the results of the functions that they call.
func (s *Source) variablesIn(nodes ...ast.Node) []*types.Var {
	var variables []*types.Var
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.AssignStmt:
			for _, from := range n.Rhs {
				inspect(from, visit)
			}
			return false
		case *ast.KeyValueExpr:
			if key, ok := s.objectOf(n.Key).(*types.Var); ok && key.IsField() {
				inspect(n.Value, visit)
				return false
			}
		case *ast.Ident:
			if variable, ok := s.info.Uses[n].(*types.Var); ok {
				variables = append(variables, variable.Origin())
			}
		case *ast.CallExpr:
			if c := s.calls[n]; c != nil && !c.isDynamic() {
				for _, f := range c.targets {
					variables = slices.AppendSeq(variables, f.signature.Results().Variables())
				}
			}
		}
		return true
	}
	for _, node := range nodes {
		inspect(node, visit)
	}
	return variables
}
