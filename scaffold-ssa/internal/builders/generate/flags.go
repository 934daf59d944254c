package generate

import (
	"go/types"
	"maps"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// flagsWith returns the program's flags. They hold only what the program cannot find out by
// itself, so that the Makefile need not change when a field, Kind or package is added.
func (recipe *Recipe) flagsWith(k kept) []string {
	var flags []string
	add := func(name string, values ...string) {
		for _, value := range values {
			flags = append(flags, "-"+name+"="+value)
		}
	}
	if header := recipe.project.Boilerplate.Path; header != "" {
		add("header", header)
	}
	if recipe.copiesTypes() && recipe.Options.Extract {
		flags = append(flags, "-extract")
	}
	for _, s := range recipe.sources(k) {
		add(apiFlag, s.root+":"+s.out)
	}
	add("skip-kind", recipe.Options.SkipKinds...)
	add("skip-package", recipe.skippedPackages()...)
	add("external", mappingEntries(recipe.external(), ":")...)
	add(folderFlag, mappingEntries(k.folders, ":")...)
	add(keepFlag, k.fields...)
	return flags
}

// source is the value of an -api flag: a folder of API packages, and the output folder for their builders.
type source struct{ root, out string }

// sources lists the -api flags with imported packages first, so that their importers can use their builders.
func (recipe *Recipe) sources(k kept) []source {
	var sources []source
	seen := map[*project.Package]bool{}
	var visit func(pkg *project.Package)
	visit = func(pkg *project.Package) {
		if pkg == nil || seen[pkg] || !isWanted(pkg) {
			return
		}
		seen[pkg] = true
		for _, imported := range pkg.Loaded.Types.Imports() {
			visit(recipe.project.Package(imported.Path()))
		}
		if s := recipe.sourceOf(pkg, k); !slices.Contains(sources, s) {
			sources = append(sources, s)
		}
	}
	for _, pkg := range recipe.project.Packages {
		visit(pkg)
	}
	return sources
}

func (recipe *Recipe) sourceOf(pkg *project.Package, k kept) source {
	if out := k.outputs[pkg.Dir]; out != "" {
		return source{pkg.Dir, out}
	}
	if recipe.Tool.isControllerGen() { // controller-gen takes its output folder from markers
		return source{pkg.Root(), pkg.Root()}
	}
	out, _ := recipe.topDir(pkg) // assignOutputs has already returned any error
	return source{pkg.Root(), out}
}

// isWanted reports whether the recipe makes builders for a package.
func isWanted(pkg *project.Package) bool { return !pkg.Adopted && len(project.Wanted(pkg.Kinds)) > 0 }

// skippedPackages lists the -skip-package flags: packages that the program would find, but must leave alone.
func (recipe *Recipe) skippedPackages() []string {
	p := recipe.project
	var roots []string
	for _, s := range recipe.sources(kept{}) {
		roots = append(roots, s.root)
	}
	// Besides its roots, the program searches the folder api, where Kubebuilder puts a new package.
	var skipped []string
	consider := func(dir string, hasKinds bool) {
		isInRoot := relpath.WithinAny(dir, roots)
		if (isInRoot && hasKinds) || (!isInRoot && relpath.Within(dir, "api")) {
			skipped = append(skipped, dir)
		}
	}
	for _, pkg := range p.Packages {
		if !isWanted(pkg) {
			consider(pkg.Dir, pkg.Adopted)
		}
	}
	for _, pkg := range p.LeftAlone {
		if pkg.Why != project.NamedByUser {
			consider(pkg.Dir, pkg.HasObjects())
		}
	}
	for _, dir := range recipe.Options.SkipPackages {
		dir = path.Clean(dir)
		holdsRoot := slices.ContainsFunc(roots, func(root string) bool { return relpath.Within(root, dir) })
		if holdsRoot || relpath.WithinAny(dir, append(roots, "api")) {
			skipped = append(skipped, dir+"/...")
		}
	}
	slices.Sort(skipped)
	return skipped
}

// external returns the -external flags: the import paths of existing builders, by type or by
// package. The program finds the builders in Kubernetes' libraries by itself.
func (recipe *Recipe) external() map[string]string {
	p := recipe.project
	external := map[string]string{}
	maps.Copy(external, p.Config.External)
	for _, out := range recipe.outputs {
		for typeName, builders := range out.external {
			m, dir := p.Modules.Locate(builders)
			switch {
			case m == nil || external[typeName] != "":
			case recipe.Tool.isControllerGen():
				external[typeName] = builders
			case !relpath.WithinAny(dir, recipe.Builders.Dirs):
				external[packageOf(typeName)] = builders
			}
		}
	}
	// Name the builders that the project generates itself even if no field uses them yet, since one may be added.
	for _, k := range p.Kinds {
		isImported := slices.ContainsFunc(recipe.packages, func(pkg *project.Package) bool {
			return pkg.Module.Sees(k.Package.Module)
		})
		if k.OwnBuilders != "" && isImported && recipe.copiesTypes() {
			external[k.Package.ImportPath] = k.OwnBuilders
		}
	}
	return external
}

// packageOf returns "import/path" for "import/path.Name".
func packageOf(typeName string) string { return typeName[:len(typeName)-len(path.Ext(typeName))] }

// fieldName returns "import/path.Type.Field".
func fieldName(owner types.Type, name string) string { return gotypes.Qualified(owner) + "." + name }
