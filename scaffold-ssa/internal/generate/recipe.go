package generate

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Recipe is all that generating a project's builders takes. The Make target and
// the tool's own run are both made from its steps, so they cannot differ.
type Recipe struct {
	Tool Tool
	// Dirs hold the output, and are cleared of the generator's files first.
	Dirs []string
	// NoExtract says, by Kind subject, why Extract functions that were asked for are missing.
	NoExtract map[string]string

	project *project.Project
	runs    []*run
	steps   []step
	// schemas are the --openapi-schema files, by path.
	schemas map[string][]byte
}

// run is one output tree of the generator.
type run struct {
	module   *project.Module
	dir      string
	packages []*project.Package
	mapping
}

func (r *run) importPath() string { return r.module.ImportPath(r.dir) }

// outputOf is the import path of the builders for an input package.
func (r *run) outputOf(input string) string { return path.Join(r.importPath(), project.LastTwo(input)) }

// step is one line of the Make target: it runs the generator, removes a file or moves a folder.
type step struct {
	// module is the folder in which the generator runs with args.
	module   string
	args     []string
	remove   string
	from, to string
}

// Plan works out the recipe, and sets Builders on the Kinds that it covers.
// Without mapForeign, the types of other packages are left as they are.
func Plan(ctx context.Context, p *project.Project, tool Tool, mapForeign bool) (*Recipe, error) {
	recipe := &Recipe{Tool: tool, project: p, NoExtract: map[string]string{}, schemas: map[string][]byte{}}
	if err := recipe.assign(); err != nil {
		return nil, err
	}
	if err := recipe.mapTypes(ctx, mapForeign); err != nil {
		return nil, err
	}
	for _, r := range recipe.runs {
		add := recipe.addCodeGenerator
		if tool.Name == project.ControllerGen {
			add = recipe.addControllerGen
		}
		if err := add(r); err != nil {
			return nil, err
		}
	}
	return recipe, recipe.checkWords()
}

// Empty reports whether there is nothing to generate.
func (recipe *Recipe) Empty() bool { return len(recipe.runs) == 0 }

// assign gives each package an output tree. The generator names a package's
// output by its last two folders, and of two that collide it silently drops one.
func (recipe *Recipe) assign() error {
	p := recipe.project
	wanted := slices.DeleteFunc(slices.Clone(p.Packages), func(pkg *project.Package) bool {
		return pkg.Adopted || !slices.ContainsFunc(pkg.Kinds, func(k *project.Kind) bool { return k.Skip == "" })
	})
	for _, pkg := range wanted {
		top, err := recipe.outputDir(pkg)
		if err != nil {
			return err
		}
		dir := top
		if recipe.Tool.Name == project.CodeGenerator && slices.ContainsFunc(wanted, func(other *project.Package) bool {
			otherTop, _ := recipe.outputDir(other)
			return other != pkg && otherTop == top && project.LastTwo(other.ImportPath) == project.LastTwo(pkg.ImportPath)
		}) {
			dir = path.Join(top, apart(pkg))
		}
		i := slices.IndexFunc(recipe.runs, func(r *run) bool { return r.dir == dir })
		if i < 0 {
			i, recipe.runs = len(recipe.runs), append(recipe.runs, &run{module: pkg.Module, dir: dir})
		}
		r := recipe.runs[i]
		r.packages = append(r.packages, pkg)
		for _, k := range pkg.Kinds {
			if k.Skip == "" {
				k.Builders = r.outputOf(pkg.ImportPath)
			}
		}
		if !slices.Contains(recipe.Dirs, top) {
			recipe.Dirs = append(recipe.Dirs, top)
		}
	}
	return nil
}

func (recipe *Recipe) outputDir(pkg *project.Package) (string, error) {
	p := recipe.project
	switch dir := path.Clean(p.Options.OutputDir); {
	case recipe.Tool.Name == project.ControllerGen && p.Options.OutputDir != "":
		return "", fmt.Errorf("--output-dir does not go with --generator controller-gen\n  use the +kubebuilder:ac:output:package marker")
	case recipe.Tool.Name == project.ControllerGen:
		if markers := pkg.Markers("kubebuilder:ac:output:package"); len(markers) > 0 {
			return path.Join(pkg.Dir, markers[0].Value), nil
		}
		return path.Join(pkg.Dir, "applyconfiguration"), nil
	case p.Options.OutputDir == "":
		return path.Join(pkg.Root(), "applyconfiguration"), nil
	case path.IsAbs(dir) || project.Within(dir, "..") || p.ModuleOf(dir) != pkg.Module:
		return "", fmt.Errorf("--output-dir %s is not in the module of %s\n  name a folder below %s, relative to the project", dir, pkg.Dir, pkg.Module.Dir)
	case !token.IsIdentifier(path.Base(dir)) || module.CheckImportPath(pkg.Module.ImportPath(dir)) != nil || strings.HasPrefix(path.Base(dir), "_"):
		return "", fmt.Errorf("--output-dir %s cannot be a Go package\n  use plain folder names, the last of which is a Go identifier", dir)
	case slices.ContainsFunc(p.Sources, func(s *project.Source) bool {
		return s.Dir() == dir && !s.Contains(recipe.Tool.header()) && s.AST().Name.Name != path.Base(dir)
	}):
		return "", fmt.Errorf("--output-dir %s holds another Go package\n  name a folder of its own", dir)
	default:
		return dir, nil
	}
}

var notIdentifier = regexp.MustCompile(`[^A-Za-z0-9_/]`)

