package generate

import (
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Fault is a way in which a builder can get a field wrong. The proof observes faults, and
// [Recipe.Explain] looks for their causes.
type Fault int

const (
	// FaultSendsUnset means that the builder sends a value that nobody set.
	FaultSendsUnset Fault = iota
	// FaultNoSetter means that a field has no setter that works.
	FaultNoSetter
	// FaultValueLost means that a value was set, and is not sent as it was set.
	FaultValueLost
	// FaultEmptyListLost means that an empty list is not sent. All builders drop empty lists, so
	// this counts only where the API type itself would have sent the list.
	FaultEmptyListLost
	// FaultNotExtracted means that an Extract function leaves out a value that the manager has applied.
	FaultNotExtracted
	// FaultZeroNotExtracted is FaultNotExtracted for a value that is false, 0 or empty.
	FaultZeroNotExtracted
	// FaultZeroExtracted means that an Extract function returns a zero value that the object does not have.
	FaultZeroExtracted
)

// Limit is a known shortcoming of the generator, at the field of the project's types that runs into it.
type Limit struct {
	report.Position
	Field, Why, Fix string
}

// Explainer returns the limit that causes a fault at a path of a Kind, if there is one.
type Explainer func(*project.Kind, Fault, crdschema.Path) (Limit, bool)

// Explain returns the known limit of the generator that causes a fault which the proof saw at a
// path. It follows the path through the Kind's Go fields, and stops at the first field whose
// declaration is known to cause that fault. A fault without a limit fails the check.
func (recipe *Recipe) Explain(k *project.Kind, fault Fault, at crdschema.Path) (Limit, bool) {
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
		s := tracedField{
			Field:   f,
			trail:   fields[:i+1],
			isLast:  complete && i == len(fields)-1,
			out:     out,
			adopted: pkg.Adopted,
		}
		c, found := s.causeOf(fault)
		if found && (fault == FaultZeroExtracted || fault == FaultZeroNotExtracted) { // true of any generator
			return s.limit(k, c), true
		}
		isOurs := !s.adopted && out.external[gotypes.Qualified(f.Owner)] == ""
		isKept := slices.Contains(recipe.kept.fields, fieldName(f.Owner, f.Name()))
		// The copy of the types avoids these limits, so they excuse only kept fields and builders from elsewhere.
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

// tracedField is one of the Go fields on the path from a Kind to a fault.
type tracedField struct {
	gotypes.Field
	// trail leads from the Kind to this field, and isLast says that the fault is at the field itself.
	trail  []gotypes.Field
	isLast bool
	// out is the output with the builder of the field's struct. adopted means that the project
	// generates that builder itself.
	out     *output
	adopted bool
}

// limit reports a cause at the last field on the trail that the project declares, and so can change.
func (s tracedField) limit(k *project.Kind, c cause) Limit {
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

// causeOf returns what, in the field's declaration, is known to cause a fault.
func (s tracedField) causeOf(fault Fault) (cause, bool) {
	isOmitted := s.HasOption("omitempty") || s.HasOption("omitzero")
	switch fault {
	case FaultEmptyListLost:
		return cause{
			why: "is omitzero, which the generator turns into omitempty",
			fix: "where an empty list means something, apply that field as unstructured JSON",
		}, s.isLast && s.HasOption("omitzero") && !s.HasOption("omitempty")
	case FaultNotExtracted:
		// controller-gen describes a nested ObjectMeta, as in a Pod template, to Extract as it does a whole object's.
		isNested := len(s.trail) > 2 && gotypes.Qualified(s.Owner) == gotypes.MetaV1+".ObjectMeta"
		return cause{
			why: "is an atomic list in the CRD, and a set in the schema that the generator makes for Extract",
			fix: "set these finalizers again after extracting",
		}, isNested && s.Name() == "Finalizers"
	case FaultZeroNotExtracted:
		return cause{
			why: "is omitempty and no pointer, and Extract reads the Go object",
			fix: "make it a pointer, if its zero differs from no value; or set the zero again after extracting",
		}, s.isLast && isOmitted && !gotypes.IsPointer(s.Type())
	case FaultZeroExtracted:
		// Extract invents a zero inside an atomic list or struct, which it copies whole from the Go object.
		return cause{
			why: "is optional and has no omitempty, and Extract reads the Go object",
			fix: "add omitempty if the type is yours; or always set the field; or clear it after extracting",
		}, s.isLast && !isOmitted && !gotypes.IsPointer(s.Type())
	case FaultNoSetter:
		return s.breaksSetter()
	case FaultValueLost:
		if c, found := s.breaksSetter(); found {
			return c, true
		}
		return s.staysPlain()
	case FaultSendsUnset:
		if c, found := s.inventsTypeMeta(); found {
			return c, true
		}
		// A plain struct explains unset values inside it, but not that the field itself is sent.
		if !s.isLast {
			return s.staysPlain()
		}
	}
	return cause{}, false
}

func (s tracedField) inventsTypeMeta() (cause, bool) {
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

func (s tracedField) breaksSetter() (cause, bool) {
	elem := elementType(s.Type())
	inner := gotypes.Innermost(s.Type())
	switch {
	case s.Embedded() && gotypes.IsPointer(s.Type()):
		return cause{
			why: "is embedded by pointer",
			fix: "embed " + gotypes.Short(elem) + " by value, or set the builder's fields directly",
		}, true
	case !s.Embedded() && s.sharesGoName():
		return cause{
			why: "has the Go name of a field in an embedded struct, and the setter goes to that one",
			fix: "give the Go field another name and keep its json tag, or set the builder's field directly",
		}, true
	case s.isLast && s.HasOption("string"):
		why := "has the json option string, which the generator drops"
		return cause{why: why, fix: "declare the field as a string"}, true
	case gotypes.WritesOwnJSON(inner) && s.out.hasBuilder(elem) && !onlyEmbeds(inner):
		return cause{
			why: "has a type that writes its own JSON, but gets a builder that sends an object",
			fix: "tag the fields of " + gotypes.Short(inner) + " `json:\"-\"`, so that the builder keeps the type",
		}, true
	}
	return cause{}, false
}

// staysPlain says why the field's setter takes plain structs and not their builders.
func (s tracedField) staysPlain() (cause, bool) {
	elem := elementType(s.Type())
	inner := gotypes.Innermost(s.Type())
	if len(gotypes.Fields(inner)) == 0 || gotypes.WritesOwnJSON(inner) {
		return cause{}, false // no builder would do better
	}
	keeps := "keeps the plain type " + gotypes.Short(elem)
	unusable := s.out.unusable[gotypes.PackageOf(elem)]
	switch {
	case elem != inner || gotypes.IsPointer(gotypes.Elem(s.Type())):
		return cause{
			why: "is a " + gotypes.Short(s.Type()) + ", whose items the generator leaves as plain structs",
			fix: "declare it as a plain []" + gotypes.Short(inner) + " or map of it; or set every field of each item",
		}, true
	case s.out.hasBuilder(elem):
		return cause{}, false
	case s.adopted:
		const fix = "map it to a builder with the generator's option for external apply configurations"
		return cause{why: keeps, fix: fix}, true
	case unusable != "":
		return cause{why: keeps + " (" + unusable + ")", fix: nameExternalBuilder + ", or set every field of it"}, true
	}
	return cause{}, false
}

// sharesGoName reports whether the field's builder has another field of the same Go name. types.LookupFieldOrMethod
// cannot tell, since it stops at the shallowest field. So does Go, but the generator does not.
func (s tracedField) sharesGoName() bool {
	// The setter is on the builder of the outermost struct that reaches the field by embedding alone.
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

// outputOf returns the output with a package's builders. If the project generates them itself, it
// returns a description of what a generator without flags would write.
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
