package upstream

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"
)

// The steps in this file update Kubebuilder's own tests where they expect behaviour that
// the patches change on purpose. In a checkout without such tests, the steps do nothing.

// expectGenclient inverts the assertions that a plain Kind has no +genclient.
func expectGenclient(t *tree) (string, error) {
	if !t.written(typesFile) {
		return unchanged, nil
	}
	const summary = "Expect `+genclient` in the unit tests that asserted its absence."
	return editTests(t, summary, func(s *source) {
		for _, assertion := range find(s.file, assertsNoGenclient) {
			notTo := assertion.Fun.(*ast.SelectorExpr).Sel
			s.replaceNode(notTo, "To")
		}
	})
}

func assertsNoGenclient(call *ast.CallExpr) bool {
	return selects(call.Fun, "NotTo") &&
		len(call.Args) == 1 &&
		writtenAs(call.Args[0], `ContainSubstring("+genclient")`)
}

// expectSharedOutput updates the specs of "create api --ssa" that look for builders in
// api/VERSION/applyconfiguration. They now run the new target, and look in api/applyconfiguration.
func expectSharedOutput(t *tree) (string, error) {
	if !t.written(makefileFile) {
		return unchanged, nil
	}
	const summary = "Expect the builders in `api/applyconfiguration`, after `make generate`, " +
		"in the integration tests of `--ssa`."
	return editTests(t, summary, func(s *source) {
		for _, spec := range find(s.file, isGinkgoSpec) {
			if contains(spec, isPerVersionOutput) {
				dropVersionFolders(s, spec)
				expectMakeTarget(s, spec)
			}
		}
	})
}

func isGinkgoSpec(call *ast.CallExpr) bool { return writtenAs(call.Fun, "It") }

// isPerVersionOutput matches filepath.Join(…, "api", VERSION, "applyconfiguration", …).
func isPerVersionOutput(call *ast.CallExpr) bool {
	i := indexOfOutputFolder(call)
	return writtenAs(call.Fun, "filepath.Join") && i >= 2 && stringValue(call.Args[i-2]) == "api"
}

// indexOfOutputFolder returns the index of the argument "applyconfiguration", or -1.
func indexOfOutputFolder(call *ast.CallExpr) int {
	return slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return stringValue(arg) == "applyconfiguration" })
}

// dropVersionFolders takes VERSION out of the spec's paths to the builders.
func dropVersionFolders(s *source, spec *ast.CallExpr) {
	for _, join := range find(spec, isPerVersionOutput) {
		i := indexOfOutputFolder(join)
		version := join.Args[i-1]
		output := join.Args[i]
		// Up to the next argument, so that the comma goes too.
		s.replace(s.offset(version.Pos()), s.offset(output.Pos()), "")
	}
}

// expectMakeTarget makes the spec run "make generate" as well, and look in the
// Makefile for the new target in place of controller-gen's option.
func expectMakeTarget(s *source, spec *ast.CallExpr) {
	for _, lit := range findAll[*ast.BasicLit](spec) {
		value := stringValue(lit)
		switch {
		case value == "manifests":
			s.insert(lit.End(), `, "generate"`)
		case value == "applyconfiguration:headerFile":
			s.replaceNode(lit, strconv.Quote(makeTarget))
		case strings.Contains(value, "'make manifests'"):
			s.replaceNode(lit, strings.ReplaceAll(lit.Value, "'make manifests'", "'make manifests generate'"))
		}
	}
}

// editTests calls plan on each test file of the Go plugins. It returns summary if plan edited any, or else unchanged.
func editTests(t *tree, summary string, plan func(*source)) (string, error) {
	result := unchanged
	for _, path := range t.goFilesUnder(pluginsDir) {
		if !isTestFile(path) {
			continue
		}
		s, err := t.parse(path)
		if err != nil {
			return "", err
		}
		plan(s)
		if s.edited() {
			result = summary
		}
		if err := s.save(); err != nil {
			return "", err
		}
	}
	return result, nil
}
