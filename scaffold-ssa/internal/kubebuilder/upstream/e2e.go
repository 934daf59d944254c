package upstream

import (
	"go/ast"
	"path"
	"slices"
)

const (
	e2eTestName = "plugin_applyconfiguration_test.go"
	e2eUtilsDir = e2eDir + "/utils"
)

// e2eHelpers are the functions and methods of Kubebuilder's test utilities that the added test calls.
var e2eHelpers = []string{
	"NewTestContext", "Prepare", "Init", "CreateAPI", "Make", "LoadImageToKindCluster", "Destroy", "Command",
}

// addE2ETest adds an e2e test to the package that holds go/v4's e2e tests, so that it runs with them.
func addE2ETest(t *tree) (string, error) {
	var suites []*source
	var utilities []string
	for _, file := range t.goFilesUnder(e2eDir) {
		s, err := t.parse(file)
		if err != nil {
			return "", err
		}
		switch {
		case path.Base(file) == e2eTestName:
			return unchanged, nil
		case path.Dir(file) == e2eUtilsDir:
			for _, fn := range findAll[*ast.FuncDecl](s.file) {
				utilities = append(utilities, fn.Name.Name)
			}
		case isTestFile(file) && contains(s.file, isGoV4Container):
			suites = append(suites, s)
		}
	}
	inOtherFolder := func(s *source) bool { return path.Dir(s.path) != path.Dir(suites[0].path) }
	if len(suites) == 0 || slices.ContainsFunc(suites, inOtherFolder) {
		return "", unrecognised(e2eDir, `one package with a Ginkgo container "plugin go/v4"`)
	}
	for _, name := range e2eHelpers {
		if !slices.Contains(utilities, name) {
			return "", unrecognised(e2eUtilsDir, "a function or method "+name)
		}
	}

	suite := suites[0]
	file := path.Join(path.Dir(suite.path), e2eTestName)
	data := goFile{Licence: suite.licence(), Module: t.module, Package: suite.file.Name.Name}
	if err := t.createFrom(file, "e2e_test.go.tmpl", data); err != nil {
		return "", err
	}
	return "Add an e2e test for a namespaced and a cluster-scoped Kind. " +
		"It deploys a controller that applies a field through the builders, " +
		"then checks the value, what the controller owns, and that another manager gets a conflict.", nil
}

func isGoV4Container(call *ast.CallExpr) bool {
	isContainer := writtenAs(call.Fun, "Context") || writtenAs(call.Fun, "Describe")
	return isContainer && len(call.Args) > 0 && stringValue(call.Args[0]) == "plugin go/v4"
}
