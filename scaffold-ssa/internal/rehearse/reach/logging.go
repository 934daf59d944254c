package reach

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file recognises the code that only tells people what happened: logs, events, metrics and traces.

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
	errorMaker  = regexp.MustCompile(
		`^(fmt\.Errorf|(errors|(.*/pkg|emperror.dev)/errors)\.(New|Errorf|Wrapf?|With\w+))$`)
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
		isOther := func(e ast.Expr) bool { return !isLogger(s.typeOf(e)) && !isContext(s.typeOf(e)) }
		if slices.ContainsFunc(n.Lhs, isOther) {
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
		takesContext := ok && !s.logs(inner) && len(inner.Args) > 0 && isContext(s.typeOf(inner.Args[0]))
		if takesContext && (s.isOwn(s.objectOf(inner.Fun)) || isError(s.typeOf(inner))) || is[*ast.FuncLit](node) {
			return false
		}
	}
	return true
}
