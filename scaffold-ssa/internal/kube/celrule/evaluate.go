package celrule

import (
	"maps"
	"slices"
	"strings"

	celast "github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// evaluator evaluates one rule in one case. This file has the expressions that control which operands are evaluated:
// &&, ||, ?: and loops. functions.go has the rest.
type evaluator struct {
	*tree
	given     *assumptions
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
		return ev.given.selectField(ev.evaluate(e.AsSelect().Operand()), e.AsSelect().FieldName())
	case celast.ListKind:
		if len(e.AsList().OptionalIndices()) == 0 {
			return ev.evaluateAll(e.AsList().Elements())
		}
	case celast.CallKind:
		return ev.call(e)
	}
	return ev.opaque(e)
}

// evaluateAll returns a list of the expressions' values, or the first failure.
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

// opaque returns a symbol, or a failure, for an expression that is not understood. The symbol is named by the
// expression and the values of its variables, so the same expression gives the same result in every rule.
func (ev evaluator) opaque(e celast.Expr) value {
	text := ev.text(e)
	name := text
	for _, variable := range slices.Sorted(maps.Keys(ev.variables)) {
		if strings.Contains(text, variable) {
			name += " where " + variable + " is " + ev.variables[variable].String()
		}
	}
	return ev.given.mayFail(unknown{name: "(" + name + ")"})
}

// truth evaluates a condition to yes, no or a failure.
func (ev evaluator) truth(e celast.Expr) value { return ev.given.decide(ev.evaluate(e)) }

func (ev evaluator) call(e celast.Expr) value {
	call := e.AsCall()
	args := call.Args()
	switch name := call.FunctionName(); {
	case name == operators.LogicalAnd:
		return shortCircuit(no, args, ev.truth)
	case name == operators.LogicalOr:
		return shortCircuit(yes, args, ev.truth)
	case name == operators.Conditional:
		return ev.conditional(args[0], args[1], args[2])
	case name == operators.Has && len(args) == 1 && args[0].Kind() == celast.SelectKind:
		selection := args[0].AsSelect()
		return ev.given.has(ev.evaluate(selection.Operand()), selection.FieldName())
	case isLoop(call):
		return ev.loop(e)
	case call.IsMemberFunction():
		args = append([]celast.Expr{call.Target()}, args...)
	}
	values, argumentsSucceed := ev.evaluateAll(args).(list)
	// An identifier that is not a variable is a type, a namespace, or the variable of an unsupported macro.
	hasOtherName := slices.ContainsFunc(args, func(arg celast.Expr) bool {
		return arg.Kind() == celast.IdentKind && ev.variables[arg.AsIdent()] == nil
	})
	switch {
	case hasOtherName || (!argumentsSucceed && isLazy(call)):
		return ev.opaque(e)
	case !argumentsSucceed:
		return failure{}
	}
	return ev.given.apply(call.FunctionName(), values)
}

// isLazy reports whether a function may succeed although one of its arguments would fail.
func isLazy(call celast.CallExpr) bool {
	return call.FunctionName() == "or" || call.FunctionName() == "orValue"
}

// shortCircuit evaluates && (decisive is no) or || (decisive is yes). As in CEL, a decisive operand wins over a
// failure, whichever comes first.
func shortCircuit[T any](decisive value, operands []T, truth func(T) value) value {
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
	test := func(given *assumptions, item value) value {
		inner := evaluator{tree: ev.tree, given: given, variables: maps.Clone(ev.variables)}
		inner.variables[variable] = item
		return inner.truth(call.Args()[1])
	}
	var result value // stays nil for a macro or a target that is not supported
	switch target := ev.evaluate(call.Target()).(type) {
	case failure:
		result = target
	case list:
		result = loopOverList(call.FunctionName(), target, func(item value) value { return test(ev.given, item) })
	case unknown:
		result = ev.loopOverField(call.FunctionName(), target, variable, test)
	}
	if result == nil {
		return ev.opaque(e)
	}
	return result
}

// loopOverList evaluates a macro over a list literal. It returns nil for an unsupported macro.
func loopOverList(macro string, items list, test func(value) value) value {
	switch macro {
	case "all":
		return shortCircuit(no, items, test)
	case "exists":
		return shortCircuit(yes, items, test)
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

// loopOverField evaluates a macro over a list or map of the object, whose items are unknown. That works only if the
// test gives the same result for every possible item. Otherwise it returns nil.
func (ev evaluator) loopOverField(
	macro string, field unknown, variable string, test func(*assumptions, value) value,
) value {
	var item value
	switch plainType(field.oldSchema) {
	case "array":
		item = field.item(variable)
	case "object":
		item = unknown{name: field.name + " key " + variable}
	default:
		return nil
	}
	isAlways := func(result value) bool {
		return ev.given.always(func(given *assumptions) bool { return test(given, item) == result })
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
