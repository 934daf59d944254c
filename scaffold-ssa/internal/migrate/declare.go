package migrate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	oldName    = "GroupVersion"
	newName    = "SchemeGroupVersion"
	schemaPath = "k8s.io/apimachinery/pkg/runtime/schema"

	// `kubebuilder alpha update` merges cleanly only with the scaffold's own two comments.
	usedByComment = "// This name is used by applyconfiguration generators (e.g. controller-gen)."
	aliasComment  = "// GroupVersion is an alias for SchemeGroupVersion, for backward compatibility."
)

// variable is a package-level schema.GroupVersion.
type variable struct {
	source *project.Source
	decl   *ast.GenDecl
	spec   *ast.ValueSpec
	name   *ast.Ident
	// aliasOf is the variable that it is a copy of, if any.
	aliasOf string
	// value is "group/version", if constants give it.
	value string
}

func (v *variable) position() report.Position { return v.source.At(v.source.Offset(v.name.Pos())) }

func lookup(pkg *project.Package, name string) *variable {
	object, ok := pkg.Loaded.Types.Scope().Lookup(name).(*types.Var)
	if !ok || types.Unalias(object.Type()).String() != schemaPath+".GroupVersion" {
		return nil
	}
	source, decl, spec, i := pkg.Var(name)
	if source == nil {
		return nil
	}
	v := &variable{source: source, decl: decl, spec: spec, name: spec.Names[i]}
	for _, init := range pkg.Loaded.TypesInfo.InitOrder {
		if len(init.Lhs) != 1 || init.Lhs[0] != object {
			continue
		}
		switch value := ast.Unparen(init.Rhs).(type) {
		case *ast.Ident:
			v.aliasOf = value.Name
		case *ast.CompositeLit:
			v.value = constantValue(pkg.Loaded.TypesInfo, value)
		}
	}
	return v
}

func constantValue(info *types.Info, literal *ast.CompositeLit) string {
	parts := map[string]string{}
	for i, element := range literal.Elts {
		key := []string{"Group", "Version"}[i]
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, element = types.ExprString(pair.Key), pair.Value
		}
		value := info.Types[element].Value
		if value == nil {
			return ""
		}
		parts[key] = constant.StringVal(value)
	}
	return parts["Group"] + "/" + parts["Version"]
}

// declare sees to it that the package has SchemeGroupVersion, which generated
// code refers to. It reports whether the uses of the old name must follow.
func (plan *Plan) declare(p *project.Project, pkg *project.Package, alias bool) (renameUses bool, err error) {
	old, current := lookup(pkg, oldName), lookup(pkg, newName)
	want := pkg.Group + "/" + pkg.Version
	if object := pkg.Loaded.Types.Scope().Lookup(newName); object != nil {
		at, _ := p.Position(pkg.Loaded.Fset, object.Pos())
		const next = "give it another name; the generated code needs this one for the package's own group and version"
		if current == nil {
			return false, at.Errorf(next, "an unrelated %s is already declared: it is not a schema.GroupVersion variable", newName)
		}
		if current.value != "" && current.value != want && (old == nil || old.aliasOf != newName && old.value != current.value) {
			return false, at.Errorf(next, "an unrelated %s is already declared: it is %s, and the package is %s", newName, current.value, want)
		}
	}
	for _, v := range []*variable{old, current} {
		if v != nil && v.value != "" && v.value != want {
			plan.Findings = append(plan.Findings, report.GroupMismatch.At(v.position(), v.name.Name, "correct the variable or the marker",
				"%s is %s, but the CRDs and builders are %s", v.name.Name, v.value, want))
		}
	}

	switch {
	case old == nil && current == nil:
		return false, plan.declareAnew(p, pkg)
	case old == nil || current != nil && alias:
		return false, nil
	case current == nil:
		plan.renameDeclaration(old, alias)
	case current.aliasOf == oldName:
		err = plan.removeDeclaration(current)
		plan.renameDeclaration(old, false)
	default:
		err = plan.removeDeclaration(old)
	}
	if !alias {
		plan.Breaks = append(plan.Breaks, pkg.ImportPath+"."+oldName)
	}
	return true, err
}

