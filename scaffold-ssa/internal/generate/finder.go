package generate

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// builderFinder looks for builders that exist already, or that another run makes.
type builderFinder struct {
	ctx    context.Context
	recipe *Recipe
	dirs   map[string]string
	err    error
}

func (f *builderFinder) find(r *run, t *types.Named) string {
	p, name, from := f.recipe.project, project.Qualified(t), t.Obj().Pkg().Path()
	if builders := p.Config.External[name]; builders != "" {
		return builders
	}
	if pkg := p.Package(from); pkg != nil && r.module.Sees(pkg.Module) {
		for _, other := range f.recipe.runs {
			if other.built[name] != nil && slices.Contains(other.packages, pkg) {
				return other.outputOf(from)
			}
		}
	}
	if s := p.BuilderSource(from, t.Obj().Name(), false); s != nil && r.module.Sees(s.Module) && strings.HasPrefix(from, s.Module.Path) {
		return s.ImportPath()
	}

	var dir string
	module := project.ClientGo
	switch rest, isAPI := strings.CutPrefix(from, "k8s.io/api/"); {
	case isAPI:
		dir = "applyconfigurations/" + rest
	case from == project.MetaV1:
		dir = "applyconfigurations/meta/v1"
	case strings.HasPrefix(from, "k8s.io/apiextensions-apiserver/pkg/apis/"):
		module, dir = "k8s.io/apiextensions-apiserver", "pkg/client/applyconfiguration/"+project.LastTwo(from)
	default:
		return ""
	}
	if _, err := os.Stat(filepath.Join(f.moduleDir(r.module, module), dir, strings.ToLower(t.Obj().Name())+".go")); err != nil {
		return ""
	}
	return module + "/" + dir
}

// moduleDir is a dependency's whole source, which vendor/ would not have.
func (f *builderFinder) moduleDir(m *project.Module, module string) string {
	version := m.Version(module)
	if module == project.ClientGo {
		version = m.Kubernetes()
	}
	query := module + "@" + version
	if _, known := f.dirs[query]; !known && f.err == nil {
		var err error
		if f.dirs[query], err = download(f.ctx, query); err != nil {
			f.err = m.Where(module).Errorf("run once where the Go module proxy can be reached", "the builders need %s: %v", query, err)
		}
	}
	return f.dirs[query]
}

// whyUnfit says why a package cannot be an input of the generator, or returns "".
func (f *builderFinder) whyUnfit(r *run, pkg *types.Package) string {
	importPath := pkg.Path()
	switch {
	case f.recipe.Tool.Name == project.ControllerGen:
		return "controller-gen makes builders for API packages alone"
	case f.recipe.project.Package(importPath) != nil:
		return "none of its own package's Kinds has a builder that uses it"
	case !strings.Contains(importPath, "/") || !token.IsIdentifier(path.Base(importPath)):
		return "its folder's name is no Go package name"
	}
	for _, input := range slices.Concat(r.helpers, f.recipe.project.ImportPathsIn(r.module)) {
		if project.LastTwo(input) == project.LastTwo(importPath) {
			return "its output folder would collide with that of " + input
		}
	}
	out, err := r.module.Go(f.ctx, "list", "-f", "{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}", importPath)
	if err != nil {
		f.err = err
	}
	for name := range strings.Lines(string(out)) {
		data, _ := os.ReadFile(strings.TrimSpace(name)) // it has just compiled
		s := &project.Source{Path: "x.go", Data: data}
		if len(s.Markers("genclient")) > 0 {
			return "its package has Kinds of its own, all of whose builders would be copied"
		}
		if slices.ContainsFunc(s.ObjectMetaFields(), func(f *ast.Field) bool { return f.Tag == nil || !strings.Contains(f.Tag.Value, "json:") }) {
			return "its package has an ObjectMeta field without a json tag, which makes the generator skip it at random"
		}
	}
	return ""
}
