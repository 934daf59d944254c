// Package celrule owns the comparison of CEL validation rules: whether two are the
// same, and whether a new one holds for all that an old schema allowed. It errs on one
// side only: what it cannot show, it denies. It must not know CRDs, findings or servers.
package celrule

import (
	"slices"
	"strconv"

	"github.com/google/cel-go/common"
	celast "github.com/google/cel-go/common/ast"
	celparser "github.com/google/cel-go/parser"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// Rule is a validation rule as a CRD has it.
type Rule = apiextensionsv1.ValidationRule

// Same reports whether two rules have the same syntax tree, but for the names of their loops' variables.
func Same(a, b Rule) bool {
	return isOptional(a) == isOptional(b) && (a.Rule == b.Rule || Spelling(a) == Spelling(b))
}

// Spelling is a rule in the one form that all with its syntax tree share. One that does not parse stays as it is.
func Spelling(rule Rule) string {
	t := parse(rule)
	if t == nil {
		return rule.Rule
	}
	return t.text(t.root)
}

// Follows reports whether a rule on the schema is holds for every value that the
// schema was allows, with its rules, once the server has set the defaults of new fields.
// Both schemas must be flattened.
func Follows(rule Rule, was, is *crdschema.Schema) bool {
	goal := parse(rule)
	if goal == nil {
		return false
	}
	// Those that are gone come first, as the new rule most likely stands in for one of them.
	var gone, kept []*tree
	for _, old := range was.XValidations {
		premise := parse(old)
		switch {
		case premise == nil:
		case slices.ContainsFunc(is.XValidations, func(current Rule) bool { return Same(old, current) }):
			kept = append(kept, premise)
		default:
			gone = append(gone, premise)
		}
	}
	premises := slices.Concat(gone, kept)
	return newWorld().always(func(w *world) bool {
		fails := func(t *tree) bool { return !t.holds(w, was, is) }
		return !fails(goal) || slices.ContainsFunc(premises, fails)
	})
}

func isOptional(rule Rule) bool { return rule.OptionalOldSelf != nil && *rule.OptionalOldSelf }

// tree is a parsed rule. Its macros are left as the calls that they were written as.
type tree struct {
	root celast.Expr
	info *celast.SourceInfo
	// usesOldSelf makes it a rule about updates. If it is optional too, it also runs when there is no old value.
	usesOldSelf, optional bool
}

// parse returns nil for a rule that does not parse.
func parse(rule Rule) *tree {
	parser, _ := celparser.NewParser(celparser.EnableOptionalSyntax(true)) // the option is valid
	parsed, problems := parser.Parse(common.NewTextSource(rule.Rule))
	if len(problems.GetErrors()) > 0 {
		return nil
	}
	t := &tree{root: parsed.Expr(), info: parsed.SourceInfo(), optional: isOptional(rule)}
	numberVariables(celast.NavigateAST(parsed), 0)
	if t.text(t.root) == "" {
		return nil
	}
	t.usesOldSelf = len(identifiers(t.root, "oldSelf")) > 0
	return t
}

// text is empty for an expression that cannot be written back. No part of a parsed rule is one.
func (t *tree) text(e celast.Expr) string {
	text, _ := celparser.Unparse(e, t.info, celparser.WrapOnOperators())
	return text
}

// loops are the macros whose first argument names a variable.
var loops = []string{"all", "exists", "exists_one", "filter", "map", "optMap", "optFlatMap"}

func isLoop(call celast.CallExpr) bool {
	return call.IsMemberFunction() && slices.Contains(loops, call.FunctionName()) &&
		len(call.Args()) > 1 && call.Args()[0].Kind() == celast.IdentKind
}

// numberVariables names each loop's variable after its depth, in a form that no rule can have.
func numberVariables(e celast.NavigableExpr, depth int) {
	if e.Kind() == celast.CallKind && isLoop(e.AsCall()) {
		depth++
		args := e.AsCall().Args()
		name := args[0].AsIdent()
		for _, arg := range args {
			for _, use := range identifiers(arg, name) {
				use.SetKindCase(celast.NewExprFactory().NewIdent(use.ID(), "@"+strconv.Itoa(depth)))
			}
		}
	}
	for _, child := range e.Children() {
		numberVariables(child, depth)
	}
}

func identifiers(in celast.Expr, name string) []celast.Expr {
	var found []celast.Expr
	celast.PreOrderVisit(in, celast.NewExprVisitor(func(e celast.Expr) {
		if e.Kind() == celast.IdentKind && e.AsIdent() == name {
			found = append(found, e)
		}
	}))
	return found
}

// holds reports whether the server lets the value of a world pass the rule.
func (t *tree) holds(w *world, was, is *crdschema.Schema) bool {
	variables := map[string]value{"self": unknown{name: "self", was: was, is: is}}
	if t.usesOldSelf {
		var old value
		if w.isTrue("there is an old value") {
			old = unknown{name: "oldSelf", was: was, is: is}
		}
		switch {
		case t.optional:
			variables["oldSelf"] = optional{old}
		case old == nil:
			return true
		default:
			variables["oldSelf"] = old
		}
	}
	return evaluator{tree: t, world: w, variables: variables}.truth(t.root) == yes
}
