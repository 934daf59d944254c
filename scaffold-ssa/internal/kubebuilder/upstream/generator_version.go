package upstream

import (
	"fmt"
	"go/ast"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"
)

const (
	// controller-runtime 0.N is built on client-go 0.(N+12).
	clientGoOffset = 12
	// Client.Apply, which the builders are for, came with controller-runtime 0.22.
	oldestControllerRuntime = 22
)

// generatorReleases holds a known release of k8s.io/code-generator for each
// minor version of client-go. Other minor versions get their first release.
var generatorReleases = map[int]string{34: "v0.34.13", 35: "v0.35.12", 36: "v0.36.8", 37: "v0.37.2"}

// pinGenerator declares the generator's version beside the other tools' and
// hands it to the Makefile template. It returns that version.
func pinGenerator(t *tree) (string, error) {
	s, err := t.parse(initScaffolderFile)
	if err != nil {
		return "", err
	}
	controllerRuntime, err := s.valueSpec("ControllerRuntimeVersion")
	if err != nil {
		return "", err
	}
	version, err := generatorFor(stringValue(controllerRuntime.Values[0]))
	if err != nil {
		return "", err
	}

	block, err := findOne(s, "const block with ControllerRuntimeVersion", func(decl *ast.GenDecl) bool {
		isBlock := decl.Lparen.IsValid()
		return isBlock && decl.Pos() < controllerRuntime.Pos() && controllerRuntime.End() < decl.End()
	})
	if err != nil {
		return "", err
	}
	s.insert(block.Rparen, "\n// CodeGeneratorVersion pins applyconfiguration-gen in the scaffolded Makefile.\n"+
		"// Its minor version must be that of the client-go which ControllerRuntimeVersion requires.\n"+
		"CodeGeneratorVersion = "+strconv.Quote(version)+"\n")

	makefile, err := findOne(s, "templates.Makefile literal", literalOf("templates.Makefile"))
	if err != nil {
		return "", err
	}
	appendElement(s, makefile, "CodeGeneratorVersion: CodeGeneratorVersion")
	return version, s.save()
}

// appendElement adds an element to a composite literal. It inserts straight after
// the last element, so that it works with and without a trailing comma.
func appendElement(s *source, lit *ast.CompositeLit, element string) {
	if len(lit.Elts) == 0 {
		s.insert(lit.Rbrace, element)
		return
	}
	last := lit.Elts[len(lit.Elts)-1]
	s.insert(last.End(), ",\n"+element)
}

// generatorFor returns the release of the generator that goes with one of controller-runtime.
func generatorFor(controllerRuntime string) (string, error) {
	minor, err := strconv.Atoi(strings.TrimPrefix(semver.MajorMinor(controllerRuntime), "v0."))
	if err != nil {
		expected := fmt.Sprintf("ControllerRuntimeVersion to be a literal v0.N.P, found %q", controllerRuntime)
		return "", unrecognised(initScaffolderFile, expected)
	}
	if minor < oldestControllerRuntime {
		return "", fmt.Errorf("%s: scaffolds controller-runtime %s, which lacks Client.Apply\n"+
			"  check out Kubebuilder v4.9.0 or later", initScaffolderFile, controllerRuntime)
	}
	clientGoMinor := minor + clientGoOffset
	if release, ok := generatorReleases[clientGoMinor]; ok {
		return release, nil
	}
	return fmt.Sprintf("v0.%d.0", clientGoMinor), nil
}
