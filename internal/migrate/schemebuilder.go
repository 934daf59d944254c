package migrate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/internal/project"
)

const (
	classicPath = project.ControllerRuntime + "/pkg/scheme"
	runtimePath = "k8s.io/apimachinery/pkg/runtime"
	builderVar  = "SchemeBuilder"
)

// convertSchemeBuilder replaces controller-runtime's scheme.Builder with
// apimachinery's runtime.SchemeBuilder, which newer Kubebuilder CLIs write code for.
// Other uses of the variable are left to the compile check.
func (plan *Plan) convertSchemeBuilder(p *project.Project, pkg *project.Package) error {
	if !pkg.HasClassicSchemeBuilder() {
		return nil
	}
	s, _, spec, i := pkg.Var(builderVar)
	if spec.Type != nil || len(spec.Values) != len(spec.Names) {
		return s.At(s.Offset(spec.Pos())).Errorf("write it as SchemeBuilder = &scheme.Builder{…}", "this %s has a form that cannot be converted", builderVar)
	}
	value := spec.Values[i]
	indent := indentAt(s, s.Offset(spec.Pos()))
	imports := map[*project.Source][]string{}
	name := func(s *project.Source, importPath, fallback string) string {
		if spec := importOf(s, importPath); spec != nil {
			return importName(spec)
		}
		line := strconv.Quote(importPath)
		if !strings.HasSuffix(importPath, "/"+fallback) {
			line = fallback + " " + line
		}
		if !slices.Contains(imports[s], line) {
			imports[s] = append(imports[s], line)
		}
		return fallback
	}
	plan.replace(s, s.Offset(value.Pos()), s.Offset(value.End()), fmt.Sprintf(
		"%[1]s.NewSchemeBuilder(func(s *%[1]s.Scheme) error {\n%[3]s\t%[2]s.AddToGroupVersion(s, %[4]s)\n%[3]s\treturn nil\n%[3]s})",
		name(s, runtimePath, "runtime"), name(s, project.MetaV1, "metav1"), indent, newName))

	for _, source := range p.Sources {
		if source.Dir() != pkg.Dir || source.AST().Name.Name != pkg.Name {
			continue
		}
		for node := range ast.Preorder(source.AST()) {
			call, ok := node.(*ast.CallExpr)
			if !ok || types.ExprString(call.Fun) != builderVar+".Register" {
				continue
			}
			open, end := source.Offset(call.Lparen)+1, source.Offset(call.Rparen)
			indent := indentAt(source, source.Offset(call.Pos()))
			plan.replace(source, open, open, fmt.Sprintf("func(s *%s.Scheme) error {\n%s\ts.AddKnownTypes(%s, ", name(source, runtimePath, "runtime"), indent, newName))
			plan.replace(source, end, end, fmt.Sprintf(")\n%[1]s\treturn nil\n%[1]s}", indent))
		}
	}
	for source, lines := range imports {
		plan.addImports(source, lines)
	}
	if classic := importOf(s, classicPath); classic != nil && countUses(s, importName(classic)) == 1 {
		start, end := s.Line(s.Offset(classic.Pos()))
		plan.replace(s, start, end, "")
	}
	plan.Breaks = append(plan.Breaks, pkg.ImportPath+"."+builderVar)
	return nil
}

func importOf(s *project.Source, importPath string) *ast.ImportSpec {
	for _, spec := range s.AST().Imports {
		if spec.Path.Value == strconv.Quote(importPath) {
			return spec
		}
	}
	return nil
}

func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return strings.Trim(spec.Path.Value[strings.LastIndex(spec.Path.Value, "/")+1:], `"`)
}

func countUses(s *project.Source, importName string) (n int) {
	for node := range ast.Preorder(s.AST()) {
		if selector, ok := node.(*ast.SelectorExpr); ok && types.ExprString(selector.X) == importName {
			n++
		}
	}
	return n
}

// addImports puts import lines in their sorted place among the k8s.io ones.
func (plan *Plan) addImports(s *project.Source, lines []string) {
	pathOf := func(line string) string { return line[strings.Index(line, `"`):] }
	slices.SortFunc(lines, func(a, b string) int { return strings.Compare(pathOf(a), pathOf(b)) })
	for _, line := range lines {
		at := -1
		for _, spec := range s.AST().Imports {
			start, end := s.Line(s.Offset(spec.Pos()))
			switch grouped := !strings.HasPrefix(string(s.Data[start:end]), "import"); {
			case !grouped || !strings.HasPrefix(spec.Path.Value, `"k8s.io/`):
			case spec.Path.Value < pathOf(line):
				at = end
			case at < 0:
				at = start
			}
		}
		if at >= 0 {
			plan.replace(s, at, at, "\t"+line+"\n")
		} else {
			_, at = s.Line(s.Offset(s.AST().Package))
			plan.replace(s, at, at, "\nimport "+line+"\n")
		}
	}
}
