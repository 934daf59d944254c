// Command targets type-checks and vets this module for each OS/ARCH pair in its arguments. go vet would first compile
// every dependency for that platform, which takes minutes. This command reads only their declarations, from source. Run
// it in the module's root folder. It must not know more of the code than its top-level folders.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/analysis/passes/atomic"
	"golang.org/x/tools/go/analysis/passes/buildtag"
	"golang.org/x/tools/go/analysis/passes/copylock"
	"golang.org/x/tools/go/analysis/passes/shift"
	"golang.org/x/tools/go/analysis/passes/sigchanyzer"
	"golang.org/x/tools/go/analysis/passes/unsafeptr"
	"golang.org/x/tools/go/packages"
)

// analyzers are the vet analyzers whose results can depend on the platform.
var analyzers = []*analysis.Analyzer{
	atomic.Analyzer,
	buildtag.Analyzer,
	copylock.Analyzer,
	shift.Analyzer,
	sigchanyzer.Analyzer,
	unsafeptr.Analyzer,
}

// released matches the packages that go into a release.
var released = []string{".", "./apiserver/...", "./scaffold-ssa/..."}

func main() {
	for _, target := range os.Args[1:] {
		if err := vet(target); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", target, err)
			os.Exit(1)
		}
		fmt.Println("ok", target)
	}
}

// vet returns the first problem that the code has on a target.
func vet(target string) error {
	own, err := load(target)
	if err != nil {
		return err
	}
	graph, err := checker.Analyze(analyzers, own, nil)
	if err != nil {
		return err
	}
	for _, action := range graph.Roots {
		if action.Err != nil {
			return action.Err
		}
		if len(action.Diagnostics) > 0 {
			first := action.Diagnostics[0]
			return fmt.Errorf("%s: %s", action.Package.Fset.Position(first.Pos), first.Message)
		}
	}
	return nil
}

// load type-checks this module's packages for a target.
func load(target string) ([]*packages.Package, error) {
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	goos, goarch, _ := strings.Cut(target, "/")
	config := &packages.Config{
		Mode: packages.LoadAllSyntax,
		Env:  append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
		ParseFile: func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
			isOwn := strings.HasPrefix(name, root+string(os.PathSeparator))
			if isOwn {
				return parser.ParseFile(fset, name, source, parser.ParseComments)
			}
			return parseDeclarations(fset, name, source)
		},
	}
	own, err := packages.Load(config, released...)
	if err != nil {
		return nil, err
	}
	for _, pkg := range own {
		if len(pkg.Errors) > 0 {
			return nil, pkg.Errors[0]
		}
		// Dependencies have unused imports once their function bodies are dropped. That marks the packages that import
		// them as ill-typed too, and the analyzers would skip those.
		pkg.IllTyped = false
	}
	return own, nil
}

// parseDeclarations parses a file and drops its function bodies, which are slow to type-check and do not matter to an
// importer.
func parseDeclarations(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
	file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
	for _, decl := range file.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
	return file, err
}
