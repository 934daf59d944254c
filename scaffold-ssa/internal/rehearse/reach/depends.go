package reach

import (
	"go/ast"
	"go/types"
	"slices"
)

// dependencies is what a condition or a value is computed from.
type dependencies struct {
	*build
	fields []field
	calls  []*call
	// variables has those that were followed.
	variables map[*types.Var]bool
	// followsErrors says that an error leads on to the call that has returned it.
	followsErrors bool
}

// causesOf is [build.dependenciesOf] for a condition, whose errors count too.
func (b *build) causesOf(nodes []ast.Node) *dependencies {
	d := &dependencies{build: b, variables: map[*types.Var]bool{}, followsErrors: true}
	d.add(nodes, nil, true)
	return d
}

// dependenciesOf follows the numbers, texts and truth values in some nodes back to where they come from.
func (b *build) dependenciesOf(nodes []ast.Node, isSkipped func(ast.Node) bool) *dependencies {
	d := &dependencies{build: b, variables: map[*types.Var]bool{}}
	d.add(nodes, isSkipped, true)
	return d
}

// add only goes on to the callers if mayAscend is set. A function that was entered from a call has that call's
// arguments.
func (d *dependencies) add(nodes []ast.Node, isSkipped func(ast.Node) bool, mayAscend bool) {
	d.fields = append(d.fields, d.fieldsReadBy(nodes, isSkipped)...)
	for _, root := range nodes {
		inspect(root, func(node ast.Node) bool {
			if isSkipped != nil && isSkipped(node) {
				return false
			}
			if assignment, ok := node.(*ast.AssignStmt); ok {
				d.add(nodesOf(assignment.Rhs), isSkipped, mayAscend)
				return false
			}
			switch n := node.(type) {
			case *ast.Ident:
				if variable, ok := d.info.Uses[n].(*types.Var); ok {
					d.variable(variable.Origin(), n, mayAscend)
				}
			case *ast.CallExpr:
				if c := d.Source.calls[n]; c != nil {
					d.call(c)
				}
			}
			return true
		})
	}
}

func (d *dependencies) call(c *call) {
	d.calls = append(d.calls, c)
	for _, f := range c.targets {
		for result := range f.signature.Results().Variables() {
			if !c.isDynamic() && (!isError(result.Type()) || c.signature.Results().Len() == 1) {
				d.variable(result, nil, false)
			}
		}
	}
}

// variable follows what a variable is given. use is the name that reads it, or nil.
func (d *dependencies) variable(variable *types.Var, use *ast.Ident, mayAscend bool) {
	isErr := isError(variable.Type())
	if d.variables[variable] || !isPlain(variable.Type()) && !isErr || d.parameters[variable] != nil && !mayAscend ||
		variable.IsField() && !d.isState(variable) || isErr && !d.followsErrors {
		return
	}
	d.variables[variable] = true
	values := d.valuesOf(variable)
	// One variable takes the errors of many calls, and a test is about the last.
	if isErr && use != nil {
		values = slices.DeleteFunc(values, func(v givenValue) bool { return v.expr.Pos() > use.Pos() })
		values = values[max(len(values)-1, 0):]
	}
	for _, from := range values {
		nodes := []ast.Node{from.expr}
		for st := from.step.parent; st != nil && d.parameters[variable] == nil && !isErr; st = st.parent {
			// A condition around both the assignment and the use does not choose among values.
			if use == nil || use.Pos() < st.node.Pos() || use.Pos() > st.node.End() {
				nodes = append(nodes, nodesOf(st.conditions)...)
			}
		}
		d.add(nodes, nil, mayAscend || variable.IsField() || isGlobal(variable))
	}
	// A flag is set through its address.
	for _, a := range d.assignments[variable] {
		if a.from.expr == nil && a.call == nil {
			d.calls = append(d.calls, a.step.calls...)
		}
	}
}
