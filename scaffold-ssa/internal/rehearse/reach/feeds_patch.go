package reach

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var mergesFrom = regexp.MustCompile(`/pkg/client\.(Strategic)?MergeFrom`)

// difference follows a patch that is made by MergeFrom, if the copy that it starts from is taken in the same function.
// Such a patch sends only what is assigned after that. difference reports whether the call is one.
func (f *feeders) difference(now moment, c *call) bool {
	if c.name() != "Patch" || !sendsWrite(c) || len(c.Args) < 3 {
		return false
	}
	object, isPlace := f.placeOf(value{expr: c.Args[1]})
	patch := f.onlyCallFor(c.Args[2])
	if !isPlace || patch == nil || !mergesFrom.MatchString(fullName(patch.callee)) {
		return false
	}
	// The copy may be the one that is kept, or the one that is edited.
	copied, other := f.onlyCallFor(patch.Args[0]), object
	if copied == nil || !strings.HasPrefix(copied.name(), "DeepCopy") {
		copied = f.onlyCallFor(c.Args[1])
		other, _ = f.placeOf(value{expr: patch.Args[0]})
	}
	if copied == nil || copied.method == nil || !strings.HasPrefix(copied.name(), "DeepCopy") ||
		copied.step.in != c.step.in {
		return false
	}
	if original, _ := f.placeOf(value{expr: copied.method.X}); original != other {
		return false
	}
	f.step(now.frame, patch.step)
	f.step(now.frame, copied.step)
	for _, at := range identity {
		f.place(now, place{object.variable, object.path.then(at)})
	}
	for _, a := range slices.Concat(f.assignments[object.variable], f.assignments[f.variableIn(patch.Args[0])]) {
		isBetween := a.step != copied.step && copied.step.mayPrecede(a.step) && a.step.mayPrecede(c.step)
		if isBetween && a.step.in.top() == now.function {
			f.assignment(now, a, "")
		}
	}
	for _, option := range slices.Concat(c.Args[3:], patch.Args[1:]) {
		f.value(now, value{expr: option})
	}
	return true
}

// onlyCallFor returns the call that an expression is, or that is the only value of the variable that it is.
func (s *Source) onlyCallFor(expr ast.Expr) *call {
	if variable, ok := s.objectOf(expr).(*types.Var); ok && s.parameters[variable] == nil {
		values := s.valuesOf(variable)
		if len(values) != 1 {
			return nil
		}
		expr = values[0].expr
	}
	if assertion, ok := expr.(*ast.TypeAssertExpr); ok {
		expr = assertion.X
	}
	call, _ := expr.(*ast.CallExpr)
	return s.calls[call]
}

func (s *Source) variableIn(expr ast.Expr) *types.Var {
	p, _ := s.placeOf(value{expr: expr})
	return p.variable
}
