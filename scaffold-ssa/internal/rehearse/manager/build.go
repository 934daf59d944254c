// Package manager owns the user's program: it builds it with the observer, runs it in an
// environment of our making, and stops it. It must not know manifests or scenarios.
package manager

import (
	"context"
	"embed"
	"fmt"
	"go/ast"
	"io/fs"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

//go:embed observer
var observerSource embed.FS

// observerName is that of its import in the user's files, where no other can have it.
const observerName = "scaffoldSSAObserver"

// Program is a manager that has been built.
type Program struct {
	// Path ends in the name that the program has in production, which the server takes for its field manager.
	Path string
	// roots are as in wire.Settings.
	roots map[string]string
}

// Build compiles a main package with the observer. It adds to the workspace, and moves no line of it.
func Build(ctx context.Context, ws *workspace.Workspace, main Main, name string) (*Program, error) {
	if err := addObserver(ws, main); err != nil {
		return nil, err
	}
	runner, err := ws.In(main.Module).ForThisMachine(ctx)
	if err != nil {
		return nil, err
	}
	program := &Program{
		Path: filepath.Join(ws.Dir(), workspace.ScratchDir, "bin", name),
		// The second is how files are named under -trimpath.
		roots: map[string]string{ws.Dir() + "/": ".", main.Module.Path + "/": main.Module.Dir},
	}
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", program.Path}
	if !ws.Has(path.Join(main.Module.Dir, "go.sum")) && main.Module.GoWorkDir == "" {
		args = append(args, "-mod=mod") // git may ignore the file, and then a ref has none
	}
	_, err = runner.Go(ctx, append(args, "./"+main.Module.Rel(main.Dir))...)
	if failure := gotool.AsFailure(err); failure != nil {
		said := strings.Join(gotool.FirstLines(ws.Relative(failure.Stderr), 10), "\n    ")
		return nil, report.InFile(main.Dir).Problemf("the manager does not build:\n    %s", said).
			Next("mend it, so that go build ./" + main.Dir + " succeeds; build tags go into GOFLAGS")
	}
	return program, err
}

func addObserver(ws *workspace.Workspace, main Main) error {
	dir := path.Join(main.Module.Dir, workspace.ScratchDir)
	ours := reflect.TypeFor[Program]().PkgPath()
	theirs := main.Module.ImportPath(dir)
	err := fs.WalkDir(observerSource, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, _ := observerSource.ReadFile(name) // it is built in
		return ws.WriteFile(path.Join(dir, name), []byte(strings.ReplaceAll(string(data), ours, theirs)))
	})
	if err != nil {
		return err
	}

	importLine := fmt.Sprintf("import %s %q", observerName, theirs+"/observer")
	start := fmt.Sprintf("package main\n%s\nfunc init() { %s.Start() }\n", importLine, observerName)
	var edits []change.Edit
	usesAlias := false
	for _, file := range main.Files {
		usesAlias = usesAlias || file.Contains(strconv.Quote(gomod.ControllerRuntime))
		if file.Module == main.Module {
			edits = append(edits, wrapConstructors(file, importLine)...)
		}
	}
	if usesAlias || len(edits) == 0 {
		// ctrl.NewManager is a variable, so this reaches its callers in libraries too.
		const hook = "package main\n%s\nimport ctrl %q\nfunc init() { ctrl.NewManager = %s.Wrap(ctrl.NewManager) }\n"
		text := fmt.Sprintf(hook, importLine, gomod.ControllerRuntime, observerName)
		edits = append(edits, change.Edit{Path: path.Join(main.Dir, "0_scaffold-ssa-manager.go"), Text: text})
	}
	// The names sort first, so these run before the package's other init functions.
	edits = append(edits, change.Edit{Path: path.Join(main.Dir, "0_scaffold-ssa-start.go"), Text: start})
	return ws.Apply(edits)
}

// wrapConstructors puts the observer around each mention of manager.New in a file.
func wrapConstructors(file *gosource.File, importLine string) []change.Edit {
	quotedPath := strconv.Quote(gomod.ControllerRuntime + "/pkg/manager")
	if !file.Contains(quotedPath) || file.SyntaxError() != nil {
		return nil
	}
	name := "manager"
	for _, spec := range file.AST().Imports {
		if spec.Path.Value == quotedPath && spec.Name != nil {
			name = spec.Name.Name
		}
	}
	insert := func(offset int, text string) change.Edit {
		return change.Edit{Path: file.Path, Start: offset, End: offset, Text: text}
	}
	var edits []change.Edit
	for node := range ast.Preorder(file.AST()) {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok || selector.Sel.Name != "New" {
			continue
		}
		if pkg, ok := selector.X.(*ast.Ident); ok && pkg.Name == name {
			edits = append(edits, insert(file.Offset(selector.Pos()), observerName+".Wrap("))
			edits = append(edits, insert(file.Offset(selector.End()), ")"))
		}
	}
	if len(edits) == 0 {
		return nil
	}
	return append(edits, insert(file.Offset(file.AST().Name.End()), "; "+importLine))
}
