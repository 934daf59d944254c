package compat

import (
	"github.com/google/cel-go/common"
	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// onlyAboutNewFields reports whether a new rule holds for every object of the
// old schema, because it is true whenever the new fields are absent. That is the
// usual way to guard a new field: !has(self.new) || ….
func onlyAboutNewFields(rule string, was, is *project.Schema) bool {
	p, err := parser.NewParser(parser.Macros(parser.AllMacros...), parser.EnableOptionalSyntax(true))
	if err != nil {
		return false
	}
	parsed, problems := p.Parse(common.NewTextSource(rule))
	if len(problems.GetErrors()) > 0 {
		return false
	}
	return onOldObjects{was, is}.truth(parsed.Expr()) == always
}

type truth int

const (
	never   truth = -1
	depends truth = 0
	always  truth = 1
)

// onOldObjects evaluates an expression knowing only that new fields are absent.
type onOldObjects struct{ was, is *project.Schema }

func (o onOldObjects) truth(e celast.Expr) truth {
	switch e.Kind() {
	case celast.LiteralKind:
		switch e.AsLiteral() {
		case types.True:
			return always
		case types.False:
			return never
		}
	case celast.SelectKind:
		if _, _, absent := o.resolve(e); absent && e.AsSelect().IsTestOnly() {
			return never
		}
	case celast.CallKind:
		args := e.AsCall().Args()
		switch e.AsCall().FunctionName() {
		case operators.LogicalNot:
			return -o.truth(args[0])
		case operators.LogicalAnd:
			return min(o.truth(args[0]), o.truth(args[1]))
		case operators.LogicalOr:
			return max(o.truth(args[0]), o.truth(args[1]))
		case operators.Equals:
			return o.truth(args[0]) * o.truth(args[1])
		case operators.Conditional:
			switch yes, no := o.truth(args[1]), o.truth(args[2]); {
			case o.truth(args[0]) == always || yes == no:
				return yes
			case o.truth(args[0]) == never:
				return no
			}
		}
	default:
	}
	return depends
}

// resolve follows self.a.b in both schemas, and reports whether b is a new field
// without a default in an object that the old schema has.
func (o onOldObjects) resolve(e celast.Expr) (was, is *project.Schema, absent bool) {
	switch {
	case e.Kind() == celast.IdentKind && (e.AsIdent() == "self" || e.AsIdent() == "oldSelf"):
		return o.was, o.is, false
	case e.Kind() != celast.SelectKind:
		return nil, nil, false
	}
	oldParent, newParent, _ := o.resolve(e.AsSelect().Operand())
	if oldParent == nil || newParent == nil {
		return nil, nil, false
	}
	was, is = project.Property(oldParent, e.AsSelect().FieldName()), project.Property(newParent, e.AsSelect().FieldName())
	return was, is, was == nil && is != nil && is.Default == nil && oldParent.XPreserveUnknownFields == nil
}
