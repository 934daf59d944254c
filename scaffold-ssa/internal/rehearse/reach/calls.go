package reach

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// call is a call of a function. A conversion is none.
type call struct {
	*ast.CallExpr
	step *step
	// callee is the function or the variable that the call names, or nil.
	callee    types.Object
	signature *types.Signature
	// method is set if the call has a receiver.
	method *ast.SelectorExpr
	// targets are the project's functions that the call may run.
	targets []*function
	isWrite bool
	// kind is that of the object that is written or watched, if the types show it.
	kind string
}

func (s *Source) addCall(st *step, expr *ast.CallExpr) *call {
	c := &call{CallExpr: expr, step: st, callee: s.objectOf(expr.Fun)}
	signature, _ := s.typeOf(expr.Fun).Underlying().(*types.Signature)
	c.signature = cmp.Or(signature, &types.Signature{})
	if method, ok := ast.Unparen(expr.Fun).(*ast.SelectorExpr); ok {
		if selection := s.info.Selections[method]; selection != nil && selection.Kind() == types.MethodVal {
			c.method = method
		}
	}
	s.calls[expr] = c
	st.calls = append(st.calls, c)
	return c
}

func (c *call) connect(f *function) {
	c.targets = append(c.targets, f)
	f.callers = append(f.callers, c)
}

func (c *call) name() string {
	if c.callee == nil {
		return ""
	}
	return c.callee.Name()
}

// isDynamic reports whether the call is of a function value.
func (c *call) isDynamic() bool {
	_, isVariable := c.callee.(*types.Var)
	return c.callee == nil || isVariable
}

func (c *call) takesContext() bool {
	return c.signature.Params().Len() > 0 && isContext(c.signature.Params().At(0).Type())
}

func (c *call) returnsError() bool {
	results := c.signature.Results()
	return results.Len() > 0 && isError(results.At(results.Len()-1).Type())
}

// isUnused reports whether a call's first result is dropped, or it has none. Then it is made for what else it does.
func (c *call) isUnused() bool {
	switch statement := c.step.node.(type) {
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return c.step.calls[0] == c
	case *ast.AssignStmt:
		return statement.Rhs[0] == c.CallExpr && types.ExprString(statement.Lhs[0]) == "_" &&
			(len(statement.Lhs) == 1 || len(statement.Lhs) == 2 && c.returnsError())
	}
	return false
}

// paramType returns the type of the parameter that takes an argument.
func (c *call) paramType(i int) types.Type {
	if params := c.signature.Params(); params.Len() > 0 {
		return params.At(min(i, params.Len()-1)).Type()
	}
	return types.Typ[types.Invalid]
}

// isForeign reports whether a call may run a library's code.
func (s *Source) isForeign(c *call) bool {
	return len(c.targets) == 0 || c.isDynamic() || !s.isOwn(c.callee)
}

// connectCalls lets each call of a function value run all functions of its type that the project takes as values.
func (s *Source) connectCalls() {
	values := slices.DeleteFunc(slices.Clone(s.all), func(f *function) bool { return !f.isValue || f.signature == nil })
	for st := range s.steps {
		for _, c := range st.calls {
			if literal, ok := ast.Unparen(c.Fun).(*ast.FuncLit); ok {
				c.connect(s.literals[literal])
				continue
			}
			for _, f := range values {
				if c.isDynamic() && types.Identical(f.signature, c.signature) {
					c.connect(f)
				}
			}
		}
	}
}

// value is an expression, or a field of its value. Of an expression with several results, it is the one with the index.
type value struct {
	expr   ast.Expr
	result int
	path   fieldPath
}

// arguments returns what a call passes for a parameter of one of its targets.
func (s *Source) arguments(c *call, f *function, param *types.Var) []value {
	i := slices.Index(f.params, param)
	args := c.Args
	switch {
	case f.signature.Recv() == nil:
	case c.method != nil && i == 0:
		return []value{s.receiver(c)}
	case c.method != nil || c.isDynamic():
		i--
	}
	if len(args) == 1 && i >= 0 {
		if _, isTuple := s.typeOf(args[0]).(*types.Tuple); isTuple {
			return []value{{expr: args[0], result: i}}
		}
	}
	var values []value
	for j, arg := range args {
		if j == i || j > i && f.signature.Variadic() && param == f.params[len(f.params)-1] {
			values = append(values, value{expr: arg})
		}
	}
	return values
}

// receiver returns the receiver of a call, which for a promoted method is an embedded field.
func (s *Source) receiver(c *call) value {
	selection := s.info.Selections[c.method]
	return value{expr: c.method.X, path: pathAlong(selection.Recv(), selection.Index()[:len(selection.Index())-1])}
}

// nameIn returns the name that a call's function expression ends in, or nil.
func nameIn(function ast.Expr) *ast.Ident {
	switch e := ast.Unparen(function).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return nameIn(e.X)
	case *ast.IndexListExpr:
		return nameIn(e.X)
	}
	return nil
}

// mayImplement reports whether a call of an interface's method may run the method of that name of a receiver. The
// receiver may be embedded in a type that has the other methods, so only a library's interface must fit as a whole.
func mayImplement(receiver types.Type, method *types.Func, wanted *types.Interface) bool {
	own, _, _ := types.LookupFieldOrMethod(receiver, true, method.Pkg(), method.Name())
	if own == nil {
		return false
	}
	have, want := own.Type().(*types.Signature), method.Signature()
	isGeneric := func(t types.Type) bool { return gotypes.Named(t) != nil && gotypes.Named(t).TypeParams().Len() > 0 }
	if isGeneric(receiver) || isGeneric(want.Recv().Type()) {
		return have.Params().Len() == want.Params().Len() && have.Results().Len() == want.Results().Len()
	}
	if importPath := packageOf(method); importPath == "" || isKubernetes(importPath) {
		return types.Implements(types.NewPointer(gotypes.Deref(receiver)), wanted)
	}
	return types.Identical(have, want)
}

// newTypes returns the project's types that a step is the first to use, with those of their fields.
func (s *Source) newTypes(st *step, used map[*types.TypeName]bool) []*types.Named {
	var found []*types.Named
	var add func(t types.Type)
	add = func(t types.Type) {
		named := gotypes.Named(gotypes.Innermost(t))
		if named == nil || used[named.Obj()] || !s.isOwn(named.Obj()) {
			return
		}
		used[named.Obj()] = true
		found = append(found, named.Origin())
		for _, field := range gotypes.Fields(named) {
			add(field.Type())
		}
	}
	for node := range st.nodes {
		if expr, ok := node.(ast.Expr); ok {
			add(s.typeOf(expr))
		}
	}
	return found
}
