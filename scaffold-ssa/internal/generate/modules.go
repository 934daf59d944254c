package generate

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// UpdateModules changes go.mod, go.sum and vendor as far as the generated code
// needs. It is narrower than go mod tidy, which makes unrelated changes and
// needs every module that any test imports.
func (recipe *Recipe) UpdateModules(ctx context.Context) (findings []report.Finding, err error) {
	p := recipe.project
	for _, m := range slices.Backward(p.Modules) { // an API module before the one around it
		var patterns []string
		for _, r := range recipe.runs {
			if r.module == m {
				patterns = append(patterns, r.importPath()+"/...")
			}
		}
		own := len(patterns) > 0
		// What one module gains, those that build with it must have too.
		for _, pkg := range p.Packages {
			if len(findings) > 0 && m != pkg.Module && m.Sees(pkg.Module) && m.Version(pkg.Module.Path) != "" {
				patterns = append(patterns, pkg.ImportPath)
			}
		}
		if len(patterns) == 0 {
			continue
		}
		added, err := recipe.updateModule(ctx, m, patterns, own)
		if err != nil {
			return nil, err
		}
		if len(added) > 0 {
			findings = append(findings, report.NewDependency.At(report.Position{File: m.GoMod(), Line: 1}, "",
				"tell those who import this module; builders in another module would spare them",
				"the builders add %s to the dependencies of %s: %s", report.Count(len(added), "module"), m.Path, report.Some(added, 6)))
		}
	}
	return findings, recipe.updateVendor(ctx)
}

func (recipe *Recipe) updateModule(ctx context.Context, m *project.Module, patterns []string, own bool) (added []string, err error) {
	alone := m.With("GOWORK=off")
	if own && m.Version(project.ClientGo) == "" {
		// Left to itself, go would take the newest client-go and upgrade the rest to match.
		if _, err := alone.Go(ctx, "mod", "edit", "-require="+project.ClientGo+"@"+m.Kubernetes()); err != nil {
			return nil, err
		}
	}
	_, err = alone.Go(ctx, append([]string{"list", "-e", "-mod=mod", "-deps", "-f", "{{/* the side effect is wanted */}}"}, patterns...)...)
	// A module that resolves only in its workspace, or not at all, is the compile check's to judge.
	if err != nil && (own && m.Workspace == "" || gotool.AsFailure(err) == nil) {
		return nil, report.Position{File: m.GoMod()}.Errorf("run once where the Go module proxy can be reached", "cannot add what the builders need: %v", err)
	}

	data, err := recipe.project.ReadFile(m.GoMod())
	if err != nil {
		return nil, err
	}
	now, err := modfile.Parse(m.GoMod(), data, nil)
	if err != nil {
		return nil, err
	}
	for _, after := range now.Require {
		i := slices.IndexFunc(m.File.Require, func(r *modfile.Require) bool { return r.Mod.Path == after.Mod.Path })
		if i < 0 {
			added = append(added, after.Mod.Path)
		} else if before := m.File.Require[i].Mod; semver.Compare(after.Mod.Version, before.Version) > 0 {
			return nil, m.Where(before.Path).Errorf("upgrade it yourself, with go get "+after.Mod.String()+", and run again",
				"the builders need %s, which would be an upgrade from %s", after.Mod, before.Version)
		}
	}
	slices.Sort(added)
	return added, nil
}

// updateVendor adds the packages that the builders import to a vendor folder.
// Files that are there already stay as they are, since projects patch them.
func (recipe *Recipe) updateVendor(ctx context.Context) error {
	p := recipe.project
	for _, m := range p.Modules {
		home, command := m.Dir, "mod"
		if m.Workspace != "" {
			home, command = m.Workspace, "work"
		}
		vendor := filepath.Join(p.Dir, home, "vendor")
		if !filepath.IsLocal(home) || !p.Has(path.Join(home, "vendor", "modules.txt")) ||
			!slices.ContainsFunc(recipe.runs, func(r *run) bool { return m.Sees(r.module) }) {
			continue
		}
		fresh := filepath.Join(p.Dir, home, "_scaffold-ssa", "vendor")
		if _, err := m.Go(ctx, command, "vendor", "-o", fresh); err != nil {
			return report.Position{File: path.Join(home, "vendor")}.Errorf("run once where the Go module proxy can be reached", "cannot vendor what the builders need: %v", err)
		}
		err := filepath.WalkDir(fresh, func(name string, entry os.DirEntry, err error) error {
			rel, _ := filepath.Rel(fresh, name)
			target := filepath.Join(vendor, rel)
			if err != nil || entry.IsDir() {
				return err
			}
			ofProject := slices.ContainsFunc(p.APIModules(), func(api *project.Module) bool { return project.Within(filepath.ToSlash(rel), api.Path) })
			if _, err := os.Lstat(target); err == nil && rel != "modules.txt" && !ofProject {
				return nil
			}
			if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
				return err
			}
			return os.Rename(name, target)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
