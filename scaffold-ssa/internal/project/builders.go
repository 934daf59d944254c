package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// BuilderFolder is where, below their output folder, both generators put the
// builders of a package: in the last two folders of its import path.
func BuilderFolder(importPath string) string {
	return strings.ToLower(path.Join(path.Base(path.Dir(importPath)), path.Base(importPath)))
}

// BuilderFile is the name that both generators give the file with a type's builder.
func BuilderFile(typeName string) string { return strings.ToLower(typeName) + ".go" }

// Builders says where the builders of a project's Kinds are. The model does not
// hold that, as it depends on the migration: the study plans many for one project.
type Builders struct {
	// Dirs are the output folders of the tool's Make target.
	Dirs []string
	// Generated holds the import path for each Kind that this target covers.
	Generated map[*Kind]string
	// Failed says that the generator did not finish, so that none of its output is of use.
	Failed bool

	missing map[*Kind]bool
}

// Of is the import path of the package that has, or would have, a Kind's builder.
// It is empty for a Kind that is skipped.
func (b Builders) Of(k *Kind) string { return cmp.Or(b.Generated[k], k.OwnBuilders) }

// Skip says why a Kind has no builder to prove.
func (b Builders) Skip(k *Kind) Skip {
	if b.missing[k] {
		return NotGeneratedYet
	}
	return k.Skip
}

// Present lists the Kinds that have a builder to prove.
func (b Builders) Present(p *Project) []*Kind {
	return slices.DeleteFunc(slices.Clone(p.Kinds), func(k *Kind) bool { return b.Skip(k) != NotSkipped })
}

// AsFoundIn returns b with the Kinds marked as skipped whose builder is not in the workspace.
func (b Builders) AsFoundIn(ws *workspace.Workspace, p *Project) Builders {
	b.missing = map[*Kind]bool{}
	for _, k := range Wanted(p.Kinds) {
		_, dir := p.Modules.Locate(b.Of(k))
		b.missing[k] = !ws.Has(path.Join(dir, BuilderFile(k.Name)))
	}
	return b
}

// Patterns names the builder packages that one module of a workspace holds, for the go command.
func (b Builders) Patterns(ws *workspace.Workspace, p *Project, m *gomod.Module) []string {
	var patterns []string
	for _, dir := range b.Dirs {
		if p.Modules.Holding(dir) == m && ws.HasGoFiles(dir) {
			patterns = append(patterns, "./"+path.Join(m.Rel(dir), "..."))
		}
	}
	for _, k := range p.Kinds {
		holder, _ := p.Modules.Locate(k.OwnBuilders)
		if holder == m && !slices.Contains(patterns, k.OwnBuilders) {
			patterns = append(patterns, k.OwnBuilders)
		}
	}
	return patterns
}

// Includes reports whether a package holds builders.
func (b Builders) Includes(p *Project, importPath string) bool {
	_, dir := p.Modules.Locate(importPath)
	return relpath.WithinAny(dir, b.Dirs) ||
		slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return b.Of(k) == importPath })
}
