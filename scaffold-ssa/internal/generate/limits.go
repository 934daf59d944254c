package generate

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// Explain says which of the generator's known limits lies behind a fault that
// the proof saw at a path. A fault that none explains is a failure.
func (recipe *Recipe) Explain(k *project.Kind, fault project.Fault, at project.Path) (project.Limit, bool) {
	r, adopted := recipe.runOf(k.Package), k.Package.Adopted
	fields, whole := k.Trace(at)
	for i, f := range fields {
		// The builders of another API package may come from another run, with its own inputs.
		if owner := project.Named(f.Owner); owner != nil && !r.isInput(owner.Obj().Pkg().Path()) && r.hasBuilder(owner) {
			if pkg := recipe.project.Package(owner.Obj().Pkg().Path()); pkg != nil {
				r, adopted = recipe.runOf(pkg), pkg.Adopted
			}
		}
		limit := func(fix, format string, args ...any) (project.Limit, bool) {
			owned := fields[:i+1]
			for len(owned) > 1 && !recipe.project.Owns(k, owned[len(owned)-1]) {
				owned = owned[:len(owned)-1]
			}
			return project.Limit{
				Position: recipe.project.Locate(k, owned), Field: owned[len(owned)-1].Label(), Fix: fix, Why: f.Label() + " " + fmt.Sprintf(format, args...),
			}, true
		}
		last, slot, inner := whole && i == len(fields)-1, builderSlot(f.Type()), project.Innermost(f.Type())
		_, embeddedPointer := types.Unalias(f.Type()).(*types.Pointer)
		switch {
		case fault == project.EmptyLost:
			if last && slices.Contains(f.Options, "omitzero") && !slices.Contains(f.Options, "omitempty") {
				return limit("where an empty list means something, apply that field as unstructured JSON", "is omitzero, which the generator turns into omitempty")
			}
		case fault != project.Unasked && f.Embedded() && embeddedPointer:
			return limit("embed "+short(slot)+" by value, or set the builder's fields directly", "is embedded by pointer")
		case fault != project.Unasked && !f.Embedded() && shadowed(fields[:i+1]):
			return limit("give the Go field another name and keep its json tag, or set the builder's field directly", "has the Go name of a field in an embedded struct, and the setter goes to that one")
		case fault == project.Unasked && i > 0 && project.Qualified(f.Type()) == project.MetaV1+".TypeMeta" && r.hasBuilder(f.Owner):
			name := project.Named(f.Owner).Obj().Name()
			return limit(fmt.Sprintf("start from &%s%s{} and not from %[1]s()", name, project.BuilderSuffix), "makes the constructor of %s invent a kind and an apiVersion", name)
		case fault != project.Unasked && last && slices.Contains(f.Options, "string"):
			return limit("declare the field as a string", "has the json option string, which the generator drops")
		case fault != project.Unasked && project.OwnJSON(inner) && r.hasBuilder(slot) && !onlyEmbeds(inner):
			return limit("tag the fields of "+short(inner)+" `json:\"-\"`, so that the builder keeps the type", "has a type that writes its own JSON, but gets a builder that sends an object")
		case fault == project.Missing || last && fault == project.Unasked || len(project.Fields(inner)) == 0 || project.OwnJSON(inner):
		case slot != inner || isPointerList(f.Type()):
			return limit("declare it as a plain []"+short(inner)+" or map of it; or set every field of each item", "is a %s, whose items the generator leaves as plain structs", short(f.Type()))
		case !r.hasBuilder(slot) && adopted:
			return limit("map it to a builder with the generator's option for external apply configurations", "keeps the plain type %s", short(slot))
		case !r.hasBuilder(slot) && project.Named(slot) != nil && r.because(slot) != "":
			return limit(mapIt+", or set every field of it", "keeps the plain type %s%s", short(slot), r.because(slot))
		}
	}
	return project.Limit{}, false
}

func isPointerList(t types.Type) bool {
	elem := project.Elem(t)
	if elem == nil {
		return false
	}
	_, pointer := types.Unalias(elem).(*types.Pointer)
	return pointer
}

// shadowed reports whether the last field's builder has another field of the same Go name.
func shadowed(fields []project.Field) bool {
	top := len(fields) - 1
	for top > 0 && fields[top-1].Embedded() {
		top--
	}
	return countNamed(fields[top].Owner, fields[len(fields)-1].Name(), map[types.Type]bool{}) > 1
}

func countNamed(t types.Type, name string, seen map[types.Type]bool) (n int) {
	seen[t] = true
	for _, f := range project.Fields(t) {
		if f.Tagged && f.Name() == name {
			n++
		}
		if inner := project.Deref(f.Type()); f.Tagged && f.Embedded() && !seen[inner] {
			n += countNamed(inner, name, seen)
		}
	}
	return n
}

// runOf finds the run that makes a package's builders. For builders that the project
// makes itself, it describes what a generator does with no flags.
func (recipe *Recipe) runOf(pkg *project.Package) *run {
	for _, r := range recipe.runs {
		if slices.Contains(r.packages, pkg) {
			return r
		}
	}
	r := &run{packages: []*project.Package{pkg}, mapping: mapping{built: map[string]*types.Named{}}}
	scope := pkg.Loaded.Types.Scope()
	for _, name := range scope.Names() {
		if t := scope.Lookup(name).Type(); wantsBuilder(t) && project.Named(t).Obj().Pkg() == pkg.Loaded.Types {
			r.built[project.Qualified(t)] = project.Named(t)
		}
	}
	return r
}
