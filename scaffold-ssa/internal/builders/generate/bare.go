package generate

import (
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// addBareSteps plans the commands that run the generator on the project's own source.
// Makefiles hold them word for word, so they must stay as they are.
func (recipe *Recipe) addBareSteps() error {
	for _, out := range recipe.outputs {
		if recipe.Tool.isControllerGen() {
			recipe.addControllerGen(out)
		} else if err := recipe.addCodeGenerator(out); err != nil {
			return err
		}
	}
	return nil
}

// addCodeGenerator adds the steps for one output tree.
func (recipe *Recipe) addCodeGenerator(out *output) error {
	schema, err := recipe.addSchema(out)
	if err != nil {
		return err
	}
	moved := slices.DeleteFunc(slices.Clone(out.helpers), func(helper string) bool {
		return out.finalDir(helper) == out.generatedDir(helper)
	})
	// A second pass takes the helpers' builders as external ones. It is for what
	// one pass gets wrong: builders that nothing could import, private copies of
	// ObjectMeta's builder, and a type converter that would go with utils.go.
	hasHelpers := len(out.helpers) > 0
	twoPasses := len(moved) > 0 || out.isHelper(gotypes.MetaV1) || (hasHelpers && schema != "")
	if twoPasses {
		recipe.addPass(out, pass{external: out.external, helpers: out.helpers})
		for _, helper := range moved {
			recipe.steps = append(recipe.steps, moveBuilders{from: out.generatedDir(helper), to: out.finalDir(helper)})
		}
		recipe.addPass(out, pass{external: out.externalWithHelpers(), schema: schema})
	} else {
		recipe.addPass(out, pass{external: out.external, helpers: out.helpers, schema: schema})
	}

	// utils.go needs a SchemeGroupVersion in every input and a recent client-go, and
	// changes from run to run when two inputs have one group and version. No
	// builder depends on it.
	isClientGoOld := gomod.Minor(out.module.Kubernetes()) < oldestForUtils
	if (hasHelpers && !twoPasses) || out.repeatsGroupVersion() || isClientGoOld {
		recipe.steps = append(recipe.steps, removeUtils{file: path.Join(out.dir, "utils.go")})
	}
	return nil
}

// pass is what differs between two runs of applyconfiguration-gen for one output tree.
type pass struct {
	external map[string]string
	helpers  []string
	schema   string
}

func (recipe *Recipe) addPass(out *output, p pass) {
	m := out.module
	args := []string{"--output-dir=" + m.Rel(out.dir), "--output-pkg=" + m.ImportPath(out.dir)}
	if header := recipe.project.Boilerplate.Path; header != "" {
		args = append(args, "--go-header-file="+m.Rel(header))
	}
	if p.schema != "" {
		args = append(args, "--openapi-schema="+m.Rel(p.schema))
	}
	for _, entry := range mappingEntries(p.external, ":") {
		args = append(args, "--external-applyconfigurations="+entry)
	}
	for _, pkg := range out.packages {
		args = append(args, dotSlash(m.Rel(pkg.Dir)))
	}
	recipe.steps = append(recipe.steps, &runGenerator{module: m, args: append(args, p.helpers...)})
}

// addControllerGen adds the step for one output, which is always of one package.
// Packages that need the same flags share a process.
func (recipe *Recipe) addControllerGen(out *output) {
	m := out.module
	var options []string
	if header := recipe.project.Boilerplate.Path; header != "" {
		options = append(options, `headerFile="`+m.Rel(header)+`"`)
	}
	if entries := mappingEntries(out.external, "@"); len(entries) > 0 {
		options = append(options, `externalApplyConfigurations={"`+strings.Join(entries, `","`)+`"}`)
	}
	generator := "applyconfiguration"
	if len(options) > 0 {
		generator += ":" + strings.Join(options, ",")
	}
	paths := "paths=" + dotSlash(m.Rel(out.packages[0].Dir))

	for _, earlier := range recipe.steps {
		run, ok := earlier.(*runGenerator)
		if ok && run.module == m && run.args[0] == generator {
			run.args = append(run.args, paths)
			return
		}
	}
	recipe.steps = append(recipe.steps, &runGenerator{module: m, args: []string{generator, paths}})
}

// dotSlash writes a folder so that the go command does not take it for an import path.
func dotSlash(dir string) string {
	if dir == "." {
		return dir
	}
	return "./" + dir
}

// mappingEntries lists a mapping in order, without the types that the generator maps
// by itself: naming one of those is a usage error.
func mappingEntries(external map[string]string, separator string) []string {
	var entries []string
	for typeName, builders := range external {
		if !isBuiltIn(typeName) {
			entries = append(entries, typeName+separator+builders)
		}
	}
	slices.Sort(entries)
	return entries
}
