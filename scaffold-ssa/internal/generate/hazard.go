package generate

import (
	"fmt"
	"go/token"
	"go/types"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// hazard is a field for which the generator writes code that does not compile.
type hazard struct {
	kind     *project.Kind
	field    project.Field
	why, fix string
}

// findHazards looks at a type that gets a builder. A helper with a hazard is
// dropped, since plain types are better than code that does not compile.
func (w *walker) findHazards(t types.Type) {
	from := project.Named(t).Obj().Pkg().Path()
	isHelper := slices.Contains(w.helpers, from)
	if isHelper && project.OwnJSON(t) && !onlyEmbeds(t) && from != project.MetaV1 {
		w.unfit[from] = fmt.Sprintf("%s in its package writes its own JSON, which a builder would not", project.Named(t).Obj().Name())
	}
	pointerLists := map[string]bool{}
	for _, f := range project.Fields(t) {
		why, fix := w.hazardOf(f, pointerLists)
		switch {
		case why == "":
		case isHelper:
			w.unfit[from] = f.Label() + " in its package " + why
		default:
			w.hazards = append(w.hazards, hazard{kind: w.kind, field: f, why: why, fix: fix})
		}
	}
}

func onlyEmbeds(t types.Type) bool {
	return !slices.ContainsFunc(project.Fields(t), func(f project.Field) bool { return f.Tagged && !f.Embedded() })
}

func (w *walker) hazardOf(f project.Field, pointerLists map[string]bool) (why, fix string) {
	if !f.Tagged {
		return "", ""
	}
	slot, inner := builderSlot(f.Type()), project.Named(project.Innermost(f.Type()))
	covered := w.hasBuilder(slot) || wantsBuilder(slot) && w.isInput(project.Named(slot).Obj().Pkg().Path())
	list, isList := project.Deref(f.Type()).(*types.Slice)
	_, isPointer := types.Unalias(f.Type()).(*types.Pointer)
	switch {
	case inner != nil && inner.Obj().Pkg() != nil && !inner.Obj().Exported():
		return "has the unexported type " + inner.Obj().Name(), "export that type"
	case f.Embedded() && wantsBuilder(slot) && !covered:
		return fmt.Sprintf("embeds %s, which has no builder%s", project.Qualified(slot), w.because(slot)), "copy its fields into a type of your own, or " + mapIt
	case isList && !isPointer && !covered:
		if _, ok := types.Unalias(list.Elem()).(*types.Pointer); ok {
			return "is a list of pointers", "change it to []" + short(slot) + ", which has the same JSON and CRD"
		}
	case isList && isPointer && covered:
		if pointerLists[project.Qualified(slot)] {
			return "is the struct's second pointer to a list of " + short(slot), "change it to []" + short(slot)
		}
		pointerLists[project.Qualified(slot)] = true
	}
	return "", ""
}

const mapIt = "name a package with its builder under external in " + project.ConfigFile

// because gives the reason why a type's package is no input, as the end of a sentence.
func (r *run) because(t types.Type) string {
	if why := r.unfit[project.Named(t).Obj().Pkg().Path()]; why != "" {
		return " (" + why + ")"
	}
	return ""
}

func short(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string { return pkg.Name() })
}

// Hazards names the fields that are known to make the generator fail or its
// output not compile. They are for when that has happened.
func (recipe *Recipe) Hazards() (findings []report.Finding) {
	for _, r := range recipe.runs {
		for _, h := range r.hazards {
			findings = append(findings, report.NoCompile.At(recipe.project.Locate(h.kind, []project.Field{h.field}), h.field.Label(),
				h.fix+"; or go on without the Kind: --skip-kind "+h.kind.Name, "%s %s, so its builder does not compile", h.field.Label(), h.why))
		}
		for _, pkg := range r.packages {
			for _, k := range pkg.Kinds {
				if k.Skip == "" && recipe.Tool.Name == project.ControllerGen && breaksExtract(k) {
					findings = append(findings, report.NoCompile.At(k.Decl.Position(), k.Name, "use the default generator, or --skip-kind "+k.Name,
						"controller-gen names a parameter after %s, which is a reserved word there", k.Name))
				}
			}
			if base := path.Base(pkg.ImportPath); !token.IsIdentifier(base) {
				findings = append(findings, report.NoCompile.At(pkg.GroupMarkers[0].Position(), "", "rename the folder to "+pkg.Version,
					"the generator names the builders' package after the folder %s, which is no Go identifier", base))
			}
		}
	}
	return findings
}
