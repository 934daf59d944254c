package compat

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// compareConstraints compares pattern, format, multipleOf, anyOf, oneOf and not. A field can have several of each.
func (c *comparison) compareConstraints(f field) {
	old := crdschema.Constraints(f.old)
	for _, constraint := range crdschema.Constraints(f.new) {
		implies := func(earlier crdschema.Schema) bool { return f.implies(earlier, constraint) }
		if !slices.ContainsFunc(old, implies) && !f.alreadyHolds(constraint) {
			c.report(tightened, f.at, describeConstraint(constraint))
		}
	}
	// With these formats, CEL sees a string as a time, a duration or bytes, which compare differently.
	wasConverted := slices.Contains([]string{"byte", "date", "date-time", "duration"}, f.old.Format)
	if wasConverted && f.new.Format == "" && f.isReadByRule() {
		c.report(tightened, f.at, wording{
			change: fromTo("format", f.old.Format, ""),
			what:   "has lost the format " + f.old.Format + ", so CEL rules now see it as a plain string",
			fix:    unlessLooser,
		})
	}
}

func describeConstraint(s crdschema.Schema) wording {
	switch {
	case s.Pattern != "":
		return wording{"pattern " + s.Pattern, "must now match the pattern " + s.Pattern, unlessLooser}
	case s.Format != "":
		return wording{"format " + s.Format, "must now have the format " + s.Format, inNewVersion}
	case s.MultipleOf != nil:
		factor := fmt.Sprint(*s.MultipleOf)
		return wording{"multipleOf " + factor, "must now be a multiple of " + factor, inNewVersion}
	}
	text := asJSON(&s)
	return wording{text, "must now also meet " + report.Clip(text, 200), unlessLooser}
}

// implies reports whether every value that meets the earlier constraint also meets the later one.
func (f field) implies(earlier, later crdschema.Schema) bool {
	switch {
	case reflect.DeepEqual(earlier, later):
		return true
	case earlier.Format == "float":
		return later.Format == "double"
	case earlier.MultipleOf != nil && later.MultipleOf != nil:
		return f.old.Type == "integer" && math.Mod(*later.MultipleOf, 1) == 0 &&
			math.Mod(*earlier.MultipleOf, *later.MultipleOf) == 0
	case earlier.AnyOf != nil:
		return !slices.ContainsFunc(earlier.AnyOf, func(branch crdschema.Schema) bool {
			return !slices.ContainsFunc(later.AnyOf, func(other crdschema.Schema) bool {
				return reflect.DeepEqual(branch, other)
			})
		})
	case earlier.OneOf != nil:
		return reflect.DeepEqual(earlier.OneOf, slices.DeleteFunc(slices.Clone(later.OneOf), f.requiresNewField))
	}
	return false
}

// alreadyHolds reports whether every value that the old schema allows meets a new constraint.
func (f field) alreadyHolds(constraint crdschema.Schema) bool {
	const integerOrString = `[{"type":"integer"},{"type":"string"}]`
	switch {
	case constraint.Pattern != "":
		pattern, err := regexp.Compile(constraint.Pattern)
		isRefused := func(text string) bool { return !pattern.MatchString(text) }
		return err == nil && len(f.old.Enum) > 0 && !slices.ContainsFunc(crdschema.EnumStrings(f.old), isRefused)
	case constraint.Format != "":
		return constraint.Format == "int64" && f.old.Type == "integer"
	case constraint.Not != nil:
		return f.requiresNewField(*constraint.Not)
	}
	return f.old.XIntOrString && asJSON(&constraint.AnyOf) == integerOrString
}

// requiresNewField reports whether a branch requires a field that no old object has, so that none matches it.
func (f field) requiresNewField(branch crdschema.Schema) bool {
	return slices.ContainsFunc(branch.Required, func(name string) bool {
		member := f.member(name)
		return member.old == nil && (member.new == nil || member.new.Default == nil)
	})
}
