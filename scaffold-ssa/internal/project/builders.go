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

// BuilderFolder returns the folder, below the output folder, in which both generators put a package's builders
// (its apply configurations). It is the end of the import path: example.com/op/api/shop/v1 gives shop/v1.
func BuilderFolder(importPath string) string {
	return strings.ToLower(path.Join(path.Base(path.Dir(importPath)), path.Base(importPath)))
}

// BuilderFile returns the name that both generators give the file with a type's builder.
func BuilderFile(typeName string) string { return strings.ToLower(typeName) + ".go" }

// Builders says where the builders of a project's Kinds are. It is no part of [Project],
// because it depends on the migration, and the study plans many migrations of one project.
type Builders struct {
	// Dirs are the output folders of the tool's Make target.
	Dirs []string
	// Generated maps each Kind that the Make target covers to the import path of its builder.
	Generated map[*Kind]string
	// Failed is true if the generator did not finish. None of its output can then be used.
	Failed bool

	missing map[*Kind]bool
}

// Of returns the import path of the package that has, or would have, a Kind's builder. It is "" for a skipped Kind.
func (b Builders) Of(k *Kind) string { return cmp.Or(b.Generated[k], k.OwnBuilders) }

// Skip returns the reason why a Kind has no builder to prove, or [NotSkipped].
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

// AsFoundIn returns a copy of b in which a Kind is [NotGeneratedYet] if the workspace lacks its builder's file.
func (b Builders) AsFoundIn(ws *workspace.Workspace, p *Project) Builders {
	b.missing = map[*Kind]bool{}
	for _, k := range Wanted(p.Kinds) {
		_, dir := p.Modules.Locate(b.Of(k))
		b.missing[k] = !ws.Has(path.Join(dir, BuilderFile(k.Name)))
	}
	return b
}

// Patterns returns the go command's package patterns for the builders in one module.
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
