package generate

import (
	"path"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// placeBuilders says where the program puts the builders of each Kind.
func (recipe *Recipe) placeBuilders() {
	taken := map[string]bool{}
	for _, pkg := range recipe.project.Packages {
		if !isWanted(pkg) {
			continue
		}
		out := recipe.sourceOf(pkg, recipe.kept).out
		folder := recipe.folderOf(pkg.ImportPath, pkg)
		// With --output-dir, packages of two roots may have one name.
		if taken[path.Join(out, folder)] {
			folder = openToAll(pkg.Module.Rel(pkg.Dir))
			recipe.kept.folders[pkg.ImportPath] = folder
		}
		taken[path.Join(out, folder)] = true
		for _, k := range project.Wanted(pkg.Kinds) {
			recipe.Builders.Generated[k] = pkg.Module.ImportPath(path.Join(out, folder))
		}
	}
}

// folderOf is the one that is kept for a package, or else the usual one.
func (recipe *Recipe) folderOf(importPath string, user *project.Package) string {
	if folder, isKept := recipe.kept.folders[importPath]; isKept {
		return folder
	}
	return recipe.usualFolder(importPath, user)
}

// usualFolder is where, in the output for an API package, the program puts the builders of
// a package unless told otherwise. It has the same rule, for the packages that come later.
func (recipe *Recipe) usualFolder(importPath string, user *project.Package) string {
	m, dir := recipe.project.Modules.Locate(importPath)
	if m != user.Module {
		return openToAll(importPath)
	}
	root := m.Dir
	if relpath.Within(dir, user.Root()) {
		root = user.Root()
	}
	if dir == root {
		return recipe.packageName(dir)
	}
	return openToAll(strings.TrimPrefix(dir, root+"/"))
}

func (recipe *Recipe) packageName(dir string) string {
	for _, f := range recipe.project.Sources {
		if f.Dir() == dir && f.IsCompiled() {
			return f.PackageName()
		}
	}
	return path.Base(dir)
}

// openToAll renames the folders that the go command keeps importers out of.
func openToAll(dir string) string {
	parts := strings.Split(dir, "/")
	for i, part := range parts {
		if part == "internal" || part == "vendor" || part == "testdata" {
			parts[i] += "types"
		}
	}
	return path.Join(parts...)
}