func (plan *Plan) declareAnew(p *project.Project, pkg *project.Package) error {
	name := path.Join(pkg.Dir, "scheme_group_version.go")
	if p.Has(name) {
		return report.Position{File: name}.Errorf("declare it there as a schema.GroupVersion", "the package lacks %s", newName)
	}
	plan.create(p, name, pkg.GroupMarkers[0].Source, fmt.Sprintf(
		"package %s\n\nimport %q\n\n// %[3]s is the package's group and version. Generated builders refer to it.\nvar %[3]s = schema.GroupVersion{Group: %[4]q, Version: %[5]q}\n",
		pkg.Name, schemaPath, newName, pkg.Group, pkg.Version))
	return nil
}

// doc is the comment above the variable.
func (v *variable) doc() *ast.CommentGroup {
	if v.decl.Lparen.IsValid() {
		return v.spec.Doc
	}
	return v.decl.Doc
}

// start is where the variable's own declaration starts.
func (v *variable) start() int {
	if v.decl.Lparen.IsValid() {
		return v.source.Offset(v.spec.Pos())
	}
	return v.source.Offset(v.decl.Pos())
}

// ownLines reports whether no other code shares the declaration's lines, and where they end.
func (v *variable) ownLines() (end int, own bool) {
	s, last := v.source, v.source.Offset(v.spec.End())
	first, _ := s.Line(v.start())
	_, end = s.Line(last)
	rest := strings.TrimSpace(string(s.Data[last:end]))
	return end, strings.TrimSpace(string(s.Data[first:v.start()])) == "" && (rest == "" || strings.HasPrefix(rest, "//"))
}

var docName = regexp.MustCompile(`^//\s*(` + oldName + `)\b`)

// renameDeclaration renames in place and puts the alias below, as the scaffold has it.
func (plan *Plan) renameDeclaration(v *variable, alias bool) {
	s := v.source
	end, own := v.ownLines()
	if doc := v.doc(); doc != nil && own {
		if match := docName.FindStringSubmatchIndex(doc.List[0].Text); match != nil {
			at := s.Offset(doc.Pos())
			plan.replace(s, at+match[2], at+match[3], newName)
			plan.insertAbove(s, v.start(), usedByComment)
		}
	}
	plan.replace(s, s.Offset(v.name.Pos()), s.Offset(v.name.End()), newName)
	if !alias {
		return
	}
	indent, keyword := indentAt(s, v.start()), ""
	if !v.decl.Lparen.IsValid() || !own {
		indent, keyword = "", token.VAR.String()+" "
	}
	if !own {
		end = len(s.Data)
	}
	text := fmt.Sprintf("\n%[1]s%[2]s\n%[1]s%[3]s%[4]s = %[5]s\n", indent, aliasComment, keyword, oldName, newName)
	if s.Data[end-1] != '\n' {
		text = "\n" + strings.TrimSuffix(text, "\n")
	} else if _, next := s.Line(end); !strings.Contains(")", strings.TrimSpace(string(s.Data[end:next]))) {
		text += "\n" // or gofmt would align the alias with the next line
	}
	plan.replace(s, end, end, text)
}

// removeDeclaration deletes an alias with its comment.
func (plan *Plan) removeDeclaration(v *variable) error {
	s := v.source
	end, own := v.ownLines()
	if !own || len(v.spec.Names) > 1 {
		return v.position().Errorf("declare it on a line of its own", "--no-alias must remove %s, which shares its line", v.name.Name)
	}
	start := v.start()
	if doc := v.doc(); doc != nil {
		start = s.Offset(doc.Pos())
	}
	start, _ = s.Line(start)
	if above, _ := s.Line(start - 1); strings.TrimSpace(string(s.Data[above:start])) == "" {
		start = above
	}
	plan.replace(s, start, end, "")
	return nil
}
