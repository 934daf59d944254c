package reach

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The text of a step is its syntax, with constants and package-level variables replaced by their values. So a changed
// constant changes each step that uses it. Loggers and the wording of errors are left out.

// These marks stand around the names of local variables and of the project's functions, so that diff.go can tell when
// one was only renamed.
const localMark, functionMark = "\x01", "\x02"

var encoderName = regexp.MustCompile(`^(Marshal|Unmarshal|Encode|Decode|(To|From)Unstructured)`)

type printer struct {
	*Source
	strings.Builder
	// open has the variables whose values are being printed, since one may refer to itself through a function literal.
	open []*function
}

func (s *Source) textOfStep(st *step) string {
	p := &printer{Source: s}
	fmt.Fprintf(&p.Builder, "%T %s", st.node, st.in.embedded)
	if is[*ast.FuncType](st.node) {
		for _, v := range slices.AppendSeq(slices.Clone(st.in.params), st.in.signature.Results().Variables()) {
			if !isLogger(v.Type()) {
				fmt.Fprintf(&p.Builder, "%s%s%[1]s %[3]s,", localMark, v.Name(), gotypes.Short(v.Type()))
			}
		}
	}
	for _, part := range st.parts {
		p.node(part)
	}
	return p.String()
}

func (s *Source) textOf(node ast.Node) string {
	p := &printer{Source: s}
	p.node(node)
	return p.String()
}

func (p *printer) node(root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		if node == nil {
			p.WriteString(")")
			return true
		}
		if expr, ok := node.(ast.Expr); ok && p.whole(expr) || is[*ast.CommentGroup](node) {
			return false
		}
		fmt.Fprintf(&p.Builder, "%T%s(", node, p.detail(node))
		return true
	})
}

// detail returns what a node means beyond its children.
func (p *printer) detail(node ast.Node) string {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		return n.Op.String()
	case *ast.UnaryExpr:
		return n.Op.String()
	case *ast.IncDecStmt:
		return n.Tok.String()
	case *ast.BranchStmt:
		return n.Tok.String()
	case *ast.BasicLit:
		return n.Value
	case *ast.SliceExpr:
		return fmt.Sprint(n.Low == nil, n.High == nil)
	case *ast.CallExpr:
		if callee := p.objectOf(n.Fun); callee != nil && encoderName.MatchString(callee.Name()) {
			return report.Digest(p.shapeOf(n)...)
		}
		return fmt.Sprint(n.Ellipsis.IsValid())
	case *ast.AssignStmt:
		isOther := func(e ast.Expr) bool { return !isError(p.typeOf(e)) && types.ExprString(e) != "_" }
		if n.Tok != token.DEFINE || slices.ContainsFunc(n.Lhs, isOther) {
			return n.Tok.String()
		}
		return token.ASSIGN.String()
	}
	return ""
}

// whole prints an expression that needs no look at its children, and reports whether it is one.
func (p *printer) whole(expr ast.Expr) bool {
	typed := p.info.Types[expr]
	switch {
	case isLogger(p.typeOf(expr)):
		return true
	case typed.Value != nil && typed.Value.Kind() != constant.Unknown:
		fmt.Fprintf(&p.Builder, "%s %s,", typed.Value.ExactString(), gotypes.Short(types.Default(typed.Type)))
		return true
	case typed.IsType():
		p.WriteString(types.TypeString(types.Unalias(typed.Type), p.qualifier) + ",")
		return true
	}
	switch e := expr.(type) {
	case *ast.ParenExpr:
		p.node(e.X)
	case *ast.FuncLit:
		p.WriteString("func,")
	case *ast.Ident:
		p.name(e)
	case *ast.SelectorExpr:
		if p.info.Selections[e] != nil {
			return false
		}
		p.name(e.Sel)
	case *ast.KeyValueExpr:
		return isLogger(p.typeOf(e.Value))
	case *ast.CallExpr:
		if !makesError(p.objectOf(e.Fun)) {
			return false
		}
		p.errorFrom(e)
	default:
		return false
	}
	return true
}

// errorFrom prints the errors that a call wraps, so that wrapping one is no change.
func (p *printer) errorFrom(call *ast.CallExpr) {
	before := p.Len()
	for _, arg := range call.Args {
		if isError(p.typeOf(arg)) {
			p.node(arg)
		}
	}
	if p.Len() == before {
		p.WriteString("error,")
	}
}

func (p *printer) qualifier(pkg *types.Package) string {
	if p.packages[pkg.Path()] != nil {
		return pkg.Name()
	}
	return pkg.Path()
}

func (p *printer) name(name *ast.Ident) {
	object := p.objectOf(name)
	variable, _ := object.(*types.Var)
	_, isFunction := object.(*types.Func)
	switch f := p.declared[object]; {
	case f != nil && isFunction:
		p.WriteString(functionMark + f.key + functionMark)
	case f != nil:
		p.global(f, variable)
	case variable != nil && variable.IsField():
		fmt.Fprintf(&p.Builder, "%s %q", name.Name, p.tags[variable])
	case variable != nil && !isGlobal(variable):
		p.WriteString(localMark + name.Name + localMark)
	case isFunction && p.libraries.isThirdParty(packageOf(object)):
		fmt.Fprintf(&p.Builder, "%s.%s@%s", packageOf(object), name.Name, p.libraries.versions[packageOf(object)])
	case packageOf(object) != "":
		p.WriteString(p.qualifier(object.Pkg()) + "." + name.Name)
	default:
		p.WriteString(name.Name)
	}
	p.WriteString(",")
}

// global prints a variable by its first value. An alias of another variable is printed as that one.
func (p *printer) global(f *function, variable *types.Var) {
	spec := f.declaration.(*ast.ValueSpec)
	if len(spec.Names) > 1 || len(spec.Values) == 0 || !p.isNeverAssigned(variable) || isError(variable.Type()) {
		p.WriteString(keyOf(variable))
	}
	if slices.Contains(p.open, f) {
		return
	}
	inner := &printer{Source: p.Source, open: append(p.open, f)}
	for _, value := range spec.Values {
		inner.node(value)
	}
	if len(spec.Values) == 1 && p.declared[p.objectOf(spec.Values[0])] != nil {
		p.WriteString(strings.TrimSuffix(inner.String(), ","))
	} else {
		p.WriteString(report.Digest(inner.String(), f.embedded))
	}
}

func (s *Source) isNeverAssigned(global *types.Var) bool {
	return !slices.ContainsFunc(s.assignments[global], func(a *assignment) bool { return a.step.in.signature != nil })
}
