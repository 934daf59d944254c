package migrate

import (
	"go/ast"
	"go/constant"
	"go/types"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const schemaPackage = "k8s.io/apimachinery/pkg/runtime/schema"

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
	if !ok || types.Unalias(object.Type()).String() != schemaPackage+".GroupVersion" {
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

func (v *variable) name() string { return v.Ident().Name }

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
