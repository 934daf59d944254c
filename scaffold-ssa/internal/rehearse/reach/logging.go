package reach

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file recognises the code that only tells people what happened: logs, events, metrics, traces, and errors on
// their way up.

func isLoggingPackage(importPath string) bool {
	return isBelow(importPath, "log", "github.com/go-logr", "k8s.io/klog", "go.uber.org/zap", "github.com/rs/zerolog",
		"github.com/sirupsen/logrus", "github.com/go-kit/log", "sigs.k8s.io/controller-runtime/pkg/log",
		"k8s.io/client-go/tools/record", "k8s.io/client-go/tools/events", "sigs.k8s.io/controller-runtime/pkg/recorder",
		"sigs.k8s.io/controller-runtime/pkg/metrics", "github.com/prometheus/client_golang/prometheus",
		"k8s.io/component-base/metrics", "go.opentelemetry.io/otel")
}

func isLogger(t types.Type) bool { return isLoggingPackage(gotypes.PackageOf(t)) }

var (
	endsProgram = regexp.MustCompile(`^(os\.Exit|\.panic|.*\.(Fatal|Panic)(f|ln|w)?)$`)
	prints      = regexp.MustCompile(`^fmt\.Print|^sigs.k8s.io/controller-runtime\.(SetLogger|LoggerInto)$`)
	errorMaker  = regexp.MustCompile(`^(fmt\.Errorf|(errors|(.*/pkg|emperror.dev)/errors)\.(New|Errorf|Wrapf?|With\w+))$`)
)

func fullName(object types.Object) string {
	if object == nil {
		return ""
	}
	return packageOf(object) + "." + object.Name()
}

func makesError(callee types.Object) bool { return errorMaker.MatchString(fullName(callee)) }

func (s *Source) logs(call *ast.CallExpr) bool {
	callee := s.objectOf(call.Fun)
	return isLogger(s.typeOf(call)) || prints.MatchString(fullName(callee)) ||
		isLoggingPackage(packageOf(callee)) && !endsProgram.MatchString(fullName(callee))
}

// isLogging reports whether a statement does nothing else. Such a statement gets no step.
func (s *Source) isLogging(statement ast.Stmt) bool {
	var call ast.Expr
	switch n := statement.(type) {
	case *ast.ExprStmt:
		call = n.X
	case *ast.DeferStmt:
		call = n.Call
	case *ast.AssignStmt:
		if slices.ContainsFunc(n.Lhs, func(e ast.Expr) bool { return !isLogger(s.typeOf(e)) && !isContext(s.typeOf(e)) }) {
			return false
		}
		call = n.Rhs[0]
	}
	outer, isCall := call.(*ast.CallExpr)
	if call == nil || !isLogger(s.typeOf(call)) && (!isCall || !s.logs(outer)) {
		return false
	}
	// An argument may do the real work, as in log.Error(r.Update(ctx, object), "…").
	for node := range ast.Preorder(statement) {
		inner, ok := node.(*ast.CallExpr)
		if ok && !s.logs(inner) && len(inner.Args) > 0 && isContext(s.typeOf(inner.Args[0])) || is[*ast.FuncLit](node) {
			return false
		}
	}
	return true
}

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

// passesErrorOn reports whether a step only hands the error of a failed call to its caller, or ends the program for it.
func (s *Source) passesErrorOn(st *step) bool {
	if !s.followsFailure(st) || slices.ContainsFunc(st.calls, (*call).takesContext) {
		return false
	}
	isErrors := func(e ast.Expr) bool { return isError(gotypes.Innermost(s.typeOf(e))) }
	switch n := st.node.(type) {
	case *ast.ExprStmt:
		return st.endsProgram()
	case *ast.AssignStmt:
		return len(n.Lhs) == 1 && isErrors(n.Lhs[0]) && !s.info.Types[n.Rhs[0]].IsNil()
	case *ast.ReturnStmt:
		results := st.in.signature.Results()
		if results.Len() == 0 || !isError(results.At(results.Len()-1).Type()) {
			return false
		}
		return len(n.Results) == 0 || !s.info.Types[n.Results[len(n.Results)-1]].IsNil()
	}
	return false
}

func (st *step) endsProgram() bool {
	return is[*ast.ExprStmt](st.node) && len(st.calls) > 0 && endsProgram.MatchString(fullName(st.calls[0].callee))
}
