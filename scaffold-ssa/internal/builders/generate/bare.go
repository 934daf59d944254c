package generate

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// addBareSteps plans the commands that run the generator on the project's own source. Users'
// Makefiles hold these commands word for word and check compares them, so they must not change.
func (recipe *Recipe) addBareSteps() {
	for _, out := range recipe.outputs {
		if recipe.Tool.isControllerGen() {
			recipe.addControllerGen(out)
		} else {
			recipe.addCodeGenerator(out)
		}
	}
}

// addCodeGenerator adds the applyconfiguration-gen steps for one output.
func (recipe *Recipe) addCodeGenerator(out *output) {
	schema := recipe.addSchema(out)
	moved := slices.DeleteFunc(slices.Clone(out.extraInputs), func(extra string) bool {
		return out.finalDir(extra) == out.generatedDir(extra)
	})
	// With extra inputs, a single pass can write builders below a folder named internal, private copies
	// of ObjectMeta's builder, or a type converter that is lost when utils.go is removed. A second pass
	// avoids all three, by treating the first pass's builders for the extra inputs as external ones.
	hasExtras := len(out.extraInputs) > 0
	twoPasses := len(moved) > 0 || out.isExtraInput(gotypes.MetaV1) || (hasExtras && schema != "")
	if twoPasses {
		recipe.addPass(out, out.external, out.extraInputs, "")
		for _, extra := range moved {
			recipe.steps = append(recipe.steps, moveBuilders{from: out.generatedDir(extra), to: out.finalDir(extra)})
		}
		recipe.addPass(out, out.externalWithExtras(), nil, schema)
	} else {
		recipe.addPass(out, out.external, out.extraInputs, schema)
	}

	// No builder depends on utils.go, so it is removed where it would be broken. It needs a SchemeGroupVersion in every
	// input and a recent client-go, and it differs from run to run if two inputs have the same group and version.
	isClientGoOld := gomod.Minor(out.module.Kubernetes()) < oldestForUtils
	if (hasExtras && !twoPasses) || out.repeatsGroupVersion() || isClientGoOld {
		recipe.steps = append(recipe.steps, removeUtils{file: path.Join(out.dir, "utils.go")})
	}
}

// addPass adds one run of applyconfiguration-gen. schema is the path of the OpenAPI file, or "".
func (recipe *Recipe) addPass(out *output, external map[string]string, extraInputs []string, schema string) {
	m := out.module
	args := []string{"--output-dir=" + m.Rel(out.dir), "--output-pkg=" + m.ImportPath(out.dir)}
	if header := recipe.project.Boilerplate.Path; header != "" {
		args = append(args, "--go-header-file="+m.Rel(header))
	}
	if schema != "" {
		args = append(args, "--openapi-schema="+m.Rel(schema))
	}
	for _, entry := range mappingEntries(external, ":") {
		args = append(args, "--external-applyconfigurations="+entry)
	}
	for _, pkg := range out.packages {
		args = append(args, dotSlash(m.Rel(pkg.Dir)))
	}
	recipe.steps = append(recipe.steps, &runGenerator{module: m, args: append(args, extraInputs...)})
}

// addControllerGen adds the step for one output, which with controller-gen always has one API
// package. Packages that need the same options share one run.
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

// mappingEntries formats a map as sorted flag values. It leaves out the types whose builders the
// generator already knows, since naming such a type is a usage error.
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

// step is one command of a bare recipe. It has a form for make and a form for scaffold-ssa, which must agree.
type step interface {
	// recipeLines returns the step as lines of a Make recipe. generator is the generator's path in the project.
	recipeLines(generator string) []string
	// run carries out the step in a workspace. generator is an absolute path.
	run(ctx context.Context, ws *workspace.Workspace, generator string) error
	// words returns the paths and arguments in those lines that come from the project, and so must be validated.
	words() (paths, args []string)
}

type runGenerator struct {
	module *gomod.Module
	args   []string
}

func (s *runGenerator) recipeLines(generator string) []string {
	var args strings.Builder
	for _, arg := range s.args {
		args.WriteString(" \\\n\t\t" + quote(arg))
	}
	if s.module.Dir == "." {
		return []string{generator + args.String()}
	}
	return []string{fmt.Sprintf("(cd %s && %s%s)", dotSlash(s.module.Dir), s.module.Rel(generator), args.String())}
}

func (s *runGenerator) run(ctx context.Context, ws *workspace.Workspace, generator string) error {
	_, err := tunedForGenerators(ws.In(s.module)).Run(ctx, generator, s.args...)
	return err
}

func (s *runGenerator) words() (paths, args []string) { return []string{s.module.Dir}, s.args }

type moveBuilders struct{ from, to string }

func (s moveBuilders) recipeLines(string) []string {
	return []string{
		"@# Controllers could not import these builders from below a folder named internal.",
		fmt.Sprintf("mkdir -p %s && mv %s/*.go %s && rmdir %s", s.to, s.from, s.to, s.from),
	}
}

func (s moveBuilders) run(_ context.Context, ws *workspace.Workspace, _ string) error {
	// A generator that finds no Kind writes no builders. The checks report that later.
	if !ws.Has(s.from) {
		return nil
	}
	return ws.MoveDir(s.from, s.to)
}

func (s moveBuilders) words() (paths, args []string) { return []string{s.from, s.to}, nil }

type removeUtils struct{ file string }

func (s removeUtils) recipeLines(string) []string {
	return []string{
		"@# With these inputs, utils.go would not compile or would differ from run to run.",
		"rm " + s.file,
	}
}

func (s removeUtils) run(_ context.Context, ws *workspace.Workspace, _ string) error {
	return ws.Remove(s.file)
}

func (s removeUtils) words() (paths, args []string) { return []string{s.file}, nil }
