package generate

import (
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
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

var builderDoesNotCompile = report.Define(report.Rule{
	Name:     "builder-does-not-compile",
	Topic:    report.GeneratedBuilders,
	Severity: report.Error,
	Rank:     2,
	MustFix:  true,
	Summary:  "For this field the generator writes code that does not compile.",
})

// cause says what is wrong with a field, and how to fix it. why continues a sentence that starts with the field's name.
type cause struct{ why, fix string }

// nameExternalBuilder is the fix for a type of another module that has no builder.
const nameExternalBuilder = "name a package with its builder under external in " + config.File

// hazard is a field for which the generator writes code that does not compile.
type hazard struct {
	kind  *project.Kind
	field gotypes.Field
	cause
}

// findHazards records the hazards in a struct that gets a builder. If the struct is in an extra input,
// that whole input is dropped instead, since plain types are better than code that does not compile.
func (out *output) findHazards(k *project.Kind, t types.Type) {
	from := gotypes.PackageOf(t)
	if out.isExtraInput(from) && gotypes.WritesOwnJSON(t) && !onlyEmbeds(t) && from != gotypes.MetaV1 {
		name := gotypes.Named(t).Obj().Name()
		out.unusable[from] = name + " in its package writes its own JSON, which a builder would not"
	}
	pointedLists := map[string]bool{}
	for _, f := range gotypes.TaggedFields(t) {
		c, found := out.hazardOf(f, pointedLists)
		if !found {
			continue
		}
		if out.isExtraInput(from) {
			out.unusable[from] = f.Label() + " in its package " + c.why
		} else {
			out.hazards = append(out.hazards, hazard{kind: k, field: f, cause: c})
		}
	}
}

// onlyEmbeds reports whether all fields of a struct are embedded. Its builder then embeds the same types.
func onlyEmbeds(t types.Type) bool {
	return !slices.ContainsFunc(gotypes.TaggedFields(t), func(f gotypes.Field) bool { return !f.Embedded() })
}

// hazardOf reports whether one field is a hazard. pointedLists collects the T of the struct's fields of type *[]T.
func (out *output) hazardOf(f gotypes.Field, pointedLists map[string]bool) (cause, bool) {
	elem := elementType(f.Type())
	inner := gotypes.Innermost(f.Type())
	getsBuilder := out.hasBuilder(elem) || (wantsBuilder(elem) && out.isInput(gotypes.PackageOf(elem)))
	list, isList := gotypes.Deref(f.Type()).(*types.Slice)
	isPointer := gotypes.IsPointer(f.Type())
	plainList := "change it to []" + gotypes.Short(elem)
	switch {
	case gotypes.PackageOf(inner) != "" && !gotypes.Named(inner).Obj().Exported():
		why := "has the unexported type " + gotypes.Named(inner).Obj().Name()
		return cause{why: why, fix: "export that type, or use the default generator"}, true
	case f.Embedded() && wantsBuilder(elem) && !getsBuilder:
		why := "embeds " + gotypes.Qualified(elem) + ", which has no builder"
		if unusable := out.unusable[gotypes.PackageOf(elem)]; unusable != "" {
			why += " (" + unusable + ")"
		}
		return cause{why: why, fix: "copy its fields into a type of your own, or " + nameExternalBuilder}, true
	case isList && !isPointer && !getsBuilder && gotypes.IsPointer(list.Elem()):
		return cause{why: "is a list of pointers", fix: plainList + ", which has the same JSON and CRD"}, true
	case isList && isPointer && getsBuilder:
		// The generator writes a method for each such field and names it after the item type, so a second collides.
		isSecond := pointedLists[gotypes.Qualified(elem)]
		pointedLists[gotypes.Qualified(elem)] = true
		why := "is the struct's second pointer to a list of " + gotypes.Short(elem)
		return cause{why: why, fix: plainList}, isSecond
	}
	return cause{}, false
}

// blameHazards lists all known causes for which a generator that reads the source fails, or
// writes code that does not compile.
func (recipe *Recipe) blameHazards() []blocker {
	var all []blocker
	for _, out := range recipe.outputs {
		for _, h := range out.hazards {
			all = append(all, blocker{kinds: recipe.kindsWith(h.field.Owner), Finding: report.Finding{
				Position: h.kind.Locate([]gotypes.Field{h.field}),
				Field:    h.field.Label(),
				Message:  h.field.Label() + " " + h.why + ", so its builder does not compile",
				Fix:      h.fix,
			}})
		}
		for _, pkg := range out.packages {
			all = append(all, recipe.nameHazards(pkg)...)
		}
	}
	return all
}

// nameHazards finds the names of Kinds and folders that a generator would use as invalid Go identifiers.
func (recipe *Recipe) nameHazards(pkg *project.Package) []blocker {
	var all []blocker
	for _, k := range project.Wanted(pkg.Kinds) {
		if recipe.Tool.isControllerGen() && breaksExtract(k) {
			all = append(all, blocker{kinds: []*project.Kind{k}, Finding: report.Finding{
				Position: k.Decl.Position(),
				Field:    k.Name,
				Message:  "controller-gen names a parameter after " + k.Name + ", which is a reserved word there",
				Fix:      "use the default generator",
			}})
		}
	}
	folder := path.Base(pkg.ImportPath)
	if !token.IsIdentifier(folder) {
		all = append(all, blocker{kinds: project.Wanted(pkg.Kinds), Finding: report.Finding{
			Position: pkg.Position(),
			Message: "the generator names the builders' package after the folder " + folder +
				", which is no Go identifier",
			Fix: "rename the folder to " + pkg.Version,
		}})
	}
	return all
}
