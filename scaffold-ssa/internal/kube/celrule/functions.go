package celrule

import (
	"slices"

	"github.com/google/cel-go/common/operators"
	celtypes "github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/traits"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// mayFail is v in some worlds, and a failure in the others.
func (w *world) mayFail(v unknown) value {
	if w.isTrue(v.name + " fails") {
		return failure{}
	}
	return v
}

// decide makes yes, no or a failure of a value.
func (w *world) decide(v value) value {
	switch v := v.(type) {
	case constant:
		if b, ok := v.Val.(celtypes.Bool); ok {
			return boolean(bool(b))
		}
	case unknown:
		return boolean(w.isTrue(v.name))
	}
	return failure{}
}

// lookUp is operand.?name: an optional, or a failure.
func (w *world) lookUp(operand value, name string) value {
	switch operand := operand.(type) {
	case failure:
		return operand
	case optional:
		if operand.value == nil {
			return operand
		}
		return w.lookUp(operand.value, name)
	case unknown:
		if plainType(operand.was) == "object" {
			return optional{w.field(operand, name)}
		}
	}
	return nil
}

// selectField is operand.name, which after an optional is optional too.
func (w *world) selectField(operand value, name string) value {
	_, isChained := operand.(optional)
	switch found := w.lookUp(operand, name).(type) {
	case nil:
		return w.unknownCall("."+name, operand)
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

// has is has(operand.name).
func (w *world) has(operand value, name string) value {
	switch found := w.lookUp(operand, name).(type) {
	case nil:
		return w.unknownCall("has ."+name, operand)
	case optional:
		return boolean(found.value != nil)
	}
	return failure{}
}

func (w *world) unknownCall(function string, args ...value) value {
	return w.mayFail(unknown{name: function + list(args).String()})
}

// orders has the results of a comparison for which each operator holds.
var orders = map[string][]int{
	operators.Less:          {-1},
	operators.LessEquals:    {-1, 0},
	operators.Greater:       {1},
	operators.GreaterEquals: {0, 1},
}

// textTests cannot fail on two strings.
var textTests = []string{"startsWith", "endsWith", "contains"}

// apply calls a function. Its receiver is the first of the arguments, of which none has failed.
func (w *world) apply(function string, args list) value {
	var result value
	switch len(args) {
	case 1:
		result = w.applyToOne(function, args[0])
	case 2:
		result = w.applyToTwo(function, args[0], args[1])
	}
	if result == nil {
		return w.unknownCall(function, args...)
	}
	return result
}

// applyToOne and applyToTwo return nil where they know nothing of the result.
func (w *world) applyToOne(function string, arg value) value {
	maybe, isOptional := arg.(optional)
	switch {
	case function == operators.LogicalNot:
		return not(w.decide(arg))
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

func (w *world) applyToTwo(function string, a, b value) value {
	maybe, isOptional := a.(optional)
	items, isList := b.(list)
	switch {
	case function == operators.Equals:
		return w.equal(a, b)
	case function == operators.NotEquals:
		return not(w.equal(a, b))
	case function == operators.In && isList:
		return firstOf(yes, items, func(item value) value { return w.equal(a, item) })
	case function == operators.Add:
		return sum(a, b)
	case function == operators.OptSelect:
		name, _ := b.(constant).Value().(string) // the parser has made it of the field's name
		return w.lookUp(a, name)
	case function == operators.Index:
		return w.index(a, b)
	case function == "orValue" && isOptional && maybe.value == nil:
		return b
	case function == "orValue" && isOptional:
		return maybe.value
	case slices.Contains(textTests, function) && isText(a) && isText(b):
		return unknown{name: function + list{a, b}.String()}
	case orders[function] != nil:
		if order, known := w.order(a, b); known {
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
		if plainType(v.was) == "string" || (plainType(v.was) != "" && crdschema.Items(v.was) != nil) {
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

func (w *world) index(collection, key value) value {
	field, ok := collection.(unknown)
	if !ok {
		return nil
	}
	return w.mayFail(field.item(key.String()))
}

func wholeNumber(v value) (celtypes.Int, bool) {
	c, _ := v.(constant)
	n, ok := c.Val.(celtypes.Int)
	return n, ok
}

func isText(v value) bool {
	if field, ok := v.(unknown); ok {
		return plainType(field.was) == "string"
	}
	c, ok := v.(constant)
	return ok && c.Type() == celtypes.StringType
}

// order compares whole numbers, of which one at least must be a constant.
func (w *world) order(a, b value) (order int, known bool) {
	x, isConstant := wholeNumber(a)
	y, isConstantToo := wholeNumber(b)
	field, _ := a.(unknown)
	switch {
	case isConstant && isConstantToo:
		return int(x.Compare(y).(celtypes.Int)), true
	case isConstant:
		order, known = w.order(b, a)
		return -order, known
	case isConstantToo && plainType(field.was) == "integer":
		return w.compare(field.name, field.allowedNumbers(), int64(y)), true
	}
	return 0, false
}

// equal is yes or no.
func (w *world) equal(a, b value) value {
	if order, known := w.order(a, b); known {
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
			return w.equal(a.value, b.value)
		}
	case unknown:
		if text, ok := other.Val.(celtypes.String); ok && isText(a) {
			return boolean(w.isText(a.name, a.allowedTexts(), string(text)))
		}
		if isConstant && other.Type() == celtypes.BoolType && plainType(a.was) == "boolean" {
			return boolean(w.decide(a) == b)
		}
	}
	sides := []string{a.String(), b.String()}
	slices.Sort(sides)
	return boolean(w.isTrue(sides[0] + " == " + sides[1]))
}
