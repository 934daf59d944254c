// Package celrule compares the CEL validation rules of CRDs: whether two rules are the same, and whether a new rule
// accepts every object that an old schema allowed. What it cannot prove, it answers with false. It must not know whole
// CRDs, findings or servers.
//
// [Follows] works by case analysis, without any real object:
//  1. The rules are evaluated with a symbol for self and for each of its fields (value.go, evaluate.go, functions.go).
//  2. Where a result depends on the object, as in has(self.a) or self.n < 3, the evaluation assumes one of the answers
//     that the old schema allows, and keeps to it from then on (assumptions.go).
//  3. This is repeated for every combination of answers. The new rule follows if, in each of these cases, it holds or
//     an old rule fails.
//
// An expression that the evaluator does not understand becomes a symbol too, named by its text. It may then have any
// value or fail, but does the same in every rule. That can prevent a proof, but cannot make a wrong one.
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

// Same reports whether two rules have the same syntax tree, apart from the names of their loop variables.
func Same(a, b Rule) bool {
	return isOptional(a) == isOptional(b) && (a.Rule == b.Rule || Canonical(a) == Canonical(b))
}

// Canonical returns a text that is equal for all rules with the same syntax tree. A rule that does not parse is
// returned as it is.
func Canonical(rule Rule) string {
	t := parse(rule)
	if t == nil {
		return rule.Rule
	}
	return t.text(t.root)
}

// Follows reports whether a rule of newSchema holds for every value that oldSchema and its rules allow, after the
// server has set the defaults of new fields. Both schemas must come from [crdschema.Flatten].
func Follows(rule Rule, oldSchema, newSchema *crdschema.Schema) bool {
	goal := parse(rule)
	if goal == nil {
		return false
	}
	// The old rules are the premises. Removed ones come first, since the new rule most likely replaces one of them.
	var gone, kept []*tree
	for _, old := range oldSchema.XValidations {
		premise := parse(old)
		switch {
		case premise == nil:
		case slices.ContainsFunc(newSchema.XValidations, func(current Rule) bool { return Same(old, current) }):
			kept = append(kept, premise)
		default:
			gone = append(gone, premise)
		}
	}
	premises := slices.Concat(gone, kept)
	return noAssumptions().always(func(given *assumptions) bool {
		fails := func(t *tree) bool { return !t.holds(given, oldSchema, newSchema) }
		return !fails(goal) || slices.ContainsFunc(premises, fails)
	})
}

func isOptional(rule Rule) bool { return rule.OptionalOldSelf != nil && *rule.OptionalOldSelf }

// tree is a parsed rule. Macros such as all and exists are not expanded, and appear as calls.
type tree struct {
	root celast.Expr
	info *celast.SourceInfo
	// usesOldSelf marks a transition rule, which runs only on updates. With optional, it also runs on creation.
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

// text returns the source of an expression, or "" if cel-go cannot print it. parse rejects such rules.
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

// numberVariables renames each loop variable to @1, @2 and so on by depth, which no name in a rule can clash with.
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

// holds reports whether the server would let an object pass the rule, under the given assumptions.
func (t *tree) holds(given *assumptions, oldSchema, newSchema *crdschema.Schema) bool {
	variables := map[string]value{"self": unknown{name: "self", oldSchema: oldSchema, newSchema: newSchema}}
	if t.usesOldSelf {
		var old value
		if given.isTrue("there is an old value") {
			old = unknown{name: "oldSelf", oldSchema: oldSchema, newSchema: newSchema}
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
	return evaluator{tree: t, given: given, variables: variables}.truth(t.root) == yes
}
