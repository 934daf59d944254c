package celrule

import (
	"slices"

	"github.com/google/cel-go/common/operators"
	celtypes "github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/traits"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// mayFail splits the analysis into two cases: one returns v, and the other a failure.
func (given *assumptions) mayFail(v unknown) value {
	if given.isTrue(v.name + " fails") {
		return failure{}
	}
	return v
}

// decide turns a value into yes, no or a failure.
func (given *assumptions) decide(v value) value {
	switch v := v.(type) {
	case constant:
		if b, ok := v.Val.(celtypes.Bool); ok {
			return boolean(bool(b))
		}
	case unknown:
		return boolean(given.isTrue(v.name))
	}
	return failure{}
}

// lookUp evaluates operand.?name to an optional or a failure. It returns nil unless operand is known to be an object.
func (given *assumptions) lookUp(operand value, name string) value {
	switch operand := operand.(type) {
	case failure:
		return operand
	case optional:
		if operand.value == nil {
			return operand
		}
		return given.lookUp(operand.value, name)
	case unknown:
		if plainType(operand.oldSchema) == "object" {
			return optional{given.field(operand, name)}
		}
	}
	return nil
}

// selectField evaluates operand.name. If operand is an optional, so is the result.
func (given *assumptions) selectField(operand value, name string) value {
	_, isChained := operand.(optional)
	switch found := given.lookUp(operand, name).(type) {
	case nil:
		return given.unknownCall("."+name, operand)
	case optional:
		if isChained {
			return found
		}
		if found.value != nil {
			return found.value
		}
	}
	return failure{}
}

// has evaluates has(operand.name).
func (given *assumptions) has(operand value, name string) value {
	switch found := given.lookUp(operand, name).(type) {
	case nil:
		return given.unknownCall("has ."+name, operand)
	case optional:
		return boolean(found.value != nil)
	}
	return failure{}
}

func (given *assumptions) unknownCall(function string, args ...value) value {
	return given.mayFail(unknown{name: function + list(args).String()})
}

// orders maps each comparison operator to the results of [assumptions.order] for which it is true.
var orders = map[string][]int{
	operators.Less:          {-1},
	operators.LessEquals:    {-1, 0},
	operators.Greater:       {1},
	operators.GreaterEquals: {0, 1},
}

// stringPredicates are the functions that cannot fail on two strings.
var stringPredicates = []string{"startsWith", "endsWith", "contains"}

// apply calls a function. A method's receiver is the first argument. No argument is a failure.
func (given *assumptions) apply(function string, args list) value {
	var result value
	switch len(args) {
	case 1:
		result = given.applyToOne(function, args[0])
	case 2:
		result = given.applyToTwo(function, args[0], args[1])
	}
	if result == nil {
		return given.unknownCall(function, args...)
	}
	return result
}

// applyToOne and applyToTwo return nil for a call that they do not understand.
func (given *assumptions) applyToOne(function string, arg value) value {
	maybe, isOptional := arg.(optional)
	switch {
	case function == operators.LogicalNot:
		return not(given.decide(arg))
	case function == "size":
		return sizeOf(arg)
	case function == "hasValue" && isOptional:
		return boolean(maybe.value != nil)
	case function == "value" && isOptional && maybe.value == nil:
		return failure{}
	case function == "value" && isOptional:
		return maybe.value
	}
	return nil
}

func (given *assumptions) applyToTwo(function string, a, b value) value {
	maybe, isOptional := a.(optional)
	field, isField := a.(unknown)
	items, isList := b.(list)
	switch {
	case function == operators.Equals:
		return given.equal(a, b)
	case function == operators.NotEquals:
		return not(given.equal(a, b))
	case function == operators.In && isList:
		return shortCircuit(yes, items, func(item value) value { return given.equal(a, item) })
	case function == operators.Add:
		return sum(a, b)
	case function == operators.OptSelect:
		name, _ := b.(constant).Value().(string) // the parser passes the field's name as a constant
		return given.lookUp(a, name)
	case function == operators.Index && isField:
		return given.mayFail(field.item(b.String()))
	case function == "orValue" && isOptional && maybe.value == nil:
		return b
	case function == "orValue" && isOptional:
		return maybe.value
	case slices.Contains(stringPredicates, function) && isString(a) && isString(b):
		return unknown{name: function + list{a, b}.String()}
	case orders[function] != nil:
		if order, known := given.order(a, b); known {
			return boolean(slices.Contains(orders[function], order))
		}
	}
	return nil
}

func not(truth value) value {
	if isFailure(truth) {
		return truth
	}
	return boolean(truth == no)
}

func sizeOf(v value) value {
	switch v := v.(type) {
	case list:
		return constant{celtypes.Int(len(v))}
	case constant:
		if sizer, ok := v.Val.(traits.Sizer); ok {
			return constant{sizer.Size()}
		}
	case unknown:
		if plainType(v.oldSchema) == "string" || (plainType(v.oldSchema) != "" && crdschema.Items(v.oldSchema) != nil) {
			return v.size()
		}
	}
	return nil
}

func sum(a, b value) value {
	x, isNumber := wholeNumber(a)
	y, isNumberToo := wholeNumber(b)
	if !isNumber || !isNumberToo {
		return nil
	}
	if result := x.Add(y); !celtypes.IsError(result) {
		return constant{result}
	}
	return failure{}
}

func wholeNumber(v value) (celtypes.Int, bool) {
	c, _ := v.(constant)
	n, ok := c.Val.(celtypes.Int)
	return n, ok
}

func isString(v value) bool {
	if field, ok := v.(unknown); ok {
		return plainType(field.oldSchema) == "string"
	}
	c, ok := v.(constant)
	return ok && c.Type() == celtypes.StringType
}

// order compares two integers, and returns -1, 0 or 1. The order is known only if at least one is a constant.
func (given *assumptions) order(a, b value) (order int, known bool) {
	x, isConstant := wholeNumber(a)
	y, isConstantToo := wholeNumber(b)
	field, _ := a.(unknown)
	switch {
	case isConstant && isConstantToo:
		return int(x.Compare(y).(celtypes.Int)), true
	case isConstant:
		order, known = given.order(b, a)
		return -order, known
	case isConstantToo && plainType(field.oldSchema) == "integer":
		return given.compare(field.name, field.allowedNumbers(), int64(y)), true
	}
	return 0, false
}

// equal evaluates a == b to yes or no.
func (given *assumptions) equal(a, b value) value {
	if order, known := given.order(a, b); known {
		return boolean(order == 0)
	}
	if _, ok := a.(constant); ok {
		a, b = b, a
	}
	other, isConstant := b.(constant)
	switch a := a.(type) {
	case constant:
		return boolean(a.Equal(other.Val) == celtypes.True)
	case optional:
		if b, ok := b.(optional); ok {
			if a.value == nil || b.value == nil {
				return boolean(a.value == nil && b.value == nil)
			}
			return given.equal(a.value, b.value)
		}
	case unknown:
		if text, ok := other.Val.(celtypes.String); ok && isString(a) {
			return boolean(given.isString(a.name, crdschema.EnumStrings(a.oldSchema), string(text)))
		}
		if isConstant && other.Type() == celtypes.BoolType && plainType(a.oldSchema) == "boolean" {
			return boolean(given.decide(a) == b)
		}
	}
	x, y := a.String(), b.String()
	return boolean(given.isTrue(min(x, y) + " == " + max(x, y)))
}
