package reach

import (
	"go/ast"
	"go/types"
	"slices"
)

// findWhatMatters marks the steps that may have a part in a write, a watch, a requeue or a webhook's answer. That is
// every step, apart from those that can be shown to serve only a log line or an error's way up.
func (s *Source) findWhatMatters() {
	s.matters = map[*step]bool{}
	m := marker{Source: s, isNeeded: map[*function]bool{}, isRead: map[*types.Var]bool{}}
	for _, f := range s.all {
		if f.isEntry && !f.isValue && !isOnlyPrinted(f) {
			m.need(f)
		}
	}
	for variable := range s.assignments {
		if isGlobal(variable) && !s.isOwn(variable) {
			m.read(variable) // the library does
		}
	}
	for st := range s.steps {
		if slices.ContainsFunc(st.calls, s.acts) {
			m.mark(st)
		}
	}
}

// isOnlyPrinted reports whether a method is one that a library calls to put a value into a message.
func isOnlyPrinted(f *function) bool { return f.name == "Error" || f.name == "MarshalLog" }

// acts reports whether a call may do more than to compute a result. One that can fail may end the reconcile.
func (s *Source) acts(c *call) bool {
	if s.logs(c.CallExpr) || c.step.isPlumbing {
		return false
	}
	mayFail := c.returnsError() && !makesError(c.callee) && !slices.ContainsFunc(c.Args, s.isErrors)
	return mayFail || s.isForeign(c) && (c.isWrite || c.takesContext() || c.isUnused() || slices.Contains(s.outside, c))
}

type marker struct {
	*Source
	isNeeded map[*function]bool
	isRead   map[*types.Var]bool
}

// mark notes that a step matters, and so does all that leads to it or gives it its values.
func (m marker) mark(st *step) {
	if st == nil || m.matters[st] || st.isPlumbing {
		return
	}
	m.matters[st] = true
	m.mark(st.above())
	if st.isClause() {
		// An earlier clause with nothing in it still keeps this one from being chosen.
		m.mark(st.previous())
	}
	if st.parent == nil {
		for _, other := range slices.Concat(st.in.mentions, jumpsOf(st.in)) {
			m.mark(other)
		}
	}
	for _, literal := range st.literals {
		m.need(literal)
	}
	m.read(m.info.Implicits[st.node])
	for node := range st.nodes {
		if name, ok := node.(*ast.Ident); ok {
			m.read(m.objectOf(name))
			if f := m.declared[m.objectOf(name)]; f != nil {
				m.need(f)
			}
		}
	}
	for _, c := range st.calls {
		for _, f := range c.targets {
			m.need(f)
		}
	}
}

func jumpsOf(f *function) []*step {
	return slices.DeleteFunc(slices.Clone(f.steps), func(st *step) bool { return !st.isJump() })
}

// need notes that the results of a function matter, and the changes that it makes to its arguments.
func (m marker) need(f *function) {
	if m.isNeeded[f] || f.signature == nil {
		return
	}
	m.isNeeded[f] = true
	for _, variable := range slices.AppendSeq(slices.Clone(f.params), f.signature.Results().Variables()) {
		m.read(variable)
	}
}

func (m marker) read(object types.Object) {
	variable, ok := object.(*types.Var)
	if !ok || m.isRead[variable] {
		return
	}
	m.isRead[variable] = true
	for _, a := range m.assignments[variable] {
		m.mark(a.step)
	}
}
