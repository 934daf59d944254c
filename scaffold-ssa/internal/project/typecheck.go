package project

import (
	"errors"
	"go/types"
	"slices"
)

// Limits on one Kind. Kubernetes' own Pod template is 10 types deep and has under 2,000 fields.
const (
	maxDepth  = 50
	maxFields = 100_000
)

// typeCheck finds the types on which the generators fail without naming a place.
type typeCheck struct {
	project *Project
	pkg     *Package
	sizes   map[types.Type]size
	errs    []error
}

// size is that of a type's schema, in which every use of a type is written out.
type size struct{ fields, depth int }

func (p *Project) checkTypes(pkg *Package) error {
	c := &typeCheck{project: p, pkg: pkg, sizes: map[types.Type]size{}}
	for _, k := range pkg.Kinds {
		if s := c.walk(k.Type); s.depth > maxDepth || s.fields > maxFields {
			c.errs = append(c.errs, k.Decl.Position().Errorf("flatten the type, or leave its package out with --skip-package",
				"%s is past the limit of %d nested types or %d fields", k.Name, maxDepth, maxFields))
		}
	}
	return errors.Join(c.errs...)
}

func (c *typeCheck) walk(t types.Type) size {
	t = Innermost(t)
	if s, ok := c.sizes[t]; ok || OwnJSON(t) {
		return s
	}
	c.sizes[t] = size{} // for a type that holds itself
	var total size
	for _, f := range Fields(t) {
		if f.Hidden || !f.Exported() && !f.Embedded() || !c.check(f) {
			continue
		}
		s := c.walk(f.Type())
		total = size{fields: min(total.fields+s.fields+1, maxFields+1), depth: max(total.depth, s.depth+1)}
	}
	c.sizes[t] = total
	return total
}

// check reports whether the field is fit to be followed.
func (c *typeCheck) check(f Field) bool {
	at, own := c.project.Position(c.pkg.Loaded.Fset, f.Pos())
	generic := slices.ContainsFunc([]types.Type{f.Type(), Innermost(f.Type())}, func(t types.Type) bool {
		return Named(t) != nil && Named(t).TypeArgs().Len() > 0
	})
	var cause, next string
	switch {
	case !own:
		return f.Tagged && !generic
	case !f.Tagged && f.Embedded():
		cause, next = "is embedded without a json tag, so its fields would be missing from the builder", "add `json:\",inline\"`"
	case !f.Tagged || f.JSON == "" && !f.Embedded():
		cause, next = "has no name in a json tag, so the builder and the CRD would lack it", "give it one, or tag it `json:\"-\"`"
	case generic:
		cause, next = "has a generic type, which the generators cannot write", "declare a struct without type parameters"
	default:
		return true
	}
	c.errs = append(c.errs, at.Errorf(next, "%s %s", f.Label(), cause))
	return false
}
