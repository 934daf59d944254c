package generate

import (
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// blocker is a finding, together with the Kinds that cannot have builders because of it.
type blocker struct {
	report.Finding
	kinds []*project.Kind
}

// Blame turns the error lines of the generator or the compiler into findings about the fields that
// cause them. Each fix ends with a command that migrates only the Kinds without such a field.
func (recipe *Recipe) Blame(problems []string) []report.Finding {
	var all []blocker
	if recipe.copiesTypes() {
		all = recipe.blameFiles(problems)
	} else {
		all = recipe.blameHazards()
	}
	var kinds []*project.Kind
	for _, b := range all {
		kinds = append(kinds, b.kinds...)
	}
	command := recipe.CommandWithout(kinds)
	var findings []report.Finding
	for _, b := range all {
		b.Fix += "; or migrate the other Kinds: " + command
		findings = append(findings, builderDoesNotCompile.Found(b.Finding))
	}
	return findings
}

// CommandWithout returns the scaffold-ssa command line for this migration with the given Kinds skipped.
func (recipe *Recipe) CommandWithout(kinds []*project.Kind) string {
	options := recipe.Options
	options.SkipKinds = slices.Clone(options.SkipKinds)
	for _, k := range kinds {
		name := k.Name
		isAmbiguous := slices.ContainsFunc(project.Wanted(recipe.project.Kinds), func(other *project.Kind) bool {
			return other.Name == k.Name && !slices.Contains(kinds, other)
		})
		if isAmbiguous {
			name += "." + k.Package.Version + "." + k.Package.Group
		}
		if !slices.Contains(options.SkipKinds, name) {
			options.SkipKinds = append(options.SkipKinds, name)
		}
	}
	return options.Command()
}

// blameFiles finds, below each Kind, the types whose builder file an error line names.
func (recipe *Recipe) blameFiles(problems []string) []blocker {
	var all []blocker
	for _, k := range project.Wanted(recipe.project.Kinds) {
		eachStruct(k, func(t *types.Named, trail []gotypes.Field) {
			folder := recipe.folderOf(gotypes.PackageOf(t), k.Package)
			file := "/" + path.Join(folder, project.BuilderFile(t.Obj().Name()))
			i := slices.IndexFunc(problems, func(problem string) bool { return strings.Contains(problem, file) })
			if i < 0 {
				return
			}
			field := k.Name
			if len(trail) > 0 {
				field = trail[len(trail)-1].Label()
			}
			all = append(all, blocker{kinds: []*project.Kind{k}, Finding: report.Finding{
				Position: k.Locate(trail),
				Field:    field,
				Message:  field + " has a type whose builder does not compile: " + report.Clip(problems[i], 200),
				Fix:      "give the Go type or field that this is about another name, and keep its json tag",
			}})
		})
	}
	return all
}

// eachStruct visits, once each, the structs that need a builder and are reachable from a Kind.
// trail is the chain of fields from the Kind to the struct.
func eachStruct(k *project.Kind, visit func(t *types.Named, trail []gotypes.Field)) {
	seen := map[types.Type]bool{}
	var walk func(t types.Type, trail []gotypes.Field)
	walk = func(t types.Type, trail []gotypes.Field) {
		t = gotypes.Innermost(t)
		if seen[t] {
			return
		}
		seen[t] = true
		if wantsBuilder(t) {
			visit(gotypes.Named(t), trail)
		}
		for _, f := range gotypes.TaggedFields(t) {
			walk(f.Type(), append(slices.Clip(trail), f))
		}
	}
	walk(k.Type, nil)
}

// kindsWith lists the Kinds from which a struct is reachable.
func (recipe *Recipe) kindsWith(structure types.Type) []*project.Kind {
	return slices.DeleteFunc(project.Wanted(recipe.project.Kinds), func(k *project.Kind) bool {
		found := false
		eachStruct(k, func(t *types.Named, _ []gotypes.Field) {
			found = found || gotypes.Qualified(t) == gotypes.Qualified(structure)
		})
		return !found
	})
}
