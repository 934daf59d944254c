package generate

import (
	"fmt"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// output is one tree of builders, which one run of the generator writes.
type output struct {
	module   *gomod.Module
	dir      string
	packages []*project.Package
	mapping
}

// generatedDir is where the generator puts the builders for an input package.
func (out *output) generatedDir(input string) string {
	return path.Join(out.dir, project.BuilderFolder(input))
}

// finalDir is where an input's builders end up. Those of an extra input are moved out of a folder
// named internal, where no controller could import them.
func (out *output) finalDir(input string) string {
	folder := project.BuilderFolder(input)
	if path.Dir(folder) == "internal" && out.isExtraInput(input) && !out.immovable[input] {
		return path.Join(out.dir, "internaltypes", path.Base(folder))
	}
	return out.generatedDir(input)
}

// buildersOf is the import path of the builders for an input package.
func (out *output) buildersOf(input string) string { return out.module.ImportPath(out.finalDir(input)) }

// repeatsGroupVersion reports whether two packages have the same group and the same folder name,
// which the generator takes for the version.
func (out *output) repeatsGroupVersion() bool {
	distinct := map[string]bool{}
	for _, pkg := range out.packages {
		distinct[pkg.Group+"/"+path.Base(pkg.ImportPath)] = true
	}
	return len(distinct) < len(out.packages)
}

// assignOutputs gives each package that needs builders an output tree.
func (recipe *Recipe) assignOutputs() error {
	tops := map[*project.Package]string{}
	for _, pkg := range recipe.project.Packages {
		if !isWanted(pkg) {
			continue
		}
		top, err := recipe.topDir(pkg)
		if err != nil {
			return err
		}
		recipe.packages = append(recipe.packages, pkg)
		tops[pkg] = top
		if !slices.Contains(recipe.Builders.Dirs, top) {
			recipe.Builders.Dirs = append(recipe.Builders.Dirs, top)
		}
	}

	for _, pkg := range recipe.packages {
		dir := tops[pkg]
		// The generator names a package's output after its last two folders, and silently drops
		// one of two packages that collide. Such packages get separate outputs.
		collides := slices.ContainsFunc(recipe.packages, func(other *project.Package) bool {
			sameFolder := project.BuilderFolder(other.ImportPath) == project.BuilderFolder(pkg.ImportPath)
			return other != pkg && tops[other] == dir && sameFolder
		})
		if collides && !recipe.Tool.isControllerGen() {
			dir = path.Join(dir, distinguishingDir(pkg))
		}
		out := &output{module: pkg.Module, dir: dir}
		if i := slices.IndexFunc(recipe.outputs, func(other *output) bool { return other.dir == dir }); i >= 0 {
			out = recipe.outputs[i]
		} else {
			recipe.outputs = append(recipe.outputs, out)
		}
		out.packages = append(out.packages, pkg)
		for _, k := range project.Wanted(pkg.Kinds) {
			recipe.Builders.Generated[k] = out.buildersOf(pkg.ImportPath)
		}
	}
	return nil
}

// topDir is the folder below which a package's builders go.
func (recipe *Recipe) topDir(pkg *project.Package) (string, error) {
	const defaultName = "applyconfiguration"
	chosen := recipe.Options.OutputDir
	if !recipe.Tool.isControllerGen() {
		if chosen == "" {
			return path.Join(pkg.Root(), defaultName), nil
		}
		return path.Clean(chosen), recipe.validateOutputDir(path.Clean(chosen), pkg)
	}

	const marker = "kubebuilder:ac:output:package"
	if chosen != "" {
		return "", fmt.Errorf("--output-dir does not go with --generator controller-gen\n  use the +%s marker", marker)
	}
	if markers := pkg.Files.Markers(marker); len(markers) > 0 {
		return path.Join(pkg.Dir, markers[0].Value), nil
	}
	return path.Join(pkg.Dir, defaultName), nil
}

func (recipe *Recipe) validateOutputDir(dir string, pkg *project.Package) error {
	p, name := recipe.project, path.Base(dir)
	if path.IsAbs(dir) || relpath.Within(dir, "..") || p.Modules.Holding(dir) != pkg.Module {
		const next = "name a folder below %s, relative to the project"
		return fmt.Errorf("--output-dir %s is not in the module of %s\n  "+next, dir, pkg.Dir, pkg.Module.Dir)
	}
	for part := range strings.SplitSeq(pkg.Module.Rel(dir), "/") {
		if (part != "." && part[0] == '.') || part == "vendor" {
			const cause = "--output-dir %s cannot be a Go package that builds find, as it lies in %s"
			return fmt.Errorf(cause+"\n  name one outside hidden folders and vendor", dir, part)
		}
	}
	isPackageName := token.IsIdentifier(name) && !strings.HasPrefix(name, "_")
	if !isPackageName || module.CheckImportPath(pkg.Module.ImportPath(dir)) != nil {
		const next = "use plain folder names, the last of which is a Go identifier"
		return fmt.Errorf("--output-dir %s cannot be a Go package\n  %s", dir, next)
	}
	for _, f := range p.Sources {
		if f.Dir() == dir && !f.Contains(recipe.Tool.signature()) && f.PackageName() != name {
			return fmt.Errorf("--output-dir %s holds another Go package\n  name a folder of its own", dir)
		}
	}
	return nil
}

var notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9_/]`)

// distinguishingDir returns the part of a package's path between its API root and the two folders that
// the generator keeps: "a" for api/a/web/v1. It is changed as needed to be an importable Go package.
func distinguishingDir(pkg *project.Package) string {
	dir := path.Dir(path.Dir(strings.TrimPrefix(pkg.Dir, pkg.Root()+"/")))
	if dir == "." {
		return ""
	}
	dir = notInIdentifier.ReplaceAllString(dir, "_")
	name := path.Base(dir)
	if !token.IsIdentifier(name) || name == "internal" {
		return path.Join(path.Dir(dir), "x"+name)
	}
	return dir
}