// apart names a colliding package's output tree after the folders that set it apart.
func apart(pkg *project.Package) string {
	dir := path.Dir(path.Dir(strings.TrimPrefix(pkg.Dir, pkg.Root()+"/")))
	if dir == "." {
		return ""
	}
	if dir = notIdentifier.ReplaceAllString(dir, "_"); !token.IsIdentifier(path.Base(dir)) || path.Base(dir) == "internal" {
		dir = path.Join(path.Dir(dir), "x"+path.Base(dir))
	}
	return dir
}

// addCodeGenerator adds the steps for one output tree.
func (recipe *Recipe) addCodeGenerator(r *run) error {
	flags := []string{"--output-dir=" + r.module.Rel(r.dir), "--output-pkg=" + r.importPath()}
	if header := recipe.project.Boilerplate(); header != "" {
		flags = append(flags, "--go-header-file="+r.module.Rel(header))
	}
	schema, err := recipe.addSchema(r)
	if err != nil {
		return err
	}
	generate := func(external map[string]string, helpers []string, last bool) {
		args := slices.Clone(flags)
		if last && schema != "" {
			args = append(args, "--openapi-schema="+r.module.Rel(schema))
		}
		for _, entry := range entries(external, ":") {
			args = append(args, "--external-applyconfigurations="+entry)
		}
		for _, pkg := range r.packages {
			args = append(args, dotted(r.module.Rel(pkg.Dir)))
		}
		recipe.steps = append(recipe.steps, step{module: r.module.Dir, args: append(args, helpers...)})
	}

	// A second pass takes the helpers' builders as external ones. It is for what
	// one pass gets wrong: builders that nothing could import, private copies of
	// ObjectMeta's builder, and a type converter that would go with utils.go.
	hidden := slices.DeleteFunc(slices.Clone(r.helpers), func(helper string) bool { return r.home(helper) == r.outputOf(helper) })
	twice := len(hidden) > 0 || slices.Contains(r.helpers, project.MetaV1) || schema != "" && len(r.helpers) > 0
	generate(r.external, r.helpers, !twice)
	for _, helper := range hidden {
		dirOf := func(importPath string) string {
			return path.Join(r.dir, strings.TrimPrefix(importPath, r.importPath()))
		}
		recipe.steps = append(recipe.steps, step{from: dirOf(r.outputOf(helper)), to: dirOf(r.home(helper))})
	}
	if twice {
		generate(r.withHelpers(), nil, true)
	}
	// utils.go needs a SchemeGroupVersion in every input and a recent client-go, and
	// changes from run to run when two inputs have one group and version. No
	// builder depends on it.
	if len(r.helpers) > 0 && !twice || r.sharesGroupVersion() || project.Minor(r.module.Kubernetes()) < oldestForUtils {
		recipe.steps = append(recipe.steps, step{remove: path.Join(r.dir, "utils.go")})
	}
	return nil
}

func (r *run) sharesGroupVersion() bool {
	seen := map[string]bool{}
	for _, pkg := range r.packages {
		seen[pkg.Group+"/"+path.Base(pkg.ImportPath)] = true
	}
	return len(seen) < len(r.packages)
}

// addControllerGen adds the step for one package. Packages that need the same
// flags share a process.
func (recipe *Recipe) addControllerGen(r *run) error {
	var options []string
	if header := recipe.project.Boilerplate(); header != "" {
		options = append(options, `headerFile="`+r.module.Rel(header)+`"`)
	}
	if external := entries(r.external, "@"); len(external) > 0 {
		options = append(options, `externalApplyConfigurations={"`+strings.Join(external, `","`)+`"}`)
	}
	generator := strings.TrimSuffix("applyconfiguration:"+strings.Join(options, ","), ":")
	paths := "paths=" + dotted(r.module.Rel(r.packages[0].Dir))
	if i := slices.IndexFunc(recipe.steps, func(s step) bool { return s.module == r.module.Dir && s.args[0] == generator }); i >= 0 {
		recipe.steps[i].args = append(recipe.steps[i].args, paths)
	} else {
		recipe.steps = append(recipe.steps, step{module: r.module.Dir, args: []string{generator, paths}})
	}
	return nil
}

func dotted(dir string) string { return strings.TrimSuffix("./"+dir, "/.") }

// entries lists a mapping in order, without the types that the generator maps
// by itself: naming one of those is a usage error.
func entries(external map[string]string, separator string) (list []string) {
	for name, builders := range external {
		if !builtIn(name) {
			list = append(list, name+separator+builders)
		}
	}
	slices.Sort(list)
	return list
}

var (
	plainPath = regexp.MustCompile(`^[\w.][\w./+~-]*$`)
	plainArg  = regexp.MustCompile(`^[\pL\w./+~:=@,{}"-]+$`)
)

// checkWords keeps names from the project from meaning anything to make or the shell.
func (recipe *Recipe) checkWords() error {
	paths, args := slices.Clone(recipe.Dirs), []string{recipe.Tool.Version}
	for _, s := range recipe.steps {
		paths, args = append(paths, cmp.Or(s.module, s.remove, s.from), cmp.Or(s.to, ".")), append(args, s.args...)
	}
	bad := slices.Concat(
		slices.DeleteFunc(paths, func(name string) bool { return plainPath.MatchString(name) && !project.Within(path.Clean(name), "..") }),
		slices.DeleteFunc(args, plainArg.MatchString))
	if len(bad) > 0 {
		return report.Position{File: recipe.project.Makefile.Path}.Errorf(
			"use only letters, digits and . _ - + ~ in the names of API folders and modules, inside the project", "%q cannot be written into a Make recipe safely", bad[0])
	}
	return nil
}
