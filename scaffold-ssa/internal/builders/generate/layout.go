package generate

import (
	"path"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// placeBuilders records the package in which the program puts each Kind's builder.
func (recipe *Recipe) placeBuilders() {
	taken := map[string]bool{}
	for _, pkg := range recipe.packages {
		out := recipe.sourceOf(pkg, recipe.kept).out
		folder := recipe.folderOf(pkg.ImportPath, pkg)
		// With --output-dir, packages of two API roots can ask for the same folder.
		if taken[path.Join(out, folder)] {
			folder = importable(pkg.Module.Rel(pkg.Dir))
			recipe.kept.folders[pkg.ImportPath] = folder
		}
		taken[path.Join(out, folder)] = true
		for _, k := range project.Wanted(pkg.Kinds) {
			recipe.Builders.Generated[k] = pkg.Module.ImportPath(path.Join(out, folder))
		}
	}
}

// folderOf returns the kept folder for a package's builders, or else the default one.
func (recipe *Recipe) folderOf(importPath string, user *project.Package) string {
	if folder, isKept := recipe.kept.folders[importPath]; isKept {
		return folder
	}
	return recipe.defaultFolder(importPath, user)
}

// defaultFolder returns the folder for a package's builders, relative to the output of the API package that uses
// them. tree.folderOf in the program must follow the same rule, since it places the packages that are added later.
func (recipe *Recipe) defaultFolder(importPath string, user *project.Package) string {
	m, dir := recipe.project.Modules.Locate(importPath)
	if m != user.Module {
		return importable(importPath)
	}
	root := m.Dir
	if relpath.Within(dir, user.Root()) {
		root = user.Root()
	}
	if dir == root {
		return recipe.packageName(dir)
	}
	return importable(strings.TrimPrefix(dir, root+"/"))
}

func (recipe *Recipe) packageName(dir string) string {
	for _, f := range recipe.project.Sources {
		if f.Dir() == dir && f.IsCompiled() {
			return f.PackageName()
		}
	}
	return path.Base(dir)
}

// importable renames the folders from which the go command forbids imports: internal becomes internaltypes.
func importable(dir string) string {
	parts := strings.Split(dir, "/")
	for i, part := range parts {
		if part == "internal" || part == "vendor" || part == "testdata" {
			parts[i] += "types"
		}
	}
	return path.Join(parts...)
}
