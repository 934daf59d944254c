package generate

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

var newDependency = report.Define(report.Rule{
	Name:     "new-dependency",
	Topic:    report.ProjectLayout,
	Severity: report.Note,
	Rank:     6,
	Summary:  "The generated code adds modules to a `go.mod`.",
})

// UpdateModules changes go.mod, go.sum and vendor as far as the generated code needs. It does not
// use go mod tidy, which makes unrelated changes and needs every module that any test imports.
func (recipe *Recipe) UpdateModules(ctx context.Context, ws *workspace.Workspace) ([]report.Finding, error) {
	var findings []report.Finding
	for _, m := range slices.Backward(recipe.project.Modules) { // an API module before the one around it
		// Once an API module has gained dependencies, the modules that import it need them too.
		var imported []string
		if len(findings) > 0 {
			imported = importedAPI(recipe.project, m)
		}
		added, err := requireImports(ctx, ws, m, recipe.builderPatterns(m), imported)
		if err != nil {
			return nil, err
		}
		if len(added) == 0 {
			continue
		}
		findings = append(findings, newDependency.Found(report.Finding{
			Position: report.TopOf(m.GoMod()),
			Message: fmt.Sprintf("the builders add %s to the dependencies of %s: %s",
				report.Count(len(added), "module"), m.Path, report.ListFirst(added, 6)),
			Fix: "tell those who import this module; builders in another module would spare them",
		}))
	}
	for _, m := range recipe.project.Modules {
		if err := recipe.updateVendor(ctx, ws, m); err != nil {
			return nil, err
		}
	}
	return findings, nil
}

func (recipe *Recipe) builderPatterns(m *gomod.Module) []string {
	var patterns []string
	for _, dir := range recipe.Builders.Dirs {
		if recipe.project.Modules.Holding(dir) == m {
			patterns = append(patterns, m.ImportPath(dir)+"/...")
		}
	}
	return patterns
}

// importedAPI lists the API packages that a module takes from the project's other modules.
func importedAPI(p *project.Project, m *gomod.Module) []string {
	var importPaths []string
	for _, pkg := range p.Packages {
		if m.DependsOn(pkg.Module) {
			importPaths = append(importPaths, pkg.ImportPath)
		}
	}
	return importPaths
}

// requireImports adds to a go.mod what the builders and the API packages import, and returns the new modules.
func requireImports(
	ctx context.Context, ws *workspace.Workspace, m *gomod.Module, builders, apiPackages []string,
) (added []string, err error) {
	patterns := slices.Concat(builders, apiPackages)
	if len(patterns) == 0 {
		return nil, nil
	}
	hasBuilders := len(builders) > 0
	alone := ws.In(m).With("GOWORK=off") // in a workspace, the go command does not edit go.mod
	if hasBuilders && !m.Requires(gomod.ClientGo) {
		// Left to itself, go would take the newest client-go and upgrade the rest to match.
		if _, err := alone.Go(ctx, "mod", "edit", "-require="+gomod.ClientGo+"@"+m.Kubernetes()); err != nil {
			return nil, err
		}
	}
	listQuietly := []string{"list", "-e", "-mod=mod", "-deps", "-f", "{{/* the side effect is wanted */}}"}
	_, err = alone.Go(ctx, append(listQuietly, patterns...)...)
	// A module may resolve only in its workspace, or not at all. The compile check reports that later.
	mayFail := !hasBuilders || m.GoWorkDir != ""
	if err != nil && (!mayFail || gotool.AsFailure(err) == nil) {
		return nil, report.InFile(m.GoMod()).Problemf("cannot add what the builders need: %v", err).Next(goOnline)
	}
	return addedModules(ws, m)
}

// addedModules lists the modules that a go.mod has gained. An upgrade is an error, since the user must decide on it.
func addedModules(ws *workspace.Workspace, m *gomod.Module) ([]string, error) {
	data, err := ws.ReadFile(m.GoMod())
	if err != nil {
		return nil, err
	}
	now, err := modfile.Parse(m.GoMod(), data, nil)
	if err != nil {
		return nil, err
	}
	var added []string
	for _, after := range now.Require {
		before := m.Require(after.Mod.Path)
		if before == nil {
			added = append(added, after.Mod.Path)
		} else if semver.Compare(after.Mod.Version, before.Mod.Version) > 0 {
			return nil, m.PositionOf(after.Mod.Path).
				Problemf("the builders need %s, which would be an upgrade from %s", after.Mod, before.Mod.Version).
				Next("upgrade it yourself, with go get " + after.Mod.String() + ", and run again")
		}
	}
	slices.Sort(added)
	return added, nil
}

// updateVendor adds the packages that the builders import to a module's vendor folder, if it has one.
func (recipe *Recipe) updateVendor(ctx context.Context, ws *workspace.Workspace, m *gomod.Module) error {
	top, command := m.Dir, "mod"
	if m.GoWorkDir != "" {
		top = m.GoWorkDir
		command = "work"
	}
	vendor := path.Join(top, "vendor")
	seesBuilders := slices.ContainsFunc(recipe.outputs, func(out *output) bool { return m.Sees(out.module) })
	if !seesBuilders || !filepath.IsLocal(top) || !ws.Has(path.Join(vendor, "modules.txt")) {
		return nil
	}
	fresh := path.Join(top, workspace.ScratchDir, "vendor")
	if _, err := ws.In(m).Go(ctx, command, "vendor", "-o", filepath.Join(ws.Dir(), fresh)); err != nil {
		return report.InFile(vendor).Problemf("cannot vendor what the builders need: %v", err).Next(goOnline)
	}
	// Only modules.txt and the project's own API modules are overwritten, since projects patch other vendored files.
	outdated := []string{"modules.txt"}
	for _, api := range recipe.project.APIModules() {
		outdated = append(outdated, api.Path)
	}
	return ws.MergeDir(fresh, vendor, func(name string) bool { return relpath.WithinAny(name, outdated) })
}
