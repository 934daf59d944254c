package rewrite

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"path"
	"regexp"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	oldName = "GroupVersion"
	newName = "SchemeGroupVersion"

	// These are Kubebuilder's own comments, word for word, so that `kubebuilder alpha update` merges cleanly.
	usedByComment = "// This name is used by applyconfiguration generators (e.g. controller-gen)."
	aliasComment  = "// GroupVersion is an alias for SchemeGroupVersion, for backward compatibility."
)

var groupMismatch = report.Define(report.Rule{
	Name:     "group-mismatch",
	Topic:    report.ProjectLayout,
	Severity: report.Warning,
	Rank:     1,
	Summary:  "`GroupVersion` and the `+groupName` marker disagree.",
})

// declareSchemeGroupVersion makes sure that the package declares SchemeGroupVersion, which
// generated code refers to. It reports whether the uses of GroupVersion must be renamed.
func (plan *planner) declareSchemeGroupVersion(pkg *project.Package) (mustRenameUses bool, err error) {
	old := lookUpVariable(pkg, oldName)
	current := lookUpVariable(pkg, newName)
	if err := refuseUnrelated(pkg, old, current); err != nil {
		return false, err
	}
	plan.reportMismatch(pkg, old)
	plan.reportMismatch(pkg, current)

	switch {
	case old == nil && current == nil:
		return false, plan.declareInNewFile(pkg)
	case old == nil:
		return false, nil
	case current == nil:
		plan.renameDeclaration(old)
		if plan.choice.Alias {
			plan.addAlias(old)
		}
	case plan.choice.Alias:
		return false, nil // it has both names already
	case current.aliasOf == oldName:
		// SchemeGroupVersion is only an alias, so remove it and rename the declaration that has the value.
		err = plan.removeDeclaration(current)
		plan.renameDeclaration(old)
	default:
		err = plan.removeDeclaration(old)
	}
	if !plan.choice.Alias {
		plan.Breaks = append(plan.Breaks, pkg.ImportPath+"."+oldName)
	}
	return true, err
}

// refuseUnrelated returns an error if the package uses the name SchemeGroupVersion for something else.
func refuseUnrelated(pkg *project.Package, old, current *variable) error {
	object := pkg.Loaded.Types.Scope().Lookup(newName)
	if object == nil {
		return nil
	}
	const cause = "an unrelated " + newName + " is already declared: "
	const next = "give it another name; the generated code needs this one for the package's own group and version"
	at, _ := pkg.Loaded.Position(object.Pos())
	if current == nil {
		return at.Problemf(cause + "it is not a schema.GroupVersion variable").Next(next)
	}
	// A wrong value that GroupVersion has too is a mistake, which reportMismatch reports, and no unrelated variable.
	agreesWithOld := old != nil && (old.aliasOf == newName || old.value == current.value)
	if current.isKnownNotToBe(pkg.APIVersion()) && !agreesWithOld {
		return at.Problemf(cause+"it is %s, and the package is %s", current.value, pkg.APIVersion()).Next(next)
	}
	return nil
}

func (plan *planner) reportMismatch(pkg *project.Package, v *variable) {
	if v == nil || !v.isKnownNotToBe(pkg.APIVersion()) {
		return
	}
	name := v.Ident().Name
	plan.Findings = append(plan.Findings, groupMismatch.Found(report.Finding{
		Position: v.position(),
		Field:    name,
		Message:  fmt.Sprintf("%s is %s, but the CRDs and builders are %s", name, v.value, pkg.APIVersion()),
		Fix:      "correct the variable or the marker",
	}))
}

const newFile = `package %s

import "k8s.io/apimachinery/pkg/runtime/schema"

// SchemeGroupVersion is the package's group and version. Generated builders refer to it.
var SchemeGroupVersion = schema.GroupVersion{Group: %q, Version: %q}
`

func (plan *planner) declareInNewFile(pkg *project.Package) error {
	name := path.Join(pkg.Dir, "scheme_group_version.go")
	if plan.project.HasFile(name) {
		return report.InFile(name).Problemf("the package lacks %s", newName).
			Next("declare it there as a schema.GroupVersion")
	}
	plan.create(pkg.PackageSource, name, fmt.Sprintf(newFile, pkg.Name, pkg.Group, pkg.Version))
	return nil
}

var docStartsWithName = regexp.MustCompile(`^//\s*` + oldName + `\b`)

