package lint

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
)

// This file serves the rules about controller code. One analyzer recognises the
// calls, and the rules judge its result. They are no analyzers themselves: a
// Diagnostic has no place for a finding's field, and a Pass none for the project's Kinds.

const (
	clientPackage = gomod.ControllerRuntime + "/pkg/client"
	utilPackage   = gomod.ControllerRuntime + "/pkg/controller/controllerutil"
)

// method is a way to write with controller-runtime, as a message names it.
type method string

const (
	apply          method = "Apply"
	applyPatch     method = "Patch" // with the client.Apply patch
	update         method = "Update"
	statusUpdate   method = "Status().Update"
	createOrUpdate method = "CreateOrUpdate"
	createOrPatch  method = "CreateOrPatch"
)

// write is one call that writes to the cluster.
type write struct {
	pos    token.Pos
	at     report.Position
	method method
	// object and options are the types of those arguments. Only an apply has options.
	object  types.Type
	options []types.Type
	// fetched says that the same function has read the object from the server.
	fetched bool
}

func (w write) isApply() bool { return w.method == apply || w.method == applyPatch }

// clientUse is how a project uses controller-runtime's client.
type clientUse struct {
	writes []write
	// applyPatches are the mentions of the client.Apply patch.
	applyPatches []report.Position
}

// packageUse is the analyzer's result, whose positions are still those of one package.
type packageUse struct {
	writes       []write
	applyPatches []token.Pos
}

var clientCalls = &analysis.Analyzer{
	Name:             "clientcalls",
	Doc:              "finds the calls that write with controller-runtime's client",
	ResultType:       reflect.TypeFor[*packageUse](),
	RunDespiteErrors: true,
	Run: func(pass *analysis.Pass) (any, error) {
		use := &packageUse{}
		for _, file := range pass.Files {
			for _, decl := range file.Decls {
				reader := &declReader{info: pass.TypesInfo, fetched: map[types.Object]bool{}, use: use}
				reader.read(decl)
			}
		}
		return use, nil
	},
}

func findClientUse(s *snapshot.Snapshot) (clientUse, error) {
	var all clientUse
	for _, pkg := range slices.Concat(s.Code.API, snapshot.Sound(s.Code.Controllers)) {
		if len(pkg.Syntax) == 0 {
			continue // it could not even be listed, which the compile check reports
		}
		graph, err := checker.Analyze([]*analysis.Analyzer{clientCalls}, []*packages.Package{pkg.Package}, nil)
		if err == nil {
			err = graph.Roots[0].Err
		}
		if err != nil {
			return clientUse{}, fmt.Errorf("read the calls in %s: %w", pkg.PkgPath, err)
		}
		use := graph.Roots[0].Result.(*packageUse)
		for _, w := range use.writes {
			if at, ok := s.Position(pkg, w.pos); ok {
				w.at = at
				all.writes = append(all.writes, w)
			}
		}
		for _, pos := range use.applyPatches {
			if at, ok := s.Position(pkg, pos); ok {
				all.applyPatches = append(all.applyPatches, at)
			}
		}
	}
	return all, nil
}

// declReader reads one function from top to bottom.
type declReader struct {
	info *types.Info
	// fetched holds the variables that Get has filled.
	fetched map[types.Object]bool
	use     *packageUse
}

func (r *declReader) read(decl ast.Decl) {
	for node := range ast.Preorder(decl) {
		switch node := node.(type) {
		case *ast.Ident:
			if r.isApplyPatch(node) {
				r.use.applyPatches = append(r.use.applyPatches, node.Pos())
			}
		case *ast.AssignStmt:
			r.readAssignment(node)
		case *ast.CallExpr:
			r.readCall(node)
		}
	}
}

func (r *declReader) readAssignment(assignment *ast.AssignStmt) {
	if len(assignment.Lhs) != len(assignment.Rhs) {
		return
	}
	for i, target := range assignment.Lhs {
		if name, ok := target.(*ast.Ident); ok {
			r.fetched[r.info.ObjectOf(name)] = r.isFetched(assignment.Rhs[i])
		}
	}
}

func (r *declReader) readCall(call *ast.CallExpr) {
	callee, _ := typeutil.Callee(r.info, call).(*types.Func)
	args := call.Args
	if callee == nil || len(args) < 2 {
		return
	}
	hasThird := len(args) > 2
	switch {
	case is(callee, clientPackage, "Get") && hasThird:
		r.fetched[r.variable(args[2])] = true
	case is(callee, clientPackage, "Apply"):
		r.add(call, apply, args[1], args[2:])
	case is(callee, clientPackage, "Patch") && hasThird && r.isApplyPatch(args[2]):
		r.add(call, applyPatch, args[1], args[3:])
	case is(callee, clientPackage, "Update") && isWriterMethod(callee):
		r.add(call, update, args[1], nil)
	case is(callee, clientPackage, "Update"):
		r.add(call, statusUpdate, args[1], nil)
	case is(callee, utilPackage, "CreateOrUpdate") && hasThird:
		r.add(call, createOrUpdate, args[2], nil)
	case is(callee, utilPackage, "CreateOrPatch") && hasThird:
		r.add(call, createOrPatch, args[2], nil)
	}
}

func (r *declReader) add(call *ast.CallExpr, how method, object ast.Expr, options []ast.Expr) {
	w := write{pos: call.Pos(), method: how, object: r.info.TypeOf(object), fetched: r.isFetched(object)}
	for _, option := range options {
		w.options = append(w.options, r.info.TypeOf(option))
	}
	r.use.writes = append(r.use.writes, w)
}

func is(object types.Object, importPath, name string) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == importPath && object.Name() == name
}

// isWriterMethod tells the client's own Update from that of a subresource.
func isWriterMethod(callee *types.Func) bool {
	return gotypes.Qualified(callee.Signature().Recv().Type()) == clientPackage+".Writer"
}

// isApplyPatch tells the variable client.Apply from the method of that name.
func (r *declReader) isApplyPatch(expr ast.Expr) bool {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.SelectorExpr:
		return r.isApplyPatch(expr.Sel)
	case *ast.Ident:
		variable, ok := r.info.Uses[expr].(*types.Var)
		return ok && is(variable, clientPackage, "Apply")
	}
	return false
}

func (r *declReader) isFetched(expr ast.Expr) bool {
	variable := r.variable(expr)
	return variable != nil && r.fetched[variable]
}

// variable is the one behind x, &x, x.DeepCopy() or an unstructured x as a builder.
func (r *declReader) variable(expr ast.Expr) types.Object {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.UnaryExpr:
		return r.variable(expr.X)
	case *ast.Ident:
		return r.info.Uses[expr]
	case *ast.CallExpr:
		if selector, ok := expr.Fun.(*ast.SelectorExpr); ok && selector.Sel.Name == "DeepCopy" {
			return r.variable(selector.X)
		}
		if is(typeutil.Callee(r.info, expr), clientPackage, "ApplyConfigurationFromUnstructured") {
			return r.variable(expr.Args[0])
		}
	}
	return nil
}
