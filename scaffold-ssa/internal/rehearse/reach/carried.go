package reach

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// A changed line may run, and yet put its value into a variable that only a branch reads which never ran. This file
// follows such values to the steps that use them.

// carrier follows changed values through one build.
type carrier struct {
	played
	inputs    Inputs
	transfers map[*step][]transfer
	readers   map[*types.Var][]*step
	// passedAs has for each parameter that its function changes the callers' variables that change with it.
	passedAs map[*types.Var][]*types.Var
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

// unseenUses returns the steps that would use a changed value and have not run, or have only used it to look for
// what was never there. Each comes with the changed step.
func (c *Change) unseenUses(p played, inputs Inputs) map[*step]*step {
	b := p.build
	k := carrier{
		played: p, transfers: b.transfers(), readers: map[*types.Var][]*step{}, passedAs: map[*types.Var][]*types.Var{},
		inputs: inputs, unseen: map[*step]*step{}, done: map[carried]bool{},
	}
	for variable, assignments := range b.assignments {
		for _, a := range assignments {
			if a.call != nil && !a.isAnswer && p.hasRun(a.step) {
				k.passedAs[a.param.variable] = append(k.passedAs[a.param.variable], variable)
			}
		}
	}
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
		if !p.hasRun(st) || st.in.isCopied || guard == nil && !c.isChanged(b, st) {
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
// An object is only used by a call that writes: the write in a wrapper may well have run for another object.
func (k carrier) follow(v carried, origin *step) {
	if k.done[v] || !isCarrier(v.variable.Type()) {
		return
	}
	k.done[v] = true
	readers := slices.DeleteFunc(slices.Clone(k.readers[v.variable]), func(reader *step) bool {
		isBefore := reader.in == origin.in && !origin.mayPrecede(reader)
		return isBefore || slices.ContainsFunc(k.transfers[reader], func(t transfer) bool { return t.to == v.variable })
	})
	uses := slices.DeleteFunc(slices.Clone(readers), func(reader *step) bool {
		return !reader.writes && isObject(gotypes.Innermost(v.variable.Type()))
	})
	needsAll := isPlain(v.variable.Type()) || !slices.ContainsFunc(uses, k.hasRun)
	for _, use := range uses {
		cause, _ := k.vainLookup(use, k.inputs, func(lookup ast.Node) bool {
			return !slices.Contains(k.variablesIn(lookup), v.variable)
		})
		if needsAll && (!k.hasRun(use) || cause != "") && k.unseen[use] == nil {
			k.unseen[use] = origin
		}
	}
	for _, variable := range k.passedAs[v.variable] {
		if !v.isArgument {
			k.follow(carried{variable: variable}, origin)
		}
	}
	for _, reader := range readers {
		for _, t := range k.transfers[reader] {
			isResult := is[*ast.ReturnStmt](reader.node) && k.parameters[t.to] == nil && !t.to.IsField()
			if k.hasRun(reader) && t.from != nil && slices.Contains(k.variablesIn(t.from), v.variable) &&
				(isPlain(v.variable.Type()) || !isPlain(t.to.Type())) && (!isResult || !v.isArgument) {
				k.follow(carried{t.to, v.isArgument || k.parameters[t.to] != nil}, origin)
			}
		}
	}
}
