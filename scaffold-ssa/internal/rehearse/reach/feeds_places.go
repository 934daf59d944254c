package reach

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// place follows all that assigns to a place, to a field in it, or to a struct around it.
func (f *feeders) place(now moment, p place) {
	if isGlobal(p.variable) || p.variable.IsField() {
		now = moment{isAside: now.isAside}
	}
	if !f.isNew(task{moment: now, place: p}) || now.isAside && isSerialized(p) || isLogger(p.variable.Type()) {
		return
	}
	for _, a := range f.assignments[p.variable] {
		rest, isAround := p.path.below(a.to.path)
		if _, isWithin := a.to.path.below(p.path); !isAround && !isWithin || a.step.isPlumbing {
			continue
		}
		if now.frame == nil || a.step.in.top() != now.function {
			f.assignment(moment{frame: f.frame(a.step.in, nil), isAside: now.isAside}, a, rest)
		} else if now.at == nil || a.step.mayPrecede(now.at) {
			f.assignment(now, a, rest)
		}
	}
	if function := f.parameters[p.variable]; function != nil {
		f.parameter(now, function, p)
	}
}

// assignment follows one assignment. rest is the field of the new value that is wanted.
func (f *feeders) assignment(now moment, a *assignment, rest fieldPath) {
	switch literal, isLiteral := f.base(a.from).expr.(*ast.CompositeLit); {
	case a.isAnswer:
		f.steps[a.step] = true // whether or not an object is read again, it is the server's
	case isLiteral && rest != "" && !is[*ast.RangeStmt](a.step.node):
		f.control(now.frame, a.step)
		if field := (value{expr: literal, path: rest}); f.isNew(task{value: field}) {
			f.fields[a.step] = append(f.fields[a.step], field)
		}
	default:
		f.step(now.frame, a.step)
	}
	// A map that was put into an object may still be filled later. Any other value is settled when it is assigned.
	then := moment{now.frame, a.step, now.isAside || a.isAnswer}
	if a.from.expr != nil && f.keepsReference(a.from) {
		then = now
	}
	switch {
	case a.call != nil && a.isAnswer:
		// The object is wanted as the server has it, whatever the call has sent.
	case a.call != nil:
		target := f.parameters[a.param.variable]
		f.place(f.enter(then, a.call, target), place{a.param.variable, a.param.path.then(rest)})
	case a.from.expr != nil:
		f.value(then, value{a.from.expr, a.from.result, rest})
		if statement, ok := a.step.node.(*ast.AssignStmt); ok {
			if a.isDerived {
				f.value(moment{now.frame, a.step, now.isAside}, value{expr: statement.Lhs[0], path: noField})
			}
			for node := range ast.Preorder(statement.Lhs[0]) {
				if expr, ok := node.(ast.Expr); ok {
					f.indexes(then, expr)
				}
			}
		}
	case !a.isAnswer || !a.step.hasWrite():
		f.parts(then, a.step)
	}
}

// keepsReference reports whether a value keeps a map or a pointer that is in a local variable, or the address of one.
func (s *Source) keepsReference(v value) bool {
	switch e := ast.Unparen(v.expr).(type) {
	case *ast.UnaryExpr:
		return !is[*ast.CompositeLit](e.X) || s.keepsReference(value{expr: e.X})
	case *ast.CompositeLit:
		return slices.ContainsFunc(s.elements(e, ""), s.keepsReference)
	case *ast.CallExpr:
		isMap := func(arg ast.Expr) bool {
			_, ok := s.typeOf(arg).Underlying().(*types.Map)
			return ok || s.calls[e] != nil && s.calls[e].name() == "append" && s.keepsReference(value{expr: arg})
		}
		return slices.ContainsFunc(e.Args, isMap)
	}
	switch s.typeOf(v.expr).Underlying().(type) {
	case *types.Map, *types.Pointer, *types.Interface:
		return true
	}
	return false
}

// isSerialized reports whether a place is in a Kubernetes object, or in a struct that is made to be a part of one.
func isSerialized(p place) bool {
	t := p.variable.Type()
	for name := range strings.SplitSeq(string(p.path), ".") {
		t = gotypes.Innermost(t)
		if isObject(t) || len(gotypes.TaggedFields(t)) > 0 {
			return true
		}
		fields := gotypes.Fields(t)
		i := slices.IndexFunc(fields, func(field gotypes.Field) bool { return field.Name() == name })
		if i < 0 {
			return false
		}
		t = fields[i].Type()
	}
	return false
}
