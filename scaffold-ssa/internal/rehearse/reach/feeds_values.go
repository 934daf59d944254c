package reach

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// parts follows all that a step evaluates.
func (f *feeders) parts(now moment, st *step) {
	if loop, ok := st.node.(*ast.RangeStmt); ok {
		f.value(now, value{expr: loop.X, path: noField})
		return
	}
	st.inspect(func(node ast.Node) bool {
		if assignment, ok := node.(*ast.AssignStmt); ok {
			for _, from := range assignment.Rhs {
				f.allResults(now, from)
			}
			return false
		}
		expr, ok := node.(ast.Expr)
		if ok {
			f.allResults(now, expr)
		}
		return !ok
	})
}

func (f *feeders) allResults(now moment, expr ast.Expr) {
	f.value(now, value{expr: expr})
	if results, ok := f.typeOf(expr).(*types.Tuple); ok {
		for i := range results.Len() {
			f.value(now, value{expr: expr, result: i})
		}
	}
}

// value follows an expression back to the places and the calls that it comes from.
func (f *feeders) value(now moment, v value) {
	if v.expr == nil || !f.isNew(task{moment: now, value: v}) {
		return
	}
	if inner, ok := f.inner(v); ok {
		f.indexes(now, v.expr)
		f.value(now, inner)
		return
	}
	switch e := v.expr.(type) {
	case *ast.Ident:
		if a := f.lastErrorIn(e); a != nil && a.step.in.top() == now.function {
			f.assignment(now, a, "")
		} else if variable, ok := f.objectOf(e).(*types.Var); ok {
			f.place(now, place{variable, v.path})
		} else {
			f.functionValue(now, f.declared[f.objectOf(e)], v.path)
		}
	case *ast.SelectorExpr:
		f.functionValue(now, f.declared[f.objectOf(e)], v.path)
	case *ast.FuncLit:
		f.functionValue(now, f.literals[e], v.path)
	case *ast.CompositeLit:
		for _, element := range f.elements(e, v.path) {
			f.value(now, element)
		}
	case *ast.BinaryExpr:
		if f.info.Types[e.Y].IsNil() {
			f.value(now, value{expr: e.X, path: noField})
		} else {
			f.value(now, value{expr: e.X})
			f.value(now, value{expr: e.Y})
		}
	case *ast.UnaryExpr:
		f.value(now, value{expr: e.X})
	case *ast.IndexListExpr:
		f.value(now, value{expr: e.X})
	case *ast.CallExpr:
		if c := f.calls[e]; c != nil {
			f.result(now, c, v)
		}
	}
}

// indexes follows the indexes and keys with which an expression selects from a variable.
func (f *feeders) indexes(now moment, expr ast.Expr) {
	switch e := expr.(type) {
	case *ast.IndexExpr:
		f.value(now, value{expr: e.Index})
	case *ast.SliceExpr:
		f.value(now, value{expr: e.Low})
		f.value(now, value{expr: e.High})
	}
}

// functionValue follows a function that a library is given. If the project calls it, that call leads into it.
func (f *feeders) functionValue(now moment, function *function, at fieldPath) {
	switch {
	case function == nil || function.root == nil || at == noField:
	case function.top() == now.function:
		f.whole(now.frame, function)
	default:
		f.whole(f.frame(function, nil), function)
	}
}

// lastErrorIn returns the assignment whose error a name holds, or nil. One variable takes the errors of many calls.
func (s *Source) lastErrorIn(name *ast.Ident) *assignment {
	variable, ok := s.info.Uses[name].(*types.Var)
	if !ok || !isError(variable.Type()) || isGlobal(variable) {
		return nil
	}
	var last *assignment
	for _, a := range s.assignments[variable] {
		isBefore := a.from.expr != nil && a.from.expr.End() < name.Pos()
		if isBefore && (last == nil || a.from.expr.Pos() > last.from.expr.Pos()) {
			last = a
		}
	}
	return last
}

func (f *feeders) result(now moment, c *call, v value) {
	// How a write has fared is up to the server, and what has fed that write is seen when it runs. Without this cut,
	// each part of a reconcile would feed all that come after it.
	hasResult := v.result < c.signature.Results().Len()
	isOutcome := hasResult && isOutcome(c.signature.Results().At(v.result).Type())
	for _, target := range c.targets {
		if hasResult && (!target.writes || !isOutcome && !now.isAside) {
			f.place(f.enter(now, c, target), place{target.signature.Results().At(v.result), v.path})
		}
	}
	if f.isForeign(c) && (!isOutcome || !c.isWrite) && !makesError(c.callee) {
		for _, read := range f.readBy(c, v.path) {
			f.value(now, read)
		}
	}
}

// isOutcome reports whether a result says how a call has gone, and what should happen next.
func isOutcome(t types.Type) bool {
	names := []string{
		"time.Duration", gomod.ControllerRuntime + "/pkg/reconcile.Result", utilPackage + ".OperationResult",
	}
	return isError(t) || types.Identical(t, types.Typ[types.Bool]) || slices.Contains(names, gotypes.Qualified(t))
}
