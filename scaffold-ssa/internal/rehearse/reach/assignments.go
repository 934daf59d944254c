package reach

import (
	"go/ast"
	"go/types"
	"strings"
)

// assignment says that a step may change a place.
type assignment struct {
	to   place
	step *step
	// from is the new value. If there is none, all that the step evaluates has a part in it.
	from value
	// call is set if one of the project's functions makes the change, to param.
	call  *call
	param place
	// isShared says that the change goes through a reference, so it is also one of all that shares that memory.
	isShared bool
	// isInside says that it changes what the place refers to, such as a map's items, and not the place itself.
	isInside bool
	// isAnswer says that the new value is the server's answer to a request.
	isAnswer bool
	// isDerived marks the copy of an assignment for a place that shares the memory.
	isDerived bool
}

// findAssignments notes what each step assigns, and then repeats each change for all that may share its memory.
func (s *Source) findAssignments() {
	s.assignments = map[*types.Var][]*assignment{}
	var queue []assignment
	isKnown := map[assignment]bool{}
	add := func(a assignment) {
		if !isKnown[a] && !isLogger(a.to.variable.Type()) {
			isKnown[a] = true
			queue = append(queue, a)
			s.record(a)
		}
	}
	// The first round finds what each function returns, and the second what is assigned through such a result.
	for range 2 {
		for st := range s.steps {
			s.assignmentsOf(st, add)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		a := queue[0]
		if !a.isShared {
			continue
		}
		a.isDerived = true
		for _, origin := range s.origins(a.to, a.isInside, map[place]bool{}) {
			copied := a
			copied.to = origin
			add(copied)
		}
		f := s.parameters[a.to.variable]
		if f == nil {
			continue
		}
		for _, c := range f.callers {
			for _, arg := range s.arguments(c, f, a.to.variable) {
				arg.path = arg.path.then(a.to.path)
				for _, to := range s.sharedWith(arg, map[place]bool{}) {
					add(assignment{
						to: to, step: c.step, call: c, param: a.to,
						isShared: true, isInside: a.isInside, isAnswer: a.isAnswer,
					})
				}
			}
		}
	}
}

func (s *Source) record(a assignment) {
	s.assignments[a.to.variable] = append(s.assignments[a.to.variable], &a)
	if field, rest := s.stateIn(a.to); field != nil && !a.to.variable.IsField() {
		state := a
		state.to = place{field, rest}
		s.assignments[field] = append(s.assignments[field], &state)
	}
}

// stateIn returns the field that a place starts with and the rest of its path, if that field is the project's state.
func (s *Source) stateIn(p place) (*types.Var, fieldPath) {
	name, rest, _ := strings.Cut(string(p.path), ".")
	if name == "" {
		return nil, ""
	}
	object, _, _ := types.LookupFieldOrMethod(p.variable.Type(), true, p.variable.Pkg(), name)
	if field, ok := object.(*types.Var); ok && s.isState(field) {
		return field.Origin(), fieldPath(rest)
	}
	return nil, ""
}

func (s *Source) assignmentsOf(st *step, add func(assignment)) {
	assign := func(target ast.Expr, from value) {
		if target == nil {
			return
		}
		target = ast.Unparen(target)
		isInside := is[*ast.IndexExpr](target) || is[*ast.StarExpr](target)
		a := assignment{step: st, from: from, isShared: s.isShared(target), isInside: isInside}
		for _, a.to = range s.sharedWith(value{expr: target}, map[place]bool{}) {
			add(a)
		}
	}
	if loop, ok := st.node.(*ast.RangeStmt); ok {
		assign(loop.Key, value{expr: loop.X, result: 1})
		assign(loop.Value, value{expr: loop.X})
	}
	if clause, ok := s.info.Implicits[st.node].(*types.Var); ok && is[*ast.TypeSwitchStmt](st.parent.node) {
		from := value{expr: st.parent.parts[0].(*ast.AssignStmt).Rhs[0]}
		add(assignment{to: place{variable: clause}, step: st, from: from})
	}
	for node := range st.nodes {
		switch n := node.(type) {
		case *ast.AssignStmt:
			for i, target := range n.Lhs {
				assign(target, nth(n.Rhs, i, len(n.Lhs)))
			}
		case *ast.ValueSpec:
			for i, name := range n.Names {
				assign(name, nth(n.Values, i, len(n.Names)))
			}
		case *ast.IncDecStmt:
			assign(n.X, value{})
		case *ast.SendStmt:
			assign(&ast.StarExpr{X: n.Chan}, value{expr: n.Value})
		case *ast.ReturnStmt:
			results := st.in.signature.Results()
			for i := range results.Len() {
				add(assignment{to: place{variable: results.At(i)}, step: st, from: nth(n.Results, i, results.Len())})
			}
		case *ast.CompositeLit:
			s.fieldsSetBy(n, func(field *types.Var, from ast.Expr) {
				add(assignment{to: place{variable: field}, step: st, from: value{expr: from}})
			})
		}
	}
	for _, c := range st.calls {
		for _, edited := range s.editedBy(c) {
			for _, to := range s.sharedWith(edited, map[place]bool{}) {
				isAnswer := c.isWrite || c.takesContext() && isKubernetes(packageOf(c.callee))
				// A library's own variable, such as an encoding, is not changed by its use.
				if !isGlobal(to.variable) || s.isOwn(to.variable) {
					add(assignment{to: to, step: st, isShared: true, isInside: true, isAnswer: isAnswer})
				}
			}
		}
	}
}

// nth returns the value for one of several targets.
func nth(values []ast.Expr, i, targets int) value {
	switch len(values) {
	case 0:
		return value{}
	case targets:
		return value{expr: values[i]}
	}
	return value{expr: values[0], result: i}
}

// fieldsSetBy yields the fields of the project's state that a literal sets.
func (s *Source) fieldsSetBy(literal *ast.CompositeLit, yield func(*types.Var, ast.Expr)) {
	fields, isStruct := s.typeOf(literal).Underlying().(*types.Struct)
	for i, element := range literal.Elts {
		var field *types.Var
		if pair, hasKey := element.(*ast.KeyValueExpr); hasKey {
			field, _ = s.objectOf(pair.Key).(*types.Var)
			element = pair.Value
		} else if isStruct {
			field = fields.Field(i).Origin()
		}
		if field != nil && s.isState(field) {
			yield(field, element)
		}
	}
}
