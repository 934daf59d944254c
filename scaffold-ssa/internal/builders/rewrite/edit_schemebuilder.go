package rewrite

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
)

const classicPackage = gomod.ControllerRuntime + "/pkg/scheme"

// convertSchemeBuilder replaces controller-runtime's scheme.Builder with apimachinery's
// runtime.SchemeBuilder, which the code from newer Kubebuilder CLIs expects. It converts the
// calls of Register too. If another use of the variable breaks, the compile check reports it.
func (plan *planner) convertSchemeBuilder(pkg *project.Package) error {
	decl := pkg.ClassicSchemeBuilder()
	if decl == nil {
		return nil
	}
	f := decl.File
	if decl.Spec.Type != nil || len(decl.Spec.Values) != len(decl.Spec.Names) || !registersOwnGroup(pkg) {
		const cause = "this %s is not known to register the package's GroupVersion and nothing else, " +
			"so converting it could change what is registered"
		return f.PositionOf(decl.Spec).Problemf(cause, project.SchemeBuilder).
			Next("write it as SchemeBuilder = &scheme.Builder{GroupVersion: GroupVersion}, or convert it by hand")
	}

	imports := newImports{}
	runtimeName := imports.nameOf(f, gotypes.Runtime, "runtime")
	metaName := imports.nameOf(f, gotypes.MetaV1, "metav1")
	plan.replaceNode(f, decl.Spec.Values[decl.Index], indentedLike(f, decl.Spec,
		runtimeName+".NewSchemeBuilder(func(s *"+runtimeName+".Scheme) error {",
		"\t"+metaName+".AddToGroupVersion(s, "+newName+")",
		"\treturn nil",
		"})",
	))

	// Tests and files behind build tags register types too.
	for _, other := range plan.project.Sources {
		if other.Dir() == pkg.Dir && other.PackageName() == pkg.Name {
			plan.unnameRuntimeImport(other)
			plan.convertRegisterCalls(other, imports)
		}
	}
	plan.addImports(imports)
	plan.removeImportUsedOnce(f, classicPackage)
	plan.Breaks = append(plan.Breaks, pkg.ImportPath+"."+project.SchemeBuilder)
	return nil
}

// registersOwnGroup reports whether SchemeBuilder is a literal that sets only GroupVersion, to
// the value that SchemeGroupVersion will have.
func registersOwnGroup(pkg *project.Package) bool {
	info := pkg.Loaded.TypesInfo
	i := slices.IndexFunc(info.InitOrder, func(initializer *types.Initializer) bool {
		return initializer.Lhs[0].Name() == project.SchemeBuilder
	})
	if i < 0 {
		return false
	}
	value := ast.Unparen(info.InitOrder[i].Rhs)
	if address, ok := value.(*ast.UnaryExpr); ok {
		value = address.X
	}
	literal, ok := value.(*ast.CompositeLit)
	if !ok || len(literal.Elts) != 1 {
		return false
	}
	field, ok := literal.Elts[0].(*ast.KeyValueExpr)
	if !ok || types.ExprString(field.Key) != "GroupVersion" {
		return false
	}

	// wanted is the value that SchemeGroupVersion will have.
	wanted := pkg.APIVersion()
	if lookUpVariable(pkg, newName) != nil {
		wanted = resolveVariable(pkg, newName)
	} else if lookUpVariable(pkg, oldName) != nil {
		wanted = resolveVariable(pkg, oldName)
	}
	switch given := field.Value.(type) {
	case *ast.Ident:
		return resolveVariable(pkg, given.Name) == wanted
	case *ast.CompositeLit:
		return constantValue(info, given) == wanted
	}
	return false
}

// resolveVariable follows aliases to a variable's "group/version". If that is no constant, it
// returns the name of the last variable in the chain.
func resolveVariable(pkg *project.Package, name string) string {
	v := lookUpVariable(pkg, name)
	switch {
	case v == nil:
		return name
	case v.aliasOf != "":
		return resolveVariable(pkg, v.aliasOf) // the compiler allows no cycle
	}
	return cmp.Or(v.value, name)
}

// indentedLike joins lines, and indents all but the first like the line on which node starts.
func indentedLike(f *gosource.File, node ast.Node, lines ...string) string {
	return strings.Join(lines, "\n"+f.Indent(f.Offset(node.Pos())))
}

// unnameRuntimeImport drops the explicit name of the runtime import in the deepcopy file. make
// generate would do the same, once the package itself imports runtime.
func (plan *planner) unnameRuntimeImport(f *gosource.File) {
	spec := importOf(f, gotypes.Runtime)
	isNamed := spec != nil && spec.Name != nil && spec.Name.Name == "runtime"
	if isNamed && f.Contains(gosource.GeneratedBy+config.ControllerGen) {
		plan.remove(f, f.Offset(spec.Name.Pos()), f.Offset(spec.Path.Pos()))
	}
}

// convertRegisterCalls wraps the arguments of SchemeBuilder.Register in a function, as the new type requires.
func (plan *planner) convertRegisterCalls(f *gosource.File, imports newImports) {
	for node := range ast.Preorder(f.AST()) {
		call, ok := node.(*ast.CallExpr)
		if !ok || types.ExprString(call.Fun) != project.SchemeBuilder+".Register" {
			continue
		}
		runtimeName := imports.nameOf(f, gotypes.Runtime, "runtime")
		opening := indentedLike(f, call, "func(s *"+runtimeName+".Scheme) error {", "\ts.AddKnownTypes("+newName+", ")
		closing := indentedLike(f, call, ")", "\treturn nil", "}")
		plan.insert(f, f.Offset(call.Lparen)+1, opening)
		plan.insert(f, f.Offset(call.Rparen), closing)
	}
}
