package generate

import (
	"go/token"
	"go/types"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var builderDoesNotCompile = report.Define(report.Rule{
	Name:         "builder-does-not-compile",
	Topic:        report.GeneratedBuilders,
	Severity:     report.Error,
	Rank:         2,
	NeedsMending: true,
	Summary:      "For this field the generator writes code that does not compile.",
})

// cause is what is wrong with a field, and the fix. why goes on from the field's name.
type cause struct{ why, fix string }

// nameExternalBuilder is the fix for a type of another module that has no builder.
const nameExternalBuilder = "name a package with its builder under external in " + config.File

// hazard is a field for which the generator writes code that does not compile.
type hazard struct {
	kind  *project.Kind
	field gotypes.Field
	cause
}

// findHazards looks at a type that gets a builder. A helper with a hazard is
// dropped, since plain types are better than code that does not compile.
func (out *output) findHazards(k *project.Kind, t types.Type) {
	from := gotypes.PackageOf(t)
	if out.isHelper(from) && gotypes.WritesOwnJSON(t) && !onlyEmbeds(t) && from != gotypes.MetaV1 {
		name := gotypes.Named(t).Obj().Name()
		out.unfit[from] = name + " in its package writes its own JSON, which a builder would not"
	}
	pointedLists := map[string]bool{}
	for _, f := range gotypes.TaggedFields(t) {
		c, found := out.hazardOf(f, pointedLists)
		if !found {
			continue
		}
		if out.isHelper(from) {
			out.unfit[from] = f.Label() + " in its package " + c.why
		} else {
			out.hazards = append(out.hazards, hazard{kind: k, field: f, cause: c})
		}
	}
}

// onlyEmbeds reports whether a struct is a mere wrapper, whose builder embeds what it does.
func onlyEmbeds(t types.Type) bool {
	return !slices.ContainsFunc(gotypes.TaggedFields(t), func(f gotypes.Field) bool { return !f.Embedded() })
}

// hazardOf judges one field. pointedLists collects the T of the struct's fields of type *[]T.
func (out *output) hazardOf(f gotypes.Field, pointedLists map[string]bool) (cause, bool) {
	slot := builderSlot(f.Type())
	inner := gotypes.Innermost(f.Type())
	getsBuilder := out.hasBuilder(slot) || (wantsBuilder(slot) && out.isInput(gotypes.PackageOf(slot)))
	list, isList := gotypes.Deref(f.Type()).(*types.Slice)
	isPointer := gotypes.IsPointer(f.Type())
	plainList := "change it to []" + gotypes.Short(slot)
	switch {
	case gotypes.PackageOf(inner) != "" && !gotypes.Named(inner).Obj().Exported():
		why := "has the unexported type " + gotypes.Named(inner).Obj().Name()
		return cause{why: why, fix: "export that type, or use the default generator"}, true
	case f.Embedded() && wantsBuilder(slot) && !getsBuilder:
		why := "embeds " + gotypes.Qualified(slot) + ", which has no builder"
		if unfit := out.unfit[gotypes.PackageOf(slot)]; unfit != "" {
			why += " (" + unfit + ")"
		}
		return cause{why: why, fix: "copy its fields into a type of your own, or " + nameExternalBuilder}, true
	case isList && !isPointer && !getsBuilder && gotypes.IsPointer(list.Elem()):
		return cause{why: "is a list of pointers", fix: plainList + ", which has the same JSON and CRD"}, true
	case isList && isPointer && getsBuilder:
		// The generator writes a helper method for each, and names it after the item type.
		isSecond := pointedLists[gotypes.Qualified(slot)]
		pointedLists[gotypes.Qualified(slot)] = true
		why := "is the struct's second pointer to a list of " + gotypes.Short(slot)
		return cause{why: why, fix: plainList}, isSecond
	}
	return cause{}, false
}

// blameHazards names what is known to make a generator that reads the source fail, or its output not compile.
func (recipe *Recipe) blameHazards() []blamed {
	var all []blamed
	for _, out := range recipe.outputs {
		for _, h := range out.hazards {
			all = append(all, blamed{kinds: recipe.kindsWith(h.field.Owner), Finding: report.Finding{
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

// nameHazards finds the names that a generator turns into identifiers that are none.
func (recipe *Recipe) nameHazards(pkg *project.Package) []blamed {
	var all []blamed
	for _, k := range project.Wanted(pkg.Kinds) {
		if recipe.Tool.isControllerGen() && breaksExtract(k) {
			all = append(all, blamed{kinds: []*project.Kind{k}, Finding: report.Finding{
				Position: k.Decl.Position(),
				Field:    k.Name,
				Message:  "controller-gen names a parameter after " + k.Name + ", which is a reserved word there",
				Fix:      "use the default generator",
			}})
		}
	}
	folder := path.Base(pkg.ImportPath)
	if !token.IsIdentifier(folder) {
		all = append(all, blamed{kinds: project.Wanted(pkg.Kinds), Finding: report.Finding{
			Position: pkg.Position(),
			Message: "the generator names the builders' package after the folder " + folder +
				", which is no Go identifier",
			Fix: "rename the folder to " + pkg.Version,
		}})
	}
	return all
}
