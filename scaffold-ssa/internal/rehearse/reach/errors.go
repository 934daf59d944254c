package reach

import (
	"go/ast"
	"go/constant"
	"go/token"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file recognises the code that only takes the error of a failed call up to the controller.

// checksError reports whether a condition asks only whether a call has failed, or how.
func (s *Source) checksError(condition ast.Expr) bool {
	switch e := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		return is[*ast.CallExpr](ast.Unparen(e.X)) && s.checksError(e.X)
	case *ast.CallExpr:
		return len(e.Args) > 0 && isError(s.typeOf(e.Args[0])) && !s.isOwn(s.objectOf(e.Fun))
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return s.checksError(e.X) && s.checksError(e.Y)
		}
		return e.Op == token.NEQ && isError(s.typeOf(e.X))
	}
	return false
}

func (s *Source) isErrorCheck(st *step) bool {
	return st != nil && len(st.conditions) == 1 && !st.isLoop() && s.checksError(st.conditions[0])
}

// followsFailure reports whether a step is in a branch that is taken because a call has failed.
func (s *Source) followsFailure(st *step) bool {
	if st.parent != nil && st.isClause() {
		return s.isErrorCheck(st.previous())
	}
	if st.parent == nil || !s.isErrorCheck(st.parent) {
		return st.parent != nil && st.parent.isClause() && len(st.parent.parts) == 0 && s.followsFailure(st.parent)
	}
	// The else of err != nil is the way of success, and that of IsNotFound(err) is not.
	return st.branch == 0 || is[*ast.CallExpr](ast.Unparen(st.parent.conditions[0]))
}

// isPlumbing reports whether a step only hands the error of a failed call to its caller, or ends the program for it.
func (s *Source) isPlumbing(st *step) bool {
	if !s.followsFailure(st) || slices.ContainsFunc(st.calls, func(c *call) bool { return !s.isQuiet(c, 0) }) {
		return false
	}
	switch n := st.node.(type) {
	case *ast.ExprStmt:
		return st.endsProgram()
	case *ast.AssignStmt:
		return len(n.Lhs) == 1 && s.isErrors(n.Lhs[0]) && s.keepsError(n.Rhs[0])
	case *ast.ReturnStmt:
		results := st.in.signature.Results()
		if results.Len() == 0 || !isError(results.At(results.Len()-1).Type()) ||
			slices.ContainsFunc(n.Results, s.isSignal) {
			return false
		}
		return len(n.Results) == 0 || s.keepsError(n.Results[len(n.Results)-1])
	}
	return false
}

func (s *Source) isErrors(expr ast.Expr) bool { return isError(gotypes.Innermost(s.typeOf(expr))) }

// keepsError reports whether an expression is an error that is there already, or wraps one, or words a new one.
// After IsNotFound, the error of another call is no such thing: that call does the real work.
func (s *Source) keepsError(expr ast.Expr) bool {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	if !ok {
		return !s.info.Types[expr].IsNil()
	}
	return makesError(s.objectOf(call.Fun)) || slices.ContainsFunc(call.Args, s.isErrors)
}

// isSignal reports whether a result is the constant true. A caller may act on that before it looks at the error.
func (s *Source) isSignal(result ast.Expr) bool {
	value := s.info.Types[result].Value
	return value != nil && value.Kind() == constant.Bool && constant.BoolVal(value)
}

// isQuiet reports whether a call does no more than to log and to compute its results.
func (s *Source) isQuiet(c *call, depth int) bool {
	const maxDepth = 3
	if c.isWrite || len(c.targets) == 0 && c.takesContext() && !s.logs(c.CallExpr) || depth > maxDepth {
		return false
	}
	for _, f := range c.targets {
		for _, st := range f.steps {
			assignment, isAssignment := st.node.(*ast.AssignStmt)
			if is[*ast.ExprStmt](st.node) || isAssignment && slices.ContainsFunc(assignment.Lhs, s.isShared) ||
				slices.ContainsFunc(st.calls, func(inner *call) bool { return !s.isQuiet(inner, depth+1) }) {
				return false
			}
		}
	}
	return true
}

func (st *step) endsProgram() bool {
	return is[*ast.ExprStmt](st.node) && len(st.calls) > 0 && endsProgram.MatchString(fullName(st.calls[0].callee))
}
