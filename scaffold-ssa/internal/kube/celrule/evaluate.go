package celrule

import (
	"maps"
	"slices"
	"strings"

	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// evaluator works out the expressions of one rule in one world. This file has those
// that decide which of their parts are evaluated; functions.go has the rest.
type evaluator struct {
	*tree
	world     *world
	variables map[string]value
}

func (ev evaluator) evaluate(e celast.Expr) value {
	switch e.Kind() {
	case celast.LiteralKind:
		return constant{e.AsLiteral()}
	case celast.IdentKind:
		if v, ok := ev.variables[e.AsIdent()]; ok {
			return v
		}
	case celast.SelectKind:
		return ev.world.selectField(ev.evaluate(e.AsSelect().Operand()), e.AsSelect().FieldName())
	case celast.ListKind:
		if len(e.AsList().OptionalIndices()) == 0 {
			return ev.evaluateAll(e.AsList().Elements())
		}
	case celast.CallKind:
		return ev.call(e)
	}
	return ev.opaque(e)
}

// evaluateAll gives a list, or a failure if one of them fails.
func (ev evaluator) evaluateAll(expressions []celast.Expr) value {
	values := list{}
	for _, e := range expressions {
		v := ev.evaluate(e)
		if isFailure(v) {
			return v
		}
		values = append(values, v)
	}
	return values
}

// opaque is an expression of which nothing is known but that it comes to the same in every rule.
func (ev evaluator) opaque(e celast.Expr) value {
	text := ev.text(e)
	name := text
	for _, variable := range slices.Sorted(maps.Keys(ev.variables)) {
		if strings.Contains(text, variable) {
			name += " where " + variable + " is " + ev.variables[variable].String()
		}
	}
	return ev.world.mayFail(unknown{name: "(" + name + ")"})
}

// truth is yes, no or a failure.
func (ev evaluator) truth(e celast.Expr) value { return ev.world.decide(ev.evaluate(e)) }

func (ev evaluator) call(e celast.Expr) value {
	call := e.AsCall()
	args := call.Args()
	switch name := call.FunctionName(); {
	case name == operators.LogicalAnd:
		return firstOf(no, args, ev.truth)
	case name == operators.LogicalOr:
		return firstOf(yes, args, ev.truth)
	case name == operators.Conditional:
		return ev.conditional(args[0], args[1], args[2])
	case name == operators.Has && len(args) == 1 && args[0].Kind() == celast.SelectKind:
		selection := args[0].AsSelect()
		return ev.world.has(ev.evaluate(selection.Operand()), selection.FieldName())
	case isLoop(call):
		return ev.loop(e)
	case call.IsMemberFunction():
		args = append([]celast.Expr{call.Target()}, args...)
	}
	values, ok := ev.evaluateAll(args).(list)
	// A name that is no variable is a type, a namespace, or the variable of a macro that is not known here.
	hasOtherName := slices.ContainsFunc(args, func(arg celast.Expr) bool {
		return arg.Kind() == celast.IdentKind && ev.variables[arg.AsIdent()] == nil
	})
	switch {
	case hasOtherName, !ok && isLazy(call):
		return ev.opaque(e)
	case !ok:
		return failure{}
	}
	return ev.world.apply(call.FunctionName(), values)
}

// isLazy reports whether a function may succeed although one of its arguments would fail.
func isLazy(call celast.CallExpr) bool {
	return call.FunctionName() == "or" || call.FunctionName() == "orValue"
}

// firstOf is && and || alike: the decisive value wins over a failure, wherever that stands.
func firstOf[T any](decisive value, operands []T, truth func(T) value) value {
	result := boolean(decisive == no)
	for _, operand := range operands {
		switch v := truth(operand); {
		case v == decisive:
			return v
		case isFailure(v):
			result = v
		}
	}
	return result
}

func (ev evaluator) conditional(condition, ifTrue, ifFalse celast.Expr) value {
	switch ev.truth(condition) {
	case yes:
		return ev.evaluate(ifTrue)
	case no:
		return ev.evaluate(ifFalse)
	}
	return failure{}
}

func (ev evaluator) loop(e celast.Expr) value {
	call := e.AsCall()
	if len(call.Args()) != 2 {
		return ev.opaque(e)
	}
	variable := call.Args()[0].AsIdent()
	test := func(w *world, item value) value {
		inner := evaluator{tree: ev.tree, world: w, variables: maps.Clone(ev.variables)}
		inner.variables[variable] = item
		return inner.truth(call.Args()[1])
	}
	var result value
	switch target := ev.evaluate(call.Target()).(type) {
	case failure:
		result = target
	case list:
		result = loopOverList(call.FunctionName(), target, func(item value) value { return test(ev.world, item) })
	case unknown:
		result = ev.loopOverField(call.FunctionName(), target, variable, test)
	}
	if result == nil {
		return ev.opaque(e)
	}
	return result
}

// loopOverList returns nil for a macro that it does not know.
func loopOverList(macro string, items list, test func(value) value) value {
	switch macro {
	case "all":
		return firstOf(no, items, test)
	case "exists":
		return firstOf(yes, items, test)
	case "filter", "exists_one":
		kept := list{}
		for _, item := range items {
			switch v := test(item); {
			case isFailure(v):
				return v
			case v == yes:
				kept = append(kept, item)
			}
		}
		if macro == "filter" {
			return kept
		}
		return boolean(len(kept) == 1)
	}
	return nil
}

// loopOverField knows the result if the test says the same of any item whatever, and otherwise returns nil.
func (ev evaluator) loopOverField(macro string, field unknown, variable string, test func(*world, value) value) value {
	var item value
	switch plainType(field.was) {
	case "array":
		item = field.item(variable)
	case "object":
		item = unknown{name: field.name + " key " + variable}
	default:
		return nil
	}
	isAlways := func(result value) bool {
		return ev.world.always(func(w *world) bool { return test(w, item) == result })
	}
	switch {
	case macro == "all" && isAlways(yes):
		return yes
	case (macro == "exists" || macro == "exists_one") && isAlways(no):
		return no
	case macro == "filter" && isAlways(no):
		return list{}
	}
	return nil
}
