package manager

import (
	"embed"
	"fmt"
	"go/ast"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

//go:embed observer/client.go observer/conversion.go observer/gate.go observer/manager.go observer/observer.go
//go:embed observer/dials.go observer/reconcile.go observer/writes.go
//go:embed observer/stack.go observer/stream.go observer/traffic.go observer/watch.go observer/wire
var observerSource embed.FS

// observerName is the name under which the user's files import the observer. No other import has it.
const observerName = "scaffoldSSAObserver"

// connectHook sets the variable through which package net connects. Nothing else sees every dial of every library. If a
// release of Go drops that variable, this becomes one that nothing reads, and the kernel still refuses the addresses.
const connectHook = `//go:linkname scaffoldSSAConnect net.connectFunc
var scaffoldSSAConnect func(int, syscall.Sockaddr) error
func init() { scaffoldSSAConnect = ` + observerName + `.Connect }
`

// addObserver copies the observer into the main package's module, and hooks it into the program. It makes the
// given edits too, since all offsets are those of the unedited files.
func addObserver(ws *workspace.Workspace, main Main, edits []change.Edit) error {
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
	for _, file := range main.Files {
		if file.Module == main.Module {
			edits = append(edits, editsOf(file, importLine, main.PodPaths)...)
		}
	}
	imports := func(pkg string) bool {
		return slices.ContainsFunc(main.Files, func(f *gosource.File) bool { return f.Contains(strconv.Quote(pkg)) })
	}
	start := "package main\n" + importLine + "\nimport (\"syscall\"; _ \"unsafe\")\n"
	// ctrl.NewManager is a variable, so this reaches its callers in libraries too. A project
	// that makes its manager without that package may not have vendored it.
	if imports(gomod.ControllerRuntime) || !imports(managerPackage) {
		const hook = "import ctrl %q\nfunc init() { ctrl.NewManager = %s.Wrap(ctrl.NewManager) }\n"
		start += fmt.Sprintf(hook, gomod.ControllerRuntime, observerName)
	}
	start += "func init() { " + observerName + ".Start() }\n" + connectHook
	// The name sorts first, so these run before the package's other init functions.
	return ws.Apply(append(edits, change.Edit{Path: path.Join(main.Dir, "0_scaffold-ssa.go"), Text: start}))
}

const (
	managerPackage = gomod.ControllerRuntime + "/pkg/manager"
	restPackage    = gomod.ClientGo + "/rest"
	// namespaceFile is how a program in a Pod learns where it is.
	namespaceFile = "/var/run/secrets/kubernetes.io/serviceaccount/namespace"
)

// editsOf returns the hooks that need an edit inside a file: for manager.New, rest.InClusterConfig, clientsets,
// and absolute paths that exist only in a Pod. No edit moves a line.
func editsOf(file *gosource.File, importLine string, podPaths []string) []change.Edit {
	podPaths = append([]string{namespaceFile, defaultCertDir}, podPaths...)
	mayNeedEdits := file.Contains(managerPackage, ".InClusterConfig", ".NewForConfig", `"/`, "`/")
	if !mayNeedEdits || file.SyntaxError() != nil {
		return nil
	}
	var edits, wraps []change.Edit
	insert := func(offset int, text string) change.Edit {
		return change.Edit{Path: file.Path, Start: offset, End: offset, Text: text}
	}
	wrap := func(node ast.Node, function string) {
		wraps = append(wraps, insert(file.Offset(node.Pos()), observerName+"."+function+"("))
		wraps = append(wraps, insert(file.Offset(node.End()), ")"))
	}
	for node := range ast.Preorder(file.AST()) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			if denotes(file, node, managerPackage, "New") {
				wrap(node, "Wrap")
			}
			if denotes(file, node, restPackage, "InClusterConfig") {
				wrap(node, "InsteadOf")
			}
		case *ast.CallExpr:
			if makesClient(node) {
				wrap(node.Args[0], "Unthrottled")
			}
		case *ast.BasicLit:
			// Without its leading slash, the path leads into the sandbox, where the program starts.
			if text, _ := strconv.Unquote(node.Value); slices.Contains(podPaths, strings.TrimSuffix(text, "/")) {
				slash := file.Offset(node.Pos()) + 1
				edits = append(edits, change.Edit{Path: file.Path, Start: slash, End: slash + 1})
			}
		}
	}
	if len(wraps) > 0 {
		edits = append(edits, insert(file.Offset(file.AST().Name.End()), "; "+importLine))
	}
	return append(edits, wraps...)
}

// denotes reports whether a selector names something of an imported package.
func denotes(file *gosource.File, selector *ast.SelectorExpr, importPath, name string) bool {
	qualifier, isQualified := selector.X.(*ast.Ident)
	isImport := func(spec *ast.ImportSpec) bool {
		importedAs := path.Base(importPath)
		if spec.Name != nil {
			importedAs = spec.Name.Name
		}
		return spec.Path.Value == strconv.Quote(importPath) && importedAs == qualifier.Name
	}
	return isQualified && selector.Sel.Name == name && slices.ContainsFunc(file.AST().Imports, isImport)
}

// makesClient recognises a clientset's constructor by its name, if its config argument can be wrapped.
func makesClient(call *ast.CallExpr) bool {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || !strings.HasPrefix(selector.Sel.Name, "NewForConfig") || len(call.Args) == 0 {
		return false
	}
	// An argument that is a call may have several results, and nil has no type.
	name, isName := call.Args[0].(*ast.Ident)
	_, isField := call.Args[0].(*ast.SelectorExpr)
	return isField || (isName && name.Name != "nil")
}
