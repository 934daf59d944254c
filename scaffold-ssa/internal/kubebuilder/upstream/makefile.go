package upstream

import (
	"cmp"
	"fmt"
	"go/ast"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
)

const makeTarget = "generate-applyconfiguration"

// Patterns for the Makefile template.
const (
	// generateRule stops short of the rule's help comment.
	generateRule = `^generate:[^#\n]*`
	// restOfRule is the rest of a rule's first line, then its recipe, in which a
	// line starts with a tab or with a template action.
	restOfRule = `.*\n(?:(?:\t|\{\{).*\n)+`
	// installMacro is a go-install-tool whose second and third arguments are a package and its version.
	installMacro = `^define go-install-tool\n(?:.*\n)*?.*\$\(2\)@\$\(3\)`
)

// makefileAdditions declare, install and run the generator, each beside the matching lines for controller-gen.
var makefileAdditions = []struct {
	anchor  string // describes, for errors, the place after which text goes
	pattern string // finds the anchor
	text    string
}{
	{
		// A prerequisite runs ahead of controller-gen, which loads the controllers
		// and so needs the builders that they import to exist.
		anchor:  "generate rule",
		pattern: generateRule + `[^#\s]`,
		text:    " " + makeTarget,
	},
	{
		anchor:  "generate rule with a recipe",
		pattern: `^generate:` + restOfRule,
		text:    "\n" + targetRule,
	},
	{
		anchor:  "CONTROLLER_GEN variable",
		pattern: `^CONTROLLER_GEN \?= \$\(LOCALBIN\)/.*\n`,
		text:    "APPLYCONFIGURATION_GEN ?= $(LOCALBIN)/applyconfiguration-gen\n",
	},
	{
		anchor:  "CONTROLLER_TOOLS_VERSION variable",
		pattern: `^CONTROLLER_TOOLS_VERSION \?= .*\n`,
		text:    "CODE_GENERATOR_VERSION ?= {{ .CodeGeneratorVersion }}\n",
	},
	{
		anchor:  "rule that installs controller-gen",
		pattern: `^\$\(CONTROLLER_GEN\):` + restOfRule,
		text:    "\n" + installRule,
	},
}

// addMakeTarget adds the generator to the Makefile template.
func addMakeTarget(t *tree) (string, error) {
	makefile, err := t.templateBody(makefileFile)
	if err != nil {
		return "", err
	}
	if makefile.contains("^" + makeTarget + ":") {
		// The target counts only if "make generate" runs it.
		_, err := makefile.onlyMatch("generate rule that needs "+makeTarget, generateRule+" "+makeTarget+`\b`)
		return unchanged, err
	}
	if err := editMakefile(makefile); err != nil {
		return "", err
	}
	version, err := pinGenerator(t)
	if err != nil {
		return "", err
	}
	return "Add the Make target `" + makeTarget + "`, which `generate` runs. " +
		"It writes builders to `api/applyconfiguration` with applyconfiguration-gen " + version + ", " +
		"pinned to the minor version of the scaffold's client-go.", nil
}

// editMakefile makes the additions, and declares the template field that they read. It first checks that
// the template has what the added rules use, and generates no builders already.
func editMakefile(makefile *templateBody) error {
	if makefile.contains(`(?i)applyconfiguration`) {
		const expected = "a Makefile template that does not generate apply configurations in another way"
		return unrecognised(makefile.path, expected)
	}
	_, err := makefile.onlyMatch("go-install-tool that takes a path, a package and a version", installMacro)
	if err != nil {
		return err
	}
	if err := makefile.needFields("Makefile", "BoilerplatePath"); err != nil {
		return err
	}

	for _, addition := range makefileAdditions {
		anchor, err := makefile.onlyMatch(addition.anchor, addition.pattern)
		if err != nil {
			return err
		}
		makefile.insertAfter(anchor, addition.text)
	}
	typ, err := makefile.structType("Makefile")
	if err != nil {
		return err
	}
	const field = "// CodeGeneratorVersion pins applyconfiguration-gen\nCodeGeneratorVersion string\n"
	makefile.insert(typ.Fields.Closing, field)
	return makefile.save()
}

const (
	// controller-runtime 0.N is built on client-go 0.(N+12).
	clientGoOffset = 12
	// Client.Apply, which the builders are for, came with controller-runtime 0.22.
	oldestControllerRuntime = 22
)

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
	// A minor version without a pinned release gets its first.
	return cmp.Or(generate.Pins[clientGoMinor], fmt.Sprintf("v0.%d.0", clientGoMinor)), nil
}
