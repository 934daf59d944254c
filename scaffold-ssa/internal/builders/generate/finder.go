package generate

import (
	"cmp"
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// builderFinder looks for a type's builder outside the output that needs it: in the config file, in
// another output, among the builders that the project generates itself, and in Kubernetes' libraries.
type builderFinder struct {
	ws     *workspace.Workspace
	recipe *Recipe
	// sources caches the source of each library, by module@version.
	sources map[string]fs.FS
}

// find returns the import path of a type's builder, or "".
func (f *builderFinder) find(ctx context.Context, out *output, t *types.Named) (string, error) {
	configured := f.recipe.project.Config.External[gotypes.Qualified(t)]
	if builders := cmp.Or(configured, f.inOtherOutput(out, t), f.inProject(out, t)); builders != "" {
		return builders, nil
	}
	return f.inKubernetes(ctx, out.module, t)
}

func (f *builderFinder) inOtherOutput(out *output, t *types.Named) string {
	pkg := f.recipe.project.Package(gotypes.PackageOf(t))
	if pkg == nil || !out.module.Sees(pkg.Module) {
		return ""
	}
	for _, other := range f.recipe.outputs {
		if other.built[gotypes.Qualified(t)] != nil && slices.Contains(other.packages, pkg) {
			return other.buildersOf(pkg.ImportPath)
		}
	}
	return ""
}

func (f *builderFinder) inProject(out *output, t *types.Named) string {
	from := gotypes.PackageOf(t)
	file := f.recipe.project.OwnBuilder(from, t.Obj().Name())
	if file == nil || !out.module.Sees(file.Module) || !strings.HasPrefix(from, file.Module.Path) {
		return ""
	}
	return file.ImportPath()
}

func (f *builderFinder) inKubernetes(ctx context.Context, m *gomod.Module, t *types.Named) (string, error) {
	const apiExtensions = "k8s.io/apiextensions-apiserver"
	from := gotypes.PackageOf(t)
	library, version := gomod.ClientGo, m.Kubernetes()
	var dir string
	switch {
	case strings.HasPrefix(from, "k8s.io/api/"):
		dir = "applyconfigurations/" + strings.TrimPrefix(from, "k8s.io/api/")
	case from == gotypes.MetaV1:
		dir = "applyconfigurations/meta/v1"
	case strings.HasPrefix(from, apiExtensions+"/pkg/apis/"):
		library = apiExtensions
		version = m.Version(apiExtensions)
		dir = "pkg/client/applyconfiguration/" + project.BuilderFolder(from)
	default:
		return "", nil
	}

	// Read the whole module, since vendor/ has only the packages that are imported already.
	query := library + "@" + version
	if f.sources[query] == nil {
		source, err := gotool.ModuleSource(ctx, query)
		if err != nil {
			return "", m.PositionOf(library).Problemf("the builders need %s: %v", query, err).Next(goOnline)
		}
		f.sources[query] = source
	}
	if _, err := fs.Stat(f.sources[query], path.Join(dir, project.BuilderFile(t.Obj().Name()))); err != nil {
		return "", nil //nolint:nilerr // not every type has a builder
	}
	return library + "/" + dir, nil
}

// goOnline is the advice when a module cannot be downloaded.
const goOnline = "run once where the Go module proxy can be reached"

// whyUnusable says why a package cannot be an extra input of the generator, or returns "" if it can.
func (f *builderFinder) whyUnusable(ctx context.Context, out *output, importPath string) (string, error) {
	p := f.recipe.project
	switch {
	case f.recipe.Tool.isControllerGen():
		return "controller-gen makes builders for API packages alone", nil
	case p.Package(importPath) != nil:
		return "none of its own package's Kinds has a builder that uses it", nil
	case !strings.Contains(importPath, "/") || !token.IsIdentifier(path.Base(importPath)):
		return "its folder's name is no Go package name", nil
	}
	for _, input := range slices.Concat(out.extraInputs, p.APIIn(out.module)) {
		if project.BuilderFolder(input) == project.BuilderFolder(importPath) {
			return "its output folder would collide with that of " + input, nil
		}
	}

	contents, err := f.ws.In(out.module).PackageSource(ctx, importPath)
	if err != nil {
		return "", err
	}
	isUntagged := func(field *ast.Field) bool { return field.Tag == nil || !strings.Contains(field.Tag.Value, "json:") }
	for _, data := range contents {
		file := &gosource.File{Data: data}
		if len(file.Markers("genclient")) > 0 {
			return "its package has Kinds of its own, all of whose builders would be copied", nil
		}
		if slices.ContainsFunc(file.ObjectMetaFields(), isUntagged) {
			return "its package has an ObjectMeta field without a json tag, " +
				"which makes the generator skip it at random", nil
		}
	}
	return "", nil
}
