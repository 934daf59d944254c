package project

import (
	"errors"
	"go/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
)

// maxFields is the most fields that a Kind's schema may have. Kubernetes' own Pod template has under 2,000.
const maxFields = 100_000

// typeValidator finds the Go types that the generators cannot handle, since their own errors name no file or line.
type typeValidator struct {
	loaded *typecheck.Package
	sizes  map[types.Type]schemaSize
	errs   []error
}

// schemaSize is the size of a type's schema. A schema has no references, so a nested type counts at each use.
type schemaSize struct{ fields, depth int }

func validateTypes(source *PackageSource, loaded *typecheck.Package) error {
	v := &typeValidator{loaded: loaded, sizes: map[types.Type]schemaSize{}}
	for decl, goType := range source.objectTypes(loaded) {
		size := v.measure(goType)
		if size.depth > gotypes.MaxDepth || size.fields > maxFields {
			const cause = "%s is past the limit of %d nested types or %d fields"
			err := decl.Position().Problemf(cause, decl.Name(), gotypes.MaxDepth, maxFields).
				Next("flatten the type, or leave its package out with --skip-package")
			v.errs = append(v.errs, err)
		}
	}
	return errors.Join(v.errs...)
}

// measure returns the size of a type's schema, and validates each field that it meets, once.
func (v *typeValidator) measure(t types.Type) schemaSize {
	t = gotypes.Innermost(t)
	size, known := v.sizes[t]
	if known || gotypes.WritesOwnJSON(t) {
		return size
	}
	v.sizes[t] = schemaSize{} // ends the recursion if the type contains itself
	for _, f := range gotypes.Fields(t) {
		isSerialized := !f.Hidden && (f.Exported() || f.Embedded())
		if !isSerialized || !v.validate(f) {
			continue
		}
		inner := v.measure(f.Type())
		// The count can double at each level, so it stops just past the limit.
		size.fields = min(size.fields+inner.fields+1, maxFields+1)
		size.depth = max(size.depth, inner.depth+1)
	}
	v.sizes[t] = size
	return size
}

// validate reports whether the generators can handle a field. If they cannot, it records an
// error, unless the field belongs to a dependency, which the user cannot change.
func (v *typeValidator) validate(f gotypes.Field) bool {
	at, isOwn := v.loaded.Position(f.Pos())
	generic := isInstantiated(f.Type()) || isInstantiated(gotypes.Innermost(f.Type()))
	var cause, next string
	switch {
	case !isOwn:
		return f.Tagged && !generic
	case f.Embedded() && !f.Tagged:
		cause = "is embedded without a json tag, so its fields would be missing from the builder"
		next = "add `json:\",inline\"`"
	case !f.Embedded() && f.JSONName == "":
		cause = "has no name in a json tag, so the builder and the CRD would lack it"
		next = "give it one, or tag it `json:\"-\"`"
	case generic:
		cause = "has a generic type, which the generators cannot write"
		next = "declare a struct without type parameters"
	default:
		return true
	}
	v.errs = append(v.errs, at.Problemf("%s %s", f.Label(), cause).Next(next))
	return false
}

func isInstantiated(t types.Type) bool {
	named := gotypes.Named(t)
	return named != nil && named.TypeArgs().Len() > 0
}