// renameDeclaration renames the variable in place, and words its doc comment as Kubebuilder's scaffold does.
func (plan *planner) renameDeclaration(v *variable) {
	if doc := v.Doc(); doc != nil && v.hasOwnLines() {
		if start := docStartsWithName.FindString(doc.List[0].Text); start != "" {
			end := v.File.Offset(doc.Pos()) + len(start)
			plan.replace(v.File, end-len(oldName), end, newName)
			plan.insertAbove(v.File, v.Start(), usedByComment)
		}
	}
	plan.replaceNode(v.File, v.Ident(), newName)
}

// addAlias declares the old name below the renamed variable. If the variable shares its line with
// other code, the alias goes to the end of the file.
func (plan *planner) addAlias(v *variable) {
	f := v.File
	at := len(f.Data)
	if v.hasOwnLines() {
		at = v.lineEnd()
	}
	const alias = oldName + " = " + newName
	text := "\n" + aliasComment + "\nvar " + alias
	if v.InGroup() && v.hasOwnLines() {
		indent := f.Indent(v.Start())
		text = "\n" + indent + aliasComment + "\n" + indent + alias
	}

	if f.Data[at-1] != '\n' { // the file has no final newline, and gets none
		plan.insert(f, at, "\n"+text)
		return
	}
	text += "\n"
	_, nextEnd := f.Line(at)
	nextLine := f.Trimmed(at, nextEnd)
	if nextLine != "" && nextLine != ")" {
		text += "\n" // or gofmt would align the alias with that line
	}
	plan.insert(f, at, text)
}

// removeDeclaration deletes an alias, its comment, and a blank line above the comment.
func (plan *planner) removeDeclaration(v *variable) error {
	f := v.File
	if !v.hasOwnLines() || len(v.Spec.Names) > 1 {
		return v.position().Problemf("--no-alias must remove %s, which shares its line", v.Ident().Name).
			Next("declare it on a line of its own")
	}
	first := v.Start()
	if doc := v.Doc(); doc != nil {
		first = f.Offset(doc.Pos())
	}
	start, _ := f.Line(first)
	if above := lineAt(f, start-1); above.text == "" {
		start = above.start
	}
	plan.remove(f, start, v.lineEnd())
	return nil
}

// variable is a package-level schema.GroupVersion.
type variable struct {
	*gosource.VarDecl
	// aliasOf is the name of the variable with which this one is initialized, if any.
	aliasOf string
	// value is "group/version", or "" if the variable is not initialized with constants.
	value string
}

// lookUpVariable returns the package's schema.GroupVersion variable of this name, or nil.
func lookUpVariable(pkg *project.Package, name string) *variable {
	object, ok := pkg.Loaded.Types.Scope().Lookup(name).(*types.Var)
	if !ok || types.Unalias(object.Type()).String() != gotypes.Runtime+"/schema.GroupVersion" {
		return nil
	}
	decl := pkg.Files.Var(name)
	if decl == nil {
		return nil
	}
	v := &variable{VarDecl: decl}
	for _, initializer := range pkg.Loaded.TypesInfo.InitOrder {
		if len(initializer.Lhs) != 1 || initializer.Lhs[0] != object {
			continue
		}
		switch value := ast.Unparen(initializer.Rhs).(type) {
		case *ast.Ident:
			v.aliasOf = value.Name
		case *ast.CompositeLit:
			v.value = constantValue(pkg.Loaded.TypesInfo, value)
		}
	}
	return v
}

func constantValue(info *types.Info, literal *ast.CompositeLit) string {
	fieldsInOrder := []string{"Group", "Version"}
	values := map[string]string{}
	for i, element := range literal.Elts {
		field := fieldsInOrder[i]
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			field = types.ExprString(pair.Key)
			element = pair.Value
		}
		value := info.Types[element].Value
		if value == nil {
			return ""
		}
		values[field] = constant.StringVal(value)
	}
	return values["Group"] + "/" + values["Version"]
}

func (v *variable) position() report.Position { return v.File.PositionOf(v.Ident()) }

// isKnownNotToBe reports whether the variable's value is known, and differs from the given one.
func (v *variable) isKnownNotToBe(value string) bool { return v.value != "" && v.value != value }

// lineEnd is the end of the declaration's last line.
func (v *variable) lineEnd() int {
	_, end := v.File.Line(v.File.Offset(v.Spec.End()))
	return end
}

// hasOwnLines reports whether no other code shares the declaration's lines.
func (v *variable) hasOwnLines() bool {
	after := v.File.Trimmed(v.File.Offset(v.Spec.End()), v.lineEnd())
	return v.File.TextBefore(v.Start()) == "" && (after == "" || strings.HasPrefix(after, "//"))
}
