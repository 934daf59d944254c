package calls

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"sort"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file has what is read from the syntax trees, without the interpreter.

type source struct {
	packages []*typecheck.Package
	locate   Locator
}

// withoutHelperBodies strips the function bodies from the helpers' files, so that they look like a library even if the
// user has added a file to their package. A call of a helper then counts as one write, and the requests inside the
// helper do not count.
func withoutHelperBodies(program []*typecheck.Package) []*typecheck.Package {
	program = slices.Clone(program)
	for i, pkg := range program {
		if !slices.ContainsFunc(pkg.Syntax, isHelperFile) {
			continue
		}
		// The packages belong to a snapshot, which other steps read, so only copies are changed.
		program[i] = new(*pkg)
		program[i].Package = new(*pkg.Package)
		program[i].Syntax = nil
		for _, file := range pkg.Syntax {
			if isHelperFile(file) {
				file = withoutBodies(file)
			}
			program[i].Syntax = append(program[i].Syntax, file)
		}
	}
	return program
}

func isHelperFile(file *ast.File) bool {
	isSignature := func(c *ast.Comment) bool { return helpers.IsFile([]byte(c.Text)) }
	hasSignature := func(group *ast.CommentGroup) bool { return slices.ContainsFunc(group.List, isSignature) }
	return ast.IsGenerated(file) && slices.ContainsFunc(file.Comments, hasSignature)
}

func withoutBodies(file *ast.File) *ast.File {
	file = new(*file)
	file.Decls = slices.Clone(file.Decls)
	for i, decl := range file.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok {
			function = new(*function)
			function.Body = nil
			file.Decls[i] = function
		}
	}
	return file
}

// siteAt describes the call or method value at a position. It returns false if that is not in the user's files.
func (s source) siteAt(pos token.Pos) (Site, bool) {
	for _, pkg := range s.packages {
		for _, file := range pkg.Syntax {
			if pos < file.FileStart || pos > file.FileEnd {
				continue
			}
			around, _ := astutil.PathEnclosingInterval(withOneDecl(file, pos), pos, pos+1)
			site := Site{In: pkg.Name}
			for _, node := range around {
				switch node := node.(type) {
				case *ast.FuncDecl:
					site.In = node.Name.Name
				case *ast.CallExpr:
					if site.Call == "" {
						site.pos, site.Call = node.Pos(), types.ExprString(node.Fun)
					}
				case *ast.SelectorExpr:
					if site.Call == "" {
						site.pos, site.Call = node.Pos(), types.ExprString(node)
					}
				}
			}
			var isOwn bool
			site.Position, isOwn = s.locate(pkg, max(site.pos, around[0].Pos()))
			return site, isOwn
		}
	}
	return Site{}, false
}

// withOneDecl returns a copy of the file with only the declaration at pos, which is quicker to search.
func withOneDecl(file *ast.File, pos token.Pos) *ast.File {
	i := sort.Search(len(file.Decls), func(i int) bool { return file.Decls[i].End() > pos })
	narrowed := *file
	narrowed.Decls, narrowed.Comments = file.Decls[i:min(i+1, len(file.Decls))], nil
	return &narrowed
}

// position locates pos through any of the packages, since all of one load share a file set.
func (s source) position(pos token.Pos) (report.Position, bool) { return s.locate(s.packages[0], pos) }

func (s source) callersOf(e *flow.Event) []report.Position {
	var callers []report.Position
	for _, call := range e.Stack() {
		if at, isOwn := s.position(call.Pos()); isOwn && call.Pos() != e.Pos() {
			callers = append(callers, at)
		}
	}
	return slices.Compact(callers)
}

// ClientManager is a place that sets the field manager for all of a client's calls, by a FieldOwner or a UserAgent.
type ClientManager struct {
	report.Position
	// Name is empty if the value is not a constant.
	Name string
}

// scan finds a package's ClientManagers, CacheSelectors and ApplyPatches.
func (m *model) scan(pkg *typecheck.Package) {
	info := pkg.TypesInfo
	rename := func(value ast.Expr) {
		at, isOwn := m.source.locate(pkg, value.Pos())
		if !isOwn {
			return
		}
		found := ClientManager{Position: at}
		if known := info.Types[value].Value; known != nil && known.Kind() == constant.String {
			found.Name = constant.StringVal(known)
		}
		m.all.ClientManagers = append(m.all.ClientManagers, found)
	}
	namesClient := func(field ast.Expr) bool {
		if selector, ok := field.(*ast.SelectorExpr); ok {
			field = selector.Sel
		}
		name, _ := field.(*ast.Ident)
		variable, _ := info.Uses[name].(*types.Var)
		return variable != nil && (is(variable, clientPackage, "FieldOwner") || is(variable, restPackage, "UserAgent"))
	}
	for _, file := range pkg.Syntax {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.Ident:
				m.findCacheSelector(pkg, file, node)
				if variable, ok := info.Uses[node].(*types.Var); ok && is(variable, clientPackage, "Apply") {
					at, _ := m.source.locate(pkg, node.Pos())
					m.all.ApplyPatches = append(m.all.ApplyPatches, at)
				}
			case *ast.KeyValueExpr:
				if namesClient(node.Key) {
					rename(node.Value)
				}
			case *ast.AssignStmt:
				if len(node.Lhs) == 1 && namesClient(node.Lhs[0]) && !ast.IsGenerated(file) {
					rename(node.Rhs[0])
				}
			case *ast.CallExpr:
				if is(typeutil.Callee(info, node), clientPackage, "WithFieldOwner") {
					rename(node.Args[1])
				}
			}
		}
	}
}

// Manager returns the name that the server records. The server cuts a User-Agent at its first slash.
func (r ClientManager) Manager() string {
	name, _, _ := strings.Cut(r.Name, "/")
	return name
}
