package compat

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common"
	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	celtypes "github.com/google/cel-go/common/types"
	celparser "github.com/google/cel-go/parser"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// compareCEL counts a new or changed rule as tighter, unless it is only about new fields.
func (c *comparison) compareCEL(f field) {
	for _, rule := range f.is.XValidations {
		existed := slices.ContainsFunc(f.was.XValidations, func(old apiextensionsv1.ValidationRule) bool {
			return withoutSpace(old.Rule) == withoutSpace(rule.Rule) &&
				equality.Semantic.DeepEqual(old.OptionalOldSelf, rule.OptionalOldSelf)
		})
		if !existed && !onlyAboutNewFields(rule.Rule, f) {
			what := "has a new or changed CEL rule: " + report.Clip(rule.Rule, 200)
			c.report(tightened, f.at, changed{what: what, fix: unlessLooser})
		}
	}
	f.clear(func(s *crdschema.Schema) { s.XValidations = nil })
}

func withoutSpace(rule string) string { return strings.Join(strings.Fields(rule), "") }

// onlyAboutNewFields reports whether a new rule holds for every object of the
// old schema, because it is true whenever the new fields are absent. That is the
// usual way to guard a new field: !has(self.new) || ….
func onlyAboutNewFields(rule string, f field) bool {
	p, err := celparser.NewParser(celparser.Macros(celparser.AllMacros...), celparser.EnableOptionalSyntax(true))
	if err != nil {
		return false
	}
	parsed, problems := p.Parse(common.NewTextSource(rule))
	if len(problems.GetErrors()) > 0 {
		return false
	}
	return onOldObjects(parsed.Expr(), f) == always
}

// truth is three-valued logic. With these numbers, "not" is negation, "and" is
// the minimum, "or" is the maximum and "equals" is the product.
type truth int

const (
	never   truth = -1
	depends truth = 0
	always  truth = 1
)

// onOldObjects evaluates an expression knowing only that new fields are absent.
func onOldObjects(e celast.Expr, self field) truth {
	switch e.Kind() {
	case celast.LiteralKind:
		switch e.AsLiteral() {
		case celtypes.True:
			return always
		case celtypes.False:
			return never
		}
	case celast.SelectKind:
		// has(x.y) parses as a selection that only tests.
		if e.AsSelect().IsTestOnly() && selectsNewField(e.AsSelect(), self) {
			return never
		}
	case celast.CallKind:
		return callOnOldObjects(e.AsCall(), self)
	}
	return depends
}

func callOnOldObjects(call celast.CallExpr, self field) truth {
	arg := func(i int) truth { return onOldObjects(call.Args()[i], self) }
	switch call.FunctionName() {
	case operators.LogicalNot:
		return -arg(0)
	case operators.LogicalAnd:
		return min(arg(0), arg(1))
	case operators.LogicalOr:
		return max(arg(0), arg(1))
	case operators.Equals:
		return arg(0) * arg(1)
	case operators.Conditional:
		condition, ifTrue, ifFalse := arg(0), arg(1), arg(2)
		if condition == always || ifTrue == ifFalse {
			return ifTrue
		}
		if condition == never {
			return ifFalse
		}
	}
	return depends
}

// selectsNewField reports whether x.y is a field that no old object has: it is new
// and has no default, in an object that the old schema has and prunes.
func selectsNewField(selection celast.SelectExpr, self field) bool {
	oldParent, newParent := schemasOf(selection.Operand(), self)
	if oldParent == nil || newParent == nil || oldParent.XPreserveUnknownFields != nil {
		return false
	}
	was := crdschema.Property(oldParent, selection.FieldName())
	is := crdschema.Property(newParent, selection.FieldName())
	return was == nil && is != nil && is.Default == nil
}

// schemasOf follows self.a.b in both schemas.
func schemasOf(e celast.Expr, self field) (was, is *crdschema.Schema) {
	if e.Kind() == celast.IdentKind && (e.AsIdent() == "self" || e.AsIdent() == "oldSelf") {
		return self.was, self.is
	}
	if e.Kind() != celast.SelectKind {
		return nil, nil
	}
	oldParent, newParent := schemasOf(e.AsSelect().Operand(), self)
	if oldParent == nil || newParent == nil {
		return nil, nil
	}
	name := e.AsSelect().FieldName()
	return crdschema.Property(oldParent, name), crdschema.Property(newParent, name)
}
