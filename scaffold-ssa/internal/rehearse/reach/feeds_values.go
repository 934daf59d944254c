package reach

import (
	"go/ast"
	"go/types"
	"slices"
)

// parts follows all that a step evaluates.
func (f *feeders) parts(in *frame, st *step) {
	if loop, ok := st.node.(*ast.RangeStmt); ok {
		f.value(in, value{expr: loop.X})
		return
	}
	st.inspect(func(node ast.Node) bool {
		if assignment, ok := node.(*ast.AssignStmt); ok {
			for _, from := range assignment.Rhs {
				f.allResults(in, from)
			}
			return false
		}
		expr, ok := node.(ast.Expr)
		if ok {
			f.allResults(in, expr)
		}
		return !ok
	})
}

func (f *feeders) allResults(in *frame, expr ast.Expr) {
	f.value(in, value{expr: expr})
	if results, ok := f.typeOf(expr).(*types.Tuple); ok {
		for i := range results.Len() {
			f.value(in, value{expr: expr, result: i})
		}
	}
}

// value follows an expression back to the places and the calls that it comes from.
func (f *feeders) value(in *frame, v value) {
	if v.expr == nil || isLogger(f.typeOf(v.expr)) || !f.isNew(task{frame: in, value: v}) {
		return
	}
	if inner, ok := f.inner(v); ok {
		f.indexes(in, v.expr)
		f.value(in, inner)
		return
	}
	switch e := v.expr.(type) {
	case *ast.Ident:
		if variable, ok := f.objectOf(e).(*types.Var); ok {
			f.place(in, place{variable, v.path})
		} else {
			f.functionValue(f.declared[f.objectOf(e)])
		}
	case *ast.SelectorExpr:
		f.functionValue(f.declared[f.objectOf(e)])
	case *ast.FuncLit:
		f.whole(in, f.literals[e])
	case *ast.CompositeLit:
		for _, element := range f.elements(e, v.path) {
			f.value(in, element)
		}
	case *ast.BinaryExpr:
		f.value(in, value{expr: e.X})
		f.value(in, value{expr: e.Y})
	case *ast.UnaryExpr:
		f.value(in, value{expr: e.X})
	case *ast.IndexListExpr:
		f.value(in, value{expr: e.X})
	case *ast.CallExpr:
		if c := f.calls[e]; c != nil {
			f.result(in, c, v)
		}
	}
}

// indexes follows the indexes and keys with which an expression selects from a variable.
func (f *feeders) indexes(in *frame, expr ast.Expr) {
	switch e := expr.(type) {
	case *ast.IndexExpr:
		f.value(in, value{expr: e.Index})
	case *ast.SliceExpr:
		f.value(in, value{expr: e.Low})
		f.value(in, value{expr: e.High})
	}
}

func (f *feeders) functionValue(function *function) {
	if function != nil && function.root != nil {
		f.whole(f.frame(frameKey{function: function}), function)
	}
}

func (f *feeders) result(in *frame, c *call, v value) {
	for _, target := range c.targets {
		if v.result < target.signature.Results().Len() {
			f.place(f.enter(in, c, target), place{target.signature.Results().At(v.result), v.path})
		}
	}
	// Whether a write has failed is up to the server. What it has sent feeds the answer, which is in its object.
	isOutcome := sendsWrite(c) && v.result == c.signature.Results().Len()-1
	if f.isForeign(c) && !isOutcome && !makesError(c.callee) {
		for _, read := range f.readBy(c, v.path) {
			f.value(in, read)
		}
	}
}

// place follows all that assigns to a place, to a field in it, or to a struct around it.
func (f *feeders) place(in *frame, p place) {
	isShared := isGlobal(p.variable) || p.variable.IsField()
	if isShared {
		in = nil
	}
	if !f.isNew(task{frame: in, place: p}) {
		return
	}
	for _, a := range f.assignments[p.variable] {
		rest, isAround := p.path.below(a.to.path)
		if _, isWithin := a.to.path.below(p.path); !isAround && !isWithin || f.passesErrorOn(a.step) {
			continue
		}
		if isShared || a.step.in.top() != in.function {
			f.assignment(f.open(a.step.in, nil), a, rest)
		} else if in.until == nil || a.step.mayPrecede(in.until) {
			f.assignment(in, a, rest)
		}
	}
	if function := f.parameters[p.variable]; function != nil {
		f.parameter(in, function, p)
	}
}

func (f *feeders) assignment(in *frame, a *assignment, rest fieldPath) {
	f.step(in, a.step)
	switch {
	case a.call != nil:
		target := f.parameters[a.param.variable]
		f.place(f.enter(in, a.call, target), place{a.param.variable, a.param.path.then(rest)})
	case a.from.expr != nil:
		f.value(in, value{a.from.expr, a.from.result, rest})
		if statement, ok := a.step.node.(*ast.AssignStmt); ok {
			for node := range ast.Preorder(statement.Lhs[0]) {
				if expr, ok := node.(ast.Expr); ok {
					f.indexes(in, expr)
				}
			}
		}
	default:
		f.parts(in, a.step)
	}
}

func (f *feeders) parameter(in *frame, function *function, p place) {
	f.step(in, function.root)
	if function.outer == nil && !in.isOpen {
		in.params = append(in.params, p)
		for _, e := range slices.Clone(in.entries) {
			f.argument(e, function, p)
		}
	} else {
		for _, c := range function.callers {
			f.argument(entry{c, f.open(c.step.in, c.step)}, function, p)
		}
	}
	// A library passes a literal the values that it was given beside it, as slices.IndexFunc does.
	if function.outer != nil && len(function.callers) == 0 {
		f.parts(in, function.outer)
	}
	// A library calls Reconcile on a value that was made elsewhere, so any value of that type may be the one.
	if field, rest := f.stateIn(p); field != nil && function.isEntry {
		f.place(nil, place{field, rest})
	}
}
