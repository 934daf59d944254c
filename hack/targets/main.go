// Command targets runs vet's type check and analyzers on this module's code as
// each OS/ARCH argument sees it. go vet would first compile every dependency for
// the target, which takes minutes; this reads their declarations from source.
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

// analyzers are those of vet whose answer can depend on the platform.
var analyzers = []*analysis.Analyzer{atomic.Analyzer, buildtag.Analyzer, copylock.Analyzer, shift.Analyzer, sigchanyzer.Analyzer, unsafeptr.Analyzer}

func main() {
	for _, target := range os.Args[1:] {
		if err := vet(target); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", target, err)
			os.Exit(1)
		}
		fmt.Println("ok", target)
	}
}

func vet(target string) error {
	goos, goarch, _ := strings.Cut(target, "/")
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	own, err := packages.Load(&packages.Config{
		Mode: packages.LoadAllSyntax,
		Env:  append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0"),
		ParseFile: func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
			if strings.HasPrefix(name, here+string(os.PathSeparator)) {
				return parser.ParseFile(fset, name, source, parser.ParseComments)
			}
			file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
			for _, decl := range file.Decls {
				if function, ok := decl.(*ast.FuncDecl); ok {
					function.Body = nil
				}
			}
			return file, err
		},
	}, ".", "./apiserver/...", "./scaffold-ssa/...")
	if err != nil {
		return err
	}
	for _, pkg := range own {
		if len(pkg.Errors) > 0 {
			return pkg.Errors[0]
		}
		pkg.IllTyped = false // dependencies without bodies have unused imports
	}
	graph, err := checker.Analyze(analyzers, own, nil)
	if err != nil {
		return err
	}
	for _, action := range graph.Roots {
		if action.Err != nil {
			return action.Err
		}
		for _, diagnostic := range action.Diagnostics {
			return fmt.Errorf("%s: %s", action.Package.Fset.Position(diagnostic.Pos), diagnostic.Message)
		}
	}
	return nil
}
