package upstream

import (
	"go/ast"
	"path"
	"slices"
	"strings"
)

const (
	e2eTestName = "plugin_applyconfiguration_test.go"
	e2eUtilsDir = e2eDir + "/utils"
)

// e2eHelpers are the functions and methods of Kubebuilder's test utilities that the added test calls.
var e2eHelpers = []string{"NewTestContext", "Prepare", "Init", "CreateAPI", "Make", "LoadImageToKindCluster", "Destroy", "Command"}

// addE2ETest adds the test to the package of go/v4's own, so that whatever
// runs those runs it too.
func addE2ETest(t *tree) (string, error) {
	var suites []*source
	var helpers []string
	for _, file := range t.under(e2eDir) {
		s, err := t.parse(file)
		if err != nil {
			return "", err
		}
		switch {
		case path.Base(file) == e2eTestName:
			return "", nil
		case path.Dir(file) == e2eUtilsDir:
			for _, fn := range find(s.file, func(*ast.FuncDecl) bool { return true }) {
				helpers = append(helpers, fn.Name.Name)
			}
		case strings.HasSuffix(file, "_test.go") && len(find(s.file, isGoV4Context)) > 0:
			suites = append(suites, s)
		}
	}
	if len(suites) == 0 || slices.ContainsFunc(suites, func(s *source) bool { return path.Dir(s.path) != path.Dir(suites[0].path) }) {
		return "", unrecognised(e2eDir, `one package with a Ginkgo container "plugin go/v4"`)
	}
	for _, name := range e2eHelpers {
		if !slices.Contains(helpers, name) {
			return "", unrecognised(e2eUtilsDir, "a function or method %s", name)
		}
	}
	suite := suites[0]
	file := path.Join(path.Dir(suite.path), e2eTestName)
	data := goFile{Licence: suite.licence(), Module: t.module, Package: suite.file.Name.Name}
	return "Add an e2e test for a namespaced and a cluster-scoped Kind. It deploys a controller that applies a field through the builders, " +
		"then checks the value, what the controller owns, and that another manager gets a conflict.", t.createFrom(file, "e2e_test.go.tmpl", data)
}

func isGoV4Context(call *ast.CallExpr) bool {
	return (is(call.Fun, "Context") || is(call.Fun, "Describe")) && len(call.Args) > 0 && stringValue(call.Args[0]) == "plugin go/v4"
}
