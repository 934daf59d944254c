package upstream

import "fmt"

const makeTarget = "generate-applyconfiguration"

// addMakeTarget adds the generator to the Makefile template, next to and in
// the manner of controller-gen.
func addMakeTarget(t *tree) (string, error) {
	b, err := t.body(makefileFile)
	if err != nil {
		return "", err
	}
	if len(b.all("^"+makeTarget+":")) > 0 {
		_, err := b.one("generate rule that needs "+makeTarget, `^generate:[^#\n]* `+makeTarget+`\b`)
		return "", err
	}
	if len(b.all(`(?i)applyconfiguration`)) > 0 {
		return "", unrecognised(b.path, "a Makefile template that does not generate apply configurations in another way")
	}
	if _, err := b.one("go-install-tool that takes a path, a package and a version", `^define go-install-tool\n(?:.*\n)*?.*\$\(2\)@\$\(3\)`); err != nil {
		return "", err
	}
	if err := b.needFields("Makefile", "BoilerplatePath"); err != nil {
		return "", err
	}

	// A prerequisite runs ahead of controller-gen, which loads the controllers
	// and so needs the builders that they import to exist.
	rule, err := b.one("generate rule", `^generate:[^#\n]*[^#\s]`)
	if err != nil {
		return "", err
	}
	b.replace(rule.end, rule.end, " "+makeTarget)

	const recipe = `.*\n(?:(?:\t|\{\{).*\n)+`
	for _, add := range []struct{ what, after, text string }{
		{"generate rule with a recipe", `^generate:` + recipe, "\n" + targetRule},
		{"CONTROLLER_GEN variable", `^CONTROLLER_GEN \?= \$\(LOCALBIN\)/.*\n`, "APPLYCONFIGURATION_GEN ?= $(LOCALBIN)/applyconfiguration-gen\n"},
		{"CONTROLLER_TOOLS_VERSION variable", `^CONTROLLER_TOOLS_VERSION \?= .*\n`, "CODE_GENERATOR_VERSION ?= {{ .CodeGeneratorVersion }}\n"},
		{"rule that installs controller-gen", `^\$\(CONTROLLER_GEN\):` + recipe, "\n" + installRule},
	} {
		m, err := b.one(add.what, add.after)
		if err != nil {
			return "", err
		}
		b.replace(m.end, m.end, add.text)
	}

	fields, err := b.structType("Makefile")
	if err != nil {
		return "", err
	}
	b.insert(fields.Fields.Closing, "// CodeGeneratorVersion pins applyconfiguration-gen\nCodeGeneratorVersion string\n")
	if err := b.save(); err != nil {
		return "", err
	}
	version, err := pinGenerator(t)
	return fmt.Sprintf("Add the Make target `%s`, which `generate` runs. "+
		"It writes builders to `api/applyconfiguration` with applyconfiguration-gen %s, pinned to the minor version of the scaffold's client-go.",
		makeTarget, version), err
}
