package lint

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	clientPath = project.ControllerRuntime + "/pkg/client"
	utilPath   = project.ControllerRuntime + "/pkg/controller/controllerutil"

	// The minor versions of controller-runtime that brought these calls.
	hasApply, hasStatusApply = 22, 23
)

// Writers lists the packages of a module that may write to a cluster, so that
// only those need type-checking.
func Writers(p *project.Project, m *project.Module) (importPaths []string) {
	for _, s := range p.Sources {
		writes := s.Contains(".Update(") || s.Contains(".Patch(") || s.Contains(".Apply") || s.Contains("CreateOr")
		if s.Module == m && m.Version(project.ControllerRuntime) != "" && !s.IsTest() && writes && s.Builds() && !s.IsBuilder() &&
			!s.Contains("// Code generated") && !slices.Contains(importPaths, s.ImportPath()) {
			importPaths = append(importPaths, s.ImportPath())
		}
	}
	return importPaths
}

// Code looks at the calls to controller-runtime's client.
func Code(p *project.Project, loaded []*packages.Package) (findings []report.Finding) {
	// A client can carry the owner for all of its calls.
	ownerOnClient := slices.ContainsFunc(p.Sources, func(s *project.Source) bool {
		return !s.IsTest() && (s.Contains("WithFieldOwner(") || s.Contains("FieldOwner:") || s.Contains(".FieldOwner = "))
	})
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			for _, decl := range file.Decls {
				c := &codeCheck{project: p, pkg: pkg, ownerOnClient: ownerOnClient, fetched: map[types.Object]bool{}}
				for node := range ast.Preorder(decl) {
					c.visit(node)
				}
				findings = append(findings, c.findings...)
			}
		}
	}
	return findings
}

// codeCheck reads one function from top to bottom.
type codeCheck struct {
	project       *project.Project
	pkg           *packages.Package
	ownerOnClient bool
	// fetched holds the variables that Get has filled.
	fetched  map[types.Object]bool
	findings []report.Finding
}

func (c *codeCheck) add(rule report.Rule, pos token.Pos, field, fix, format string, args ...any) {
	if at, ok := c.project.Position(c.pkg.Fset, pos); ok {
		c.findings = append(c.findings, rule.At(at, field, fix, format, args...))
	}
}

func is(object types.Object, importPath, name string) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == importPath && object.Name() == name
}

func (c *codeCheck) isApplyPatch(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return c.isApplyPatch(e.Sel)
	case *ast.Ident:
		_, isVar := c.pkg.TypesInfo.Uses[e].(*types.Var)
		return isVar && is(c.pkg.TypesInfo.Uses[e], clientPath, "Apply")
	}
	return false
}

func (c *codeCheck) visit(node ast.Node) {
	switch node := node.(type) {
	case *ast.Ident:
		if runtime := c.project.Runtime(); c.isApplyPatch(node) && runtime != nil && project.Minor(runtime.Version(project.ControllerRuntime)) >= hasApply {
			c.add(report.ApplyPatch, node.Pos(), "", "pass a builder to Client.Apply or Status().Apply", "the client.Apply patch is deprecated from controller-runtime v0.%d", hasStatusApply)
		}
	case *ast.AssignStmt:
		for i, target := range node.Lhs {
			if id, ok := target.(*ast.Ident); ok && len(node.Rhs) == len(node.Lhs) {
				c.fetched[c.pkg.TypesInfo.ObjectOf(id)] = c.isFetched(node.Rhs[i])
			}
		}
	case *ast.CallExpr:
		c.call(node)
	}
}

// variable is the one behind x, &x, x.DeepCopy() or an unstructured x as a builder.
func (c *codeCheck) variable(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return c.variable(e.X)
	case *ast.Ident:
		return c.pkg.TypesInfo.Uses[e]
	case *ast.CallExpr:
		if method, ok := e.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "DeepCopy" {
			return c.variable(method.X)
		}
		if is(typeutil.Callee(c.pkg.TypesInfo, e), clientPath, "ApplyConfigurationFromUnstructured") {
			return c.variable(e.Args[0])
		}
	}
	return nil
}

func (c *codeCheck) isFetched(e ast.Expr) bool { v := c.variable(e); return v != nil && c.fetched[v] }

func (c *codeCheck) call(call *ast.CallExpr) {
	callee, _ := typeutil.Callee(c.pkg.TypesInfo, call).(*types.Func)
	if callee == nil || len(call.Args) < 2 {
		return
	}
	args := call.Args
	switch {
	case is(callee, clientPath, "Get") && len(args) > 2:
		c.fetched[c.variable(args[2])] = true
	case is(callee, clientPath, "Apply"):
		c.apply(call, args[1], args[2:])
	case is(callee, clientPath, "Patch") && len(args) > 2 && c.isApplyPatch(args[2]):
		c.apply(call, args[1], args[3:])
		t := c.pkg.TypesInfo.TypeOf(args[1])
		if named := project.Named(t); named != nil && !types.IsInterface(named) && named.Obj().Name() != "Unstructured" && !c.isFetched(args[1]) {
			c.add(report.AppliesTyped, call.Pos(), named.Obj().Name(), "build it with the generated builder, which sends only what is set",
				"a typed %s is applied, so this manager claims every zero value that has no omitempty", named.Obj().Name())
		}
	case is(callee, clientPath, "Update") && project.Qualified(callee.Signature().Recv().Type()) == clientPath+".Writer":
		c.update(call, args[1], "Update", "Client.Apply", "csaupgrade.UpgradeManagedFieldsPatch")
	case is(callee, clientPath, "Update"):
		c.update(call, args[1], "Status().Update", "Status().Apply", `csaupgrade.UpgradeManagedFieldsPatch and its Subresource("status") option`)
	case (is(callee, utilPath, "CreateOrUpdate") || is(callee, utilPath, "CreateOrPatch")) && len(args) > 2:
		c.update(call, args[2], callee.Name(), "Client.Apply", "csaupgrade.UpgradeManagedFieldsPatch")
	}
}

func (c *codeCheck) apply(call *ast.CallExpr, object ast.Expr, options []ast.Expr) {
	if c.isFetched(object) {
		c.add(report.AppliesFetched, call.Pos(), "", "start from an empty builder, and set only what this controller decides",
			"an object that was read from the server is applied, so this manager claims every field of it")
	}
	// Of an option behind an interface or in a struct, it cannot be told what it holds.
	mayOwn := func(option ast.Expr) bool {
		name := project.Qualified(c.pkg.TypesInfo.TypeOf(option))
		return !slices.Contains([]string{clientPath + ".forceOwnership", clientPath + ".dryRunAll", clientPath + ".FieldValidation"}, name)
	}
	if !c.ownerOnClient && !slices.ContainsFunc(options, mayOwn) {
		c.add(report.NoFieldOwner, call.Pos(), "", `add client.FieldOwner("your-controller")`, "this apply names no field owner, so the server refuses it")
	}
}

func (c *codeCheck) update(call *ast.CallExpr, object ast.Expr, how, instead, handOver string) {
	name := project.Qualified(c.pkg.TypesInfo.TypeOf(object))
	for _, k := range c.project.Kinds() {
		if k.Builders != "" && name == k.Package.ImportPath+"."+k.Name {
			c.add(report.UpdateCall, call.Pos(), k.Name, "use "+instead+", after handing the fields over once with "+handOver,
				"%s writes a %s, which has builders; an apply cannot remove what this wrote until it is handed over", how, k.Name)
		}
	}
}
