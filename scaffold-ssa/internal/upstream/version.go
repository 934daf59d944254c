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
	runtime, err := s.value("ControllerRuntimeVersion")
	if err != nil {
		return "", err
	}
	version, err := generatorFor(stringValue(runtime.Values[0]))
	if err != nil {
		return "", err
	}
	block, err := findOne(s, "const block with ControllerRuntimeVersion", func(d *ast.GenDecl) bool {
		return d.Lparen.IsValid() && d.Pos() < runtime.Pos() && runtime.End() < d.End()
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
	field := "CodeGeneratorVersion: CodeGeneratorVersion"
	if n := len(makefile.Elts); n > 0 {
		s.insert(makefile.Elts[n-1].End(), ",\n"+field)
	} else {
		s.insert(makefile.Rbrace, field)
	}
	return version, s.save()
}

func generatorFor(controllerRuntime string) (string, error) {
	minor, err := strconv.Atoi(strings.TrimPrefix(semver.MajorMinor(controllerRuntime), "v0."))
	if err != nil {
		return "", unrecognised(initScaffolderFile, "ControllerRuntimeVersion to be a literal v0.N.P, found %q", controllerRuntime)
	}
	if minor < oldestControllerRuntime {
		return "", fmt.Errorf("%s: scaffolds controller-runtime %s, which lacks Client.Apply\n  check out Kubebuilder v4.9.0 or later",
			initScaffolderFile, controllerRuntime)
	}
	if release, ok := generatorReleases[minor+clientGoOffset]; ok {
		return release, nil
	}
	return fmt.Sprintf("v0.%d.0", minor+clientGoOffset), nil
}
