package upstream

import (
	"go/ast"
	"slices"
	"strings"
)

// The steps here update those of Kubebuilder's tests that pin behaviour which
// the patches change on purpose. A checkout without such tests needs neither.

// expectGenclient turns round the assertions that a plain Kind has no +genclient.
func expectGenclient(t *tree) (string, error) {
	if !t.written(typesFile) {
		return "", nil
	}
	edited, err := editTests(t, func(s *source) {
		for _, call := range find(s.file, func(call *ast.CallExpr) bool {
			return calls(call, "NotTo") && len(call.Args) == 1 && is(call.Args[0], `ContainSubstring("+genclient")`)
		}) {
			s.replaceNode(call.Fun.(*ast.SelectorExpr).Sel, "To")
		}
	})
	if !edited {
		return "", err
	}
	return "Expect `+genclient` in the unit tests that asserted its absence.", err
}

// expectSharedOutput points the specs of "create api --ssa" that look for
// builders in api/VERSION/applyconfiguration at the new target and its folder.
func expectSharedOutput(t *tree) (string, error) {
	if !t.written(makefileFile) {
		return "", nil
	}
	edited, err := editTests(t, func(s *source) {
		for _, spec := range find(s.file, func(call *ast.CallExpr) bool { return is(call.Fun, "It") }) {
			paths := find(spec, func(call *ast.CallExpr) bool { return outputArgument(call) >= 0 })
			if len(paths) == 0 {
				continue
			}
			for _, path := range paths {
				i := outputArgument(path)
				s.replace(s.offset(path.Args[i-1].Pos()), s.offset(path.Args[i].Pos()), "")
			}
			for _, lit := range find(spec, func(*ast.BasicLit) bool { return true }) {
				switch value := stringValue(lit); {
				case value == "manifests":
					s.insert(lit.End(), `, "generate"`)
				case value == "applyconfiguration:headerFile":
					s.replaceNode(lit, `"`+makeTarget+`"`)
				case strings.Contains(value, "'make manifests'"):
					s.replaceNode(lit, strings.ReplaceAll(lit.Value, "'make manifests'", "'make manifests generate'"))
				}
			}
		}
	})
	if !edited {
		return "", err
	}
	return "Expect the builders in `api/applyconfiguration`, after `make generate`, in the integration tests of `--ssa`.", err
}

// outputArgument returns the index of the last argument in
// filepath.Join(…, "api", VERSION, "applyconfiguration"), or -1.
func outputArgument(call *ast.CallExpr) int {
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return stringValue(arg) == "applyconfiguration" })
	if !is(call.Fun, "filepath.Join") || i < 2 || stringValue(call.Args[i-2]) != "api" {
		return -1
	}
	return i
}

func calls(call *ast.CallExpr, method string) bool {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	return ok && selector.Sel.Name == method
}

// editTests lets plan edit each test file of the Go plugins, and reports whether it did.
func editTests(t *tree, plan func(*source)) (bool, error) {
	edited := false
	for _, path := range t.under(pluginsDir) {
		if !strings.HasSuffix(path, "_test.go") {
			continue
		}
		s, err := t.parse(path)
		if err != nil {
			return false, err
		}
		plan(s)
		edited = edited || len(s.edits) > 0
		if err := s.save(); err != nil {
			return false, err
		}
	}
	return edited, nil
}
