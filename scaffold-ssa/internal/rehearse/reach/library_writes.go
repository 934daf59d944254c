package reach

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// A call of another module's function is a write if the function can get at a client, and its source leads to a call
// that looks like a client's write. That source is only parsed, so a method stands for all methods of its name.

// libraryFunction is a function's syntax, with the import paths of its file by their names.
type libraryFunction struct {
	*ast.FuncDecl
	imports map[string]string
}

var writeName = regexp.MustCompile(`^((Create|Update|Patch|Apply|Delete)(Status|Scale|AllOf|Collection)?|` +
	`CreateOr(Update|Patch)|Evict(V1)?)$`)

func (s *Source) leadsToWrite(c *call) bool {
	function, ok := c.callee.(*types.Func)
	if !ok || !s.libraries.isThirdParty(packageOf(function)) {
		return false
	}
	receiver, name := function.Signature().Recv(), function.Name()
	isInterface := receiver != nil && types.IsInterface(receiver.Type())
	if receiver != nil {
		name = "." + name
	}
	if receiver != nil && !isInterface {
		name = gotypes.Named(receiver.Type()).Obj().Name() + name
	}
	return (isInterface || hasClient(c)) && s.libraries.writes(packageOf(function), name, map[string]bool{})
}

// hasClient reports whether a call's receiver or one of its parameters holds a client of the API server.
func hasClient(c *call) bool {
	variables := slices.Collect(c.signature.Params().Variables())
	if method, ok := c.callee.(*types.Func); ok && method.Signature().Recv() != nil {
		variables = append(variables, method.Signature().Recv())
	}
	seen := map[types.Type]bool{}
	var holds func(t types.Type) bool
	holds = func(t types.Type) bool {
		t = gotypes.Innermost(t)
		if seen[t] {
			return false
		}
		seen[t] = true
		if isConnection.MatchString(gotypes.Qualified(t)) || gotypes.Qualified(t) == gomod.ClientGo+"/rest.Config" {
			return !strings.HasSuffix(gotypes.Qualified(t), ".Scheme")
		}
		// A library's own interface may stand for a client, or hand one out.
		if methods, ok := t.Underlying().(*types.Interface); ok {
			return slices.ContainsFunc(slices.Collect(methods.Methods()), func(m *types.Func) bool {
				params, results := m.Signature().Params(), m.Signature().Results()
				takesObject := slices.ContainsFunc(slices.Collect(params.Variables()), func(p *types.Var) bool {
					return isObject(p.Type())
				})
				return writeName.MatchString(m.Name()) && takesObject ||
					results.Len() > 0 && holds(results.At(0).Type())
			})
		}
		return slices.ContainsFunc(gotypes.Fields(t), func(f gotypes.Field) bool { return holds(f.Type()) })
	}
	return slices.ContainsFunc(variables, func(v *types.Var) bool { return holds(v.Type()) })
}

// writes reports whether a library's function leads to a write. name is as in "Function", "Type.Method" or ".Method".
func (l *libraries) writes(importPath, name string, seen map[string]bool) bool {
	if seen[importPath+" "+name] || !l.isThirdParty(importPath) || !l.knowsObjects[importPath] {
		return false
	}
	seen[importPath+" "+name] = true
	for _, f := range l.functionsOf(importPath)[name] {
		for node := range ast.Preorder(f.Body) {
			call, ok := node.(*ast.CallExpr)
			if ok && nameIn(call.Fun) != nil && l.callWrites(importPath, f, call, seen) {
				return true
			}
		}
	}
	return false
}

func (l *libraries) callWrites(importPath string, in libraryFunction, call *ast.CallExpr, seen map[string]bool) bool {
	name := nameIn(call.Fun).Name
	selector, isSelector := call.Fun.(*ast.SelectorExpr)
	if !isSelector {
		return l.writes(importPath, name, seen)
	}
	// A client's write takes more than one argument, which tells it from that of a set or a map.
	if writeName.MatchString(name) && len(call.Args) > 1 {
		return true
	}
	if imported, ok := in.imports[types.ExprString(selector.X)]; ok {
		return l.writes(imported, name, seen)
	}
	// These are the names of a client's reads, and of methods that most types have.
	if slices.Contains([]string{"Get", "List", "String", "Error"}, name) {
		return false
	}
	return l.writes(importPath, "."+name, seen) || slices.ContainsFunc(l.listed[importPath].Imports,
		func(imported string) bool { return l.writes(imported, "."+name, seen) })
}

func (l *libraries) functionsOf(importPath string) map[string][]libraryFunction {
	if functions, ok := l.functions[importPath]; ok {
		return functions
	}
	functions := map[string][]libraryFunction{}
	l.functions[importPath] = functions
	pkg := l.listed[importPath]
	for _, text := range pkg.read(pkg.GoFiles) {
		file, _ := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution) // it has compiled
		imports := map[string]string{}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			name := path.Base(imported)
			if spec.Name != nil {
				name = spec.Name.Name
			} else if l.listed[imported] != nil {
				name = l.listed[imported].Name
			}
			imports[name] = imported
		}
		for _, decl := range file.Decls {
			if d, ok := decl.(*ast.FuncDecl); ok && d.Body != nil {
				for _, name := range namesOf(d) {
					functions[name] = append(functions[name], libraryFunction{d, imports})
				}
			}
		}
	}
	return functions
}

func namesOf(d *ast.FuncDecl) []string {
	if d.Recv == nil {
		return []string{d.Name.Name}
	}
	receiver, _, _ := strings.Cut(strings.Trim(types.ExprString(d.Recv.List[0].Type), "*()"), "[")
	return []string{"." + d.Name.Name, receiver + "." + d.Name.Name}
}
