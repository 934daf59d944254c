package reach

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// A changed line may run, and yet put its value into a variable that only a branch reads which never ran. This file
// follows such values to the steps that use them.

// transfer gives a value to a variable, a parameter, a result, or a field of the project's state.
type transfer struct {
	to   *types.Var
	from ast.Expr
}

func (s *Source) transfers() map[*step][]transfer {
	all := map[*step][]transfer{}
	for variable, assignments := range s.assignments {
		for _, a := range assignments {
			if a.call == nil && !a.isDerived {
				all[a.step] = append(all[a.step], transfer{variable, a.from.expr})
			}
		}
	}
	for param, f := range s.parameters {
		for _, c := range f.callers {
			for _, arg := range s.arguments(c, f, param) {
				all[c.step] = append(all[c.step], transfer{param, arg.expr})
			}
		}
	}
	return all
}

// isPlain reports whether a type is a number, a text or a truth value, or a collection of those.
func isPlain(t types.Type) bool {
	_, ok := gotypes.Innermost(t).Underlying().(*types.Basic)
	return ok
}

// isCarrier reports whether a variable holds data on its way to an object. An object itself is seen when it is written.
func isCarrier(t types.Type) bool {
	inner := gotypes.Innermost(t)
	return kindOf(inner) == "" && !types.IsInterface(inner) && !isLogger(t) && (isPlain(t) || gotypes.Fields(inner) != nil)
}

// variablesIn returns the variables that some nodes name, and the results of the functions that they call.
func (s *Source) variablesIn(nodes ...ast.Node) []*types.Var {
	var variables []*types.Var
	var visit func(ast.Node) bool
	visit = func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.AssignStmt:
			for _, from := range n.Rhs {
				inspect(from, visit)
			}
			return false
		case *ast.KeyValueExpr:
			if key, ok := s.objectOf(n.Key).(*types.Var); ok && key.IsField() {
				inspect(n.Value, visit)
				return false
			}
		case *ast.Ident:
			if variable, ok := s.info.Uses[n].(*types.Var); ok {
				variables = append(variables, variable.Origin())
			}
		case *ast.CallExpr:
			if c := s.calls[n]; c != nil && !c.isDynamic() {
				for _, f := range c.targets {
					variables = slices.AppendSeq(variables, f.signature.Results().Variables())
				}
			}
		}
		return true
	}
	for _, node := range nodes {
		inspect(node, visit)
	}
	return variables
}

// carrier follows changed values through one build.
type carrier struct {
	*build
	transfers map[*step][]transfer
	readers   map[*types.Var][]*step
	hasRun    func(*step) bool
	// unseen has the steps that would use a changed value, each with the step that the value comes from.
	unseen map[*step]*step
	done   map[carried]bool
}

type carried struct {
	variable *types.Var
	// isArgument says that the value has come in as a parameter. It then does not leave as a result, since that would
	// lead to all other callers too.
	isArgument bool
}

// unseenUses returns the steps that would use a changed value and have not run, each with the changed step.
func (c *Change) unseenUses(b *build, hasRun func(*step) bool) map[*step]*step {
	k := carrier{b, b.transfers(), map[*types.Var][]*step{}, hasRun, map[*step]*step{}, map[carried]bool{}}
	for st := range b.steps {
		for _, variable := range b.variablesIn(st.parts...) {
			if b.matters[st] && !st.in.isCopied {
				k.readers[variable] = append(k.readers[variable], st)
			}
		}
	}
	others := c.other(b).transfers()
	for st := range b.steps {
		guard := st.parent
		for guard != nil && (len(guard.conditions) == 0 || !c.isChanged(b, guard)) {
			guard = guard.parent
		}
		if !hasRun(st) || st.in.isCopied || guard == nil && !c.isChanged(b, st) {
			continue
		}
		for _, t := range k.transfers[st] {
			isKept := func(other transfer) bool {
				return other.to.Name() == t.to.Name() && other.from != nil && t.from != nil &&
					c.renamed.Replace(c.other(b).textOf(other.from)) == c.renamed.Replace(b.textOf(t.from))
			}
			// A new call of a function is no change to that function.
			isArgument := b.parameters[t.to] != nil && b.parameters[t.to] != st.in
			if isArgument && (c.twins[st] == nil || c.isSame[st]) {
				continue
			}
			if guard != nil && c.isSame[st] || !slices.ContainsFunc(others[c.twins[st]], isKept) {
				k.follow(carried{t.to, isArgument}, st)
			}
		}
	}
	return k.unseen
}

// follow wants every use of a plain value to have run. Of a struct's, one will do, as the others may read other fields.
func (k carrier) follow(v carried, origin *step) {
	if k.done[v] || !isCarrier(v.variable.Type()) {
		return
	}
	k.done[v] = true
	readers := slices.DeleteFunc(slices.Clone(k.readers[v.variable]), func(reader *step) bool {
		isBefore := reader.in == origin.in && !origin.mayPrecede(reader)
		return isBefore || slices.ContainsFunc(k.transfers[reader], func(t transfer) bool { return t.to == v.variable })
	})
	for _, reader := range readers {
		if !k.hasRun(reader) && k.unseen[reader] == nil && (isPlain(v.variable.Type()) || !slices.ContainsFunc(readers, k.hasRun)) {
			k.unseen[reader] = origin
		}
		for _, t := range k.transfers[reader] {
			isResult := is[*ast.ReturnStmt](reader.node) && k.parameters[t.to] == nil && !t.to.IsField()
			if k.hasRun(reader) && t.from != nil && slices.Contains(k.variablesIn(t.from), v.variable) &&
				(isPlain(v.variable.Type()) || !isPlain(t.to.Type())) && (!isResult || !v.isArgument) {
				k.follow(carried{t.to, v.isArgument || k.parameters[t.to] != nil}, origin)
			}
		}
	}
}
