package reach

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// function is a function, a method or a function literal. The declaration of a package-level variable is one too, with
// a single step.
type function struct {
	// name is as a report shows it. key is the same in both builds, and empty for a literal.
	name, key string
	// signature is nil for a variable. params starts with the receiver, if there is one.
	signature *types.Signature
	params    []*types.Var
	root      *step
	steps     []*step
	// outer is the step that has the literal.
	outer *step
	// mentions are the steps that call the function or take it as a value.
	mentions []*step
	callers  []*call
	// isEntry says that a library may call the function, and isValue that the project takes it as a value.
	isEntry, isValue  bool
	isCopied, hasGoto bool
	// writes says that the function has a write, or calls one that does.
	writes bool
	// embedded is a digest of the files that a variable embeds.
	embedded string
	// declaration is an [ast.FuncDecl] or an [ast.ValueSpec], and is nil for a literal.
	declaration ast.Node
}

// around returns the function that has a literal, or nil.
func (f *function) around() *function {
	if f.outer == nil {
		return nil
	}
	return f.outer.in
}

// top returns the declaration that has the function.
func (f *function) top() *function {
	if f.outer != nil {
		return f.outer.in.top()
	}
	return f
}

// findFunctions makes the steps of all that the program's start leads to.
func (s *Source) findFunctions() {
	s.declared, s.literals = map[types.Object]*function{}, map[*ast.FuncLit]*function{}
	s.calls, s.parameters = map[*ast.CallExpr]*call{}, map[*types.Var]*function{}
	methods := s.declare()
	called := s.libraries.interfaceMethods()
	hasTemplates := s.libraries.types["text/template"] != nil || s.libraries.types["html/template"] != nil
	used := map[*types.TypeName]bool{}
	for i := 0; i < len(s.all); i++ {
		for _, st := range s.all[i].steps {
			s.follow(st, methods)
			for _, named := range s.newTypes(st, used) {
				for method := range named.Methods() {
					isGetter := hasTemplates && method.Exported() && method.Signature().Params().Len() == 0
					if f := s.declared[method]; f != nil && (called[method.Name()] || isGetter) {
						s.reach(f).isEntry = true
					}
				}
			}
		}
	}
	s.connectCalls()
}

// declare notes all declarations, reaches those that run by themselves, and returns the methods by their names.
func (s *Source) declare() map[string][]*types.Func {
	methods := map[string][]*types.Func{}
	for _, file := range s.files {
		add := func(name *ast.Ident, declaration ast.Node) *function {
			object := s.info.Defs[name]
			return &function{name: name.Name, key: keyOf(object), declaration: declaration, isCopied: file.isCopied}
		}
		for _, decl := range file.Decls {
			// A deep copy is taken for what its name says, since its code changes with every new field.
			if d, ok := decl.(*ast.FuncDecl); ok && d.Body != nil && !strings.HasPrefix(d.Name.Name, "DeepCopy") {
				f, object := add(d.Name, d), s.info.Defs[d.Name].(*types.Func)
				s.declared[object] = f
				if d.Recv != nil {
					methods[f.name] = append(methods[f.name], object)
				} else if f.name == "init" || f.key == "main.main" {
					s.reach(f).isEntry = true
				}
			} else if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.VAR {
				for _, spec := range d.Specs {
					values := spec.(*ast.ValueSpec)
					f := add(values.Names[0], values)
					f.embedded = file.pkg.embeddedBy(cmp.Or(values.Doc, d.Doc))
					for _, name := range values.Names {
						s.declared[s.info.Defs[name]] = f
					}
					if slices.ContainsFunc(values.Values, s.isCall) {
						s.reach(f)
					}
				}
			}
		}
	}
	return methods
}

func (s *Source) isCall(expr ast.Expr) bool {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	return ok && !s.info.Types[call.Fun].IsType()
}

// keyOf names a function or a variable of the project without its folder, which may move.
func keyOf(object types.Object) string {
	if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil {
		if named := gotypes.Named(method.Signature().Recv().Type()); named != nil {
			return keyOf(named.Obj()) + "." + object.Name()
		}
	}
	return object.Pkg().Name() + "." + object.Name()
}

// reach makes the steps of a declaration, unless it has them.
func (s *Source) reach(f *function) *function {
	if f.root != nil {
		return f
	}
	s.functions = append(s.functions, f)
	if d, ok := f.declaration.(*ast.FuncDecl); ok {
		s.addFunction(f, s.info.Defs[d.Name].Type())
		s.addBody(f, d.Type, d.Body)
	} else {
		s.all = append(s.all, f)
		f.root = s.addStep(&step{in: f, node: f.declaration, parts: []ast.Node{f.declaration}})
	}
	return f
}

func (s *Source) addFunction(f *function, signature types.Type) {
	s.all = append(s.all, f)
	f.signature = signature.(*types.Signature)
	if f.signature.Recv() != nil {
		f.params = append(f.params, f.signature.Recv())
	}
	f.params = slices.AppendSeq(f.params, f.signature.Params().Variables())
	for _, param := range f.params {
		s.parameters[param] = f
	}
}

// follow reaches all that a step mentions, and notes its calls.
func (s *Source) follow(st *step, methods map[string][]*types.Func) {
	calledBy := map[*ast.Ident]*call{}
	for node := range st.nodes {
		switch n := node.(type) {
		case *ast.BranchStmt:
			st.in.hasGoto = st.in.hasGoto || n.Tok == token.GOTO
		case *ast.FuncLit:
			f := s.literals[n]
			f.mentions, f.isValue, f.isEntry = []*step{st}, true, true
		case *ast.CallExpr:
			if s.isCall(n) {
				calledBy[nameIn(n.Fun)] = s.addCall(st, n)
			}
		case *ast.Ident:
			for _, f := range s.denoted(s.objectOf(n), methods) {
				s.reach(f).mentions = append(f.mentions, st)
				if c := calledBy[n]; c != nil && f.signature != nil {
					c.connect(f)
				} else {
					f.isValue, f.isEntry = true, true
				}
			}
		}
	}
}

// denoted returns the declaration of an object, or for an interface's method those that implement it.
func (s *Source) denoted(object types.Object, methods map[string][]*types.Func) []*function {
	if f := s.declared[object]; f != nil {
		return []*function{f}
	}
	var found []*function
	if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil {
		wanted, _ := method.Signature().Recv().Type().Underlying().(*types.Interface)
		for _, candidate := range methods[method.Name()] {
			if wanted != nil && mayImplement(candidate.Signature().Recv().Type(), method, wanted) {
				found = append(found, s.declared[candidate])
			}
		}
	}
	return found
}
