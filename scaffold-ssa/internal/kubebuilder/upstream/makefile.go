package upstream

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
	if err := checkMakefile(makefile); err != nil {
		return "", err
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

// checkMakefile checks that the template has what the added rules use, and generates no builders already.
func checkMakefile(makefile *templateBody) error {
	if makefile.contains(`(?i)applyconfiguration`) {
		const expected = "a Makefile template that does not generate apply configurations in another way"
		return unrecognised(makefile.path, expected)
	}
	_, err := makefile.onlyMatch("go-install-tool that takes a path, a package and a version", installMacro)
	if err != nil {
		return err
	}
	return makefile.needFields("Makefile", "BoilerplatePath")
}

// editMakefile makes the additions, and declares the template field that they read.
func editMakefile(makefile *templateBody) error {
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
