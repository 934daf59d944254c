package generate

import (
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// Explain says which of the generator's known limits lies behind a fault that
// the proof saw at a path. A fault that none explains is a failure.
func (recipe *Recipe) Explain(k *project.Kind, seen Fault, at crdschema.Path) (Limit, bool) {
	pkg := k.Package
	out := recipe.outputOf(pkg)
	fields, complete := k.Trace(at)
	for i, f := range fields {
		// The builders of another API package may come from another output, with its own inputs.
		other := recipe.project.Package(gotypes.PackageOf(f.Owner))
		if other != nil && !out.isInput(other.ImportPath) && out.hasBuilder(f.Owner) {
			pkg = other
			out = recipe.outputOf(other)
		}
		s := suspect{
			Field:   f,
			trail:   fields[:i+1],
			isLast:  complete && i == len(fields)-1,
			out:     out,
			adopted: pkg.Adopted,
		}
		c, found := s.causeOf(seen)
		if found && (seen == ExtractedZero || seen == ZeroNotExtracted) { // whatever makes the builder
			return s.limit(k, c), true
		}
		isOurs := !s.adopted && out.external[gotypes.Qualified(f.Owner)] == ""
		isKept := slices.Contains(recipe.kept.fields, fieldName(f.Owner, f.Name()))
		// From a copy of the types, a builder has no excuse.
		if !found || (isOurs && recipe.copiesTypes() && !isKept) {
			continue
		}
		if isOurs && recipe.Tool.isControllerGen() {
			c.fix += "; or use the default generator"
		} else if isOurs {
			c.fix = completeBuilders + "; or " + c.fix
		}
		return s.limit(k, c), true
	}
	return Limit{}, false
}

// suspect is one of the Go fields on the way to a fault.
type suspect struct {
	gotypes.Field
	// trail leads from the Kind to this field, and isLast says that the fault is at the field itself.
	trail  []gotypes.Field
	isLast bool
	// out makes the builder of the field's struct, unless the project does: then it is adopted.
	out     *output
	adopted bool
}

// limit points at the last field on the trail that the project can change.
func (s suspect) limit(k *project.Kind, c cause) Limit {
	trail := s.trail
	for len(trail) > 1 && !k.IsOwnField(trail[len(trail)-1]) {
		trail = trail[:len(trail)-1]
	}
	return Limit{
		Position: k.Locate(trail),
		Field:    trail[len(trail)-1].Label(),
		Why:      s.Label() + " " + c.why,
		Fix:      c.fix,
	}
}

func (s suspect) causeOf(seen Fault) (cause, bool) {
	switch seen {
	case EmptyLost:
		return s.dropsEmptyList()
	case NotExtracted:
		return s.hasOtherListType()
	case ZeroNotExtracted:
		return s.omitsItsZero()
	case ExtractedZero:
		return s.writesItsZero()
	case NoSetter:
		return s.spoilsSetter()
	case Lost:
		if c, found := s.spoilsSetter(); found {
			return c, true
		}
		return s.staysPlain()
	case Unasked:
		if c, found := s.inventsTypeMeta(); found {
			return c, true
		}
		// A plain struct sends values inside itself; the field as a whole is its owner's doing.
		if !s.isLast {
			return s.staysPlain()
		}
	}
	return cause{}, false
}

func (s suspect) dropsEmptyList() (cause, bool) {
	return cause{
		why: "is omitzero, which the generator turns into omitempty",
		fix: "where an empty list means something, apply that field as unstructured JSON",
	}, s.isLast && s.HasOption("omitzero") && !s.HasOption("omitempty")
}

func (s suspect) omitsItsZero() (cause, bool) {
	return cause{
		why: "is omitempty and no pointer, and Extract reads the Go object",
		fix: "make it a pointer, if its zero differs from no value; or set the zero again after extracting",
	}, s.isLast && (s.HasOption("omitempty") || s.HasOption("omitzero")) && !gotypes.IsPointer(s.Type())
}

// writesItsZero matters in an atomic list or struct, which Extract takes whole from the Go object.
func (s suspect) writesItsZero() (cause, bool) {
	return cause{
		why: "is optional and has no omitempty, and Extract reads the Go object",
		fix: "add omitempty if the type is yours; or always set the field; or clear it after extracting",
	}, s.isLast && !s.HasOption("omitempty") && !s.HasOption("omitzero") && !gotypes.IsPointer(s.Type())
}

// hasOtherListType is about the metadata inside an object. controller-gen gives Extract that of a whole object.
func (s suspect) hasOtherListType() (cause, bool) {
	isNested := len(s.trail) > 2 && gotypes.Qualified(s.Owner) == gotypes.MetaV1+".ObjectMeta"
	return cause{
		why: "is an atomic list in the CRD, and a set in the schema that the generator makes for Extract",
		fix: "set these finalizers again after extracting",
	}, isNested && s.Name() == "Finalizers"
}

func (s suspect) inventsTypeMeta() (cause, bool) {
	isNested := len(s.trail) > 1
	if !isNested || gotypes.Qualified(s.Type()) != gotypes.MetaV1+".TypeMeta" || !s.out.hasBuilder(s.Owner) {
		return cause{}, false
	}
	owner := gotypes.Named(s.Owner).Obj().Name()
	return cause{
		why: "makes the constructor of " + owner + " invent a kind and an apiVersion",
		fix: "start from &" + owner + gosource.BuilderSuffix + "{} and not from " + owner + "()",
	}, true
}

func (s suspect) spoilsSetter() (cause, bool) {
	slot := builderSlot(s.Type())
	inner := gotypes.Innermost(s.Type())
	switch {
	case s.Embedded() && gotypes.IsPointer(s.Type()):
		return cause{
			why: "is embedded by pointer",
			fix: "embed " + gotypes.Short(slot) + " by value, or set the builder's fields directly",
		}, true
	case !s.Embedded() && s.sharesGoName():
		return cause{
			why: "has the Go name of a field in an embedded struct, and the setter goes to that one",
			fix: "give the Go field another name and keep its json tag, or set the builder's field directly",
		}, true
	case s.isLast && s.HasOption("string"):
		why := "has the json option string, which the generator drops"
		return cause{why: why, fix: "declare the field as a string"}, true
	case gotypes.WritesOwnJSON(inner) && s.out.hasBuilder(slot) && !onlyEmbeds(inner):
		return cause{
			why: "has a type that writes its own JSON, but gets a builder that sends an object",
			fix: "tag the fields of " + gotypes.Short(inner) + " `json:\"-\"`, so that the builder keeps the type",
		}, true
	}
	return cause{}, false
}

// staysPlain says why the field holds structs and not their builders.
func (s suspect) staysPlain() (cause, bool) {
	slot := builderSlot(s.Type())
	inner := gotypes.Innermost(s.Type())
	if len(gotypes.Fields(inner)) == 0 || gotypes.WritesOwnJSON(inner) {
		return cause{}, false // no builder would do better
	}
	keeps := "keeps the plain type " + gotypes.Short(slot)
	unfit := s.out.unfit[gotypes.PackageOf(slot)]
	switch {
	case slot != inner || gotypes.IsPointer(gotypes.Elem(s.Type())):
		return cause{
			why: "is a " + gotypes.Short(s.Type()) + ", whose items the generator leaves as plain structs",
			fix: "declare it as a plain []" + gotypes.Short(inner) + " or map of it; or set every field of each item",
		}, true
	case s.out.hasBuilder(slot):
		return cause{}, false
	case s.adopted:
		const fix = "map it to a builder with the generator's option for external apply configurations"
		return cause{why: keeps, fix: fix}, true
	case unfit != "":
		return cause{why: keeps + " (" + unfit + ")", fix: nameExternalBuilder + ", or set every field of it"}, true
	}
	return cause{}, false
}

// sharesGoName reports whether the field's builder has another field of the same Go name.
// types.LookupFieldOrMethod cannot say: it stops at the shallowest, as Go does and the generator does not.
func (s suspect) sharesGoName() bool {
	// The builder is that of the outermost struct which embeds its way down to the field.
	top := len(s.trail) - 1
	for top > 0 && s.trail[top-1].Embedded() {
		top--
	}
	return countFieldsNamed(s.trail[top].Owner, s.Name(), map[types.Type]bool{}) > 1
}

func countFieldsNamed(t types.Type, name string, seen map[types.Type]bool) int {
	seen[t] = true
	count := 0
	for _, f := range gotypes.TaggedFields(t) {
		if f.Name() == name {
			count++
		}
		inner := gotypes.Deref(f.Type())
		if f.Embedded() && !seen[inner] {
			count += countFieldsNamed(inner, name, seen)
		}
	}
	return count
}

// outputOf finds the output with a package's builders. For builders that the project
// makes itself, it describes what a generator does with no flags.
func (recipe *Recipe) outputOf(pkg *project.Package) *output {
	for _, out := range recipe.outputs {
		if slices.Contains(out.packages, pkg) {
			return out
		}
	}
	built := map[string]*types.Named{}
	scope := pkg.Loaded.Types.Scope()
	for _, name := range scope.Names() {
		t := scope.Lookup(name).Type()
		if wantsBuilder(t) && gotypes.PackageOf(t) == pkg.ImportPath {
			built[gotypes.Qualified(t)] = gotypes.Named(t)
		}
	}
	return &output{packages: []*project.Package{pkg}, mapping: mapping{built: built}}
}
